//! An idempotent producer, whose messages every replica in sync acknowledges.

use std::sync::Arc;

use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::producer::{BaseRecord, DeliveryResult, ProducerContext, ThreadedProducer};
use rdkafka::{ClientContext, Message};
use symbiote_model::Result;
use symbiote_model::broker::{Kafka, Topic};

use super::client::{self, Listener};
use crate::link::Refusal;
use crate::outbox::Outbox;
use crate::sink::Publish;

const SETTINGS: &[(&str, &str)] = &[
    ("acks", "all"),
    ("enable.idempotence", "true"),
    // A key goes to the partition that Java's client would choose.
    ("partitioner", "murmur2_random"),
    ("topic.metadata.propagation.max.ms", "10000"),
];

pub struct Producer {
    client: ThreadedProducer<Receipts>,
    topic: String,
    outbox: Arc<Outbox>,
}

impl Producer {
    pub fn start(topic: &Topic, kafka: &Kafka, outbox: &Arc<Outbox>) -> Result<Self> {
        // The outbox sees only that nothing is delivered, and this that one partition is stuck.
        let timeout = topic.delivery_timeout.as_millis().clamp(1_000, i32::MAX as u128);
        let receipts = Receipts { listener: Listener::new(&outbox.link), outbox: outbox.clone() };
        let client = client::config(topic, kafka, SETTINGS).and_then(|mut config| {
            config.set("message.timeout.ms", timeout.to_string());
            config.create_with_context(receipts).map_err(client::misconfigured)
        });
        let client = client.map_err(|refusal| outbox.link.error(&refusal))?;
        Ok(Self { client, topic: topic.name.clone(), outbox: outbox.clone() })
    }
}

impl Publish for Producer {
    fn publish(&mut self, key: Option<&str>, payload: &[u8]) -> Result<()> {
        let record = BaseRecord { key, ..BaseRecord::to(&self.topic).payload(payload) };
        self.client.send(record).or_else(|(error, _)| {
            self.outbox.link.refuse(undelivered(&error, &self.outbox));
            self.outbox.link.check()
        })
    }
}

/// Tells the outbox what became of each message.
struct Receipts {
    listener: Listener,
    outbox: Arc<Outbox>,
}

impl ClientContext for Receipts {
    fn error(&self, error: KafkaError, reason: &str) {
        self.listener.error(error, reason);
    }
}

impl ProducerContext for Receipts {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        match result {
            Ok(message) => self.outbox.delivered(message.payload().map_or(0, <[u8]>::len)),
            Err((error, _)) => self.outbox.link.refuse(undelivered(error, &self.outbox)),
        }
    }
}

fn undelivered(error: &KafkaError, outbox: &Outbox) -> Refusal {
    match error.rdkafka_error_code().unwrap_or(Code::Unknown) {
        Code::MessageTimedOut => outbox.overdue(),
        Code::MessageSizeTooLarge => {
            Refusal::new("a row is too long for a message", "keep each row under 1 MB of text")
        }
        code @ (Code::TopicAuthorizationFailed
        | Code::UnknownTopic
        | Code::UnknownTopicOrPartition) => Refusal::of_topic(code),
        code => Refusal::new(format!("a message is refused: {code}"), "see the broker's log"),
    }
}
