//! The options that give a run the code of its Rust sources, sinks and blocks.

use std::sync::{Arc, Mutex};

use crate::Run;
use crate::blocks::{Block, Sink, Source};

impl<'a> Run<'a> {
    /// Gives the rows of the table of this name. See [`blocks`](crate::blocks).
    pub fn source(mut self, table: &str, source: impl Source) -> Self {
        self.natives.sources.insert(table.to_lowercase(), Arc::new(Mutex::new(source)));
        self
    }

    /// Takes the rows that are inserted into the table of this name.
    pub fn sink(mut self, table: &str, sink: impl Sink) -> Self {
        self.natives.sinks.get_mut().insert(table.to_lowercase(), Box::new(sink));
        self
    }

    /// Makes a block for each use of the function of this name. They run on the query's thread.
    pub fn block<B: Block>(self, function: &str, make: impl Fn() -> B + Send + 'a) -> Self {
        self.with_block(function, make, false)
    }

    /// As [`block`](Self::block), but each has a thread of its own behind a queue of three batches,
    /// so that slow blocks work side by side. A paced source finds the slowest.
    pub fn block_on_thread<B: Block>(
        self,
        function: &str,
        make: impl Fn() -> B + Send + 'a,
    ) -> Self {
        self.with_block(function, make, true)
    }

    fn with_block<B: Block>(
        mut self,
        function: &str,
        make: impl Fn() -> B + Send + 'a,
        has_thread: bool,
    ) -> Self {
        let make = Box::new(move || Box::new(make()) as Box<dyn Block>);
        self.natives.blocks.insert(function.to_lowercase(), (make, has_thread));
        self
    }
}
