//! A plan in fragments.

use std::fmt::Write;
use std::sync::Arc;

use symbiote_model::plan::{Op, Plan};
use symbiote_model::{Interval, SERVER, Table, Timing};
use symbiote_offload::describe;

use crate::assign::{Reason, Seat, assign};
use crate::demand::Demand;
use crate::emit::emit;
use crate::kind::Kind;
use crate::{CutError, Pin};

/// A query as its sites run it.
#[derive(Clone, Debug)]
pub struct Cut {
    /// One for each site that has work: the server's first, and then by name.
    pub fragments: Vec<Fragment>,
    /// In order of their ids. Each comes after those whose rows lead to its own.
    pub links: Vec<Link>,
    fingerprint: u32,
}

/// What one site runs.
#[derive(Clone, Debug)]
pub struct Fragment {
    /// The name of a node, or [`SERVER`].
    pub site: String,
    /// It writes to links and scans them as it does tables. Only the server's has a result.
    pub plan: Plan,
    /// One for each node of the plan.
    pub(crate) notes: Vec<Note>,
}

/// Where a node of a fragment comes from.
#[derive(Clone, Debug)]
pub(crate) struct Note {
    /// The node of the whole plan whose work it does or shares, unless it serves a link.
    pub origin: Option<usize>,
    pub kind: Kind,
    pub reason: Option<Reason>,
}

/// Rows that go from one site straight to another.
#[derive(Clone, Debug)]
pub struct Link {
    /// Its number, from 1, as in [`symbiote_model::Location::Link`].
    pub id: usize,
    /// The site that sends.
    pub from: String,
    /// The site that receives.
    pub to: String,
    /// What both ends know it by. Its schema is what crosses.
    pub table: Arc<Table>,
    /// The declared tables whose rows lead to its own.
    pub(crate) sources: Vec<Arc<Table>>,
}

/// Cuts the planner's plan. One with no node and no pin to a node stays as it is.
pub fn cut(plan: &Plan, pins: &[Pin]) -> Result<Cut, CutError> {
    let demand = Demand::of(plan);
    let seats = assign(plan, &demand, pins)?;
    let (fragments, links) = if seats.iter().all(|seat| seat.site == SERVER) {
        let note = |(index, seat): (usize, &Seat)| Note {
            origin: Some(index),
            kind: Kind::of(plan, index),
            reason: seat.reason.clone(),
        };
        let notes = seats.iter().enumerate().map(note).collect();
        (vec![Fragment { site: SERVER.into(), plan: plan.clone(), notes }], Vec::new())
    } else {
        emit(plan, &demand, &seats)
    };
    Ok(Cut { fingerprint: fingerprint(&fragments), fragments, links })
}

impl Fragment {
    /// Whether rows leave the query here, as its result or into a table.
    pub fn gives_results(&self) -> bool {
        self.plan.result().is_some() || self.plan.written().any(|table| !table.is_link())
    }

    /// Takes those bounds of the whole query that can be judged here.
    pub(crate) fn take_share_of(&mut self, timing: Timing) {
        let min_rate = timing.min_rate.filter(|_| self.gives_results());
        self.plan.timing = Timing { min_rate, ..timing };
    }
}

impl Cut {
    /// What a site runs, if it has any part.
    pub fn fragment(&self, site: &str) -> Option<&Fragment> {
        self.fragments.iter().find(|fragment| fragment.site.eq_ignore_ascii_case(site))
    }

    /// Whether the server does it all, so that the one fragment is the plan itself.
    pub fn is_local(&self) -> bool {
        self.fragments.iter().all(|fragment| fragment.site == SERVER)
    }

    /// Tells it from another cut of the same script, by other pins or by another release.
    pub fn fingerprint(&self) -> String {
        format!("{:08x}", self.fingerprint)
    }

    /// Gives a timeout to the receiver of each link that inherits none. [`Cut::links`] and the
    /// fingerprint stay as they are.
    pub fn default_timeout(&mut self, timeout: impl Fn(&Link) -> Option<Interval>) {
        for link in self.links.iter().filter(|link| link.table.reading.timeout.is_none()) {
            let mut timed = Table::clone(&link.table);
            timed.reading.timeout = timed.event_time.and_then(|_| timeout(link));
            let timed = Arc::new(timed);
            for node in self.fragments.iter_mut().flat_map(|fragment| &mut fragment.plan.nodes) {
                if let Op::Scan(table) | Op::Watermark(table) = &mut node.op
                    && table.location == link.table.location
                {
                    *table = timed.clone();
                }
            }
        }
    }
}

/// It leaves out where tables lie, as each site may resolve a path in its own way.
fn fingerprint(fragments: &[Fragment]) -> u32 {
    let mut text = String::new();
    for Fragment { site, plan, .. } in fragments {
        for node in &plan.nodes {
            let work = match &node.op {
                Op::Scan(table) | Op::Write(table) => table.name.clone(),
                _ => describe(node),
            };
            let inputs: Vec<_> = node.inputs.iter().map(|input| input.node).collect();
            let types: Vec<_> = node.schema.columns().iter().map(|it| it.data_type).collect();
            let _ = writeln!(text, "{site} {work} {inputs:?} {types:?}");
        }
    }
    crc32fast::hash(text.as_bytes())
}
