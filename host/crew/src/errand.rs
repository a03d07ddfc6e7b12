//! Errands: work on a state that is lent to a helper, with results that come back as they are made.

use std::sync::{Arc, Mutex, PoisonError};

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};

use crate::{Board, Crew};

/// The results that may wait in a ring.
const RING_ITEMS: usize = 16;

/// The leader's end of an errand.
pub struct Errand<S, T, R> {
    /// The state, until a helper or the leader claims it.
    unclaimed: Arc<Mutex<Option<S>>>,
    ring: Receiver<Outcome<S, T, R>>,
    board: Board,
}

/// What the leader hears of an errand.
pub enum Outcome<S, T, R> {
    /// No helper has started it, and now none will. The leader must do the work itself.
    Returned(S),
    /// One of its results.
    Item(T),
    /// It is done.
    Finished(S, R),
}

/// A helper's end of an errand.
pub struct Ring<S, T, R> {
    items: Sender<Outcome<S, T, R>>,
    board: Board,
}

/// The leader no longer wants an errand's results.
#[derive(Debug)]
pub struct Gone;

impl Crew {
    /// Offers the helpers some work on a state.
    pub fn errand<S: Send + 'static, T: Send + 'static, R: Send + 'static>(
        &self,
        state: S,
        work: impl FnOnce(&mut S, &Ring<S, T, R>) -> R + Send + 'static,
    ) -> Errand<S, T, R> {
        let (unclaimed, (items, ring)) = (Arc::new(Mutex::new(Some(state))), bounded(RING_ITEMS));
        let (offered, outlet) = (unclaimed.clone(), Ring { items, board: self.board.clone() });
        let errand = move || {
            if let Some(mut state) = claim(&offered) {
                let result = work(&mut state, &outlet);
                let _ = outlet.pass(Outcome::Finished(state, result));
            }
        };
        // If the helpers are that far behind, the leader would take it back anyway.
        let _ = self.errands.try_send(Box::new(errand));
        Errand { unclaimed, ring, board: self.board.clone() }
    }
}

impl<S, T, R> Errand<S, T, R> {
    /// The next news, for which the caller does chores. None follows that which holds the state.
    pub fn outcome(&self) -> Outcome<S, T, R> {
        match claim(&self.unclaimed) {
            Some(state) => Outcome::Returned(state),
            None => self.board.receive(&self.ring).expect("an errand does not panic"),
        }
    }
}

impl<S, T, R> Ring<S, T, R> {
    /// Sends a result, and does chores for as long as the ring is full.
    pub fn send(&self, item: T) -> Result<(), Gone> {
        self.pass(Outcome::Item(item))
    }

    fn pass(&self, mut outcome: Outcome<S, T, R>) -> Result<(), Gone> {
        loop {
            match self.items.try_send(outcome) {
                Ok(()) => return Ok(()),
                Err(TrySendError::Disconnected(_)) => return Err(Gone),
                Err(TrySendError::Full(unsent)) => outcome = unsent,
            }
            self.board.work_or_wait(|select| select.send(&self.items));
        }
    }
}

fn claim<S>(unclaimed: &Mutex<Option<S>>) -> Option<S> {
    unclaimed.lock().unwrap_or_else(PoisonError::into_inner).take()
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    /// An errand that a helper has started, and that counts its results until nobody wants them.
    fn counting(crew: &Crew, most: usize) -> Errand<usize, usize, ()> {
        let (started, has_started) = mpsc::channel();
        let errand = crew.errand(0, move |sent, ring| {
            started.send(()).unwrap();
            while *sent < most && ring.send(*sent).is_ok() {
                *sent += 1;
            }
        });
        has_started.recv().unwrap();
        errand
    }

    #[test]
    fn results_come_in_order_and_then_the_state() {
        let crew = Crew::new(2).unwrap();
        let errand = counting(&crew, 1000);
        assert!((0..1000).all(|n| matches!(errand.outcome(), Outcome::Item(item) if item == n)));
        assert!(matches!(errand.outcome(), Outcome::Finished(1000, ())));
    }

    #[test]
    fn a_blocked_helper_does_chores_but_no_second_errand_and_is_freed_when_the_leader_leaves() {
        let crew = Crew::new(2).unwrap();
        let _endless = counting(&crew, usize::MAX);
        let second = crew.errand::<_, (), _>(7, |_, _| unreachable!("the only helper is busy"));
        let (done, is_done) = mpsc::channel();
        let _ticket = crew.chore(move || done.send(()));
        is_done.recv().unwrap();
        assert!(matches!(second.outcome(), Outcome::<_, _, ()>::Returned(7)));
    }

    #[test]
    fn a_leader_with_no_helpers_does_its_own_chores() {
        let crew = Crew::new(1).unwrap();
        let tickets = [1, 2, 3].map(|n| crew.chore(move || n * n));
        assert_eq!(tickets.map(crate::Ticket::wait), [1, 4, 9]);
    }
}
