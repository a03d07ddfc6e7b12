//! A topic of a message broker, as a table declares it.

use std::fmt;
use std::net::Ipv6Addr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::dds::Dds;

/// A topic, and how to reach it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topic {
    /// What the broker speaks.
    pub protocol: Protocol,
    /// The brokers to ask, each as [`address`] gives it. There is at least one, but DDS has none.
    pub brokers: Vec<String>,
    /// Its name.
    pub name: String,
    /// What the client calls itself, if the table says.
    pub client_id: Option<String>,
    /// Who logs in, if anyone.
    pub login: Option<Login>,
    /// Who vouches for the broker, if the link is TLS.
    pub tls: Option<Trust>,
    /// How long a sink waits for the broker to acknowledge a message.
    pub delivery_timeout: Duration,
}

impl Topic {
    /// What plans and messages call it. It holds no credential.
    pub fn origin(&self) -> String {
        let scheme = match &self.protocol {
            Protocol::Dds(dds) => return format!("dds://{}/{}", dds.domain, self.name),
            Protocol::Kafka(_) => "kafka",
            Protocol::Mqtt(_) => "mqtt",
        };
        format!("{scheme}://{}/{}", self.brokers.join(","), self.name)
    }

    /// Every file that is read to reach it.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let password = match &self.login {
            Some(Login { password: Some(Password::File(path)), .. }) => Some(path.as_path()),
            _ => None,
        };
        let authorities = match &self.tls {
            Some(Trust::File(path)) => Some(path.as_path()),
            _ => None,
        };
        password.into_iter().chain(authorities)
    }
}

/// What a broker speaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// Apache Kafka.
    Kafka(Kafka),
    /// MQTT 5.
    Mqtt(Mqtt),
    /// The Data Distribution Service, whose peers find each other with no broker.
    Dds(Dds),
}

/// What only a Kafka table declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kafka {
    /// Whether a first run passes over the messages that are there already.
    pub starts_at_end: bool,
    /// The consumer group that is told of the offsets in each checkpoint.
    pub group: Option<String>,
    /// The SASL mechanism of a login.
    pub mechanism: &'static str,
    /// The column whose text is the key of each message that is written.
    pub key: Option<usize>,
    /// Properties that tune librdkafka. None is a secret, a host or a file.
    pub tuning: Vec<(&'static str, String)>,
}

/// What only an MQTT table declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mqtt {
    /// Whether messages go at QoS 1, and not 0.
    pub is_acknowledged: bool,
    /// How long the broker keeps messages for a query that has stopped and may resume.
    pub session_expiry: Duration,
}

/// A user of a broker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Login {
    /// The user's name.
    pub user: String,
    /// The password, if there is one.
    pub password: Option<Password>,
}

/// Where a password is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Password {
    /// In the script.
    Given(Secret),
    /// In a file, which is read when the query starts.
    File(PathBuf),
}

/// The certificate authorities that may vouch for a broker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Those of the operating system.
    System,
    /// Those in a PEM file.
    File(PathBuf),
}

/// Text that cannot be printed by mistake.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    /// Hides text.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The text, for the broker alone.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("***")
    }
}

/// The one spelling of a `host:port`, by which two are compared, or `None` if it is no address.
///
/// The host is in lower case, or is an IPv6 address in brackets. It is not resolved.
pub fn address(text: &str, default_port: Option<u16>) -> Option<String> {
    let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
        Some((host, port)) => (host, port.parse().ok()?),
        None => (text, default_port?),
    };
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
    let host = match host.strip_prefix('[') {
        Some(inner) => format!("[{}]", inner.strip_suffix(']')?.parse::<Ipv6Addr>().ok()?),
        None if (1..=253).contains(&host.len()) && host.chars().all(is_plain) => {
            host.to_ascii_lowercase()
        }
        None => return None,
    };
    (port != 0).then(|| format!("{host}:{port}"))
}
