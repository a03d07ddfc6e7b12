//! What a query's engine asks of the service about time.

use std::time::Duration;

use symbiote_engine::Scheduler;
use symbiote_model::{Moment, Violation};

use super::{Parts, Query};
use crate::cores::Claim;
use crate::violations::Notice;

pub struct Usher<'a> {
    pub query: &'a Query,
    pub parts: &'a Parts,
    pub claim: Claim<'a>,
}

impl Scheduler for Usher<'_> {
    fn take_turn(&self, due: Option<Moment>) {
        self.claim.take_turn(due, || self.query.is_halting());
    }

    fn end_turn(&self) {
        self.claim.end_turn();
    }

    fn longest_turn(&self) -> Option<Duration> {
        self.claim.longest_turn()
    }

    fn violated(&self, violation: &Violation) {
        self.parts.violations.add(Notice::new(&self.query.name, violation));
    }
}
