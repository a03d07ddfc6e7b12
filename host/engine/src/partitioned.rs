//! Runs the partitions of a join or an aggregate side by side, as one operator.
//!
//! Input is gathered into *rounds*. In a round the leader works through the first partition and the
//! helpers through the others, whose results the leader then passes on in order. So a run's order
//! of rows owes nothing to timing, and no partition is at work between two calls.

use std::sync::Arc;

use symbiote_crew::{Crew, Outcome, Ring};
use symbiote_model::plan::Node;
use symbiote_model::{Downstream, Error, Operator, Result, RowBatch, Stored, Watermark};
use symbiote_operators::{Output, Partition};

/// A round starts at this many rows or events. It is then long beside the cost of starting it.
const ROUND_ROWS: usize = 12_000;
const ROUND_EVENTS: usize = 64;

/// The leader does a shorter round alone.
const FEWEST_SHARED_ROWS: usize = 512;

pub struct Partitioned {
    crew: Crew,
    partitions: Vec<Partition>,
    has_windows: bool,
    events: Vec<Event>,
    waiting_rows: usize,
    /// The watermark that follows the waiting rows' results.
    watermark: Watermark,
    output: Output,
}

enum Event {
    Rows(usize, Arc<RowBatch>),
    Watermark(usize, Watermark),
}

impl Partitioned {
    /// The operator for a node, if its work can be divided.
    pub fn start(node: &Node, batch_rows: usize, crew: &Crew) -> Option<Box<dyn Operator>> {
        let partitions = Partition::all(node, crew.threads(), batch_rows)?;
        Some(Box::new(Self {
            crew: crew.clone(),
            has_windows: partitions.iter().any(Partition::has_windows),
            partitions,
            events: Vec::new(),
            waiting_rows: 0,
            watermark: Watermark::START,
            output: Output::new(&node.schema, batch_rows),
        }))
    }

    fn take(&mut self, event: Event, out: &mut dyn Downstream) -> Result<()> {
        let is_end = matches!(event, Event::Watermark(_, Watermark::END));
        self.events.push(event);
        let is_due = self.waiting_rows >= ROUND_ROWS || self.events.len() >= ROUND_EVENTS;
        if is_due || is_end { self.catch_up(out) } else { Ok(()) }
    }

    fn catch_up(&mut self, out: &mut dyn Downstream) -> Result<()> {
        let mut events = std::mem::take(&mut self.events);
        let mut closing = Watermark::START;
        if self.has_windows {
            for event in events.extract_if(.., |event| matches!(event, Event::Watermark(..))) {
                if let Event::Watermark(_, watermark) = event {
                    closing = watermark;
                }
            }
        }
        let rows = std::mem::take(&mut self.waiting_rows);
        self.round(events, rows, out)?;
        // A round for each window keeps windows in order of their end.
        while let Some((end, rows)) = self.next_window().filter(|&(end, _)| end <= closing) {
            self.round(vec![Event::Watermark(0, end)], rows, out)?;
        }
        self.output.watermark(self.watermark.max(closing), out)
    }

    fn next_window(&self) -> Option<(Watermark, usize)> {
        self.partitions.iter().filter_map(Partition::next_window).min()
    }

    fn round(&mut self, events: Vec<Event>, rows: usize, out: &mut dyn Downstream) -> Result<()> {
        let events: Arc<[Event]> = events.into();
        let own = if rows < FEWEST_SHARED_ROWS { self.partitions.len() } else { 1 };
        let offer = |partition| {
            let events = events.clone();
            self.crew.errand(partition, move |partition, ring| {
                replay(&events, partition, &mut Sender(ring))
            })
        };
        let errands: Vec<_> = self.partitions.drain(own..).map(offer).collect();
        let mut results =
            Gatherer { output: &mut self.output, watermark: &mut self.watermark, out };
        for partition in &mut self.partitions {
            replay(&events, partition, &mut results)?;
        }
        for errand in errands {
            self.partitions.push(loop {
                match errand.outcome() {
                    Outcome::Item(batch) => results.rows(batch)?,
                    Outcome::Finished(partition, ended) => break ended.map(|()| partition)?,
                    Outcome::Returned(mut partition) => {
                        break replay(&events, &mut partition, &mut results).map(|()| partition)?;
                    }
                }
            });
        }
        Ok(())
    }
}

fn replay(events: &[Event], partition: &mut Partition, out: &mut dyn Downstream) -> Result<()> {
    for event in events {
        match event {
            Event::Rows(input, batch) => partition.rows(*input, batch, out)?,
            Event::Watermark(input, watermark) => {
                partition.operator().watermark(*input, *watermark, out)?
            }
        }
    }
    partition.operator().settle(out)
}

/// Takes results on the leader. A watermark waits until every partition has come as far.
struct Gatherer<'a> {
    output: &'a mut Output,
    watermark: &'a mut Watermark,
    out: &'a mut dyn Downstream,
}

impl Downstream for Gatherer<'_> {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        self.output.forward(batch, self.out)
    }

    fn watermark(&mut self, watermark: Watermark) -> Result<()> {
        *self.watermark = watermark.max(*self.watermark);
        Ok(())
    }
}

/// Takes results on a helper. The leader's own partition gives the same watermarks.
struct Sender<'a>(&'a Ring<Partition, Arc<RowBatch>, Result<()>>);

impl Downstream for Sender<'_> {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        self.0.send(batch).map_err(|_| Error::OutputClosed)
    }

    fn watermark(&mut self, _: Watermark) -> Result<()> {
        Ok(())
    }
}

impl Operator for Partitioned {
    fn rows(&mut self, input: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        self.waiting_rows += batch.len();
        self.take(Event::Rows(input, batch), out)
    }

    fn watermark(
        &mut self,
        input: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        self.take(Event::Watermark(input, watermark), out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.catch_up(out)?;
        self.output.flush(out)
    }

    fn save(&mut self) -> Result<Stored> {
        Ok(Partition::save_all(&mut self.partitions))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        self.partitions.iter_mut().try_for_each(|partition| partition.restore(state))
    }

    fn held_bytes(&self) -> usize {
        self.partitions.iter().map(Partition::held_bytes).sum()
    }
}
