//! Where the time goes when a query is offloaded.

use serde::Serialize;
use symbiote_model::Phase;
use symbiote_model::plan::Plan;
use symbiote_offload::{CoreKind, CoreUsage, describe};

use super::course::Times;
use super::driver::Lap;
use super::figure::Figure;
use super::findings::Side;
use super::trial::{StageOutline, Whole};
use crate::platform::Platform;

const CORES: [&str; 4] =
    ["first filter/map", "join, union or sort", "second filter/map", "aggregate"];

#[derive(Clone, Debug, Serialize)]
pub struct Spending {
    /// In the whole run, the time for which each was in use. They work side by side.
    pub fabric_seconds: Figure,
    /// That of the busier direction.
    pub link_seconds: Figure,
    pub host_seconds: Figure,
    /// The same in more parts.
    pub whole_run: Vec<Part>,
    /// The parts of a row's mean latency, which add up to it.
    pub mean_latency: Vec<Part>,
    pub cores: Vec<Core>,
    pub bottleneck: String,
    /// The host's time in software, less its time with the device. It may be negative.
    pub host_seconds_freed: Figure,
}

#[derive(Clone, Debug, Serialize)]
pub struct Part {
    pub part: &'static str,
    pub seconds: Figure,
}

/// The three times add up to the whole run.
#[derive(Clone, Debug, Serialize)]
pub struct Core {
    pub core: &'static str,
    pub busy_cycles: Figure<u64>,
    pub busy_seconds: Figure,
    pub starved_seconds: Figure,
    pub stalled_seconds: Figure,
}

/// The host's time in a lap.
#[derive(Clone, Copy)]
struct Host {
    software: f64,
    split_choose: f64,
    /// Taking records from the driver.
    receiving: f64,
    merge: f64,
}

impl Host {
    fn of(lap: &Lap, stages: &[StageOutline]) -> Self {
        let superboxes = lap.stages.iter().zip(stages).filter(|(_, stage)| stage.is_superbox);
        let [split_choose, receiving, merge] = [Phase::SplitChoose, Phase::Link, Phase::Merge]
            .map(|phase| superboxes.clone().fold(0.0, |sum, (time, _)| sum + time.of(phase)));
        let all: f64 = lap.stages.iter().map(|time| time.seconds()).sum();
        Self { software: all - split_choose - receiving - merge, split_choose, receiving, merge }
    }

    fn seconds(self) -> f64 {
        self.software + self.split_choose + self.receiving + self.merge
    }
}

impl Spending {
    pub fn new(side: &Side, cpu_seconds: f64, plan: &Plan, rate: f64, platform: &Platform) -> Self {
        let Whole { lap, stages, occupancy, .. } = &side.whole;
        let host = Host::of(lap, stages);
        let part = |part, seconds| Part { part, seconds };
        Self {
            fabric_seconds: Figure::modelled(occupancy.fabric),
            link_seconds: Figure::modelled(occupancy.link[0].max(occupancy.link[1])),
            host_seconds: Figure::measured(host.seconds()),
            whole_run: vec![
                part("reading and software", Figure::measured(host.software)),
                part("split-choose", Figure::measured(host.split_choose)),
                part("link, to the device", Figure::modelled(occupancy.link[0])),
                part("cores", Figure::modelled(occupancy.fabric)),
                part("link, from the device", Figure::modelled(occupancy.link[1])),
                part("link, in the kernel", Figure::modelled(occupancy.driver)),
                part("receiving", Figure::measured(host.receiving)),
                part("merge", Figure::measured(host.merge)),
            ],
            mean_latency: mean_latency(side, rate, platform),
            cores: cores(&side.whole, platform),
            bottleneck: bottleneck(&side.whole, host, plan),
            host_seconds_freed: Figure::modelled(cpu_seconds - host.seconds() - occupancy.driver),
        }
    }
}

