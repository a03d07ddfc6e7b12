//! A query's operators as a graph. These serialize to HTTP replies, so the names stay.
//!
//! Each site lays out its own operators and reads their counts. The server puts the sites together.

mod bottleneck;
mod layout;
mod reading;
mod reasons;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use symbiote_fragment::Cut;
use symbiote_model::SERVER;

pub use layout::{Layout, Setting, Tap, Wire};
pub use reading::{History, Reading, Stretch, Tally};
pub use reasons::heed_camera;

use crate::{FragmentStatus, LinkState, LinkStatus};

/// The operators of all of a query's sites.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Graph {
    /// The nodes' by name, and then the server's. Within a site, each follows those that it reads.
    pub operators: Vec<Operator>,
    /// What limits the query, if anything is near its limit.
    pub bottleneck: Option<Bottleneck>,
}

/// One operator, or one piece of a superbox.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Operator {
    /// It is unique in the graph, and stays while the placement does.
    pub id: String,
    /// The ids of those that it reads. A `receive` reads its `send`.
    pub inputs: Vec<String>,
    /// As a pin names it, or `split-choose`, `merge`, `send`, `receive` or `result`.
    pub kind: String,
    /// What it does, as `explain` prints it.
    pub text: String,
    /// Its node, unless it is on the server.
    pub node: Option<String>,
    /// The device of that site.
    pub device: String,
    /// Whether it runs in software.
    pub place: Place,
    /// What a split-choose, its cores and its merge have in common.
    pub superbox: Option<String>,
    /// The link of a `send` or a `receive`.
    pub link: Option<u32>,
    /// What a pin calls it, if it can move.
    pub pin: Option<usize>,
    /// Why it is on its site, and then why it is on the host or the fabric.
    pub reasons: Vec<String>,
    /// What is shipped, what there is room for, and what the host still does.
    pub notes: Vec<String>,
    /// What it has done, if it has run since the service was opened.
    #[serde(skip_deserializing)]
    pub counts: Option<Counts>,
}

/// Which side of a device an operator is on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    /// In software.
    #[default]
    Host,
    /// In the FPGA.
    Fabric,
}

/// An operator's totals, since its site last placed it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Counts {
    /// The time from then until they were taken, by that site's clock.
    pub seconds: f64,
    /// The rows that it has taken.
    pub rows_in: u64,
    /// Those that it has given.
    pub rows_out: u64,
    /// Those that wait now, if it has a queue.
    pub queued_rows: Option<u64>,
    /// Its own time on the host, measured.
    pub busy_seconds: Option<f64>,
    /// How long a merge has waited for the fabric, or a send for room in its link, measured.
    pub waited_seconds: Option<f64>,
    /// The cycles in which its core has worked, by the fabric's own register.
    pub busy_cycles: Option<u64>,
    /// The frames that vision has dropped, as it was behind.
    pub dropped_frames: Option<u64>,
}

/// The operator that limits a query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Bottleneck {
    /// Its id.
    pub operator: String,
    /// The evidence.
    pub reason: String,
}

/// One site's share of a graph.
pub struct Site<'a> {
    pub operators: Vec<Operator>,
    /// One for each operator.
    pub reading: Option<&'a Reading>,
    /// The time in which to look for a bottleneck.
    pub stretch: Option<Stretch<'a>>,
}

impl Site<'_> {
    /// If a site has told of no operators, the cut still does, though not of their placement.
    pub fn of_fragment(cut: &Cut, status: &FragmentStatus, mut operators: Vec<Operator>) -> Self {
        let fragment = cut.fragment(status.node.as_deref().unwrap_or(SERVER));
        if let Some(fragment) = fragment.filter(|_| operators.is_empty()) {
            operators = Setting::of_fragment(cut, fragment, &status.device).unknown(&fragment.plan);
        }
        Self::of(operators)
    }

    pub fn of(operators: Vec<Operator>) -> Self {
        Self { operators, reading: None, stretch: None }
    }
}

impl Graph {
    pub(crate) fn of(mut sites: Vec<Site>, links: &[LinkStatus]) -> Self {
        sites.sort_by_key(|site| site.operators.iter().all(|it| it.node.is_none()));
        let (bottleneck, mut operators) = (bottleneck::find(&sites), Vec::new());
        for Site { operators: own, reading, .. } in sites {
            operators.extend(own.into_iter().enumerate().map(|(index, operator)| Operator {
                counts: reading.and_then(|reading| reading.counts(index)),
                ..operator
            }));
        }
        // A node that is asked itself does not have the senders of its links.
        let ids: BTreeSet<_> = operators.iter().map(|it| it.id.clone()).collect();
        operators.iter_mut().for_each(|it| it.inputs.retain(|input| ids.contains(input)));
        for send in operators.iter_mut().filter(|it| it.kind == "send") {
            let link = links.iter().find(|link| send.link == Some(link.id));
            send.counts.iter_mut().for_each(|counts| counts.queued_rows = link.map(unread_rows));
        }
        Self { operators, bottleneck }
    }
}

fn unread_rows(link: &LinkStatus) -> u64 {
    match link.state {
        LinkState::Ended => 0,
        _ => link.rows_sent.saturating_sub(link.rows_received).saturating_sub(link.lost),
    }
}
