//! The connectors, and the options that each takes.

use sqlparser::ast::Ident;

use super::{topic, video};
use crate::bind::same_name;
use crate::bind::table::spelling;
use crate::error::{QueryError, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Connector {
    File,
    Stdin,
    Stream,
    Kafka,
    Mqtt,
    Video,
}

pub const CONNECTORS: [(&str, Connector); 7] = [
    ("file", Connector::File),
    ("filesystem", Connector::File),
    ("stdin", Connector::Stdin),
    ("stream", Connector::Stream),
    ("kafka", Connector::Kafka),
    ("mqtt", Connector::Mqtt),
    ("video", Connector::Video),
];

const OF_FILES: &[&str] = &[
    "connector",
    "path",
    "format",
    "on-error",
    "follow",
    "sort",
    "slack",
    "max-jump",
    "timeout",
    "node",
];
const OF_MESSAGES: &[&str] =
    &["connector", "format", "on-error", "slack", "max-jump", "timeout", "node"];

/// The options of every connector, some more than once.
pub fn every_option() -> impl Iterator<Item = &'static str> {
    CONNECTORS.iter().flat_map(|(_, connector)| connector.options())
}

impl Connector {
    fn options(self) -> impl Iterator<Item = &'static str> {
        let lists: &[&[&str]] = match self {
            Self::File | Self::Stdin => &[OF_FILES],
            Self::Stream => &[OF_MESSAGES, &["stream"]],
            Self::Kafka => &[topic::OPTIONS, topic::KAFKA, topic::TUNING, OF_MESSAGES],
            Self::Mqtt => &[topic::OPTIONS, topic::MQTT, OF_MESSAGES],
            Self::Video => &[video::OPTIONS, video::WATCHING],
        };
        let spelling = if self == Self::Video { &[] } else { spelling::OPTIONS };
        lists.iter().copied().flatten().chain(spelling).copied()
    }

    fn takes(self, key: &str) -> bool {
        self.options().any(|known| same_name(known, key))
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::File => "a file",
            Self::Stdin => "standard input",
            Self::Stream => "a pushed stream",
            Self::Kafka => "a Kafka topic",
            Self::Mqtt => "an MQTT topic",
            Self::Video => "a video",
        }
    }

    /// Refuses an option that it does not take.
    pub fn check(self, Ident { value: key, span, .. }: &Ident) -> Result<()> {
        if self.takes(key) {
            return Ok(());
        }
        let takers = CONNECTORS.iter().filter(|(_, other)| other.takes(key));
        let takers: Vec<_> = takers.map(|(name, _)| format!("'{name}'")).take(2).collect();
        if !takers.is_empty() {
            let takers = if Self::File.takes(key) { "'file'".into() } else { takers.join(" or ") };
            let error =
                QueryError::new(*span, format!("'{key}' means nothing for {}", self.noun()));
            return Err(error.help(format!("remove it, or set 'connector' = {takers}")));
        }
        // What follows an `=` is a value in the wrong place, and may be a secret.
        let name = key.split(['=', ':', ' ']).next().unwrap_or(key);
        let error = QueryError::unknown(*span, "option", name, self.options());
        Err(match self == Self::Kafka && key.ends_with("jaas.config") {
            true => error.help("give 'user', and 'password' or 'password-file'"),
            false => error,
        })
    }
}
