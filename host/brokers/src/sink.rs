//! Writes each row as one message, at least once.

use std::sync::Arc;

use symbiote_connect::{Overseer, Printer, Sink};
use symbiote_model::broker::Topic;
use symbiote_model::text::print_column;
use symbiote_model::{Result, RowBatch, Stored, Table};

use crate::outbox::Outbox;

/// A broker's client, which tells its [`Outbox`] of each message that is delivered.
pub trait Publish {
    /// Queues a message, and does not wait.
    fn publish(&mut self, key: Option<&str>, payload: &[u8]) -> Result<()>;
}

struct TopicSink<P> {
    printer: Printer,
    key_column: Option<usize>,
    outbox: Arc<Outbox>,
    producer: P,
}

pub fn open<P: Publish + 'static>(
    table: &Table,
    topic: &Topic,
    key_column: Option<usize>,
    overseer: Option<Arc<dyn Overseer>>,
    start: impl FnOnce(&Arc<Outbox>) -> Result<P>,
) -> Result<Box<dyn Sink>> {
    let (printer, outbox) = (Printer::of_table(table)?, Outbox::new(topic, overseer));
    Ok(Box::new(TopicSink { printer, key_column, producer: start(&outbox)?, outbox }))
}

impl<P: Publish> Sink for TopicSink<P> {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        let (mut key, mut payload) = (String::new(), Vec::new());
        for row in batch.rows() {
            key.clear();
            payload.clear();
            let key_column = self.key_column.filter(|&column| !row.is_null(column));
            key_column.inspect(|&column| print_column(&mut key, row, column));
            self.printer.row(row, &mut payload);
            self.outbox.admit(payload.len())?;
            self.producer.publish(key_column.and(Some(&key)), &payload)?;
        }
        Ok(())
    }

    /// Every message is on its way already.
    fn flush(&mut self) -> Result<()> {
        self.outbox.check()
    }

    fn secure(&mut self) -> Result<Stored> {
        self.outbox.drain().map(|()| Stored::default())
    }

    fn finish(&mut self) -> Result<()> {
        self.outbox.drain()
    }
}
