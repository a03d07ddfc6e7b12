//! Asks the brokers, again and again, what partitions a topic has and where each ends.
//!
//! These are the calls that wait, so they have a thread. Their answers also show that the link is
//! up.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode as Code};
use rdkafka::{Offset, TopicPartitionList};
use symbiote_connect::Bell;

use super::client::Listener;
use crate::link::Refusal;
use crate::lock;
use crate::worker::Stop;

const PERIOD: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(5);

/// The offsets of a partition.
#[derive(Clone, Copy)]
pub struct Extent {
    /// That of its oldest message, when the topic last gained partitions.
    pub first: i64,
    /// That of the next message to be committed.
    pub end: i64,
}

/// What a source and its survey leave for each other.
#[derive(Default)]
pub struct Notes {
    /// The latest answer, until the source takes it.
    pub extents: Option<Vec<Extent>>,
    /// The offsets in the last checkpoint, if a consumer group is to be told of them.
    pub checkpointed: Option<TopicPartitionList>,
}

pub struct Survey {
    pub consumer: Arc<BaseConsumer<Listener>>,
    pub topic: String,
    pub notes: Arc<Mutex<Notes>>,
    pub bell: Bell,
}

impl Survey {
    pub fn run(self, stop: &Stop) -> Result<(), Refusal> {
        let (listener, mut firsts) = (self.consumer.context(), Vec::new());
        loop {
            match self.extents(&mut firsts).map_err(|it| it.rdkafka_error_code()) {
                Ok(extents) => {
                    listener.link.up();
                    lock(&self.notes).extents = Some(extents);
                    self.bell.ring();
                }
                Err(Some(code @ (Code::TopicAuthorizationFailed | Code::InvalidTopic))) => {
                    return Err(Refusal::of_topic(code));
                }
                // A broker that has just restarted may not know of the topic yet.
                Err(Some(Code::UnknownTopicOrPartition)) if firsts.is_empty() => {
                    let help = "create it, or check 'topic'";
                    return Err(Refusal::new("the broker has no such topic", help));
                }
                Err(code) => listener.down(&code.unwrap_or(Code::Unknown).to_string()),
            }
            let is_stopped = stop.comes_within(PERIOD);
            if listener.link.is_up() {
                self.commit();
            }
            if is_stopped {
                return Ok(());
            }
        }
    }

    /// The group's offsets serve only to monitor the lag. They are sent each time, so that a commit
    /// which is lost or overtaken costs nothing.
    fn commit(&self) {
        if let Some(offsets) = &lock(&self.notes).checkpointed {
            let _ = self.consumer.commit(offsets, CommitMode::Async);
        }
    }

    fn extents(&self, firsts: &mut Vec<i64>) -> KafkaResult<Vec<Extent>> {
        let partitions = self.partitions()?;
        if partitions > firsts.len() {
            *firsts = self.offsets(partitions, Offset::Beginning)?;
        }
        let ends = self.offsets(partitions, Offset::End)?;
        Ok(firsts.iter().zip(ends).map(|(&first, end)| Extent { first, end }).collect())
    }

    fn partitions(&self) -> KafkaResult<usize> {
        let metadata = self.consumer.fetch_metadata(Some(&self.topic), PATIENCE)?;
        match metadata.topics().first().map(|topic| (topic.error(), topic.partitions().len())) {
            Some((None, partitions @ 1..)) => Ok(partitions),
            Some((Some(error), _)) => Err(KafkaError::MetadataFetch(error.into())),
            _ => Err(KafkaError::MetadataFetch(Code::LeaderNotAvailable)),
        }
    }

    /// One end of each partition, at the cost of one request to each leader.
    fn offsets(&self, partitions: usize, end: Offset) -> KafkaResult<Vec<i64>> {
        let mut asked = TopicPartitionList::new();
        asked.add_partition_range(&self.topic, 0, partitions as i32 - 1);
        asked.set_all_offsets(end)?;
        let answers = self.consumer.offsets_for_times(asked, PATIENCE)?;
        let offsets = answers.elements().into_iter().map(|it| match (it.error(), it.offset()) {
            (Ok(()), Offset::Offset(offset)) => Ok(offset),
            (error, _) => error.and(Err(KafkaError::MetadataFetch(Code::OffsetNotAvailable))),
        });
        offsets.collect()
    }
}
