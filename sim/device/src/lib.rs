//! The simulated device: the fabric's generated Verilog, running in Verilator.

use std::ffi::CString;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use symbiote_abi::Size;
use symbiote_abi::Word;
use symbiote_device::{Device, DeviceError};
pub use verilator_sys::verilog_sha256;
use verilator_sys::{Disturbance, Fabric};

/// The cycles without a word after which the fabric counts as stuck. The longest sound silence is
/// one row that pairs with every row of the `large` join, at under 40,000 cycles.
const PATIENCE: u64 = 1 << 17;
/// The most words that one exchange gives.
const OUTPUT_WORDS: usize = 4096;

/// A fabric in Verilator. Its clock stands still between exchanges, so the host's speed never
/// shows in a count of cycles.
pub struct Simulator {
    fabric: Fabric,
    received: Vec<Word>,
    disturbance: Disturbance,
    stopwatch: Stopwatch,
}

/// Counts a simulator's cycles. Clones share it.
#[derive(Clone, Default)]
pub struct Stopwatch(Arc<AtomicU64>);

impl Stopwatch {
    /// The clock cycles of all exchanges, as counted outside the fabric.
    pub fn cycles(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

impl Simulator {
    /// A fabric of this size, or an error if the build left that size out.
    pub fn new(size: Size) -> Result<Self, DeviceError> {
        let name = size.name();
        let fabric = Fabric::new(size).ok_or_else(|| {
            DeviceError(format!("the {name} fabric is not built: turn on the `{name}` feature"))
        })?;
        Ok(Self::of(fabric))
    }

    /// The query fabric of a camera node, which has a filter/map and no other core.
    pub fn node_filter() -> Self {
        Self::of(node_sys::filter_fabric())
    }

    /// The vision core of a camera node. Its words are those of `symbiote-vision-abi`.
    pub fn vision_core() -> Self {
        Self::of(node_sys::vision_core())
    }

    fn of(fabric: Fabric) -> Self {
        Self {
            fabric,
            received: vec![0; OUTPUT_WORDS],
            disturbance: Disturbance::default(),
            stopwatch: Stopwatch::default(),
        }
    }

    /// Writes a VCD waveform of every cycle from now on. It is complete once this is dropped.
    pub fn trace(&mut self, file: &Path) -> Result<(), DeviceError> {
        let failure = |why: &dyn std::fmt::Display| {
            DeviceError(format!("cannot write the waveform to {}: {why}", file.display()))
        };
        // Verilator does not say why it cannot open a file.
        File::create(file).map_err(|why| failure(&why))?;
        let name =
            CString::new(file.as_os_str().as_encoded_bytes()).map_err(|why| failure(&why))?;
        self.fabric.trace(&name).then_some(()).ok_or_else(|| failure(&"it does not open"))
    }

    /// Puts seeded random gaps in the input stream, and stalls on the output.
    pub fn disturb(&mut self, seed: u64, gap_percent: u8, stall_percent: u8) {
        self.disturbance = Disturbance { random: seed, gap_percent, stall_percent };
    }

    /// Its count of cycles.
    pub fn stopwatch(&self) -> Stopwatch {
        self.stopwatch.clone()
    }
}

impl Device for Simulator {
    fn reset(&mut self) -> Result<(), DeviceError> {
        self.fabric.reset();
        Ok(())
    }

    fn exchange(&mut self, input: &[Word], output: &mut Vec<Word>) -> Result<usize, DeviceError> {
        let progress = self.fabric.run(input, &mut self.received, PATIENCE, &mut self.disturbance);
        let progress =
            progress.map_err(|why| DeviceError(format!("cannot write the waveform: {why}")))?;
        self.stopwatch.0.fetch_add(progress.cycles, Ordering::Relaxed);
        if progress.sent + progress.received == 0 {
            return Err(DeviceError(format!("the fabric moved no word in {PATIENCE} cycles")));
        }
        output.extend_from_slice(&self.received[..progress.received]);
        Ok(progress.sent)
    }
}
