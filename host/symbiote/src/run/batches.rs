//! A sink that is a function.

use std::ops::ControlFlow;
use std::sync::Arc;

use symbiote_connect::Sink;
use symbiote_model::{Error, Result, RowBatch};

/// When the function breaks, the query ends as if its reader had gone.
pub struct Batches<F>(pub F);

impl<F: FnMut(&Arc<RowBatch>) -> ControlFlow<()>> Sink for Batches<F> {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        match (self.0)(batch) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::OutputClosed),
        }
    }
}
