//! The board that a device is or stands for: a clock, and a link.

mod clock;
mod link;

pub use link::Link;

use serde::Serialize;
use symbiote_offload::cost::Hardware;

use clock::Clock;

/// The boards that are built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Board {
    Ecpix5,
    #[cfg_attr(not(any(feature = "sim", feature = "vfio")), allow(dead_code))]
    Acorn,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Platform {
    #[serde(flatten)]
    pub clock: Clock,
    #[serde(flatten)]
    pub link: Link,
}

impl Platform {
    /// A board on its own link. A simulated one gives the digest of its Verilog.
    pub fn of(board: Board, verilog_sha256: Option<&str>) -> Self {
        let (report, link) = match board {
            Board::Ecpix5 => (clock::ECPIX5, link::GIGABIT_ETHERNET),
            Board::Acorn => (clock::ACORN, link::PCIE_2_X4),
        };
        Self { clock: report.clock(verilog_sha256), link }
    }

    pub fn seconds_of(&self, cycles: u64) -> f64 {
        cycles as f64 / self.clock.clock_hz as f64
    }

    pub fn hardware(&self) -> Hardware {
        Hardware {
            clock_hz: self.clock.clock_hz as f64,
            bytes_per_second: self.link.bytes_per_second as f64,
            driver_seconds_a_byte: self.link.driver_seconds_a_packet / link::PACKET_BYTES as f64,
        }
    }
}
