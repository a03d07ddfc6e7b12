//! The threads that share a query's work with the one that leads it.
//!
//! Work is of two kinds:
//!
//! - A *chore*, such as parsing a chunk or printing a batch, never blocks. Any thread does one
//!   whenever it would otherwise wait, and that is what keeps the cores evenly loaded.
//! - An *errand*, such as one partition of an operator, sends its results through a bounded
//!   [`Ring`], and so may block. Only an idle helper starts one. If none has by the time that the
//!   leader needs it, the leader takes it back, so no wait can be circular.

mod errand;
mod ticket;

pub use errand::{Errand, Gone, Outcome, Ring};
pub use ticket::Ticket;

use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Select, Sender, TryRecvError, bounded, unbounded};

/// How long a thread looks for work before it sleeps. Waking one takes about as long as a chore.
const ALERTNESS: Duration = Duration::from_micros(300);

type Work = Box<dyn FnOnce() + Send>;

/// The leader's handle on its helpers. Clones share them, and they end with the last.
#[derive(Clone)]
pub struct Crew {
    /// Each user waits for its oldest [`Ticket`] before it has too many, and that bounds this.
    chores: Sender<Work>,
    errands: Sender<Work>,
    board: Board,
    /// It comes last, so that the helpers are joined only once they can see that no work will come.
    helpers: Arc<Helpers>,
}

/// Where every thread finds chores.
#[derive(Clone)]
struct Board(Receiver<Work>);

struct Helpers(Vec<JoinHandle<()>>);

impl Crew {
    /// Starts one thread fewer than `threads`, for the caller is the first.
    pub fn new(threads: usize) -> io::Result<Self> {
        let ((chores, board), (errands, inbox)) = (unbounded(), bounded(2 * threads));
        let start = |index| {
            let (board, inbox) = (Board(board.clone()), inbox.clone());
            thread::Builder::new().name(format!("helper {index}")).spawn(move || {
                while let Some(errand) = board.receive::<Work>(&inbox) {
                    errand();
                }
            })
        };
        let helpers = (1..threads).map(start).collect::<io::Result<_>>()?;
        Ok(Self { chores, errands, board: Board(board), helpers: Arc::new(Helpers(helpers)) })
    }

    /// The helpers and their leader.
    pub fn threads(&self) -> usize {
        self.helpers.0.len() + 1
    }
}

impl Board {
    /// The next item, or `None` once its sender has gone. Chores fill the wait.
    fn receive<T>(&self, items: &Receiver<T>) -> Option<T> {
        loop {
            match items.try_recv() {
                Ok(item) => return Some(item),
                Err(TryRecvError::Disconnected) => return None,
                Err(TryRecvError::Empty) => self.work_or_wait(|select| select.recv(items)),
            }
        }
    }

    /// Does one chore, or else waits until there is one or the `awaited` operation is ready.
    fn work_or_wait<'a>(&'a self, awaited: impl FnOnce(&mut Select<'a>) -> usize) {
        if let Ok(chore) = self.0.try_recv() {
            return chore();
        }
        let (mut select, since) = (Select::new(), Instant::now());
        select.recv(&self.0);
        awaited(&mut select);
        while select.try_ready().is_err() {
            if since.elapsed() > ALERTNESS {
                select.ready();
                return;
            }
            thread::yield_now();
        }
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        // The leader has already heard of a helper's panic, by the loss of its result.
        self.0.drain(..).for_each(|helper| drop(helper.join()));
    }
}
