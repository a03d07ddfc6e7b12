//! What a ticket or a descriptor names.

use arrow_flight::FlightDescriptor;
use arrow_flight::flight_descriptor::DescriptorType;
use serde::{Deserialize, Serialize};
use symbiote_service::{ErrorKind, Service, Start};

use crate::feed::{Source, Span};
use crate::problem::{Kind, Problem};

const HELP: &str = r#"give a name, or JSON such as {"query": "fast", "from": 0, "follow": false}"#;

/// A ticket in JSON. A plain name is both a query's and a stream's, and the query is tried first.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Address {
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Start>,
    #[serde(skip_serializing_if = "Option::is_none")]
    log: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    committed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    follow: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<u64>,
}

impl Address {
    pub fn of_ticket(ticket: &[u8]) -> Result<Self, Problem> {
        let bad = |why: &dyn ToString| {
            Kind::BadInput.because(format!("bad ticket: {}", why.to_string()), HELP)
        };
        let text = str::from_utf8(ticket).map_err(|why| bad(&why))?.trim();
        if !text.starts_with('{') {
            return Ok(Self::named(text));
        }
        let address: Self = serde_json::from_str(text).map_err(|why| bad(&why))?;
        match address.query.is_some() == address.stream.is_some() {
            true => Err(bad(&"it must name either a query or a stream")),
            false => Ok(address),
        }
    }

    pub fn of_descriptor(descriptor: &FlightDescriptor) -> Result<Self, Problem> {
        match &descriptor.path[..] {
            _ if descriptor.r#type() == DescriptorType::Cmd => Self::of_ticket(&descriptor.cmd),
            [name] => Ok(Self::named(name)),
            [kind, name] if kind == "queries" => {
                Ok(Self::default().at(Source::Query(name.clone())))
            }
            [kind, name] if kind == "streams" => {
                Ok(Self::default().at(Source::Stream(name.clone())))
            }
            _ => Err(Kind::BadInput.because(
                "the descriptor's path names no query or stream",
                r#"give a name alone, or after "queries" or "streams""#,
            )),
        }
    }

    fn named(name: &str) -> Self {
        Self { query: Some(name.to_owned()), stream: Some(name.to_owned()), ..Self::default() }
    }

    /// The same span of another source.
    pub fn at(self, source: Source) -> Self {
        match source {
            Source::Query(name) => Self { query: Some(name), stream: None, ..self },
            Source::Stream(name) => Self { query: None, stream: Some(name), ..self },
        }
    }

    pub fn stream(&self) -> Option<&str> {
        self.stream.as_deref()
    }

    pub fn source(&self, service: &Service) -> Source {
        let is_unknown =
            |query| service.query(query).is_err_and(|error| error.kind == ErrorKind::NotFound);
        match (&self.query, &self.stream) {
            (Some(query), Some(stream)) if is_unknown(query) && service.stream(stream).is_ok() => {
                Source::Stream(stream.clone())
            }
            (Some(query), _) => Source::Query(query.clone()),
            (None, stream) => Source::Stream(stream.clone().unwrap_or_default()),
        }
    }

    pub fn span(&self) -> Span {
        Span::new(self.from, self.log.clone(), self.committed, self.follow, self.limit)
    }
}
