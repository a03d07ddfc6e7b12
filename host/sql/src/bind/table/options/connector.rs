//! The connectors, and the options that each takes.

use sqlparser::ast::Ident;

use super::topic::{self, dds};
use super::{fields, generator, video};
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
    Dds,
    Video,
    Generator,
    Rust,
    Violations,
}

pub const CONNECTORS: [(&str, Connector); 12] = [
    ("file", Connector::File),
    ("filesystem", Connector::File),
    ("stdin", Connector::Stdin),
    ("stream", Connector::Stream),
    ("kafka", Connector::Kafka),
    ("mqtt", Connector::Mqtt),
    ("dds", Connector::Dds),
    ("video", Connector::Video),
    ("generator", Connector::Generator),
    ("datagen", Connector::Generator),
    ("rust", Connector::Rust),
    ("violations", Connector::Violations),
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

/// Whether some connector takes this as an option of a column.
pub fn is_field_option(key: &str) -> bool {
    CONNECTORS.iter().any(|(_, connector)| connector.takes_of_field(key))
}

impl Connector {
    fn options(self) -> impl Iterator<Item = &'static str> {
        let lists: &[&[&str]] = match self {
            Self::File | Self::Stdin => &[OF_FILES, spelling::OPTIONS],
            Self::Stream => &[OF_MESSAGES, &["stream"], spelling::OPTIONS],
            Self::Kafka => {
                &[topic::OPTIONS, topic::KAFKA, topic::TUNING, OF_MESSAGES, spelling::OPTIONS]
            }
            Self::Mqtt => &[topic::OPTIONS, topic::MQTT, OF_MESSAGES, spelling::OPTIONS],
            Self::Dds => &[dds::OPTIONS],
            Self::Video => &[video::OPTIONS, video::WATCHING],
            Self::Generator => &[generator::OPTIONS],
            Self::Rust => &[&["connector", "paced", "timeout"]],
            Self::Violations => &[&["connector"]],
        };
        lists.iter().copied().flatten().copied()
    }

    /// What its options can say of a column.
    fn properties(self) -> &'static [&'static str] {
        match self {
            Self::Generator => generator::PROPERTIES,
            Self::Dds => dds::PROPERTIES,
            _ => &[],
        }
    }

    fn takes_of_field(self, key: &str) -> bool {
        fields::split(key)
            .is_some_and(|(_, said)| self.properties().iter().any(|it| same_name(it, said)))
    }

    fn takes(self, key: &str) -> bool {
        self.options().any(|known| same_name(known, key)) || self.takes_of_field(key)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::File => "a file",
            Self::Stdin => "standard input",
            Self::Stream => "a pushed stream",
            Self::Kafka => "a Kafka topic",
            Self::Mqtt => "an MQTT topic",
            Self::Dds => "a DDS topic",
            Self::Video => "a video",
            Self::Generator => "a generator",
            Self::Rust => "a table of the embedding program",
            Self::Violations => "the table of violations",
        }
    }

    /// Refuses an option that it does not take.
    pub fn check(self, Ident { value: key, span, .. }: &Ident) -> Result<()> {
        if self.takes(key) {
            return Ok(());
        }
        if same_name(key, "paced") {
            let message = format!("cannot pace {}, which makes no rows on request", self.noun());
            let help = "remove 'paced': it is for a generator, a camera or a source in Rust";
            return Err(QueryError::new(*span, message).help(help));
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
        if let (Some((_, said)), known @ [_, ..]) = (fields::split(name), self.properties()) {
            let known = known.iter().copied();
            return Err(QueryError::unknown(*span, "option of a column", said, known));
        }
        let error = QueryError::unknown(*span, "option", name, self.options());
        Err(match self == Self::Kafka && key.ends_with("jaas.config") {
            true => error.help("give 'user', and 'password' or 'password-file'"),
            false => error,
        })
    }
}
