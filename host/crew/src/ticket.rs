//! Chores, and the claims on their results.

use crossbeam_channel::{Receiver, bounded};

use crate::{Board, Crew};

/// The claim on a chore's result.
pub struct Ticket<T> {
    result: Receiver<T>,
    board: Board,
}

impl Crew {
    /// Leaves a chore for whichever thread is free first.
    pub fn chore<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Ticket<T> {
        let (sender, result) = bounded(1);
        // Nobody may want the result any more.
        let chore = Box::new(move || drop(sender.send(work())));
        self.chores.send(chore).expect("the crew holds the board");
        Ticket { result, board: self.board.clone() }
    }
}

impl<T> Ticket<T> {
    /// Whether [`Ticket::wait`] would return at once.
    pub fn is_ready(&self) -> bool {
        !self.result.is_empty()
    }

    /// The result. The caller does chores until it has come, this one perhaps among them.
    pub fn wait(self) -> T {
        self.board.receive(&self.result).expect("a chore does not panic")
    }
}
