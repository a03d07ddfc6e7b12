//! What a run tells of itself.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::AddAssign;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use symbiote::{
    DeviceStatistics, LatencyStatistics, OperatorStatistics, Overflows, PaceStatistics,
    ProcessStatistics, SinkStatistics, SourceStatistics, Statistics, TimingStatistics,
    VideoStatistics, VisionStatistics,
};

traits!(
    Statistics, SourceStatistics, SinkStatistics, VideoStatistics, VisionStatistics,
    DeviceStatistics, OperatorStatistics, Overflows, TimingStatistics, LatencyStatistics,
    PaceStatistics, ProcessStatistics => Clone + Debug + Eq + Serialize + Send + Sync
);
traits!(Overflows => Copy + Default + AddAssign + DeserializeOwned);

fields!(Statistics {
    sources: BTreeMap<String, SourceStatistics>,
    rows_out: u64,
    sinks: BTreeMap<String, SinkStatistics>,
    device: Option<DeviceStatistics>,
    checkpoints: u64,
    failover: Option<String>,
    timing: Option<TimingStatistics>,
    processes: Vec<ProcessStatistics>,
});
fields!(ProcessStatistics { rows_read: u64, rows_sent: u64, bytes_sent: u64, device_cycles: u64 });
fields!(SourceStatistics {
    rows: u64,
    late: u64,
    malformed: u64,
    shed: u64,
    video: Option<VideoStatistics>,
});
fields!(SinkStatistics { rows: u64 });
fields!(VideoStatistics {
    width: u32,
    height: u32,
    frames: u64,
    dropped_frames: u64,
    milliseconds: u64,
    bytes: u64,
    vision_core: Option<VisionStatistics>,
});
fields!(VisionStatistics { cycles: u64, pixels: u64, regions: u64 });
fields!(DeviceStatistics {
    cycles: u64,
    bytes_in: u64,
    bytes_out: u64,
    comparisons: u64,
    rows_shed: u64,
    round_trips: u64,
    operators: Vec<OperatorStatistics>,
    overflows: Overflows,
});
fields!(OperatorStatistics {
    kind: &'static str,
    rows_in: u64,
    rows_out: u64,
    rows_spilled: u64,
    rows_rechecked: u64,
    busy_cycles: u64,
});
fields!(Overflows {
    ejected_rows: u64,
    lone_partials: u64,
    full_partials: u64,
    early_flushes: u64,
    paneless_pairs: u64,
    unstored_rows: u64,
    dictionary_sweeps: u64,
});
fields!(TimingStatistics {
    latency: Option<LatencyStatistics>,
    late_rows: u64,
    violations: BTreeMap<&'static str, u64>,
    batch_rows: usize,
    pace: Option<PaceStatistics>,
});
fields!(LatencyStatistics { rows: u64, p50: Duration, p99: Duration, max: Duration });
fields!(PaceStatistics { bottleneck: String, period: Duration });
