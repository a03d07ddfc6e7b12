//! One face for the writers of RustDDS, which has a type for each kind of topic and encoding.

use rustdds::dds::{CreateResult, WriteResult};
use rustdds::{DataWriterStatus, QosPolicies, StatusEvented, Timestamp, TopicKind};
use rustdds::{no_key, with_key};

use super::member::{GLANCE, Member};
use super::payload::{Outgoing, Payload};

/// No call waits for longer than a [`GLANCE`].
pub trait Writer {
    /// Takes a sample, unless too many are unacknowledged.
    fn offer(&self, payload: Payload) -> WriteResult<(), Payload>;

    /// Whether every reliable reader has every sample.
    fn is_acknowledged(&self) -> bool;

    fn status(&self) -> Option<DataWriterStatus>;
}

pub fn writer<const IS_APPENDABLE: bool>(member: &Member) -> CreateResult<Box<dyn Writer>> {
    let (publisher, topic) =
        (member.participant.create_publisher(&QosPolicies::qos_none())?, &member.topic);
    Ok(match topic.kind() {
        TopicKind::WithKey => {
            Box::new(Either::<IS_APPENDABLE>::Keyed(publisher.create_datawriter(topic, None)?))
        }
        TopicKind::NoKey => Box::new(Either::<IS_APPENDABLE>::Keyless(
            publisher.create_datawriter_no_key(topic, None)?,
        )),
    })
}

enum Either<const IS_APPENDABLE: bool> {
    Keyed(with_key::DataWriter<Payload, Outgoing<IS_APPENDABLE>>),
    Keyless(no_key::DataWriter<Payload, Outgoing<IS_APPENDABLE>>),
}

impl<const IS_APPENDABLE: bool> Writer for Either<IS_APPENDABLE> {
    fn offer(&self, payload: Payload) -> WriteResult<(), Payload> {
        match self {
            Self::Keyed(writer) => writer.write(payload, Some(Timestamp::now())),
            Self::Keyless(writer) => writer.write(payload, Some(Timestamp::now())),
        }
    }

    fn is_acknowledged(&self) -> bool {
        let waited = match self {
            Self::Keyed(writer) => writer.wait_for_acknowledgments(GLANCE),
            Self::Keyless(writer) => writer.wait_for_acknowledgments(GLANCE),
        };
        waited.unwrap_or(false)
    }

    fn status(&self) -> Option<DataWriterStatus> {
        match self {
            Self::Keyed(writer) => writer.try_recv_status(),
            Self::Keyless(writer) => writer.try_recv_status(),
        }
    }
}
