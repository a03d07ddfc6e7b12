//! Walks the records of a text that is all in memory.

use symbiote_model::{Result, RowBatch};

use crate::source::decoder::{Decoder, Edge, MAX_RECORD_BYTES, Step, Window};
use crate::source::fault::Cost;
use crate::source::text::scout;
use crate::source::{Fault, Judge, line};

/// The records that are still to be read.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    rest: &'a [u8],
    line: u64,
}

/// What goes in a row's last column, and names a malformed one.
#[derive(Clone, Copy)]
pub enum Numbering {
    Lines,
    Message(u64),
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text, line: 1 }
    }

    /// Adds a row for each record.
    pub fn decode<D: Decoder>(
        mut self,
        decoder: &mut D,
        numbering: Numbering,
        batch: &mut RowBatch,
        judge: &mut Judge,
    ) -> Result<()> {
        let number = |line| match numbering {
            Numbering::Lines => line,
            Numbering::Message(number) => number,
        };
        let last_column = batch.schema().width() - 1;
        while let Some(window) = self.window() {
            let mut row = batch.push();
            row.set_int(last_column, number(self.line) as i64);
            let step = decoder.decode(window, &mut row);
            if !matches!(step, Step::Row(_)) {
                batch.truncate(batch.len() - 1);
            }
            let (line, fault) = match &step {
                Step::Row(_) | Step::NoRow(_) => {
                    self.pass(&step);
                    continue;
                }
                Step::Malformed(_, fault) if self.settles(fault, decoder) => continue,
                Step::Malformed(_, fault) => (self.line, fault),
                Step::Broken(at, fault) => (self.line + line::count(&self.rest[..*at]), fault),
                Step::Fatal(line, fault) => return Err(judge.error(number(*line), fault)),
                Step::Incomplete => (self.line, &Fault::new("the row is cut short")),
            };
            if matches!(numbering, Numbering::Lines) && fault.cost() != Cost::Row {
                return Err(judge.error(line, fault));
            }
            let record = self.pass(&step);
            judge.reject(number(line), fault, &record[..record.len().min(MAX_RECORD_BYTES)])?;
        }
        decoder.finish().map_err(|(line, fault)| judge.error(number(line), &fault))
    }

    fn window(&self) -> Option<Window<'a>> {
        match self.rest.len() {
            0 => None,
            1..=MAX_RECORD_BYTES => Some(Window { bytes: self.rest, edge: Edge::End }),
            _ => Some(Window { bytes: &self.rest[..MAX_RECORD_BYTES], edge: Edge::Limit }),
        }
    }

    /// Goes past the record at hand, and gives its text.
    fn pass(&mut self, step: &Step) -> &'a [u8] {
        let all = Window { bytes: self.rest, edge: Edge::End };
        let (bytes, lines) = match *step {
            Step::Row(it) | Step::NoRow(it) | Step::Malformed(it, _) => (it.bytes, it.lines),
            Step::Broken(at, _) => {
                (line::end(all, at).unwrap_or(self.rest.len()), 1 + line::count(&self.rest[..at]))
            }
            Step::Fatal(..) | Step::Incomplete => (self.rest.len(), 0),
        };
        let (record, rest) = self.rest.split_at(bytes);
        (self.rest, self.line) = (rest, self.line + lines);
        line::without_ending(record)
    }

    /// Whether a fault is a doubt that the rest of the text settles.
    fn settles<D: Decoder>(mut self, fault: &Fault, decoder: &mut D) -> bool {
        let Cost::Doubt(doubt) = fault.cost() else { return false };
        scout::settle_by(doubt, decoder, |scout, row| {
            while let Some(window) = self.window()
                && scout.columns().convention(doubt.column).is_none()
            {
                self.pass(&scout.decode(window, row));
            }
        })
    }
}
