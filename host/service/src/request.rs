//! What a client asks for.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Offload};

/// A script, and how to run its query.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    /// The script. It may only declare streams.
    pub sql: String,
    /// The query's name. Without one it is `q1`, `q2` and so on.
    pub name: Option<String>,
    /// The device's name. Without one it is that which runs the fewest queries.
    pub device: Option<String>,
    /// Which operators go to the device, if not those that usually do.
    pub offload: Option<Offload>,
    /// Where the query starts in each stream that it reads.
    #[serde(default)]
    pub from: Start,
    /// The node, or `server`, at which each of some operators must run.
    #[serde(default)]
    pub pins: BTreeMap<String, String>,
}

/// What changes when a query is started again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Restart {
    /// Another device.
    pub device: Option<String>,
    /// Another choice of operators for the device.
    pub offload: Option<Offload>,
}

/// The first row to read of a stream, or of a query's results.
///
/// It is written `oldest`, `now`, or as a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    /// The oldest that is kept.
    #[default]
    Oldest,
    /// The next to come.
    Now,
    /// The row that has so many before it. A subscription cannot start past the next to come.
    #[serde(untagged)]
    Offset(u64),
}

impl FromStr for Start {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "oldest" => Ok(Self::Oldest),
            "now" => Ok(Self::Now),
            _ => text.parse().map(Self::Offset).map_err(|_| {
                let message = "that is no place to start\n  help: write oldest, now, or an offset";
                Error::new(ErrorKind::BadInput, message)
            }),
        }
    }
}
