//! The cost model: what a placement would take for each row read, and which placement is cheapest.
//!
//! It multiplies counts by prices. The counts come from a sample of the query's own data, and the
//! prices from profiles of the benchmark, so the same query and files always give the same choice.

mod software;
mod superbox;

use symbiote_model::Effort;
use symbiote_model::plan::{Op, Plan};

use crate::{Accelerator, Placement, Site, place, place_but};

/// Offloading must promise at least this gain, for the model is no more exact than that.
const LEAST_GAIN: f64 = 1.05;

/// With more nodes that fit than this, the choice is all or nothing, so that it stays quick.
const MOST_WEIGHED: usize = 16;

/// A fabric's clock, and the link to it.
#[derive(Clone, Copy, Debug)]
pub struct Hardware {
    /// Cycles a second.
    pub clock_hz: f64,
    /// Payload, in each direction.
    pub bytes_per_second: f64,
    /// The host's own time to send or receive a byte.
    pub driver_seconds_a_byte: f64,
}

/// What a node meets, for each row that the query reads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    /// The rows that it gives.
    pub rows: f64,
    /// As [`Effort::steps`].
    pub steps: f64,
    /// As [`Effort::held`]. It is not divided by the rows read.
    pub held: f64,
}

/// The nanoseconds for which each part is busy, for each row that the query reads.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    /// The host's thread.
    pub host: f64,
    /// The link, toward the device and from it.
    pub link: [f64; 2],
    /// The fabric.
    pub fabric: f64,
}

/// The estimates for a query, and the choice between them.
#[derive(Clone, Debug)]
pub struct Advice {
    /// With nothing offloaded.
    pub software: Estimate,
    /// With all that fits offloaded, unless nothing does.
    pub offloaded: Option<Estimate>,
    /// The nodes that fit, but should stay on the host.
    pub kept: Vec<usize>,
    /// With those left there.
    pub chosen: Estimate,
}

impl Load {
    /// From the counts of a sample of `rows_read` rows.
    pub fn of(rows: u64, effort: Effort, rows_read: u64) -> Self {
        let share = |count: u64| count as f64 / rows_read.max(1) as f64;
        Self { rows: share(rows), steps: share(effort.steps), held: effort.held as f64 }
    }

    /// Middling figures for each node, where no sample can be had.
    pub fn assumed(plan: &Plan) -> Vec<Self> {
        let scans = plan.nodes.iter().filter(|node| node.inputs.is_empty()).count();
        let mut loads: Vec<Self> = Vec::new();
        for node in &plan.nodes {
            let rows = taken(plan, &loads, loads.len());
            loads.push(match &node.op {
                Op::Scan(_) => Self { rows: 1.0 / scans as f64, ..Self::default() },
                Op::Filter(_) => Self { rows: rows / 2.0, ..Self::default() },
                Op::Join(_) => Self { rows: rows / 2.0, steps: rows, held: 1000.0 },
                Op::Aggregate(_) => Self { rows: rows / 100.0, steps: rows / 100.0, held: 100.0 },
                _ => Self { rows, ..Self::default() },
            });
        }
        loads
    }
}

impl Estimate {
    /// The parts work side by side, so the slowest sets the pace.
    pub fn nanoseconds(&self) -> f64 {
        self.host.max(self.fabric).max(self.link[0]).max(self.link[1])
    }
}

impl Advice {
    /// Whether nothing that fits is worth offloading.
    pub fn prefers_software(&self) -> bool {
        self.offloaded.is_some() && self.chosen == self.software
    }
}

/// Estimates a plan with and without the device, and finds the boundaries that cost least.
///
/// It starts from all that fits, and takes back to the host one node at a time, always the one that
/// gains most or loses least, until none is left. The cheapest placement on that way is chosen.
pub fn advise(
    plan: &Plan,
    accelerator: &Accelerator,
    hardware: Hardware,
    loads: &[Load],
) -> Advice {
    let price = |placement: &Placement| estimate(plan, placement, hardware, loads);
    // A placement holds leases, so each is dropped before the next is made.
    let try_keeping = |kept: &[usize]| {
        let placement = place_but(plan, accelerator, kept);
        (price(&placement), offloaded_nodes(&placement))
    };
    let software = price(&place(plan, None));
    let (all, mut offloaded) = try_keeping(&[]);
    let fits = !offloaded.is_empty();
    let (mut kept, mut estimate, mut best) = (Vec::new(), all, None::<(Vec<usize>, Estimate)>);
    while !offloaded.is_empty() {
        let bar =
            best.as_ref().map_or(software.nanoseconds() / LEAST_GAIN, |it| it.1.nanoseconds());
        if estimate.nanoseconds() < bar {
            best = Some((kept.clone(), estimate));
        }
        if offloaded.len() > MOST_WEIGHED {
            kept = (0..plan.nodes.len()).collect();
            break;
        }
        let tries =
            offloaded.iter().map(|&node| (node, try_keeping(&[&kept[..], &[node]].concat())));
        let cheapest = tries.min_by(|a, b| a.1.0.nanoseconds().total_cmp(&b.1.0.nanoseconds()));
        let Some((node, outcome)) = cheapest else { break };
        kept.push(node);
        (estimate, offloaded) = outcome;
    }
    let (kept, chosen) = best.unwrap_or((kept, software));
    Advice { software, offloaded: fits.then_some(all), kept, chosen }
}

fn offloaded_nodes(placement: &Placement) -> Vec<usize> {
    let duties = placement.stages.iter().flat_map(|stage| &stage.duties);
    duties.filter(|duty| duty.line.is_some()).map(|duty| duty.node).collect()
}

fn estimate(plan: &Plan, placement: &Placement, hardware: Hardware, loads: &[Load]) -> Estimate {
    let mut total = Estimate::default();
    for stage in &placement.stages {
        match &stage.site {
            Site::Host { node, .. } => {
                let index = stage.duties[0].node;
                total.host += software::nanoseconds(node, taken(plan, loads, index), loads[index]);
            }
            Site::Device(superbox) => {
                let usage = superbox::usage(superbox, &stage.duties, plan, loads);
                let bytes = usage.bytes[0] + usage.bytes[1];
                total.host += usage.host + bytes * hardware.driver_seconds_a_byte * 1e9;
                total.fabric += usage.cycles / hardware.clock_hz * 1e9;
                for (link, bytes) in total.link.iter_mut().zip(usage.bytes) {
                    *link += bytes / hardware.bytes_per_second * 1e9;
                }
            }
        }
    }
    total
}

/// The rows that a node takes, from all its inputs.
fn taken(plan: &Plan, loads: &[Load], node: usize) -> f64 {
    plan.nodes[node].inputs.iter().map(|input| loads[input.node].rows).sum()
}
