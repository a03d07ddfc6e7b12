//! What a run read, and what its device did.

mod cluster;
mod overflows;
mod timing;

pub use cluster::ProcessStatistics;
pub use overflows::Overflows;
pub use timing::{LatencyStatistics, PaceStatistics, TimingStatistics};

use std::collections::BTreeMap;

use serde::Serialize;
use symbiote_engine::{Report, SourceCounts};
use symbiote_offload::{CoreKind, CoreUsage, Usage};
use symbiote_video::{Counters, Facts};

use crate::Device;

/// What a run read, and what its device did. It serializes to what `--stats` writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// Each table that was read, by name. It counts once, however often the query names it.
    pub sources: BTreeMap<String, SourceStatistics>,
    /// Rows of the result.
    pub rows_out: u64,
    /// Each table that `INSERT INTO` writes, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sinks: BTreeMap<String, SinkStatistics>,
    /// What the FPGA did, or `None` on `cpu`.
    pub device: Option<DeviceStatistics>,
    /// The checkpoints that this run took. The counts of rows go on from those of earlier runs.
    #[serde(skip_serializing_if = "is_zero")]
    pub checkpoints: u64,
    /// How the device failed, if the run has gone on in software.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failover: Option<String>,
    /// How it has kept time, if it sets a bound or has a paced source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timing: Option<TimingStatistics>,
    /// On the leader of a cluster, what each process did. The other fields count them all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub processes: Vec<ProcessStatistics>,
}

/// What was read from a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SourceStatistics {
    /// Rows read, the late, the malformed and the shed among them.
    pub rows: u64,
    /// Rows dropped because they were behind the watermark.
    pub late: u64,
    /// Rows that could not be read.
    pub malformed: u64,
    /// Rows dropped to keep the deadline.
    #[serde(skip_serializing_if = "is_zero")]
    pub shed: u64,
    /// What this run has read of its video, if it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub video: Option<VideoStatistics>,
}

/// What a run has read of a video.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct VideoStatistics {
    /// The pixels in a row of a sampled frame.
    pub width: u32,
    /// Its rows.
    pub height: u32,
    /// Frames that were watched.
    pub frames: u64,
    /// Frames that a camera dropped, because they came faster than they were watched.
    pub dropped_frames: u64,
    /// The time from the first frame to the last.
    pub milliseconds: u64,
    /// Bytes of compressed video.
    pub bytes: u64,
    /// What the vision core did, or `None` if its software twin ran.
    pub vision_core: Option<VisionStatistics>,
}

/// The vision core's own counters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct VisionStatistics {
    /// Cycles in which it worked.
    pub cycles: u64,
    /// Pixels that it took.
    pub pixels: u64,
    /// Regions that it gave.
    pub regions: u64,
}

/// What was written to a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SinkStatistics {
    /// Rows written.
    pub rows: u64,
}

/// What the FPGA did for one query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DeviceStatistics {
    /// Cycles in which the fabric had work of this query.
    pub cycles: u64,
    /// Bytes that the fabric took.
    pub bytes_in: u64,
    /// Bytes that the fabric gave.
    pub bytes_out: u64,
    /// Stored rows with which a join's lanes compared an arriving one.
    pub comparisons: u64,
    /// Rows that the filter core shed.
    #[serde(skip_serializing_if = "is_zero")]
    pub rows_shed: u64,
    /// Batches that were sent with none ahead of them, and so paid the link's whole delay.
    pub round_trips: u64,
    /// The offloaded operators, from the sources down.
    pub operators: Vec<OperatorStatistics>,
    /// How often each limit of the fabric was met.
    pub overflows: Overflows,
}

/// The work of one offloaded operator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct OperatorStatistics {
    /// `shed`, `filter`, `map`, `union`, `bsort`, `changes`, `join` or `aggregate`.
    pub kind: &'static str,
    /// Rows that the core took.
    pub rows_in: u64,
    /// Rows, pairs or partial aggregates that the core gave.
    pub rows_out: u64,
    /// Rows for which the host had to do the core's work.
    pub rows_spilled: u64,
    /// Pairs that the host checked, because the core compared only part of the condition.
    pub rows_rechecked: u64,
    /// Cycles in which the core worked.
    pub busy_cycles: u64,
}

impl Statistics {
    pub(crate) fn new(report: Report, device: &Device) -> Self {
        let sources = report.sources.into_iter().zip(report.fronts).zip(&report.punctuality.shed);
        let sinks = report.sinks.into_iter();
        let usage = match &report.workers[..] {
            [] => report.usage,
            workers => workers.iter().map(|worker| &worker.usage).sum(),
        };
        let has_device = device.accelerator.is_some() || !usage.operators.is_empty();
        Self {
            sources: sources
                .map(|(((name, counts), front), &shed)| (name, source(counts, shed, front.video)))
                .collect(),
            rows_out: report.rows_out,
            sinks: sinks.map(|(name, rows)| (name, SinkStatistics { rows })).collect(),
            device: has_device.then(|| fabric(&usage)),
            checkpoints: report.checkpoints.taken,
            failover: report.failover,
            timing: TimingStatistics::new(report.punctuality),
            processes: report.workers.iter().map(cluster::process).collect(),
        }
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

fn source(counts: SourceCounts, shed: u64, facts: Option<Facts>) -> SourceStatistics {
    let SourceCounts { rows, late, malformed } = counts;
    SourceStatistics { rows, late, malformed, shed, video: facts.map(video) }
}

fn video(facts: Facts) -> VideoStatistics {
    let core = |Counters { cycles, pixels, regions }| VisionStatistics { cycles, pixels, regions };
    VideoStatistics {
        width: facts.width,
        height: facts.height,
        frames: facts.frames,
        dropped_frames: facts.dropped_frames,
        milliseconds: facts.span.as_millis() as u64,
        bytes: facts.bytes,
        vision_core: facts.core.map(core),
    }
}

fn fabric(usage: &Usage) -> DeviceStatistics {
    DeviceStatistics {
        cycles: usage.cycles,
        bytes_in: usage.bytes_in,
        bytes_out: usage.bytes_out,
        comparisons: usage.comparisons,
        rows_shed: usage.rows_shed,
        round_trips: usage.round_trips,
        operators: usage.operators.iter().map(operator).collect(),
        overflows: Overflows::new(usage.overflows),
    }
}

fn operator(core: &CoreUsage) -> OperatorStatistics {
    OperatorStatistics {
        kind: kind_name(core.kind),
        rows_in: core.rows_in,
        rows_out: core.rows_out,
        rows_spilled: core.rows_spilled,
        rows_rechecked: core.rows_rechecked,
        busy_cycles: core.busy_cycles,
    }
}

pub(crate) fn kind_name(kind: CoreKind) -> &'static str {
    match kind {
        CoreKind::Shed => "shed",
        CoreKind::Changes => "changes",
        CoreKind::Filter => "filter",
        CoreKind::Map => "map",
        CoreKind::Union => "union",
        CoreKind::Bsort => "bsort",
        CoreKind::Join => "join",
        CoreKind::Aggregate => "aggregate",
    }
}
