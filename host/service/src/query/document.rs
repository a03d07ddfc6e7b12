//! What is stored of a query.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{RESULTS, Spread};
use crate::camera::Outset;
use crate::log::Log;
use crate::{Offload, Operator, QueryState, Result, SinkStatus, SourceStatus, TimingStatus, disk};

const DOCUMENT: &str = "query";

/// What is stored of a query, beside its checkpoints and results.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Document {
    pub name: String,
    pub sql: String,
    pub device: String,
    pub offload: Offload,
    /// The offset from which it first read each stream, by the key of the stream's name.
    pub starts: BTreeMap<String, u64>,
    /// The keys of the bindings that it reads.
    #[serde(default)]
    pub bindings: BTreeSet<String>,
    pub state: QueryState,
    pub error: Option<String>,
    /// These are as they were when it last started or ended.
    pub plan: String,
    pub sources: Vec<SourceStatus>,
    pub sinks: Vec<SinkStatus>,
    pub rows_out: u64,
    pub committed_offset: u64,
    /// What it has read of files, streams and videos of its own.
    #[serde(default)]
    pub source_bytes: u64,
    /// There is none unless it reads the node's camera.
    #[serde(default)]
    pub outset: Option<Outset>,
    /// There is none if it all runs here.
    #[serde(default)]
    pub spread: Option<Spread>,
    /// As they were submitted, even if they leave it all here.
    #[serde(default)]
    pub pins: BTreeMap<String, String>,
    /// Its operators here, as they were last placed. They have no counts.
    #[serde(default)]
    pub operators: Vec<Operator>,
    /// That of its latest run here, if it keeps time.
    #[serde(default)]
    pub timing: Option<TimingStatus>,
    /// It reads no violation that is earlier, in nanoseconds since 1970.
    #[serde(default)]
    pub violations_since: i64,
}

impl Document {
    pub fn load(folder: &Path) -> Result<Self> {
        disk::load(&folder.join(DOCUMENT))
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        disk::save(&folder.join(DOCUMENT), self)
    }

    /// Fills a new query's empty folder.
    pub fn create(&self, folder: &Path) -> Result<()> {
        self.save(folder)?;
        Log::create(&folder.join(RESULTS))
    }
}
