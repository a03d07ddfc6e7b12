//! The options that name a topic and its brokers.

pub mod dds;
mod kafka;
mod security;

use std::time::Duration;

use sqlparser::ast::Ident;
use symbiote_model::broker::{Mqtt, Protocol, Topic, address};

use super::Options;
use crate::error::{QueryError, Result};
pub use kafka::{OPTIONS as KAFKA, TUNING};

pub const OPTIONS: &[&str] = &[
    "topic",
    "brokers",
    "broker",
    "user",
    "username",
    "password",
    "password-file",
    "tls",
    "ca-file",
    "client-id",
    "delivery-timeout",
];
pub const MQTT: &[&str] = &["url", "qos", "session-expiry"];

const BROKERS: &[&str] = &["brokers", "broker", "url", "properties.bootstrap.servers"];
/// The schemes of an MQTT broker's URL, and whether each is TLS.
const SCHEMES: [(&str, bool); 4] =
    [("mqtt", false), ("tcp", false), ("mqtts", true), ("ssl", true)];

const DELIVERY_TIMEOUT: Duration = Duration::from_secs(30);
const SESSION_EXPIRY: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// The length of the longest name that is sent to a broker.
const TEXT_BYTES: usize = 1_024;

impl<'a> Options<'a> {
    pub(super) fn kafka_topic(&self) -> Result<Topic> {
        let brokers = self.required(BROKERS, "'brokers' = 'host:9092'")?;
        let each = brokers.value.split(',').map(|it| broker(it.trim(), 9092, brokers));
        let (login, tls) = self.kafka_security()?;
        Ok(Topic {
            brokers: each.collect::<Result<_>>()?,
            name: kafka::name(self.required(&["topic"], "'topic' = 'name'")?)?,
            protocol: Protocol::Kafka(self.kafka()?),
            client_id: self.text(&["client-id", "properties.client.id"])?,
            login,
            tls,
            delivery_timeout: self.duration("delivery-timeout")?.unwrap_or(DELIVERY_TIMEOUT),
        })
    }

    pub(super) fn mqtt_topic(&self) -> Result<Topic> {
        let url = self.required(BROKERS, "'broker' = 'host:1883'")?;
        let (is_tls, host) = scheme(url)?;
        let tls = self.trust(is_tls.map(|is_tls| (is_tls, url.span)))?;
        let mqtt = Mqtt {
            is_acknowledged: self.is_acknowledged()?,
            session_expiry: self.duration("session-expiry")?.unwrap_or(SESSION_EXPIRY),
        };
        Ok(Topic {
            brokers: vec![broker(host, if tls.is_some() { 8883 } else { 1883 }, url)?],
            name: filter(self.required(&["topic"], "'topic' = 'name'")?)?,
            protocol: Protocol::Mqtt(mqtt),
            client_id: self.text(&["client-id"])?,
            login: self.login()?,
            tls,
            delivery_timeout: self.duration("delivery-timeout")?.unwrap_or(DELIVERY_TIMEOUT),
        })
    }

    fn required(&self, keys: &[&str], example: &str) -> Result<&'a Ident> {
        let key = example.split(' ').next().unwrap_or(example);
        self.any(keys)?.ok_or_else(|| self.lacks(key, &format!("add {example}")))
    }

    /// An option whose value is sent to the broker as it is.
    fn text(&self, keys: &[&str]) -> Result<Option<String>> {
        self.any(keys)?.map(|value| text(value, keys[0])).transpose()
    }

    fn is_acknowledged(&self) -> Result<bool> {
        match self.get("qos").map(|qos| (qos.value.as_str(), qos.span)) {
            None | Some(("1", _)) => Ok(true),
            Some(("0", _)) => Ok(false),
            Some((_, span)) => Err(QueryError::new(span, "'qos' must be 0 or 1")
                .help("write '1' for at least once; QoS 2 would give no more across a restart")),
        }
    }
}

fn text(Ident { value, span, .. }: &Ident, key: &str) -> Result<String> {
    if (1..=TEXT_BYTES).contains(&value.len()) && !value.contains(char::is_control) {
        return Ok(value.clone());
    }
    Err(QueryError::new(*span, format!("'{key}' cannot be sent to a broker"))
        .help(format!("write from 1 to {TEXT_BYTES} bytes, with no control character")))
}

/// Whether a URL's scheme is TLS, if it has one, and what follows that.
fn scheme(url: &Ident) -> Result<(Option<bool>, &str)> {
    let Some((scheme, rest)) = url.value.split_once("://") else { return Ok((None, &url.value)) };
    match SCHEMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(scheme)) {
        Some((_, is_tls)) => Ok((Some(*is_tls), rest.strip_suffix('/').unwrap_or(rest))),
        None => Err(QueryError::new(url.span, "the broker's URL has an unknown scheme")
            .help("write mqtt://host:port, or mqtts://host:port for TLS")),
    }
}

/// One address in an option. Its errors do not repeat it, as it may hold a password.
fn broker(text: &str, default_port: u16, option: &Ident) -> Result<String> {
    address(text, Some(default_port)).ok_or_else(|| match option.value.contains('@') {
        true => QueryError::new(option.span, "a broker's address cannot hold a login")
            .help("give 'user', and 'password' or 'password-file'"),
        false => QueryError::new(option.span, "cannot read a broker's address").help(format!(
            "write host:port, as in localhost:{default_port} or [::1]:{default_port}"
        )),
    })
}

/// An MQTT topic, which may have wildcards.
fn filter(topic: &Ident) -> Result<String> {
    let name = text(topic, "topic")?;
    let mut levels = name.strip_suffix("/#").unwrap_or(&name).split('/');
    if name == "#" || levels.all(|level| level == "+" || !level.contains(['+', '#'])) {
        return Ok(name);
    }
    Err(QueryError::new(topic.span, format!("`{name}` has a wildcard in the wrong place"))
        .help("+ stands for one whole level and # for all the last, as in 'cars/+/gps/#'"))
}
