//! Sources, sinks and blocks in Rust.

use std::fmt::Debug;
use std::time::Duration;

use symbiote::blocks::{Block, Next, Outcome, Rows, Sink, Source};
use symbiote::{Run, Value};

/// It has only the methods that are required, so a new one must have a default.
struct Least;

impl Source for Least {
    fn poll(&mut self, _: &mut Rows) -> Outcome<Next> {
        Ok(Next::End)
    }
}

impl Sink for Least {
    fn row(&mut self, _: &[Value]) -> Outcome {
        Ok(())
    }
}

impl Block for Least {
    fn row(&mut self, row: &[Value], out: &mut Rows) -> Outcome {
        out.push(row)
    }
}

const _: [fn(&Least) -> Option<Vec<u8>>; 2] = [Source::save, Block::save];
const _: [fn(&mut Least, &[u8]) -> Outcome; 2] = [Source::restore, Block::restore];
const _: fn(&mut dyn Sink) -> Outcome = |sink| sink.flush();
const _: fn(Box<dyn std::error::Error + Send + Sync>) -> Outcome = Err;

traits!(Box<dyn FnMut(&mut Rows) -> Outcome<Next> + Send> => Source);
traits!(Box<dyn FnMut(&[Value]) -> Outcome + Send> => Sink);
traits!(Box<dyn FnMut(&[Value], &mut Rows) -> Outcome + Send> => Block);
traits!(Rows => Debug + Send + Sync);

traits!(Next => Copy + Debug + Eq + Send + Sync);
variants!(Next { Now, End });
const _: fn(Duration) -> Next = Next::After;

const _: for<'a> fn(Run<'a>, &str) -> Run<'a> =
    |run, name| run.source(name, Least).sink(name, Least);
const _: for<'a> fn(Run<'a>, &str, &'a (dyn Fn() -> Least + Sync)) -> Run<'a> =
    |run, name, make| run.block(name, make).block_on_thread(name, make);
