//! What the workers of a cluster tell each other, beside their rows.

use serde::{Deserialize, Serialize};
use symbiote_fragment::{Division, States};
use symbiote_model::{Error, Stored};
use symbiote_offload::Usage;

use super::Opening;
use crate::Traffic;
use crate::checkpoint::SourceState;
use crate::ledger::Summary;
use crate::pipeline::Reach;
use crate::schedule::Position;

#[derive(Serialize, Deserialize)]
pub enum Note {
    /// The leader's first.
    Opening(Opening),
    /// From anyone to all.
    Standing(Standing),
    /// Lines for the leader's record of late and malformed rows.
    Rejects(Stored),
    /// The leader has all stop reading, drain the exchanges, and hand in a [`Part`].
    Pause(Pause),
    Part(Part),
    /// The leader has all parts, and any checkpoint is durable.
    GoOn {
        has_saved: bool,
    },
    /// The query has succeeded.
    End,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pause {
    pub saves: bool,
    pub is_last: bool,
}

/// How a worker stands.
#[derive(Serialize, Deserialize)]
pub struct Standing {
    /// That of its source that is furthest behind, if it has any that others wait for.
    pub position: Option<Position>,
    /// Whether it has had to wait since it last read rows.
    pub is_idle: bool,
    pub wants_checkpoint: bool,
    /// As [`Team::halt`](super::Team::halt).
    pub halt: Option<Error>,
    /// These have one for each source.
    pub reaches: Vec<Reach>,
    pub summaries: Vec<Summary>,
}

/// What a worker hands in at a pause.
#[derive(Serialize, Deserialize)]
pub struct Part {
    pub usage: Usage,
    pub traffic: Traffic,
    /// These are empty unless the pause is for a checkpoint.
    pub sources: Vec<SourceState>,
    pub states: States,
}

impl Standing {
    pub fn at_start(division: &Division) -> Self {
        let sources = division.plan.scanned().count();
        Self {
            position: Some(Position::START),
            is_idle: false,
            wants_checkpoint: false,
            halt: None,
            reaches: vec![Reach::START; sources],
            summaries: vec![Summary::default(); sources],
        }
    }

    /// Whether a checkpoint would now hold anything new.
    pub fn has_read_since(&self, last: &Self) -> bool {
        self.reaches != last.reaches || self.summaries != last.summaries
    }
}
