//! The links of a fragment: how it reaches the other sites of its query.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use symbiote_connect::{LiveSource, Sink};
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{Error, Moment, Pace, Result, RowBatch, Stored, Table, Watermark};

use crate::horizon::origins;

/// The time between watermarks that follow no rows.
const QUIET: Duration = Duration::from_millis(250);

/// Opens the ends of links. Each table is that of a [`symbiote_model::Location::Link`].
pub trait Links {
    /// Opens the end that reads, after a bookmark if there is one. It gives its own watermarks.
    fn receiver(&self, link: &Arc<Table>, bookmark: Option<&Stored>)
    -> Result<Box<dyn LiveSource>>;

    /// Opens the end that writes.
    fn sender(&self, link: &Arc<Table>) -> Result<Box<dyn Sink>>;

    /// Whether a checkpoint should be taken though none is due, as only that lets rows go on.
    fn wants_checkpoint(&self) -> bool {
        false
    }
}

pub fn required<'a>(links: Option<&'a dyn Links>, link: &Table) -> Result<&'a dyn Links> {
    let origin = link.location.origin();
    links.ok_or_else(|| Error::Input(format!("{origin} joins two sites, but this is the only one")))
}

/// Gives a link's sink few watermarks: one after rows, one for a checkpoint, and otherwise just
/// enough to show that time goes on. A link with no event time gets only the end.
///
/// While its sources give rows that neither reach it nor move its watermark, a link that may time
/// out repeats the last one, so that it does not seem silent.
pub struct Sender {
    sink: Box<dyn Sink>,
    latest: Watermark,
    sent: Watermark,
    /// When the last watermark left, unless rows have left since.
    quiet_since: Option<Instant>,
    interval: Duration,
    has_time: bool,
    /// The sources that reach it, if it may time out.
    sources: BTreeSet<usize>,
    /// Whether one of those has given rows since the last watermark left.
    is_stirred: bool,
}

impl Sender {
    pub fn open(links: Option<&dyn Links>, plan: &Plan, link: &Arc<Table>) -> Result<Self> {
        let sink = required(links, link)?.sender(link)?;
        let timeout = link.reading.timeout.map(|it| Duration::from_nanos(it.0.unsigned_abs()));
        let interval = timeout.map_or(QUIET, |timeout| QUIET.min(timeout / 4));
        // The receiver's results may wait for a watermark.
        let interval =
            plan.timing.deadline.map_or(interval, |deadline| interval.min(deadline / 10));
        let node = plan.nodes.iter().position(|it| matches!(&it.op, Op::Write(it) if it == link));
        let sources = timeout.and(node).map(|node| origins(plan).swap_remove(node));
        Ok(Self {
            sink,
            latest: Watermark::START,
            sent: Watermark::START,
            quiet_since: None,
            interval,
            has_time: link.event_time.is_some(),
            sources: sources.unwrap_or_default(),
            is_stirred: false,
        })
    }

    /// Hears that a source is not silent.
    pub fn stir(&mut self, source: usize) {
        self.is_stirred |= self.sent != Watermark::END && self.sources.contains(&source);
    }

    fn send(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_stirred) || self.latest > self.sent {
            self.sink.watermark(self.latest)?;
            (self.sent, self.quiet_since) = (self.latest, Some(Instant::now()));
        }
        Ok(())
    }

    fn send_if_due(&mut self) -> Result<()> {
        let is_due = self.quiet_since.is_none_or(|since| since.elapsed() >= self.interval);
        if is_due { self.send() } else { Ok(()) }
    }
}

impl Sink for Sender {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        self.quiet_since = None;
        self.sink.rows(batch)
    }

    fn watermark(&mut self, watermark: Watermark) -> Result<()> {
        if self.has_time || watermark == Watermark::END {
            self.latest = self.latest.max(watermark);
        }
        if watermark == Watermark::END { self.send() } else { Ok(()) }
    }

    fn arrived(&mut self, at: Moment) {
        self.sink.arrived(at);
    }

    fn pace(&self) -> Option<Pace> {
        self.sink.pace()
    }

    fn advance(&mut self) -> Result<()> {
        self.send_if_due().and_then(|()| self.sink.advance())
    }

    fn flush(&mut self) -> Result<()> {
        self.send_if_due().and_then(|()| self.sink.flush())
    }

    fn rewind(&mut self, mark: Option<&Stored>) -> Result<()> {
        self.sink.rewind(mark)
    }

    fn secure(&mut self) -> Result<Stored> {
        self.send().and_then(|()| self.sink.secure())
    }

    fn checkpointed(&mut self) {
        self.sink.checkpointed();
    }

    fn finish(&mut self) -> Result<()> {
        self.sink.finish()
    }
}
