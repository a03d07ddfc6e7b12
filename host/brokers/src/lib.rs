//! Kafka and MQTT, as sources and sinks.

use std::sync::Arc;

use symbiote_connect::{LiveSource, Sink};
use symbiote_model::broker::Topic;
use symbiote_model::{Error, Result, Stored, Table};

/// How a source stands to the checkpoints of its query.
#[derive(Clone, Copy)]
pub struct Resumption<'a> {
    /// The same in every run of the query, and in no other query.
    pub identity: &'a str,
    /// Where to go on from, unless this is the first run.
    pub bookmark: Option<&'a Stored>,
}

/// Starts to read a table's topic. A query that takes no checkpoints has no resumption.
pub fn source(_: &Arc<Table>, topic: &Topic, _: Option<Resumption>) -> Result<Box<dyn LiveSource>> {
    Err(Error::Input(format!("cannot read {}", topic.origin())))
}

/// Starts to write a table's topic.
pub fn sink(_: &Arc<Table>, topic: &Topic) -> Result<Box<dyn Sink>> {
    Err(Error::Output(format!("cannot write {}", topic.origin())))
}
