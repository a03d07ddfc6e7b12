//! Asks the cost model about a query, with counts from the first rows of its own files.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use symbiote_engine::{Engine, Outputs, Samples, Settings, Surroundings};
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{RowBatch, Table};
use symbiote_offload::cost::{self, Estimate, Load};
use symbiote_offload::{Accelerator, place};

use crate::platform::Platform;
use crate::query::can_be_reread;
use crate::run::Batches;
use crate::units::{duration, grouped};

/// Enough to fill most windows, and read in a few milliseconds.
const SAMPLE_ROWS: u64 = 1 << 16;

/// The sample also ends once the operators have done this much, so that it is quick for any query.
const SAMPLE_STEPS: u64 = 1 << 22;

/// Sources take turns in short steps, so that a join holds little more than its window.
const STEP_ROWS: usize = 256;

/// What the cost model makes of a query. It displays as the end of `explain`.
pub struct Advice {
    pub costs: cost::Advice,
    platform: Platform,
    /// The rows of the sample, if one could be had.
    sampled: Option<u64>,
}

impl Advice {
    pub fn new(plan: &Plan, accelerator: &Accelerator, platform: &Platform) -> Self {
        Self::on(plan, None, accelerator, platform)
    }

    /// The same, but with any `samples` in place of the tables.
    pub fn on(
        plan: &Plan,
        samples: Option<&Samples>,
        accelerator: &Accelerator,
        platform: &Platform,
    ) -> Self {
        let (sampled, loads) = sample(plan, samples)
            .map_or_else(|| (None, Load::assumed(plan)), |(rows, loads)| (Some(rows), loads));
        let costs = cost::advise(plan, accelerator, platform.hardware(), &loads);
        Self { costs, platform: platform.clone(), sampled }
    }

    /// What to tell a user whose device will stay idle.
    pub fn warning(&self) -> Option<String> {
        let offloaded = self.costs.offloaded.filter(|_| self.costs.prefers_software())?;
        Some(format!(
            "software is as fast or faster, so nothing is offloaded: \
             {} a row against {}, modelled\n  \
             help: `--offload all` uses the device all the same",
            a_row(&self.costs.software),
            a_row(&offloaded)
        ))
    }
}

/// Runs the start of the query in software. It touches no pipe and writes no sink.
///
/// A failure gives no sample.
fn sample(plan: &Plan, samples: Option<&Samples>) -> Option<(u64, Vec<Load>)> {
    // A video would have to be watched for hours to give as many rows.
    let is_dear = |table: &Arc<Table>| !can_be_reread(table) || table.location.video().is_some();
    if samples.is_none() && plan.scanned().any(is_dear) {
        return None;
    }
    let mut sink = Batches(|_: &Arc<RowBatch>| ControlFlow::Continue(()));
    let outputs = Outputs { sink: &mut sink, rejects: None, warn: &mut |_| () };
    // This ends a table that is sorted, or is read first, or whose rows are all skipped.
    let settings = Settings { rows_a_source: SAMPLE_ROWS, ..Settings::default() };
    let around = Surroundings { samples, ..Surroundings::default() };
    let mut engine = Engine::start_with(place(plan, None), settings, outputs, around).ok()?;
    let steps = |engine: &Engine| {
        engine.stage_counts().iter().map(|it| it.effort.steps + it.rows_out).sum::<u64>()
    };
    let streamed = |engine: &Engine| {
        let is_stream = |op: &Op| matches!(op, Op::Scan(table) if !table.reading.is_first);
        let stages = engine.stage_counts().into_iter().zip(&plan.nodes);
        stages.filter(|(_, node)| is_stream(&node.op)).map(|(it, _)| it.rows_out).sum::<u64>()
    };
    let mut held = vec![0; plan.nodes.len()];
    while streamed(&engine) < SAMPLE_ROWS
        && steps(&engine) < SAMPLE_STEPS
        && engine.step(STEP_ROWS).ok()?.is_some()
    {
        for (most, counts) in held.iter_mut().zip(engine.stage_counts()) {
            *most = counts.effort.held.max(*most);
        }
    }
    engine.settle().ok()?;
    let read = engine.report().sources.iter().map(|(_, counts)| counts.rows).sum();
    let stages = engine.stage_counts().into_iter().zip(held).zip(&plan.nodes);
    let loads = stages.map(|((mut counts, held), node)| {
        counts.effort.held = held;
        // A window that is still open will give a row for each of its groups.
        let due = if matches!(node.op, Op::Aggregate(_)) { counts.effort.steps } else { 0 };
        Load::of(counts.rows_out.max(due), counts.effort, read)
    });
    (read > 0).then(|| (read, loads.collect()))
}

fn a_row(estimate: &Estimate) -> String {
    duration(estimate.nanoseconds() * 1e-9)
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cost::Advice { software, offloaded: Some(offloaded), kept, chosen } = &self.costs
        else {
            return Ok(());
        };
        let Platform { clock, link } = &self.platform;
        let counts = match self.sampled {
            Some(rows) => format!("the first {} rows", grouped(rows)),
            None => "assumed counts, as no sample could be read".into(),
        };
        let megahertz = clock.clock_hz / 1_000_000;
        writeln!(
            f,
            "\nTime a row, modelled at {megahertz} MHz over {}, from {counts}:",
            link.name
        )?;
        writeln!(f, "  {:<15}{:>9}", "software", a_row(software))?;
        let mut line = |what: &str, estimate: &Estimate| {
            let parts = [estimate.host, estimate.link[0].max(estimate.link[1]), estimate.fabric];
            let [host, link, fabric] = parts.map(|nanoseconds| duration(nanoseconds * 1e-9));
            writeln!(
                f,
                "  {what:<15}{:>9}   the slowest of host {host}, link {link} and fabric {fabric}",
                a_row(estimate)
            )
        };
        line("all that fits", offloaded)?;
        let verdict = if self.costs.prefers_software() {
            "Software is as fast or faster, so `--offload cost` offloads nothing."
        } else if kept.is_empty() {
            "The device is faster, so `--offload cost` offloads all that fits."
        } else {
            line("the best part", chosen)?;
            "The device is faster for a part of the query, and `--offload cost` offloads that."
        };
        writeln!(f, "{verdict}")
    }
}
