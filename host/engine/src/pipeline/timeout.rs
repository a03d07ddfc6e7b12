//! Moves on the watermark of a source that is silent, so that it holds no window open.

use serde::{Deserialize, Serialize};
use symbiote_model::Watermark;

use super::Pipeline;
use crate::inlet::Inlet;

/// How far a source has come, on one worker or on several.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    /// Its watermark, unless it has ended or timed out.
    moving: Option<Watermark>,
    /// The greatest time of a row that was on time.
    latest: Option<i64>,
}

impl Reach {
    pub const START: Self = Self { moving: Some(Watermark::START), latest: None };
    pub const NONE: Self = Self { moving: None, latest: None };

    pub fn of_all(reaches: impl Iterator<Item = Self>) -> Self {
        reaches.fold(Self::NONE, |all, it| Self {
            moving: all.moving.into_iter().chain(it.moving).min(),
            latest: all.latest.max(it.latest),
        })
    }
}

impl Pipeline {
    /// One for each source, on this worker.
    pub fn reaches(&mut self) -> Vec<Reach> {
        (0..self.inlets.len()).map(|source| self.reach(source)).collect()
    }

    /// Hears how far each source has come on the other workers of a cluster.
    pub fn hear_of_others(&mut self, reaches: Vec<Reach>) {
        let before = std::mem::replace(&mut self.elsewhere, reaches);
        if before != self.elsewhere {
            self.schedule.retry_dry();
        }
        for (source, before) in before.iter().enumerate() {
            // Rows that end a long pause come to all workers at about the same time.
            if before.moving.is_none() && self.elsewhere[source].moving.is_some() {
                self.rouse_if_all_rest(source, true);
            }
        }
    }

    /// Moves on a source that has timed out, but only just after it has had nothing to give, so that
    /// no row that waits is made late. Says whether it has moved.
    pub(super) fn heed_silence(&mut self, source: usize, is_pending: bool) -> bool {
        if self.horizons[source].is_none() {
            return false;
        }
        let has_timed_out = self.inlets[source].has_timed_out();
        match (self.schedule.set_timed_out(source, has_timed_out), has_timed_out) {
            (false, true) => self.schedule.retry_dry(),
            (true, false) => self.rouse_if_all_rest(source, false),
            _ => {}
        }
        let target = (has_timed_out && is_pending).then(|| self.target(source)).flatten();
        self.graph.gate(source).zip(target).is_some_and(|(gate, target)| gate.skip_to(target))
    }

    /// A source has woken. If all that its rows meet were silent, then rows may well be on their
    /// way to those too, and to its own partitions here if it woke `elsewhere`.
    fn rouse_if_all_rest(&mut self, source: usize, elsewhere: bool) {
        let peers = self.horizons[source].iter().flat_map(|horizon| &horizon.peers);
        let sleepers: Vec<_> = peers.copied().chain(elsewhere.then_some(source)).collect();
        if sleepers.iter().map(|&it| &self.inlets[it]).all(Inlet::rests) {
            for sleeper in sleepers {
                self.inlets[sleeper].rouse();
                self.schedule.set_timed_out(sleeper, false);
            }
        }
    }

    /// A silent source follows its partitions on other workers, or else the other sources that its
    /// rows meet. If those are silent too, or have ended, it goes just far enough to close what is
    /// open.
    fn target(&mut self, source: usize) -> Option<Watermark> {
        let met = [&self.horizons[source].as_ref()?.peers[..], &[source]].concat();
        let all =
            Reach::of_all(met.into_iter().flat_map(|it| [self.reach(it), self.elsewhere[it]]));
        let horizon = self.horizons[source].as_ref()?;
        let followed = self.elsewhere[source].moving.or(all.moving);
        followed.or_else(|| Some(Watermark::at(horizon.after(all.latest?))))
    }

    fn reach(&mut self, source: usize) -> Reach {
        let rests = self.inlets[source].rests();
        self.graph.gate(source).map_or(Reach::NONE, |gate| Reach {
            moving: (!rests).then(|| gate.watermark()),
            latest: gate.latest(),
        })
    }
}
