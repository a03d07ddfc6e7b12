//! Gives the rows of a sample, in the turns in which its table gave them.

use std::collections::VecDeque;

use symbiote_connect::Poll;
use symbiote_model::{Result, RowBatch, Stored, Table};

use crate::Sample;
use crate::gate::Turn;
use crate::ledger::SourceClerk;
use crate::scan::Clerk;

pub struct Replay {
    pieces: VecDeque<(Turn, RowBatch)>,
    /// The rows of the first piece that have been given.
    given: usize,
    pub origins: Vec<String>,
    /// That of the last batch.
    pub turn: Turn,
}

impl Replay {
    pub fn open(table: &Table, sample: &Sample) -> Result<Self> {
        let schema = table.scan_schema();
        let load = |(turn, rows): &(Turn, Stored)| Ok((*turn, rows.rows(&schema)?));
        let pieces = sample.pieces.iter().map(load).collect::<Result<_>>()?;
        Ok(Self { pieces, given: 0, origins: sample.origins.clone(), turn: Turn::Alone })
    }

    pub fn read(&mut self, rows: usize, clerk: &mut SourceClerk) -> Poll {
        let Some((turn, piece)) = self.pieces.front() else { return Poll::End };
        let end = piece.len().min(self.given + rows);
        let picks: Vec<_> = (self.given as u32..end as u32).collect();
        let batch = piece.picked(&picks);
        (self.turn, self.given) = (*turn, end);
        if end == piece.len() {
            self.pieces.pop_front();
            self.given = 0;
        } else if let Turn::InStep { frontier } = &mut self.turn {
            // Only the whole piece has come so far.
            *frontier = i64::MIN;
        }
        clerk.well_formed(batch.len(), None);
        Poll::Rows(batch)
    }

    /// The partitions for which the watermark waits, if its rows came in those.
    pub fn partitions(&self) -> Option<usize> {
        matches!(self.turn, Turn::Partition(_)).then_some(self.origins.len())
    }
}
