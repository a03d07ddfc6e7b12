//! Each operator's own share of the time, on both sides.

use serde::Serialize;
use symbiote_model::plan::Plan;
use symbiote_offload::describe;

use super::driver::Lap;
use super::figure::{Basis, Figure, Latency};
use super::findings::Side;
use crate::platform::Platform;

#[derive(Clone, Debug, Serialize)]
pub struct OperatorSpeed {
    pub operator: String,
    /// The rows that it takes, or for a scan that it gives.
    pub rows: u64,
    pub is_offloaded: bool,
    /// Why all or some of it stays on the host.
    pub reason: Option<String>,
    pub cpu: Option<Share>,
    /// There is none for a map that only picks columns in a superbox, which merge does anyway.
    pub device: Option<Share>,
}

/// An operator's own part of a side's time. Its latency is what it spends on a row's batch.
#[derive(Clone, Debug, Serialize)]
pub struct Share {
    pub seconds: Figure,
    pub rows_per_second: Figure,
    pub latency_seconds: Option<Latency>,
}

impl OperatorSpeed {
    pub fn new(
        plan: &Plan,
        node: usize,
        [software, hardware]: [&Side; 2],
        platform: &Platform,
    ) -> Self {
        // In software, stages are the plan's nodes.
        let (given, inputs) = (&software.whole.lap.given, &plan.nodes[node].inputs);
        let rows = if inputs.is_empty() {
            given[node]
        } else {
            inputs.iter().map(|it| given[it.node]).sum()
        };
        let [cpu, device] = [software, hardware]
            .map(|side| Share::new(side, node, rows, inputs.is_empty(), platform));
        let is_offloaded = device.as_ref().is_some_and(|it| it.seconds.basis == Basis::Modelled);
        let mut stages = hardware.whole.stages.iter();
        let reason = stages.find_map(|it| it.reason.clone().filter(|_| it.duties[0].node == node));
        Self { operator: describe(&plan.nodes[node]), rows, is_offloaded, reason, cpu, device }
    }
}

impl Share {
    fn new(
        Side { whole, laps }: &Side,
        node: usize,
        rows: u64,
        is_scan: bool,
        platform: &Platform,
    ) -> Option<Self> {
        let (mut host_stage, mut core) = (None, None);
        for (index, stage) in whole.stages.iter().enumerate() {
            for duty in stage.duties.iter().filter(|duty| duty.node == node) {
                host_stage = host_stage.or((!stage.is_superbox).then_some(index));
                core = core.or(duty.line);
            }
        }
        // A filter of which only a part fits has both.
        let spent = |lap: &Lap| {
            let (rows, cycles) = core.map_or((0, 0), |line| lap.cores[line]);
            let on_host = host_stage.map(|stage| lap.stages[stage]).unwrap_or_default();
            let scanned = host_stage.filter(|_| is_scan).map_or(0, |stage| lap.given[stage]);
            (platform.seconds_of(cycles) + on_host.seconds(), rows.max(on_host.rows).max(scanned))
        };
        let basis = core.map(|_| Basis::Modelled).or(host_stage.map(|_| Basis::Measured))?;
        let seconds = Figure { value: spent(&whole.lap).0, basis };
        let samples = laps.batches.iter().map(|batch| spent(&batch.lap));
        let met_rows = samples.clone().any(|(_, rows)| rows > 0);
        Some(Self {
            seconds,
            rows_per_second: seconds.rate(rows),
            latency_seconds: met_rows.then(|| Latency::of(samples, basis)),
        })
    }
}
