//! Reads a text format: runs of plain rows in bulk, and any other record on its own.

pub(super) mod scout;

use symbiote_crew::Crew;
use symbiote_model::{Result, RowBatch, Stored};

use super::ahead::Ahead;
use super::decoder::{Decoder, Edge, Lessons, Step};
use super::fault::Cost;
use super::feed::{Feed, Spot};
use super::input::Input;
use super::{Judge, Poll, Reader, line};

/// The most records that are decoded singly before plain rows are tried again.
const MOST_RESPITE: usize = 64;

pub struct TextReader<D> {
    feed: Feed,
    decoder: D,
    ahead: Option<Ahead>,
    /// The line on which the unread bytes start.
    line: u64,
    /// How many tries at plain rows in a row have found none, and the records until the next.
    misses: usize,
    respite: usize,
}

impl<D: Decoder> TextReader<D> {
    pub fn new(mut decoder: D, input: &Input, crew: Option<&Crew>) -> Self {
        let feed = Feed::new(input, decoder.columns().encoding());
        let ahead = crew.and_then(|crew| Ahead::new(input, crew));
        Self { feed, decoder, ahead, line: 1, misses: 0, respite: 0 }
    }

    /// Takes up to `rows` plain rows that start before the offset `until`, and counts them.
    fn plain_rows(&mut self, batch: &mut RowBatch, rows: usize, until: u64) -> usize {
        self.respite = self.respite.saturating_sub(1);
        let Some(plain) = self.decoder.plain().filter(|_| self.respite == 0) else { return 0 };
        let (before, bytes) = (batch.len(), self.feed.window().bytes);
        let starts_before = (until - self.feed.offset()).min(bytes.len() as u64) as usize;
        self.feed.consume(plain.decode(bytes, starts_before, batch, rows));
        let rows = batch.len() - before;
        self.misses = if rows == 0 { MOST_RESPITE.min(self.misses + 1) } else { 0 };
        self.respite = self.misses;
        self.number_lines(batch, before);
        rows
    }

    /// Gives a line each to the rows from `first` on.
    fn number_lines(&mut self, batch: &mut RowBatch, first: usize) {
        batch.set_cells(batch.schema().width() - 1, first, (self.line..).map(Some));
        self.line += (batch.len() - first) as u64;
    }

    /// Takes one record, unless that needs more bytes.
    #[inline]
    fn next_record(&mut self, batch: &mut RowBatch, judge: &mut Judge) -> Result<bool> {
        let window = self.feed.window();
        if window.bytes.is_empty() {
            return Ok(false);
        }
        let line_column = batch.schema().width() - 1;
        let mut row = batch.push();
        row.set_int(line_column, self.line as i64);
        let step = self.decoder.decode(window, &mut row);
        if !matches!(step, Step::Row(_)) {
            batch.truncate(batch.len() - 1);
        }
        let extent = match step {
            Step::Incomplete => return Ok(false),
            Step::Row(extent) | Step::NoRow(extent) => extent,
            Step::Fatal(line, fault) => return Err(judge.error(line, &fault)),
            Step::Malformed(extent, fault) if fault.cost() == Cost::Row => {
                let text = line::without_ending(&window.bytes[..extent.bytes]);
                judge.reject(self.line, &fault, text)?;
                extent
            }
            Step::Malformed(_, fault) => {
                let is_settled = match fault.cost() {
                    Cost::Doubt(doubt) => scout::settle(doubt, &mut self.decoder, &self.feed),
                    Cost::Row | Cost::Query => false,
                };
                return if is_settled { Ok(true) } else { Err(judge.error(self.line, &fault)) };
            }
            // The row is recorded up to the end of its line, wherever a read happened to stop.
            Step::Broken(at, _)
                if window.edge == Edge::Unread && line::end(window, at).is_none() =>
            {
                return Ok(false);
            }
            Step::Broken(at, fault) => {
                let line = self.line + line::count(&window.bytes[..at]);
                let end = at + line::first(&window.bytes[at..]).len();
                judge.reject(line, &fault, line::without_ending(&window.bytes[..end]))?;
                self.feed.drop_line(at);
                self.line = line + 1;
                return Ok(true);
            }
        };
        self.feed.consume(extent.bytes);
        self.line += extent.lines;
        Ok(true)
    }
}

impl<D: Decoder> Reader for TextReader<D> {
    fn prepared(&mut self, rows: usize) -> Option<RowBatch> {
        let plain = self.decoder.plain().filter(|_| self.feed.can_skip())?;
        let mut batch = self.ahead.as_mut()?.next(&mut self.feed, plain, rows)?;
        self.number_lines(&mut batch, 0);
        Some(batch)
    }

    fn fill(
        &mut self,
        batch: &mut RowBatch,
        rows: usize,
        judge: &mut Judge,
    ) -> Result<Option<Poll>> {
        let prepared = self.ahead.as_ref().and_then(Ahead::next_start);
        let until = prepared.filter(|&start| start > self.feed.offset()).unwrap_or(u64::MAX);
        // Skipped records count too, or an endless run of them would hold back the rows before.
        let mut records = 0;
        while records < rows && !batch.is_full(rows) && self.feed.offset() < until {
            if let plain @ 1.. = self.plain_rows(batch, rows - records, until) {
                records += plain;
            } else if self.next_record(batch, judge)? {
                records += 1;
            } else if self.feed.has_ended() {
                let finished = self.decoder.finish();
                finished.map_err(|(line, fault)| judge.error(line, &fault))?;
                return Ok(Some(Poll::End));
            } else if self.feed.refill()? {
                records += usize::from(self.feed.is_skipping());
            } else {
                return Ok(Some(Poll::Pending));
            }
        }
        Ok(None)
    }

    fn share_read(&self) -> Option<f64> {
        self.feed.share_read()
    }

    fn spot(&mut self) -> Option<(Stored, u64)> {
        let (spot, bytes) = self.feed.spot(self.ahead.as_ref().and_then(Ahead::first_held))?;
        let lessons = Lessons::of(&self.decoder.columns().targets);
        Some((Stored::of(&(spot, self.line, lessons, self.decoder.save()?)), bytes))
    }

    fn resume(&mut self, spot: &Stored) -> Result<()> {
        let (spot, line, lessons, decoder): (Spot, u64, Lessons, Stored) = spot.read()?;
        self.feed.resume(spot);
        self.line = line;
        lessons.teach(&mut self.decoder.columns().targets);
        self.decoder.restore(&decoder)
    }

    fn absent_columns(&self) -> Vec<&str> {
        self.decoder.absent_columns()
    }
}
