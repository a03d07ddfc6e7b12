//! Brings a whole cluster to rest, for a checkpoint or at the end.
//!
//! Every worker stops reading, and drains the exchanges from the sources down. No row is then on
//! its way, and the workers' states add up to the one that a single process would have.

use std::time::Instant;

use symbiote_model::{Error, Result};

use super::Engine;
use crate::checkpoint::{Checkpoint, SourceState, seal};
use crate::inlet::Inlet;
use crate::team::{Note, Opening, Part, Pause};

impl Engine<'_> {
    /// Goes on from the leader's checkpoint, or else takes the first.
    pub(super) fn resume_together(
        &mut self,
        opening: Opening,
        checkpoint: Option<&Checkpoint>,
    ) -> Result<()> {
        self.pipeline.join_others();
        checkpoint.into_iter().for_each(|it| self.warn_if_ended(it));
        let saves = opening.identity.is_some() && opening.past.is_none();
        if let Some((sources, states)) = opening.past {
            self.exits.ledger.restore(sources.iter().map(|source| &source.tally));
            self.pipeline.restore(states, &sources, &mut self.exits)?;
        } else {
            self.pipeline.announce_ends(&mut self.exits)?;
        }
        // Operators hear their last watermarks again before any new row.
        let pause = match self.follows() {
            true => self.await_note(|note| match note {
                Note::Pause(pause) => Some(pause),
                _ => None,
            })?,
            false => Pause { saves, is_last: false },
        };
        self.pause(pause)
    }

    pub(super) fn pause(&mut self, pause: Pause) -> Result<()> {
        if self.follows() { self.join_pause(pause) } else { self.lead_pause(pause) }
    }

    fn join_pause(&mut self, pause: Pause) -> Result<()> {
        let part = self.come_to_rest(pause)?;
        self.team().tell(0, &Note::Part(part));
        if self.await_note(|note| match note {
            Note::GoOn { has_saved } => Some(has_saved),
            _ => None,
        })? {
            self.pipeline.inlets.iter_mut().for_each(Inlet::checkpointed);
        }
        // The leader takes any wish for a checkpoint as granted.
        self.team().forget_announcement();
        self.announce()
    }

    fn lead_pause(&mut self, pause: Pause) -> Result<()> {
        let start = Instant::now();
        self.team().parts.fill_with(|| None);
        self.team().tell_all(&Note::Pause(pause));
        self.team().parts[0] = Some(self.come_to_rest(pause)?);
        self.heed()?;
        while self.team().parts.iter().any(Option::is_none) {
            self.team().wait()?;
            self.heed()?;
        }
        // A source that has failed meanwhile no longer knows where it stands.
        let has_saved = pause.saves && self.halt().is_none_or(|it| matches!(it, Error::Stopped));
        if has_saved {
            self.store_parts(start)?;
        }
        for standing in self.team().standings.iter_mut().flatten() {
            standing.wants_checkpoint = false;
        }
        self.team().tell_all(&Note::GoOn { has_saved });
        self.team().pump().map(drop)
    }

    fn come_to_rest(&mut self, pause: Pause) -> Result<Part> {
        self.pipeline.graph.drain(&mut self.exits)?;
        self.flush()?;
        let (states, sources) = match pause.saves {
            true => (self.pipeline.graph.save(&mut self.exits)?, self.source_states()?),
            false => Default::default(),
        };
        self.announce()?;
        Ok(Part { usage: self.meter.read(), traffic: self.team().peers.traffic(), sources, states })
    }

    fn store_parts(&mut self, start: Instant) -> Result<()> {
        let team = self.exits.team();
        let (mut states, mut sources) = (Vec::new(), vec![Vec::new(); team.readers.len()]);
        for part in team.parts.iter_mut().flatten() {
            states.push(std::mem::take(&mut part.states));
            sources.iter_mut().zip(part.sources.drain(..)).for_each(|(all, it)| all.push(it));
        }
        let operators = seal(&team.division.whole, team.division.merge(states)?);
        let tables = self.plan.scanned().zip(&team.readers);
        let sources = tables
            .zip(sources)
            .map(|((table, &reader), shares)| SourceState::merge(table, reader, shares));
        let sources = sources.collect::<Result<_>>()?;
        self.store(operators, sources, start)
    }
}
