//! The options that only Kafka has.

use sqlparser::ast::Ident;
use symbiote_model::broker::Kafka;

use super::security::MECHANISM;
use crate::bind::table::options::Options;
use crate::error::{QueryError, Result};

pub const OPTIONS: &[&str] = &[
    "startup",
    "group",
    "key",
    "sasl-mechanism",
    "scan.startup.mode",
    "key.fields",
    "properties.bootstrap.servers",
    "properties.group.id",
    "properties.client.id",
    "properties.security.protocol",
    "properties.sasl.mechanism",
    "properties.sasl.username",
    "properties.sasl.password",
    "properties.ssl.ca.location",
];

/// The properties that pass to librdkafka. A script may come from a client of the service, so
/// none of them loads code, names a host or a file, lifts a bound on memory or weakens a guarantee.
pub const TUNING: &[&str] = &[
    "properties.batch.num.messages",
    "properties.batch.size",
    "properties.broker.address.family",
    "properties.client.rack",
    "properties.compression.type",
    "properties.fetch.min.bytes",
    "properties.fetch.wait.max.ms",
    "properties.linger.ms",
    "properties.partitioner",
    "properties.reconnect.backoff.max.ms",
    "properties.request.timeout.ms",
];

/// Whether each mode starts at the end.
const STARTUPS: [(&str, bool); 4] =
    [("earliest-offset", false), ("latest-offset", true), ("earliest", false), ("latest", true)];
const MECHANISMS: [&str; 3] = ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"];
const NAME_BYTES: usize = 249;

impl Options<'_> {
    pub(super) fn kafka(&self) -> Result<Kafka> {
        let startup = self.choice_of(&["startup", "scan.startup.mode"], &STARTUPS)?;
        let mechanisms = MECHANISMS.map(|name| (name, name));
        let mechanism = self.choice_of(MECHANISM, &mechanisms)?;
        let tuning = TUNING.iter().filter_map(|key| {
            let value = self.text(&[key]).transpose()?;
            Some(value.map(|value| (key.trim_start_matches("properties."), value)))
        });
        Ok(Kafka {
            starts_at_end: startup.unwrap_or(false),
            group: self.text(&["group", "properties.group.id"])?,
            mechanism: mechanism.unwrap_or(MECHANISMS[0]),
            key: self
                .any(&["key", "key.fields"])?
                .map(|key| self.column(&key.value, key))
                .transpose()?,
            tuning: tuning.collect::<Result<_>>()?,
        })
    }
}

pub fn name(Ident { value, span, .. }: &Ident) -> Result<String> {
    let is_legal = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    if (1..=NAME_BYTES).contains(&value.len()) && value.chars().all(is_legal) {
        return Ok(value.clone());
    }
    Err(QueryError::new(*span, format!("`{value}` is not the name of a Kafka topic"))
        .help("name one topic, in letters, digits, `.`, `_` and `-`; join several with UNION ALL"))
}
