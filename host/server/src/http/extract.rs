//! The parts of a request's address. Unlike axum's own extractors, these refuse in JSON.

use std::collections::BTreeMap;

use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use symbiote_service::Start;

use crate::problem::{Kind, Problem};

/// The name of the query or the stream in the path.
pub struct Name(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Name {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let name = Path::from_request_parts(parts, state).await.map(|Path(name)| Self(name));
        name.map_err(|_| {
            Kind::BadInput.because("the name is not UTF-8", "percent-encode it as such")
        })
    }
}

/// What follows the `?`.
pub struct Parameters<T>(pub T);

/// A route that takes none refuses any, so that a mistake is not passed over.
pub type NoParameters = Parameters<Nothing>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Parameters<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Query::try_from_uri(&parts.uri).map(|Query(it)| Self(it)).map_err(|rejection| {
            let why = std::error::Error::source(&rejection).map(ToString::to_string);
            let what = format!("bad parameter {}", why.unwrap_or_default());
            Kind::BadInput.because(what, "docs/http.md lists each route's parameters")
        })
    }
}

/// In an address, an offset is text too.
pub fn start<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Start>, D::Error> {
    let start = String::deserialize(from)?.parse();
    start.map(Some).map_err(|_| D::Error::custom("expected `oldest`, `now` or an offset"))
}

/// In an address, pins are a list such as `3=north,filter=server`.
pub fn pins<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, String>, D::Error> {
    let (list, mut pins) = (String::deserialize(from)?, BTreeMap::new());
    for pin in list.split(',') {
        let pin = pin.split_once('=').map(|(operator, node)| (operator.trim(), node.trim()));
        let (operator, node) = pin.ok_or_else(|| D::Error::custom("expected OPERATOR=NODE"))?;
        if pins.insert(operator.to_owned(), node.to_owned()).is_some_and(|other| other != node) {
            return Err(D::Error::custom(format!("`{operator}` is pinned to two places")));
        }
    }
    Ok(pins)
}

/// The first media type in a header, in lower case and with no parameters.
pub fn media_type(headers: &HeaderMap, name: HeaderName) -> String {
    let value = headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    value.split([';', ',']).next().unwrap_or_default().trim().to_ascii_lowercase()
}
