//! What the engine asks of an operator.

use std::sync::Arc;

use crate::plan::Cut;
use crate::{Result, RowBatch, Stored, Watermark};

/// Where an operator's results go.
///
/// Each call runs the rest of the plan before it returns, so a burst of results needs no queue.
pub trait Downstream {
    /// Takes rows.
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()>;

    /// Takes a watermark, no less than the one before it.
    fn watermark(&mut self, watermark: Watermark) -> Result<()>;

    /// Hears what a superbox turns to, so that a profile can tell where its time goes.
    fn turns_to(&mut self, _phase: Phase) {}
}

/// A part of the host's work around a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Turning rows into commands.
    SplitChoose,
    /// Sending commands, and waiting for records.
    Link,
    /// Turning records into rows.
    Merge,
}

/// What a stateful operator has met so far, for the cost model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// The rows that a join holds, or the groups in an aggregate's largest pane.
    pub held: u64,
    /// The pairs that a join has looked at, or the groups that an aggregate has opened.
    pub steps: u64,
}

/// A state machine over batches and watermarks. It does no I/O and reads no clock.
///
/// Inputs are numbered as in the plan. Once every input has given [`Watermark::END`], the operator
/// gives all that it still holds, and then that watermark.
pub trait Operator: Send {
    /// Takes rows from one input.
    fn rows(&mut self, input: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()>;

    /// Takes a watermark from one input.
    fn watermark(
        &mut self,
        input: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()>;

    /// Gives every result that waits only for a batch to fill or to come back from a device.
    ///
    /// The engine calls this, from the sources down, before it waits for input.
    fn settle(&mut self, _out: &mut dyn Downstream) -> Result<()> {
        Ok(())
    }

    /// Sets what the shed on one input drops, of the rows that come from now on.
    fn cut(&mut self, _input: usize, _cut: Cut, _out: &mut dyn Downstream) -> Result<()> {
        Ok(())
    }

    /// The same for a superbox, but that its host drops these rows before it ships the rest.
    fn cut_on_host(&mut self, _input: usize, _cut: Cut) {}

    /// The rows that the shed on one input has dropped in this run. It is exact once settled.
    fn rows_shed(&self, _input: usize) -> u64 {
        0
    }

    /// Stores what it holds, once it has settled. It goes on afterwards as if nothing had happened.
    ///
    /// The form is that of its node of the plan, whatever the device, the threads and the size of
    /// a batch. A superbox stores a `Vec<Stored>`, with one for each of its stateful nodes.
    fn save(&mut self) -> Result<Stored> {
        Ok(Stored::default())
    }

    /// Takes back what was saved, before any input.
    ///
    /// Watermarks are not stored. Each input gives its last one again, which the operator passes
    /// on as usual, but without the rows that it gave the first time.
    fn restore(&mut self, state: &Stored) -> Result<()> {
        state.read()
    }

    /// About how much memory its state takes. It may walk that state, so it is asked seldom.
    fn held_bytes(&self) -> usize {
        0
    }

    /// What it has met so far.
    fn effort(&self) -> Effort {
        Effort::default()
    }
}
