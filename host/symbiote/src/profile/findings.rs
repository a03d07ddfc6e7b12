//! The figures of a profile, as `--json` gives them.

use serde::Serialize;
use symbiote_model::plan::{Op, Plan};
use symbiote_offload::cost::{Advice, Estimate};

use super::ProfileOptions;
use super::course::Laps;
use super::figure::{Basis, Distribution, Figure, Latency};
use super::shares::OperatorSpeed;
use super::spending::Spending;
use super::trial::Whole;
use crate::platform::Platform;
use crate::statistics::kind_name;

/// The trials of one side.
pub struct Side {
    pub whole: Whole,
    pub laps: Laps,
}

#[derive(Clone, Debug, Serialize)]
pub struct Findings {
    pub rows_in: u64,
    pub rows_out: u64,
    /// Always true, for results that differ are an error.
    results_agree: bool,
    /// The rows whose latency was taken, their rate, and how many waited for each other.
    pub latency_rows: usize,
    pub rows_per_second_arriving: f64,
    pub fewest_batch_rows: usize,
    /// Whether the query has a window aggregate that gave no result among those rows.
    pub latency_misses_windows: bool,
    pub cpu: Speed,
    pub device: Offloaded,
    pub operators: Vec<OperatorSpeed>,
    /// The last is the whole input, with several batches in flight.
    pub batch_sizes: Vec<BatchTime>,
    /// The least of those sizes from which the device is no slower, if there is one.
    pub break_even_batch_rows: Option<u64>,
    pub cost_model: CostModel,
    /// There is none if nothing was offloaded, or there were no rows.
    pub winner: Option<Winners>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Speed {
    pub seconds: Figure,
    pub rows_per_second: Figure,
    pub latency_seconds: Latency,
    pub latency_distribution: Distribution,
    /// If not, rows queue up, and their latency grows for as long as they come.
    pub keeps_up: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Offloaded {
    pub name: String,
    #[serde(flatten)]
    pub speed: Speed,
    pub cycles: Figure<u64>,
    pub cycles_per_row: Figure,
    pub latency_cycles: Latency<u64>,
    pub comparisons: Figure<u64>,
    pub rows_spilled: u64,
    #[serde(flatten)]
    pub spending: Spending,
    /// What the modelled time leaves out.
    pub simulator_seconds: Figure,
    pub model: Platform,
    pub operators: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct BatchTime {
    pub rows: u64,
    pub cpu_seconds: Figure,
    pub device_seconds: Figure,
}

#[derive(Clone, Debug, Serialize)]
pub struct CostModel {
    pub cpu_seconds_per_row: Figure,
    /// With all that fits offloaded.
    pub device_seconds_per_row: Option<Figure>,
    /// `nothing`, `part` or `all`.
    pub offloads: &'static str,
}

#[derive(Clone, Debug, Serialize)]
pub struct Winners {
    pub throughput: String,
    pub latency: String,
}

impl Findings {
    pub fn new(
        plan: &Plan,
        options: &ProfileOptions,
        sides @ [software, hardware]: [&Side; 2],
        name: &str,
        platform: &Platform,
        advice: &Advice,
    ) -> Self {
        let rows_in = software.whole.rows_in;
        let cpu = Speed::new(software, options.rate, Basis::Measured);
        let device = Offloaded::new(sides, plan, options.rate, name, platform);
        let winner = |cpu: Figure, device: Figure| {
            String::from(if device.value < cpu.value { name } else { "cpu" })
        };
        let winners = Winners {
            throughput: winner(cpu.seconds, device.speed.seconds),
            latency: winner(cpu.latency_seconds.median, device.speed.latency_seconds.median),
        };
        let winner = (rows_in > 0 && !device.operators.is_empty()).then_some(winners);
        let batch_sizes = BatchTime::all(sides);
        let wins = batch_sizes
            .iter()
            .rev()
            .take_while(|it| it.device_seconds.value <= it.cpu_seconds.value);
        Self {
            rows_in,
            rows_out: software.whole.lap.given.last().copied().unwrap_or_default(),
            results_agree: true,
            latency_rows: hardware.laps.batches.iter().map(|batch| batch.rows).sum(),
            rows_per_second_arriving: options.rate,
            fewest_batch_rows: options.batch_rows,
            latency_misses_windows: plan.nodes.iter().enumerate().any(|(index, node)| {
                matches!(node.op, Op::Aggregate(_))
                    && software.laps.batches.iter().all(|batch| batch.lap.given[index] == 0)
            }),
            operators: (0..plan.nodes.len())
                .map(|node| OperatorSpeed::new(plan, node, sides, platform))
                .collect(),
            break_even_batch_rows: wins.last().map(|it| it.rows).filter(|_| winner.is_some()),
            batch_sizes,
            cost_model: CostModel::new(advice),
            winner,
            cpu,
            device,
        }
    }
}

impl Speed {
    fn new(Side { whole, laps }: &Side, arriving: f64, basis: Basis) -> Self {
        let seconds = Figure { value: whole.seconds, basis };
        let rows_per_second = seconds.rate(whole.rows_in);
        Self {
            seconds,
            rows_per_second,
            latency_seconds: Latency::of(laps.latencies(arriving).map(|it| (it, 1)), basis),
            latency_distribution: Distribution::of(laps.latencies(arriving), basis),
            keeps_up: rows_per_second.value >= arriving,
        }
    }
}

impl Offloaded {
    fn new(
        [software, hardware]: [&Side; 2],
        plan: &Plan,
        arriving: f64,
        name: &str,
        platform: &Platform,
    ) -> Self {
        let Whole { usage, rows_in, simulator_seconds, .. } = &hardware.whole;
        let batches = hardware.laps.batches.iter();
        Self {
            name: name.to_owned(),
            speed: Speed::new(hardware, arriving, Basis::Modelled),
            cycles: Figure::simulated(usage.cycles),
            cycles_per_row: Figure::simulated(usage.cycles as f64 / (*rows_in).max(1) as f64),
            latency_cycles: Latency::of(
                batches.map(|it| (it.cycles, it.rows as u64)),
                Basis::Simulated,
            ),
            comparisons: Figure::simulated(usage.comparisons),
            rows_spilled: usage.operators.iter().map(|core| core.rows_spilled).sum(),
            spending: Spending::new(hardware, software.whole.seconds, plan, arriving, platform),
            simulator_seconds: Figure::measured(*simulator_seconds),
            model: platform.clone(),
            operators: usage.operators.iter().map(|core| kind_name(core.kind)).collect(),
        }
    }
}

impl BatchTime {
    fn all([software, hardware]: [&Side; 2]) -> Vec<Self> {
        let both = software.laps.sizes.iter().zip(&hardware.laps.sizes);
        let sizes = both.map(|(&(rows, cpu), &(_, device))| (rows as u64, cpu, device));
        let whole = (software.whole.rows_in, software.whole.seconds, hardware.whole.seconds);
        let time = |(rows, cpu, device)| Self {
            rows,
            cpu_seconds: Figure::measured(cpu),
            device_seconds: Figure::modelled(device),
        };
        sizes.chain([whole]).map(time).collect()
    }
}

impl CostModel {
    fn new(advice: &Advice) -> Self {
        let seconds = |estimate: Estimate| Figure::modelled(estimate.nanoseconds() * 1e-9);
        Self {
            cpu_seconds_per_row: seconds(advice.software),
            device_seconds_per_row: advice.offloaded.map(seconds),
            offloads: match &advice.kept[..] {
                _ if advice.chosen == advice.software => "nothing",
                [] => "all",
                _ => "part",
            },
        }
    }
}
