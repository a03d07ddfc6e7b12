//! librdkafka's mock cluster, which speaks Kafka's protocol on loopback, with a topic named `t`.

use std::time::Duration;

use symbiote_brokers::rdkafka::consumer::{BaseConsumer, Consumer};
use symbiote_brokers::rdkafka::message::OwnedMessage;
use symbiote_brokers::rdkafka::mocking::MockCluster;
use symbiote_brokers::rdkafka::producer::{
    BaseProducer, BaseRecord, DefaultProducerContext, Producer,
};
use symbiote_brokers::rdkafka::{ClientConfig, Offset, TopicPartitionList};

use crate::{DEADLINE, SOCKETS, comes};

pub struct Cluster {
    pub mock: MockCluster<'static, DefaultProducerContext>,
    partitions: i32,
}

impl Cluster {
    pub fn new(partitions: i32) -> Self {
        let mock = MockCluster::new(1).unwrap();
        mock.create_topic("t", partitions, 1).unwrap();
        Self { mock, partitions }
    }

    pub fn stop(&self) {
        let _lock = SOCKETS.lock().unwrap();
        self.mock.broker_down(1).unwrap();
    }

    pub fn start(&self) {
        self.mock.broker_up(1).unwrap();
    }

    /// The options of a table, with `more` after them.
    pub fn topic(&self, more: &str) -> String {
        let brokers = self.mock.bootstrap_servers();
        format!("'connector' = 'kafka', 'brokers' = '{brokers}', 'topic' = 't'{more}")
    }

    fn config(&self) -> ClientConfig {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", self.mock.bootstrap_servers());
        config
    }

    pub fn send(&self, partition: i32, messages: &[impl AsRef<str>]) {
        self.send_compressed("none", partition, messages);
    }

    pub fn send_compressed(&self, codec: &str, partition: i32, messages: &[impl AsRef<str>]) {
        let producer: BaseProducer = self.config().set("compression.type", codec).create().unwrap();
        for message in messages {
            let record =
                BaseRecord::<(), _>::to("t").partition(partition).payload(message.as_ref());
            producer.send(record).unwrap();
        }
        producer.flush(DEADLINE).unwrap();
    }

    fn consumer(&self) -> (BaseConsumer, TopicPartitionList) {
        let mut config = self.config();
        config
            .set("group.id", "g")
            .set("enable.auto.commit", "false")
            .set("fetch.wait.max.ms", "10");
        let all = (0..self.partitions).map(|partition| ("t".into(), partition, Offset::Beginning));
        (config.create().unwrap(), all.collect())
    }

    /// Reads from the start until the messages are enough.
    pub fn read_until(&self, are_enough: impl Fn(&[OwnedMessage]) -> bool) -> Vec<OwnedMessage> {
        let ((consumer, all), mut messages) = (self.consumer(), Vec::new());
        consumer.assign(&all).unwrap();
        let has_come = comes(|| {
            let ready = std::iter::from_fn(|| consumer.poll(Duration::ZERO));
            messages.extend(ready.map(|message| message.unwrap().detach()));
            are_enough(&messages)
        });
        assert!(has_come, "only {} messages came", messages.len());
        messages
    }

    /// Whether the group `g` has any offset.
    #[cfg(all(feature = "service", feature = "sim"))]
    pub fn has_commits(&self) -> bool {
        let (consumer, all) = self.consumer();
        let committed = consumer.committed_offsets(all, DEADLINE).unwrap();
        committed.elements().iter().any(|partition| partition.offset() != Offset::Invalid)
    }

    /// Waits until the group `g` has these offsets, which shows that a checkpoint holds them.
    #[track_caller]
    pub fn await_commit(&self, offsets: &[i64]) {
        let (consumer, all) = self.consumer();
        assert!(comes(|| {
            let committed = consumer.committed_offsets(all.clone(), DEADLINE).unwrap();
            let wanted = offsets.iter().map(|&offset| Offset::Offset(offset));
            committed.elements().iter().map(|partition| partition.offset()).eq(wanted)
        }));
    }
}
