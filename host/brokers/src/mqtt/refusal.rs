//! Which ends of a connection are worth another try.

use std::io::ErrorKind;

use rumqttc::TlsError;
use rumqttc::v5::mqttbytes::Error as PacketError;
use rumqttc::v5::mqttbytes::v5::{ConnectReturnCode as Code, DisconnectReasonCode as Reason};
use rumqttc::v5::{ConnectionError, StateError};

use crate::link::Refusal;

/// Why a connection ended, if the next may fare better.
pub fn outage(error: ConnectionError, was_accepted: bool) -> Result<String, Refusal> {
    match error {
        ConnectionError::Io(why) => Ok(why.to_string()),
        ConnectionError::Timeout(_) => Ok("it does not answer".into()),
        ConnectionError::Tls(TlsError::Io(why)) if why.kind() != ErrorKind::InvalidData => {
            Ok(why.to_string())
        }
        ConnectionError::Tls(TlsError::Io(why)) => Err(Refusal::of_tls(why)),
        ConnectionError::Tls(why) => Err(Refusal::of_tls(why)),
        ConnectionError::ConnectionRefused(code) => refused(code),
        ConnectionError::NotConnAck(_) => Err(other_protocol()),
        ConnectionError::MqttState(error) => broken(error, was_accepted),
        other => Ok(other.to_string()),
    }
}

fn refused(code: Code) -> Result<String, Refusal> {
    match code {
        Code::ConnectionRateExceeded
        | Code::QuotaExceeded
        | Code::ServerBusy
        | Code::ServerUnavailable
        | Code::ServiceUnavailable
        | Code::UnspecifiedError => Ok(format!("it answers {code:?}")),
        Code::BadUserNamePassword | Code::NotAuthorized | Code::Banned => {
            Err(Refusal::of_login(format!("{code:?}")))
        }
        Code::RefusedProtocolVersion | Code::UnsupportedProtocolVersion => Err(other_protocol()),
        _ => Err(Refusal::new(format!("the broker answers {code:?}"), "see the broker's log")),
    }
}

fn broken(error: StateError, was_accepted: bool) -> Result<String, Refusal> {
    match error {
        StateError::Io(why) | StateError::Deserialization(PacketError::Io(why)) => {
            Ok(why.to_string())
        }
        StateError::ConnectionAborted => Ok("it closed the connection".into()),
        StateError::AwaitPingResp => Ok("it does not answer".into()),
        StateError::Deserialization(PacketError::OutgoingPacketTooLarge { max, .. }) => {
            let help = format!("keep each row under the broker's limit of {max} bytes");
            Err(Refusal::new("a row is too long for a message", help))
        }
        StateError::Deserialization(_) if !was_accepted => Err(other_protocol()),
        StateError::ServerDisconnect { reason_code, .. } => match reason_code {
            Reason::SessionTakenOver => Err(Refusal::new(
                "another client has taken its session",
                "give each table of each running query its own 'client-id'",
            )),
            Reason::NotAuthorized | Reason::TopicFilterInvalid | Reason::TopicNameInvalid => {
                Err(Refusal::of_topic(format!("{reason_code:?}")))
            }
            _ => Ok(format!("it closed the connection: {reason_code:?}")),
        },
        other => Ok(other.to_string()),
    }
}

fn other_protocol() -> Refusal {
    Refusal::new(
        "the broker does not speak MQTT 5",
        "check its port and version, and whether it needs TLS",
    )
}
