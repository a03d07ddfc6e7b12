//! This process's timely worker, and its connections.

use std::cell::Cell;
use std::net::Shutdown;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use symbiote_connect::Bell;
use symbiote_model::{Error, Result, Share};
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::{
    CommsGuard, initialize_networking_from_sockets,
};
use timely::communication::{Allocator, Hooks};
use timely::{ExchangeData, WorkerConfig, worker};

use crate::channel::Channel;
use crate::wire::{End, Line, Wire};
use crate::{Hosts, Meeting};

/// How long the others may take to hang up, once this process has.
const LINGER: Duration = Duration::from_secs(2);

pub struct Network {
    pub share: Share,
    pub bell: Bell,
    worker: worker::Worker,
    /// Whether any channel has had a message, or has seen its frontier move.
    news: Rc<Cell<bool>>,
    /// It goes after the worker, whose end starts the farewells.
    lines: Lines,
}

struct Lines {
    hosts: Hosts,
    /// One for each other process.
    lines: Vec<Option<Arc<Line>>>,
    threads: Option<CommsGuard>,
}

impl Network {
    pub fn start(meeting: Meeting) -> Result<Self> {
        let (share, bell, hooks) = (meeting.share(), Bell::new()?, Hooks::default());
        let line = |socket: Option<_>| Some(Line::new(socket?, bell.clone()));
        let lines: Vec<_> = meeting.sockets.into_iter().map(line).collect();
        let wires = lines.iter().map(|line| line.as_ref().map(Wire::new)).collect();
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, threads) =
            initialize_networking_from_sockets(local, wires, share.index, 1, hooks).map_err(
                |why| Error::Machine(format!("cannot start the cluster's threads: {why}")),
            )?;
        let allocator = Allocator::Tcp(builders.remove(0).build());
        let worker = worker::Worker::new(WorkerConfig::default(), allocator, Some(Instant::now()));
        let lines = Lines { hosts: meeting.hosts, lines, threads: Some(threads) };
        Ok(Self { share, bell, worker, news: Rc::default(), lines })
    }

    /// Builds a dataflow. Every process must build the same ones, in the same order.
    pub fn channel<T: ExchangeData + Clone>(&mut self) -> Channel<T> {
        Channel::new(&mut self.worker, self.news.clone())
    }

    /// Lets timely do all that it can. Says whether any channel has news.
    pub fn step(&mut self) -> bool {
        self.bell.hush();
        self.worker.step();
        while self.worker.activations().borrow().empty_for().is_some() {
            self.worker.step();
        }
        self.news.take()
    }

    /// The error for a process that is gone, if one is. Its last messages come with the next step.
    pub fn loss(&self) -> Option<Error> {
        let ends = self.lines.lines.iter().enumerate();
        let (process, why) = ends.into_iter().find_map(|(process, line)| {
            match line.as_ref()?.end.get()? {
                End::Break(why) => Some((process, why.to_string())),
                // One follower may hear of the query's end before another.
                End::Farewell if process > 0 && self.share.index > 0 => None,
                End::Farewell => Some((process, "it has left".into())),
            }
        })?;
        Some(Error::Cluster(format!(
            "{} is lost, so the query has stopped: {why}\n  \
             help: run it again, on any number of processes; with `--state` it goes on from its \
             last checkpoint",
            self.lines.hosts.name(process)
        )))
    }

    pub fn hosts(&self) -> &Hosts {
        &self.lines.hosts
    }

    pub fn bytes_sent(&self) -> u64 {
        self.lines.lines.iter().flatten().map(|line| line.bytes_sent.load(Relaxed)).sum()
    }
}

impl Drop for Lines {
    /// Waits for the others to hang up, as closing first could cut off what was sent last.
    fn drop(&mut self) {
        let ((joined, has_joined), threads) = (mpsc::channel::<()>(), self.threads.take());
        let joiner = thread::Builder::new().spawn(move || drop((threads, joined)));
        let _ = has_joined.recv_timeout(LINGER);
        for line in self.lines.iter().flatten() {
            let _ = line.socket.shutdown(Shutdown::Both);
        }
        let _ = joiner.map(thread::JoinHandle::join);
    }
}