fn mean_latency(Side { whole, laps }: &Side, rate: f64, platform: &Platform) -> Vec<Part> {
    let rows = laps.batches.iter().map(|batch| batch.rows).sum::<usize>().max(1) as f64;
    let mut means = [0.0; 6];
    for batch in &laps.batches {
        let (host, cores) =
            (Host::of(&batch.lap, &whole.stages), platform.seconds_of(batch.cycles));
        let Times { arrived, taken, done, for_others } = batch.times;
        let filling = taken - arrived - (batch.rows as f64 - 1.0) / 2.0 / rate;
        let batching = filling + for_others;
        let by_host = host.software + host.split_choose + host.merge;
        // Cores that worked while the host did cost no time of their own.
        let away = (done - for_others - taken - by_host).max(0.0);
        let parts = [
            batching,
            host.software,
            host.split_choose,
            away - cores.min(away),
            cores.min(away),
            host.merge,
        ];
        for (mean, seconds) in means.iter_mut().zip(parts) {
            *mean += seconds * batch.rows as f64 / rows;
        }
    }
    let [batching, software, split_choose, link, cores, merge] = means;
    let parts = [
        ("batching", Figure::modelled(batching)),
        ("reading and software", Figure::measured(software)),
        ("split-choose", Figure::measured(split_choose)),
        ("link", Figure::modelled(link)),
        ("cores", Figure::modelled(cores)),
        ("merge", Figure::measured(merge)),
    ];
    parts.map(|(part, seconds)| Part { part, seconds }).into()
}

fn cores(whole: &Whole, platform: &Platform) -> Vec<Core> {
    // Rows pass through the junction even if it has nothing to do.
    let meets = |core: &CoreUsage| {
        matches!(core.kind, CoreKind::Join | CoreKind::Union | CoreKind::Bsort | CoreKind::Changes)
    };
    let is_used = [true, whole.usage.operators.iter().any(meets), true, true];
    let cores = CORES.into_iter().zip(whole.occupancy.cores).zip(is_used);
    let used =
        cores.filter_map(|(core, is_used)| (is_used && core.1.busy_cycles > 0).then_some(core));
    used.map(|(core, time)| {
        let busy = platform.seconds_of(time.busy_cycles);
        Core {
            core,
            busy_cycles: Figure::simulated(time.busy_cycles),
            busy_seconds: Figure::modelled(busy),
            starved_seconds: Figure::modelled((whole.seconds - busy - time.stalled).max(0.0)),
            stalled_seconds: Figure::modelled(time.stalled),
        }
    })
    .collect()
}

/// The busiest of host, link and fabric, and within it the largest part.
fn bottleneck(whole: &Whole, host: Host, plan: &Plan) -> String {
    let Whole { lap, stages, occupancy, seconds, .. } = whole;
    // An operator's details would drown the sentence.
    let name = |stage: &StageOutline| {
        let line = describe(&plan.nodes[stage.duties[0].node]);
        let words = if line.starts_with("scan") { 2 } else { 1 };
        line.split(' ').take(words).collect::<Vec<_>>().join(" ")
    };
    let software = stages.iter().zip(&lap.stages).filter(|(stage, _)| !stage.is_superbox);
    let software = software.map(|(stage, time)| (name(stage), time.seconds()));
    let around = [
        ("split-choose", host.split_choose),
        ("merge", host.merge),
        ("the link's driver", occupancy.driver + host.receiving),
    ];
    let on_host = greatest(software.chain(around.map(|(name, seconds)| (name.into(), seconds))));
    let core = greatest(
        CORES
            .into_iter()
            .zip(occupancy.cores)
            .map(|(name, it)| (name.into(), it.busy_cycles as f64)),
    );
    let parts = [
        (format!("the host ({} takes most)", on_host.0), host.seconds() + occupancy.driver),
        ("the link, to the device".into(), occupancy.link[0]),
        ("the link, from the device".into(), occupancy.link[1]),
        (format!("the fabric's {}", core.0), occupancy.fabric),
    ];
    let all: f64 = parts.iter().map(|(_, seconds)| seconds).sum();
    greatest(parts.into_iter().chain([("the link's round trips".into(), seconds - all)])).0
}

fn greatest(parts: impl Iterator<Item = (String, f64)>) -> (String, f64) {
    parts.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
