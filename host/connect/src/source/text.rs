//! Reads a text format: runs of plain rows in bulk, and any other record on its own.

use symbiote_crew::Crew;
use symbiote_model::{Result, RowBatch};

use super::ahead::Ahead;
use super::decoder::{Decoder, Edge, Step};
use super::feed::Feed;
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
    /// Whether the rest of this line belongs to a row that was already rejected.
    discarding: bool,
    /// How many tries at plain rows in a row have found none, and the records until the next.
    misses: usize,
    respite: usize,
}

impl<D: Decoder> TextReader<D> {
    pub fn new(decoder: D, input: &Input, crew: Option<&Crew>) -> Self {
        let (feed, ahead) = (Feed::new(input), crew.and_then(|crew| Ahead::new(input, crew)));
        Self { feed, decoder, ahead, line: 1, discarding: false, misses: 0, respite: 0 }
    }

    /// Takes up to `rows` plain rows that start before the offset `until`, and counts them.
    fn plain_rows(&mut self, batch: &mut RowBatch, rows: usize, until: u64) -> usize {
        self.respite = self.respite.saturating_sub(1);
        let is_worth_trying = self.respite == 0 && !self.discarding;
        let Some(plain) = self.decoder.plain().filter(|_| is_worth_trying) else { return 0 };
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
        if self.discarding {
            return Ok(self.discard_line());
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
            Step::Fatal(fault) => return Err(judge.error(self.line, &fault)),
            Step::Malformed(extent, fault) => {
                let text = line::without_ending(&window.bytes[..extent.bytes]);
                judge.reject(self.line, &fault, text)?;
                extent
            }
            // The row is recorded up to the end of its line, wherever a read happened to stop.
            Step::Broken(at, _)
                if window.edge == Edge::Unread && line::end(window, at).is_none() =>
            {
                return Ok(false);
            }
            Step::Broken(at, fault) => {
                self.line += line::count(&window.bytes[..at]);
                let end = at + line::first(&window.bytes[at..]).len();
                judge.reject(self.line, &fault, line::without_ending(&window.bytes[..end]))?;
                self.feed.consume(at);
                self.discarding = true;
                return Ok(true);
            }
        };
        self.feed.consume(extent.bytes);
        self.line += extent.lines;
        Ok(true)
    }

    /// Drops bytes up to the end of the line, and says whether there were any to drop.
    fn discard_line(&mut self) -> bool {
        let window = self.feed.window();
        let bytes = match line::end(window, 0) {
            Some(end) => {
                self.discarding = false;
                self.line += 1;
                end
            }
            None => line::first(window.bytes).len(),
        };
        self.feed.consume(bytes);
        bytes > 0
    }
}

impl<D: Decoder> Reader for TextReader<D> {
    fn prepared(&mut self, rows: usize) -> Option<RowBatch> {
        let plain = self.decoder.plain().filter(|_| !self.discarding)?;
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
                self.decoder.finish().map_err(|fault| judge.error(self.line, &fault))?;
                return Ok(Some(Poll::End));
            } else if !self.feed.refill()? {
                return Ok(Some(Poll::Pending));
            }
        }
        Ok(None)
    }

    fn absent_columns(&self) -> Vec<&str> {
        self.decoder.absent_columns()
    }
}
