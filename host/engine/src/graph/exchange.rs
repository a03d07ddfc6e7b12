//! The stages at which rows leave for other workers, and at which theirs come in.

use symbiote_model::{Downstream, Result};

use super::fanout::{Fanout, enter};
use super::{Exits, Graph, Work};
use crate::{Delivery, Peers};

impl Graph {
    /// Pushes through the plan what the exchanges have for this worker.
    pub fn receive(&mut self, exits: &mut Exits<'_>) -> Result<()> {
        while let Some((exchange, delivery)) = exits.team().peers.receive(0)? {
            let stage = exits.team().exchanges[exchange];
            enter(&mut self.vertices, 0, stage, exits).1.give(delivery)?;
        }
        exits.outlets.each(|sink| sink.advance())
    }

    /// Settles every operator and empties every exchange, together with all other workers.
    pub fn drain(&mut self, exits: &mut Exits<'_>) -> Result<()> {
        for index in 0..self.vertices.len() {
            match enter(&mut self.vertices, 0, index, exits) {
                (Work::Exchange, mut out) => {
                    let exchange = out.exits.team().exchange_at(index);
                    out.exits.team().peers.close_round(exchange);
                    out.receive_until(exchange, |peers| peers.is_drained(exchange))?;
                }
                _ => self.settle_one(index, exits)?,
            }
        }
        Ok(())
    }
}

impl Fanout<'_, '_> {
    /// Does the work of an exchange's stage. With no other workers, that is to pass things on.
    pub(super) fn exchange(&mut self, delivery: Delivery) -> Result<()> {
        let Some(team) = &mut self.exits.team else { return self.give(delivery) };
        let exchange = team.exchange_at(self.stage);
        team.peers.send(exchange, delivery);
        self.receive_until(exchange, |peers| peers.has_room(exchange))
    }

    /// Waits at an exchange's stage, and meanwhile takes what comes for it and for later ones.
    ///
    /// None of their readers is in the middle of a call. And the worker that waits at the latest
    /// exchange is always relieved, as all the others take its rows: so the cluster cannot jam.
    fn receive_until(
        &mut self,
        first: usize,
        is_over: impl Fn(&mut dyn Peers) -> bool,
    ) -> Result<()> {
        while !is_over(self.exits.team().peers) {
            match self.exits.team().peers.receive(first)? {
                None => self.exits.team().wait()?,
                Some((exchange, delivery)) if exchange == first => self.give(delivery)?,
                Some((exchange, delivery)) => {
                    let skip = self.exits.team().exchanges[exchange] - self.stage - 1;
                    enter(self.later, self.stage + 1, skip, self.exits).1.give(delivery)?;
                }
            }
        }
        Ok(())
    }

    fn give(&mut self, delivery: Delivery) -> Result<()> {
        match delivery {
            Delivery::Rows(batch) => self.rows(batch),
            Delivery::Watermark(watermark) => self.watermark(watermark),
        }
    }
}
