//! A consumer of committed messages, which keeps no offsets and fetches only a little ahead.

use std::sync::Arc;
use std::time::Duration;

use rdkafka::consumer::BaseConsumer;
use symbiote_model::broker::{Kafka, Topic};

use super::client::{self, Listener};
use crate::link::{Link, Refusal};
use crate::worker::Stop;

const GLANCE: Duration = Duration::from_millis(100);

const SETTINGS: &[(&str, &str)] = &[
    ("auto.offset.reset", "error"),
    ("check.crcs", "true"),
    ("enable.auto.commit", "false"),
    ("enable.auto.offset.store", "false"),
    ("enable.partition.eof", "true"),
    ("isolation.level", "read_committed"),
    // Each partition's queue is filled to this, and is looked at again soon once it is full.
    ("queued.max.messages.kbytes", "1024"),
    ("queued.min.messages", "10000"),
    ("fetch.queue.backoff.ms", "5"),
    ("fetch.max.bytes", "16777216"),
    // A partition whose queue has drained waits for the fetch of the idle ones to return.
    ("fetch.wait.max.ms", "50"),
];

pub fn start(
    topic: &Topic,
    kafka: &Kafka,
    link: &Arc<Link>,
) -> Result<Arc<BaseConsumer<Listener>>, Refusal> {
    let mut config = client::config(topic, kafka, SETTINGS)?;
    // librdkafka assigns no partition without a group, even one that is never joined.
    config.set("group.id", kafka.group.as_deref().unwrap_or("symbiote"));
    let consumer: BaseConsumer<_> =
        config.create_with_context(Listener::new(link)).map_err(client::misconfigured)?;
    Ok(Arc::new(consumer))
}

/// Gives the listener the errors in the consumer's own queue. That queue's callback does not come
/// for them, so it is polled.
pub fn relay_errors(consumer: &BaseConsumer<Listener>, stop: &Stop) -> Result<(), Refusal> {
    while !stop.comes_within(GLANCE) {
        while let Some(event) = consumer.poll(Duration::ZERO) {
            assert!(event.is_err(), "each message goes to its partition's queue");
        }
    }
    Ok(())
}
