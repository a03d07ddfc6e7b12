//! A program's sink, as the engine writes it.

use std::sync::Arc;

use symbiote_model::{Error, Result, RowBatch};

use super::{Outcome, Sink};
use crate::Value;

pub struct Written {
    pub name: String,
    pub sink: Box<dyn Sink>,
}

impl Written {
    fn call(&mut self, work: impl FnOnce(&mut dyn Sink) -> Outcome) -> Result<()> {
        work(&mut *self.sink).map_err(|why| Error::Output(format!("sink `{}`: {why}", self.name)))
    }
}

impl symbiote_connect::Sink for Written {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        let mut values = Vec::new();
        self.call(|sink| {
            batch.rows().try_for_each(|row| {
                values.clear();
                values.extend(Value::all_of(row));
                sink.row(&values)
            })
        })
    }

    fn flush(&mut self) -> Result<()> {
        self.call(Sink::flush)
    }
}
