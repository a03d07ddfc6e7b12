//! Kafka, MQTT and DDS, as sources and sinks.
//!
//! Each talks to its broker on other threads, and tells the engine's thread of outages and refusals
//! through a `Link`. A source never waits. A sink waits only while its `Outbox` is full, or must
//! be empty.
#![cfg_attr(not(all(feature = "kafka", feature = "mqtt")), allow(dead_code, unused_variables))]

mod credentials;
#[cfg(feature = "dds")]
mod dds;
#[cfg(feature = "kafka")]
mod kafka;
mod link;
#[cfg(feature = "mqtt")]
mod mqtt;
mod outbox;
mod sink;
mod worker;

use std::sync::Arc;

use symbiote_connect::{LiveSource, Overseer, Sink};
use symbiote_model::broker::{Protocol, Topic};
use symbiote_model::{Result, Share, Stored, Table, lock};

use link::Refusal;
/// The client itself, whose mock cluster tests use. A dev-dependency could not be optional, and
/// would build librdkafka for every test.
#[cfg(feature = "kafka")]
#[doc(hidden)]
pub use rdkafka;
/// Likewise, for the samples that Cyclone DDS will not write.
#[cfg(feature = "dds")]
#[doc(hidden)]
pub use rustdds;

/// How a source stands to the checkpoints of its query.
#[derive(Clone, Copy)]
pub struct Resumption<'a> {
    /// The same in every run of the query, and in no other query.
    pub identity: &'a str,
    /// Where to go on from, unless this is the first run.
    pub bookmark: Option<&'a Stored>,
}

/// Starts to read a table's topic. A query that takes no checkpoints has no resumption.
///
/// Only Kafka's partitions can be shared: of any other topic, all is read.
pub fn source(
    table: &Arc<Table>,
    topic: &Topic,
    share: Share,
    resumption: Option<Resumption>,
) -> Result<Box<dyn LiveSource>> {
    match &topic.protocol {
        #[cfg(feature = "kafka")]
        Protocol::Kafka(it) => {
            Ok(Box::new(kafka::Source::open(table, topic, it, share, resumption)?))
        }
        #[cfg(feature = "mqtt")]
        Protocol::Mqtt(it) => Ok(Box::new(mqtt::Source::open(table, topic, *it, resumption)?)),
        #[cfg(feature = "dds")]
        Protocol::Dds(it) => Ok(Box::new(dds::Source::open(table, topic, it, resumption)?)),
        #[cfg(not(all(feature = "dds", feature = "kafka", feature = "mqtt")))]
        other => Err(absent(other).error(link::Direction::Read, &topic.origin())),
    }
}

/// The bookmark of a whole Kafka topic, from those of the sources that share its partitions.
pub fn merge_bookmarks(shares: &[Stored]) -> Result<Stored> {
    let offsets: Vec<Vec<i64>> = Stored::read_all(shares)?;
    Ok(Stored::of(&Share::gather(&offsets)))
}

/// Starts to write a table's topic. With no overseer, its warnings go to the log.
pub fn sink(
    table: &Arc<Table>,
    topic: &Topic,
    overseer: Option<Arc<dyn Overseer>>,
) -> Result<Box<dyn Sink>> {
    match &topic.protocol {
        #[cfg(feature = "kafka")]
        Protocol::Kafka(it) => sink::open(table, topic, it.key, overseer, |outbox| {
            kafka::Producer::start(topic, it, outbox)
        }),
        #[cfg(feature = "mqtt")]
        Protocol::Mqtt(it) => sink::open(table, topic, None, overseer, |outbox| {
            mqtt::Producer::start(topic, *it, outbox)
        }),
        #[cfg(feature = "dds")]
        Protocol::Dds(it) => Ok(Box::new(dds::Sink::open(topic, it, overseer)?)),
        #[cfg(not(all(feature = "dds", feature = "kafka", feature = "mqtt")))]
        other => Err(absent(other).error(link::Direction::Write, &topic.origin())),
    }
}

#[cfg(not(all(feature = "dds", feature = "kafka", feature = "mqtt")))]
fn absent(protocol: &Protocol) -> Refusal {
    match protocol {
        Protocol::Kafka(_) => not_built("Kafka", "kafka"),
        Protocol::Mqtt(_) => not_built("MQTT", "mqtt"),
        Protocol::Dds(_) => not_built("DDS", "dds"),
    }
}

fn not_built(what: &str, feature: &str) -> Refusal {
    let help = format!("build or install Symbiote with `--features {feature}`");
    Refusal::new(format!("{what} is not in this build"), help)
}
