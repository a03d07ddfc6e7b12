//! Hardware against software: what is asked, what is answered, and who does the comparing.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use symbiote_engine::Samples;
use symbiote_model::plan::Plan;

use crate::node::Order;
use crate::{Offload, Result};

/// A query to profile, and how.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProfileRequest {
    /// Its script, unless it has been submitted.
    pub sql: Option<String>,
    /// Its name, if it has.
    pub query: Option<String>,
    /// The simulated device to set beside the CPU.
    pub device: Option<String>,
    /// Which operators go to that.
    pub offload: Option<Offload>,
    /// The most rows that are taken of each table.
    pub rows: Option<u64>,
    /// The rows that arrive each second while latency is taken: a number, or text such as `10k`.
    pub rate: Option<Value>,
    /// The link to model.
    pub link: Option<String>,
}

/// How a query has fared on both sides.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    /// The figures, as `symbiote profile --json` gives them.
    pub profile: Value,
    /// What they come to, in sentences.
    pub verdicts: Vec<String>,
    /// Those of the samples, and then of the runs.
    pub warnings: Vec<String>,
    /// One for each table that the query reads.
    pub samples: Vec<SampleStatus>,
}

/// What a profile has taken of a table.
#[derive(Clone, Debug, Serialize)]
pub struct SampleStatus {
    /// The table's name.
    pub table: String,
    /// The rows.
    pub rows: u64,
    /// Whether those are all that it has now.
    pub is_whole: bool,
}

/// Runs a query both ways, on a fabric of its own.
pub trait Profiler: Send + Sync {
    /// Checks a request's device and options, so that no sample is taken in vain.
    fn prepare(&self, request: &ProfileRequest) -> Result<Contest>;
}

/// A profile that waits for its rows. It leaves [`Comparison::samples`] empty.
pub type Contest = Box<dyn FnOnce(Workload) -> Result<Comparison>>;

/// What a profile runs.
pub struct Workload<'a> {
    /// The whole query, fitted to the samples.
    pub plan: &'a Plan,
    /// One for each table that it reads.
    pub samples: &'a Samples,
    /// The memory that its state may take.
    pub state_bytes: u64,
    /// Once this is set, nobody waits for the answer.
    pub is_abandoned: &'a Arc<AtomicBool>,
}

/// What a server asks of a node for a profile: a sample of each table that a script reads there.
#[derive(Serialize, Deserialize)]
pub struct SampleOrder {
    pub(crate) order: Order,
    pub(crate) quota: Quota,
}

/// The most that is taken of each table.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Quota {
    pub rows: u64,
    pub bytes: usize,
}
