//! The board that a simulated device stands for, and the time that work would take on it.

use serde::Serialize;

use super::trial::Cost;
use crate::device::Simulation;

/// A clock and a link. The link's figures are typical ones, not measurements.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Platform {
    pub clock_hz: u64,
    /// Whether the clock is a guess, and not the one for which the fabric is placed and routed.
    pub clock_is_assumed: bool,
    pub link: &'static str,
    /// What is left for payload after the link's own framing.
    pub link_bytes_per_second: u64,
    pub link_round_trip_seconds: f64,
}

const SMALL: Platform = Platform {
    clock_hz: 75_000_000,
    clock_is_assumed: true,
    link: "Gigabit Ethernet",
    link_bytes_per_second: 118_000_000,
    link_round_trip_seconds: 50e-6,
};

const LARGE: Platform = Platform {
    clock_hz: 125_000_000,
    clock_is_assumed: true,
    link: "PCIe Gen2 x4",
    link_bytes_per_second: 1_600_000_000,
    link_round_trip_seconds: 5e-6,
};

impl Platform {
    pub fn of(simulation: &Simulation) -> Self {
        if simulation.is_large { LARGE } else { SMALL }
    }

    pub fn fabric_seconds(&self, cost: &Cost) -> f64 {
        cost.cycles as f64 / self.clock_hz as f64
    }

    pub fn link_seconds(&self, cost: &Cost) -> f64 {
        cost.bytes as f64 / self.link_bytes_per_second as f64
            + cost.round_trips as f64 * self.link_round_trip_seconds
    }

    /// The parts one after another: a board would overlap them, so this errs against it.
    pub fn seconds(&self, cost: &Cost) -> f64 {
        self.fabric_seconds(cost) + self.link_seconds(cost) + cost.host.as_secs_f64()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn modelled_time_adds_fabric_link_and_host_but_not_the_simulator() {
        let cost = Cost {
            host: Duration::from_secs(8),
            simulator: Duration::from_secs(1000),
            cycles: 75_000_000,
            bytes: 236_000_000,
            round_trips: 80_000,
        };
        assert!((SMALL.seconds(&cost) - (1.0 + 2.0 + 4.0 + 8.0)).abs() < 1e-9);
        assert!((LARGE.seconds(&cost) - (0.6 + 0.1475 + 0.4 + 8.0)).abs() < 1e-9);
    }
}
