//! What fusion and latest values share: a row of each input for each key, and the walk over them.
//!
//! Rows come sorted by time, key and input. One is acted on only when the next, or a watermark,
//! shows whether it was the last of its input, and the last of its time and key.

mod held;

pub(crate) use held::Held;

use std::mem::take;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_model::plan::Tagged;
use symbiote_model::{Downstream, Operator, Result, Row, RowBatch, Schema, Stored, Watermark};

use crate::Output;
use crate::routing::Routing;
use crate::saved::{LoadedRows, SavedRows, require};
use held::SavedPort;

/// What is held, and when that makes a result. Keys are given by their numbers in [`Held`].
pub(crate) trait Rule: Send {
    /// Whether a row of a port takes the place of the one that is held.
    fn accepts(&mut self, held: &Held, key: u32, port: usize, row: Row<'_>) -> bool;

    /// Whether a key gives a result, once all its rows of one time are in and some were accepted.
    fn is_ready(&mut self, held: &mut Held, key: u32, time: i64) -> bool;

    /// Hears that a key has given a result.
    fn given(&mut self, _held: &mut Held, _key: u32) {}

    /// Hears that no row to come is earlier than a time.
    fn advance(&mut self, _held: &mut Held, _time: i64) {}

    /// Hears that what is held has come from a checkpoint.
    fn restored(&mut self, _held: &Held) {}

    /// The memory that it takes beside what is held.
    fn bytes(&self) -> usize {
        0
    }
}

pub(crate) struct Ports<R> {
    rule: R,
    held: Held,
    time: usize,
    tag: usize,
    /// The last row that came, unless it has been acted on.
    undecided: RowBatch,
    /// Whether a row of that one's time and key was accepted.
    has_accepted: bool,
    output: Output,
}

#[derive(Serialize, Deserialize)]
struct SavedPorts {
    held: Vec<SavedPort>,
    undecided: SavedRows,
    has_accepted: bool,
}

/// See [`crate::regroup`]. A sort's watermark decides every row that it has given, so only a state
/// that one operator saved can have one that is undecided.
pub(crate) fn regroup(
    plan: &Tagged,
    input: &Schema,
    states: &[Stored],
    to: &Routing,
) -> Result<Vec<Stored>> {
    let saved = Stored::read_all::<SavedPorts>(states)?;
    let undecided = LoadedRows::pool(saved.iter().map(|it| &it.undecided), input)?;
    require(undecided.len() <= 1)?;
    let has_accepted = saved.iter().any(|it| it.has_accepted);
    let held = Vec::from_iter(saved.iter().map(|it| &it.held[..]));
    let held = Held::new(plan, input).regroup(&held, to)?;
    let save = |(held, undecided): (_, SavedRows)| {
        let has_accepted = has_accepted && !undecided.is_empty();
        Stored::of(&SavedPorts { held, undecided, has_accepted })
    };
    Ok(held.into_iter().zip(to.divide_rows(undecided.rows())).map(save).collect())
}

impl<R: Rule> Ports<R> {
    pub fn new(rule: R, plan: &Tagged, input: &Schema, output: Output) -> Self {
        Self {
            rule,
            held: Held::new(plan, input),
            time: plan.time,
            tag: plan.tag,
            undecided: RowBatch::new(input),
            has_accepted: false,
            output,
        }
    }

    fn act(&mut self, row: Row<'_>, next: Option<Row<'_>>, out: &mut dyn Downstream) -> Result<()> {
        let (time, port) = (row.int(self.time), row.int(self.tag));
        let peer = next.filter(|&it| it.int(self.time) == time && self.held.is_same_key(row, it));
        if peer.is_some_and(|peer| peer.int(self.tag) == port) {
            return Ok(());
        }
        self.rule.advance(&mut self.held, time);
        let key = self.held.number(row);
        if self.rule.accepts(&self.held, key, port as usize, row) {
            self.held.hold(key, port as usize, row);
            self.has_accepted = true;
        }
        if peer.is_none()
            && take(&mut self.has_accepted)
            && self.rule.is_ready(&mut self.held, key, time)
        {
            self.output.push(out, |batch| self.held.write(key, time, &mut batch.push()))?;
            self.rule.given(&mut self.held, key);
        }
        Ok(())
    }
}

impl<R: Rule> Operator for Ports<R> {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        let earlier = self.undecided.take();
        let mut rows = earlier.rows().chain(batch.rows()).peekable();
        while let Some(row) = rows.next() {
            match rows.peek() {
                Some(&next) => self.act(row, Some(next), out)?,
                None => self.undecided.push_row(row),
            }
        }
        Ok(())
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        let is_past = |row: Row<'_>| watermark.closes(i128::from(row.int(self.time)) + 1);
        if self.undecided.rows().any(is_past) {
            let last = self.undecided.take();
            self.act(last.row(0), None, out)?;
        }
        self.rule.advance(&mut self.held, watermark.time());
        self.output.watermark(watermark, out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.output.flush(out)
    }

    fn save(&mut self) -> Result<Stored> {
        let (held, undecided) = (self.held.save(), SavedRows::of(self.undecided.rows()));
        Ok(Stored::of(&SavedPorts { held, undecided, has_accepted: self.has_accepted }))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        let SavedPorts { held, undecided, has_accepted } = state.read()?;
        self.held.restore(&held)?;
        self.rule.restored(&self.held);
        self.has_accepted = has_accepted;
        for row in undecided.load(self.undecided.schema())?.rows() {
            require((0..held.len() as i64).contains(&row.int(self.tag)))?;
            self.undecided.push_row(row);
        }
        require(self.undecided.len() <= 1)
    }

    fn held_bytes(&self) -> usize {
        self.held.bytes() + self.rule.bytes()
    }
}
