//! The thread that takes each sample from RustDDS as it comes, and notes when it did.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustdds::dds::{CreateResult, ReadResult};
use rustdds::mio1::event::Source;
use rustdds::mio1::{Events, Interest, Poll, Token};
use rustdds::{
    DataReaderStatus, QosPolicies, ReadCondition, SampleIdentity, StatusEvented, TopicKind, no_key,
    with_key,
};
use symbiote_connect::Bell;
use symbiote_model::Clock;
use symbiote_realtime::SystemClock;

use super::inbox::Inbox;
use super::member::{GLANCE, Member, unjoinable};
use super::payload::{Incoming, Payload};
use crate::link::{Link, Refusal};
use crate::lock;
use crate::worker::Stop;

const SURVEY_EVERY: Duration = Duration::from_secs(1);

/// RustDDS has a type for each kind of topic.
pub enum Reader {
    Keyed(with_key::DataReader<Payload, Incoming>),
    Keyless(no_key::DataReader<Payload, Incoming>),
}

impl Reader {
    pub fn new(Member { participant, topic, .. }: &Member) -> CreateResult<Self> {
        let subscriber = participant.create_subscriber(&QosPolicies::qos_none())?;
        Ok(match topic.kind() {
            TopicKind::WithKey => Self::Keyed(subscriber.create_datareader(topic, None)?),
            TopicKind::NoKey => Self::Keyless(subscriber.create_datareader_no_key(topic, None)?),
        })
    }

    /// Fills an inbox until it is stopped.
    pub fn run(
        mut self,
        member: &mut Member,
        (inbox, bell, link): (Arc<Mutex<Inbox>>, Bell, Arc<Link>),
        stop: &Stop,
    ) -> Result<(), Refusal> {
        let (mut poll, mut events) = (Poll::new().map_err(unjoinable)?, Events::with_capacity(1));
        let source: &mut dyn Source = match &mut self {
            Self::Keyed(reader) => reader,
            Self::Keyless(reader) => reader,
        };
        poll.registry().register(source, Token(0), Interest::READABLE).map_err(unjoinable)?;
        let mut surveyed = Instant::now();
        while !stop.comes_within(Duration::ZERO) {
            if self.drain(&inbox) {
                bell.ring();
            }
            while let Some(status) = self.status() {
                if let DataReaderStatus::RequestedIncompatibleQos { last_policy_id, .. } = status {
                    member.meet_misfit(last_policy_id, &link);
                }
            }
            if surveyed.elapsed() > SURVEY_EVERY {
                member.look_for_strangers(&link);
                surveyed = Instant::now();
            }
            // A signal may cut it short, which does no harm.
            let _ = poll.poll(&mut events, Some(GLANCE));
        }
        Ok(())
    }

    /// Moves what has come, and says whether that ended the inbox's being empty.
    fn drain(&mut self, inbox: &Mutex<Inbox>) -> bool {
        let arrival = SystemClock.now();
        let taken = self.take();
        let mut inbox = lock(inbox);
        let was_empty = inbox.unread() == 0;
        match taken {
            Ok(samples) => samples.into_iter().for_each(|(identity, payload)| {
                inbox.count(identity);
                payload.into_iter().for_each(|payload| inbox.push(arrival, payload));
            }),
            // Its encoding is unknown, and RustDDS has passed over it.
            Err(_) => inbox.push(arrival, Payload::default()),
        }
        was_empty && inbox.unread() > 0
    }

    /// A sample that only ends an instance has no payload.
    fn take(&mut self) -> ReadResult<Vec<(SampleIdentity, Option<Payload>)>> {
        let (all, any) = (usize::MAX, ReadCondition::any());
        Ok(match self {
            Self::Keyed(reader) => (reader.take(all, any)?.into_iter())
                .map(|it| (it.sample_info().sample_identity(), it.into_value().value()))
                .collect(),
            Self::Keyless(reader) => (reader.take(all, any)?.into_iter())
                .map(|it| (it.sample_info().sample_identity(), Some(it.into_value())))
                .collect(),
        })
    }

    fn status(&self) -> Option<DataReaderStatus> {
        match self {
            Self::Keyed(reader) => reader.try_recv_status(),
            Self::Keyless(reader) => reader.try_recv_status(),
        }
    }
}
