//! What a node and its server tell each other. Each says all that is so, and not what has changed,
//! so that a lost message, or a restart of either, needs no care.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::graph::Reading;
use crate::violations::{Place, Untold};
use crate::{FragmentStatus, NodeFacts, Offload, Operator, Probe, Start, Submission};

/// What a node tells its server, a few times a second.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// The node's name.
    pub name: String,
    /// The URL at which other sites reach it. Whoever carries the report sets this.
    pub address: String,
    /// What it has measured of its links. Whoever carries the report sets these.
    pub probes: Vec<Probe>,
    /// That of its folder, which tells it from another node of the same name.
    pub(crate) id: String,
    pub(crate) facts: NodeFacts,
    pub(crate) fragments: Vec<FragmentReport>,
    pub(crate) answers: Vec<Answer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) violations: Option<Untold>,
}

/// What the server answers.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reply {
    /// The nodes from which this one receives.
    pub peers: Vec<Peer>,
    /// The id of the server's folder. The reply says nothing of any other folder's fragments.
    #[serde(default)]
    pub(crate) server: String,
    /// The URL at which the server reaches this node.
    #[serde(default)]
    pub(crate) address: String,
    /// Every fragment that it is to keep.
    pub(crate) orders: Vec<Order>,
    /// The queries that are damaged at the server, whose fragments are to be left as they are.
    pub(crate) spared: Vec<String>,
    /// Fragments that it is only to explain.
    pub(crate) inquiries: Vec<Order>,
    /// How far the server has heard its violations, if the report had any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) violations: Option<Place>,
}

/// A node, as those see it who receive from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Peer {
    /// Its name.
    pub name: String,
    /// Its URL.
    pub address: String,
    /// Whether it sends rows as datagrams, which may be lost.
    pub is_lossy: bool,
    /// Whether the server has not heard it lately.
    pub is_silent: bool,
    /// How long it holds windows open while it cannot be reached.
    pub timeout_seconds: f64,
}

/// A fragment that a node is to keep.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Order {
    pub query: String,
    pub query_id: String,
    /// The whole script, with only the credentials that this node needs. It is left out once the
    /// node has it.
    pub sql: String,
    pub pins: BTreeMap<String, String>,
    /// That of the server's cut, which the node's must equal.
    pub fingerprint: String,
    pub from: Start,
    pub offload: Option<Offload>,
    pub runs: bool,
    /// How often the query has been started. A fragment that has failed waits for the next.
    pub attempt: u64,
    pub flows: Vec<Flow>,
    /// The checksum of the plan, operators, warnings and rejects that the server has of the fragment.
    pub notes: Option<u32>,
    /// These are those of the reply that brought it.
    #[serde(skip)]
    pub server: String,
    #[serde(skip)]
    pub address: String,
}

/// Where a node would run each operator of a fragment, or why it would refuse it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub query_id: String,
    pub plan: Result<String, String>,
    #[serde(default)]
    pub operators: Vec<Operator>,
}

impl Reply {
    /// One of its orders or inquiries, with what the reply says once for all of them.
    pub(crate) fn complete(&self, order: &Order) -> Order {
        Order { server: self.server.clone(), address: self.address.clone(), ..order.clone() }
    }
}

impl Order {
    pub fn submission(&self) -> Submission {
        let Self { query, sql, pins, from, offload, .. } = self.clone();
        Submission { sql, name: Some(query), device: None, offload, from, pins }
    }
}

/// What each end of a link must know of the other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Flow {
    pub link: u32,
    /// The channel to which the acknowledgement belongs.
    pub channel: Option<String>,
    pub acknowledged: u64,
    pub is_pressed: bool,
    /// Whether the receiver needs no more, as after a `LIMIT`.
    pub is_abandoned: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FragmentReport {
    pub query: String,
    pub query_id: String,
    pub attempt: u64,
    /// Whether it could not even be made.
    pub is_refused: bool,
    pub has_ended: bool,
    /// The checksum of its notes, if they are left out as the server has them.
    pub omitted: Option<u32>,
    pub status: FragmentStatus,
    pub source_bytes: u64,
    pub sending: BTreeMap<u32, Sending>,
    pub receiving: BTreeMap<u32, Receiving>,
    /// They have no counts, so that they seldom change.
    #[serde(default)]
    pub operators: Vec<Operator>,
    /// Their counts, which the server does not store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<Reading>,
}

impl FragmentReport {
    pub fn notes(&self) -> u32 {
        let FragmentStatus { plan, warnings, rejects, .. } = &self.status;
        let notes = serde_json::to_vec(&(plan, warnings, rejects, &self.operators));
        crc32fast::hash(&notes.unwrap_or_default())
    }

    /// Leaves out the notes if the server has them, for they would outweigh a camera's rows.
    pub fn abridged(mut self, known: Option<u32>) -> Self {
        if known == Some(self.notes()) {
            let FragmentStatus { plan, warnings, rejects, .. } = &mut self.status;
            (*plan, *warnings, *rejects, self.omitted) = (String::new(), vec![], vec![], known);
            self.operators.clear();
        }
        self
    }

    /// Takes the place of an earlier report, and keeps what it leaves out.
    pub fn replace(mut self, earlier: &mut Self) {
        if self.omitted.take().is_some() {
            let FragmentStatus { plan, warnings, rejects, .. } =
                std::mem::take(&mut earlier.status);
            self.status = FragmentStatus { plan, warnings, rejects, ..self.status };
            self.operators = std::mem::take(&mut earlier.operators);
        }
        *earlier = self;
    }
}

/// A link, as its sender sees it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sending {
    pub rows: u64,
    pub buffered_bytes: u64,
    /// Whether half of its buffer is taken.
    pub is_pressed: bool,
    pub is_full: bool,
}

/// A link, as its receiver sees it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Receiving {
    pub channel: Option<String>,
    /// The offset in the older of its two checkpoints.
    pub acknowledged: u64,
    pub is_up: bool,
    pub has_ended: bool,
    pub rows: u64,
    pub bytes: u64,
    pub gaps: u64,
    pub lost: u64,
}
