//! The host's half of changes only: it remembers each row that the fabric passes, and decides for
//! the keys that have no place there.

use symbiote_abi::{Kind, Region};
use symbiote_model::plan;
use symbiote_model::{Operator, Result, Row, RowBatch, Schema, Stored};
use symbiote_operators::Changes;

use super::{News, Spills};

pub struct Changed {
    /// It has every key, so it can be saved as it is.
    pub last: Changes,
    input: Schema,
    /// The columns of the input that `last` keeps.
    kept: Vec<usize>,
    places: usize,
    /// The restored rows that have yet to pass the fabric. Each is the first of its key.
    returning: usize,
}

impl Changed {
    pub fn new(plan: &plan::Changes, input: &Schema, keys: Region) -> Self {
        Self {
            last: Changes::new(plan, input),
            input: input.clone(),
            kept: [&plan.keys[..], &plan.values].concat(),
            places: keys.count.into(),
            returning: 0,
        }
    }

    /// The row that a record names, if it is a change.
    #[inline]
    pub fn record<'a>(&mut self, news: News<'a>, spills: &mut Spills) -> Result<Option<Row<'a>>> {
        let (_, row) = news.row()?;
        match news.record.kind {
            Kind::Row if self.returning > 0 => {
                self.returning -= 1;
                Ok(None)
            }
            Kind::Row => {
                self.last.remember(row);
                Ok(Some(row))
            }
            Kind::Spilled => {
                spills.changes += 1;
                Ok(self.last.passes(row).then_some(row))
            }
            _ => Err(news.unsound()),
        }
    }

    /// Gives a row for each key that will have a place, to pass the fabric before any other.
    pub fn restore(&mut self, state: &Stored) -> Result<RowBatch> {
        self.last.restore(state)?;
        let mut batch = RowBatch::new(&self.input);
        for last in self.last.last_passed().take(self.places) {
            let mut row = batch.push();
            self.kept.iter().enumerate().for_each(|(from, &to)| row.copy(to, last, from));
        }
        self.returning = batch.len();
        Ok(batch)
    }
}
