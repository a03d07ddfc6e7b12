//! A number that says where it came from.

use std::cmp::Ordering;
use std::fmt;

use serde::Serialize;

/// The three kinds of time, which are never mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Measured,
    Simulated,
    Modelled,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Figure<T = f64> {
    pub value: T,
    pub basis: Basis,
}

impl<T> Figure<T> {
    pub fn measured(value: T) -> Self {
        let basis = Basis::Measured;
        Self { value, basis }
    }

    pub fn simulated(value: T) -> Self {
        let basis = Basis::Simulated;
        Self { value, basis }
    }

    pub fn modelled(value: T) -> Self {
        let basis = Basis::Modelled;
        Self { value, basis }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Latency<T = f64> {
    pub median: Figure<T>,
    pub p99: Figure<T>,
}

impl<T: Copy + Default + PartialOrd> Latency<T> {
    /// Percentiles by nearest rank. They are zero if there are no samples.
    pub fn of(samples: impl Iterator<Item = T>, basis: Basis) -> Self {
        let mut samples: Vec<T> = samples.collect();
        samples.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        let percentile = |percent: usize| {
            let rank = (samples.len() * percent).div_ceil(100).saturating_sub(1);
            let value = samples.get(rank).copied().unwrap_or_default();
            Figure { value, basis }
        };
        Self { median: percentile(50), p99: percentile(99) }
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Measured => "measured",
            Self::Simulated => "simulated",
            Self::Modelled => "modelled",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let of = |count: u64| {
            let latency = Latency::of((1..=count).rev(), Basis::Simulated);
            (latency.median.value, latency.p99.value)
        };
        assert_eq!([0, 1, 3, 200].map(of), [(0, 0), (1, 1), (2, 3), (100, 198)]);
    }
}
