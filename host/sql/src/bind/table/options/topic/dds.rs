//! The options of a DDS topic.

use sqlparser::ast::Ident;
use symbiote_model::broker::{Protocol, Topic};
use symbiote_model::dds::{Dds, Idl, LAST_DOMAIN};
use symbiote_model::{Column, Schema};

use super::DELIVERY_TIMEOUT;
use crate::bind::table::options::{Options, fields};
use crate::error::{QueryError, Result};

pub const OPTIONS: &[&str] = &[
    "connector",
    "topic",
    "domain",
    "type-name",
    "extensibility",
    "key",
    "key.fields",
    "reliability",
    "durability",
    "history",
    "interface",
    "delivery-timeout",
    "on-error",
    "slack",
    "max-jump",
    "timeout",
    "node",
];
pub const PROPERTIES: &[&str] = &["type"];

const EXTENSIBILITIES: [(&str, bool); 2] = [("final", false), ("appendable", true)];
const RELIABILITIES: [(&str, bool); 2] = [("reliable", true), ("best-effort", false)];
const DURABILITIES: [(&str, bool); 2] = [("volatile", false), ("transient-local", true)];
const NAME_BYTES: usize = 255;
const MOST_HISTORY: u32 = 4_096;

impl Options<'_> {
    pub(in crate::bind::table::options) fn dds_topic(&self, schema: &Schema) -> Result<Topic> {
        let topic = name(self.required(&["topic"], "'topic' = 'Name'")?, "a DDS topic")?;
        let type_name = self.get("type-name").map(|it| name(it, "an IDL type")).transpose()?;
        let domain = |text: &str| text.parse().ok().filter(|domain| *domain <= LAST_DOMAIN);
        let domain = self.parsed("domain", domain, &format!("from 0 to {LAST_DOMAIN}"), "0")?;
        let depths = format!("'all', or from 1 to {MOST_HISTORY} samples");
        let dds = Dds {
            domain: domain.unwrap_or(0),
            type_name: type_name.unwrap_or_else(|| topic.clone()),
            is_appendable: self.choice("extensibility", &EXTENSIBILITIES)?.unwrap_or(false),
            fields: schema.columns().iter().map(|it| self.idl(it)).collect::<Result<_>>()?,
            keys: self.keys()?,
            is_reliable: self.choice("reliability", &RELIABILITIES)?.unwrap_or(true),
            is_durable: self.choice("durability", &DURABILITIES)?.unwrap_or(false),
            history: self.parsed("history", history, &depths, "10")?.flatten(),
            interface: self.get("interface").map(|it| name(it, "an interface")).transpose()?,
        };
        Ok(Topic {
            protocol: Protocol::Dds(dds),
            brokers: Vec::new(),
            name: topic,
            client_id: None,
            login: None,
            tls: None,
            delivery_timeout: self.duration("delivery-timeout")?.unwrap_or(DELIVERY_TIMEOUT),
        })
    }

    fn idl(&self, Column { name, data_type }: &Column) -> Result<Idl> {
        let key = fields::key(name, "type");
        match self.choice(&key, &Idl::NAMED)?.zip(self.get(&key)) {
            None => Ok(Idl::usual(*data_type)),
            Some((idl, _)) if idl.carries(*data_type) => Ok(idl),
            Some((_, Ident { value, span, .. })) => {
                let fit = Idl::NAMED.iter().filter(|(_, idl)| idl.carries(*data_type));
                let fit: Vec<_> = fit.map(|(name, _)| *name).collect();
                let message = format!("`{name}` is {data_type}, which cannot travel as {value}");
                Err(QueryError::new(*span, message)
                    .help(format!("change the column's type, or write one of {}", fit.join(", "))))
            }
        }
    }

    fn keys(&self) -> Result<Vec<usize>> {
        let Some(list) = self.any(&["key", "key.fields"])? else { return Ok(Vec::new()) };
        let keys = list.value.split([',', ';']).map(|name| self.column(name.trim(), list));
        let mut keys = keys.collect::<Result<Vec<_>>>()?;
        keys.sort_unstable();
        keys.dedup();
        Ok(keys)
    }
}

fn history(text: &str) -> Option<Option<u32>> {
    match text.eq_ignore_ascii_case("all") {
        true => Some(None),
        false => text.parse().ok().filter(|depth| (1..=MOST_HISTORY).contains(depth)).map(Some),
    }
}

fn name(Ident { value, span, .. }: &Ident, what: &str) -> Result<String> {
    let is_legal = |c: char| c.is_ascii_alphanumeric() || "_-./:".contains(c);
    if (1..=NAME_BYTES).contains(&value.len()) && value.chars().all(is_legal) {
        return Ok(value.clone());
    }
    Err(QueryError::new(*span, format!("this is not the name of {what}"))
        .help(format!("write up to {NAME_BYTES} letters, digits, `_`, `-`, `.`, `/` and `:`")))
}
