//! Where queries run.

mod node;
mod placing;
#[cfg(feature = "sim")]
mod simulator;
mod survey;
mod udp;
mod vfio;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use symbiote_offload::Accelerator;

use crate::platform::{Board, Platform};
use crate::{Error, Result};
use node::NodeFabric;
pub use survey::Capacities;

const NAMES: &str = "choose from cpu, sim, sim:large, udp:HOST:PORT, vfio:ADDRESS";

/// Where queries run: the CPU alone, or the CPU with an FPGA beside it.
///
/// Open a device once, and run any number of queries on it, in turn or from several threads.
/// Clones share the one FPGA. Each query is given a quarter of its memory, unless
/// [`Device::shared_by`] says otherwise, and an operator for which it has no room runs on the CPU.
///
/// ```
/// use symbiote::{Device, Query};
///
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// # std::fs::write("cars.csv", "speed\n52\n71\n48\n")?;
/// let device = Device::open("cpu")?;
/// let count_over = |limit: u32| {
///     let query = Query::new(&format!(
///         "CREATE TABLE cars (speed INT) WITH ('connector' = 'file', 'path' = 'cars.csv');
///          SELECT speed FROM cars WHERE speed > {limit};"
///     ))?;
///     query.on(&device).collect().map(|results| results.rows.len())
/// };
/// std::thread::scope(|scope| {
///     let counts = [50, 70].map(|limit| scope.spawn(move || count_over(limit).unwrap()));
///     assert_eq!(counts.map(|count| count.join().unwrap()), [2, 1]);
/// });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Device {
    name: Arc<str>,
    pub(crate) accelerator: Option<Accelerator>,
    node: Option<NodeFabric>,
    pub(crate) board: Board,
    pub(crate) simulation: Option<Simulation>,
}

/// What a profile must know of a simulated device.
#[derive(Clone, Copy)]
pub(crate) struct Simulation {
    pub verilog_sha256: &'static str,
    /// Starts another fabric of the same size.
    pub start: fn() -> Result<Box<dyn symbiote_device::Device>>,
}

impl Device {
    /// The CPU alone.
    pub fn cpu() -> Self {
        Self {
            name: "cpu".into(),
            accelerator: None,
            node: None,
            board: Board::Ecpix5,
            simulation: None,
        }
    }

    /// Opens `cpu`, `sim`, `sim:large`, or a board: `udp:HOST:PORT` or `vfio:ADDRESS`.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`](crate::ErrorKind::Usage) for any other name, or for a device whose
    /// cargo feature is off.
    /// [`ErrorKind::Device`](crate::ErrorKind::Device) for a board that cannot be used.
    pub fn open(name: &str) -> Result<Self> {
        Self::open_with(name, None)
    }

    /// Opens a simulated device that writes a VCD waveform of every cycle to `file`.
    ///
    /// The file is complete once the device and all its clones are dropped.
    ///
    /// # Errors
    ///
    /// Those of [`open`](Self::open), also for a device that is not simulated, and
    /// [`ErrorKind::Output`](crate::ErrorKind::Output) if the file cannot be made.
    pub fn open_traced(name: &str, file: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(name, Some(file.as_ref()))
    }

    /// Wraps any driver. It is for this project's own tests, and may change in any release.
    #[doc(hidden)]
    pub fn from_driver(driver: Box<dyn symbiote_device::Device>) -> Result<Self> {
        Ok(Self {
            name: "custom".into(),
            accelerator: Some(Accelerator::open(driver).map_err(Error::running)?),
            node: None,
            board: Board::Ecpix5,
            simulation: None,
        })
    }

    /// The same device, on which a query is given one part in `queries` of the FPGA's memory.
    ///
    /// The parts are fixed, so that no query can slow another by making it spill. A program that
    /// runs one query at a time should ask for 1.
    #[must_use]
    pub fn shared_by(&self, queries: u16) -> Self {
        let accelerator = self.accelerator.as_ref().map(|it| it.shared_by(queries));
        Self { accelerator, ..self.clone() }
    }

    /// The name by which it was opened.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it was opened as `udp:…` or `vfio:…`.
    pub fn is_board(&self) -> bool {
        is_board(&self.name)
    }

    /// The clock and the link for which times are modelled.
    pub(crate) fn platform(&self) -> Platform {
        Platform::of(self.board, self.simulation.map(|simulation| simulation.verilog_sha256))
    }

    #[cfg_attr(feature = "large", allow(unreachable_patterns))]
    fn open_with(name: &str, trace: Option<&Path>) -> Result<Self> {
        match name {
            "cpu" if trace.is_some() => Err(Error::usage(
                "`cpu` has no waveform to trace",
                "trace a simulated device, such as `sim`",
            )),
            "cpu" => Ok(Self::cpu()),
            #[cfg(feature = "sim")]
            "sim" => simulator::open("sim", symbiote_sim::Size::Small, trace),
            #[cfg(not(feature = "sim"))]
            "sim" => Err(left_out(name, "sim")),
            #[cfg(feature = "large")]
            "sim:large" => simulator::open("sim:large", symbiote_sim::Size::Large, trace),
            "sim:large" => Err(left_out(name, "large")),
            _ if is_board(name) && trace.is_some() => Err(Error::usage(
                "a board has no waveform to trace",
                "trace a simulated device, such as `sim`",
            )),
            _ if name.starts_with("vfio:") => vfio::open(name),
            _ if name.starts_with("udp:") => udp::open(name),
            _ => Err(Error::usage(format!("unknown device `{name}`"), NAMES)),
        }
    }
}

fn is_board(name: &str) -> bool {
    name.starts_with("vfio:") || name.starts_with("udp:")
}

fn left_out(name: &str, feature: &str) -> Error {
    Error::usage(
        format!("device `{name}` is not in this build"),
        &format!("build or install Symbiote with `--features {feature}`, which needs Verilator"),
    )
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name).finish()
    }
}
