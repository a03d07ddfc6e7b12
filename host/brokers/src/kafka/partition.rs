//! One partition, with a queue of its own so that the source can choose which to read.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use rdkafka::consumer::BaseConsumer;
use rdkafka::consumer::base_consumer::PartitionQueue;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::message::{BorrowedMessage, Message};
use symbiote_connect::Bell;

use super::client::Listener;
use crate::link::Refusal;

pub struct Partition {
    queue: PartitionQueue<Listener>,
    /// Whether the queue may hold something.
    has_news: Arc<AtomicBool>,
    /// Whether the last that came was its end. Offsets cannot tell, as not each is a message's.
    is_at_end: bool,
    /// The offset after the last message that was read.
    pub next: i64,
    /// The offset of its end, when that was last surveyed.
    pub end: i64,
    /// The event time of the last row that was read, and the source's turn in which it was.
    pub time: i64,
    pub turn: u64,
}

impl Partition {
    /// It must be made before it is assigned, or its first messages go to the consumer's own queue.
    pub fn new(
        consumer: &Arc<BaseConsumer<Listener>>,
        (topic, number): (&str, i32),
        next: i64,
        bell: &Bell,
    ) -> Option<Self> {
        let mut queue = consumer.split_partition_queue(topic, number)?;
        let has_news = Arc::new(AtomicBool::new(false));
        let (flag, bell) = (has_news.clone(), bell.clone());
        queue.set_nonempty_callback(move || {
            flag.store(true, SeqCst);
            bell.ring();
        });
        Some(Self { queue, has_news, is_at_end: false, next, end: next, time: i64::MIN, turn: 0 })
    }

    pub fn has_news(&self) -> bool {
        self.has_news.load(SeqCst)
    }

    pub fn is_behind(&self) -> bool {
        !self.is_at_end || self.has_news()
    }

    pub fn backlog(&self) -> u64 {
        if self.is_behind() { (self.end - self.next).max(0) as u64 } else { 0 }
    }

    /// Has the next message taken, if one is ready, and says whether one was. If `take` fails, the
    /// message is not counted as read.
    pub fn take<E>(
        &mut self,
        take: impl FnOnce(&BorrowedMessage<'_>) -> Result<(), E>,
        refuse: impl FnOnce(Refusal) -> E,
    ) -> Result<bool, E> {
        // The callback comes only when an empty queue gains something, so this goes first.
        self.has_news.store(false, SeqCst);
        while let Some(event) = self.queue.poll(Duration::ZERO) {
            match event {
                Ok(message) => {
                    self.has_news.store(true, SeqCst);
                    self.is_at_end = false;
                    take(&message)?;
                    self.next = message.offset() + 1;
                    return Ok(true);
                }
                Err(KafkaError::PartitionEOF(_)) => self.is_at_end = true,
                Err(error) => match refusal(&error, self.next) {
                    Some(refusal) => return Err(refuse(refusal)),
                    None => self.is_at_end = false,
                },
            }
        }
        Ok(false)
    }
}

/// What an error in fetching means, unless it will pass.
fn refusal(error: &KafkaError, offset: i64) -> Option<Refusal> {
    match error.rdkafka_error_code().unwrap_or(Code::Unknown) {
        Code::BrokerNotAvailable
        | Code::BrokerTransportFailure
        | Code::LeaderNotAvailable
        | Code::NetworkException
        | Code::NotLeaderForPartition
        | Code::RequestTimedOut
        | Code::UnknownPartition
        | Code::UnknownTopic
        | Code::UnknownTopicOrPartition => None,
        Code::AutoOffsetReset | Code::OffsetOutOfRange => Some(Refusal::new(
            format!("offset {offset} is gone: retention has removed it, or the topic is new"),
            "to go on without those messages, start the query afresh, with no checkpoint",
        )),
        code @ Code::TopicAuthorizationFailed => Some(Refusal::of_topic(code)),
        code => Some(Refusal::new(
            format!("offset {offset} cannot be fetched: {code}"),
            "see the broker's log",
        )),
    }
}
