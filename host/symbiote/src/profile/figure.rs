//! A number that says where it came from.

use std::cmp::Ordering;
use std::collections::BTreeMap;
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

impl Figure {
    /// The rows a second, if some rows take these seconds.
    pub fn rate(self, rows: u64) -> Self {
        Self { value: rows as f64 / self.value.max(f64::EPSILON), ..self }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Latency<T = f64> {
    pub median: Figure<T>,
    pub p99: Figure<T>,
    pub worst: Figure<T>,
}

impl<T: Copy + Default + PartialOrd> Latency<T> {
    /// Percentiles by nearest rank, of values that each count for some rows. Of none, zero.
    pub fn of(samples: impl Iterator<Item = (T, u64)>, basis: Basis) -> Self {
        let mut samples: Vec<_> = samples.filter(|(_, rows)| *rows > 0).collect();
        samples.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        let all: u64 = samples.iter().map(|(_, rows)| rows).sum();
        let percentile = |percent: u64| {
            let mut passed = 0;
            let reaching = samples.iter().find(|(_, rows)| {
                passed += rows;
                passed * 100 >= all * percent
            });
            Figure { value: reaching.map(|(value, _)| *value).unwrap_or_default(), basis }
        };
        Self { median: percentile(50), p99: percentile(99), worst: percentile(100) }
    }
}

/// Times, counted in buckets of equal ratio. Empty ones are left out.
#[derive(Clone, Debug, Serialize)]
pub struct Distribution {
    basis: Basis,
    pub buckets: Vec<Bucket>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Bucket {
    pub from_seconds: f64,
    pub to_seconds: f64,
    pub rows: u64,
}

impl Distribution {
    pub fn of(seconds: impl Iterator<Item = f64>, basis: Basis) -> Self {
        const A_DECADE: f64 = 12.0;
        let mut counts = BTreeMap::new();
        for time in seconds {
            *counts.entry((time.max(1e-9).log10() * A_DECADE).floor() as i32).or_default() += 1;
        }
        let edge = |index: i32| 10_f64.powf(f64::from(index) / A_DECADE);
        let bucket =
            |(index, rows)| Bucket { from_seconds: edge(index), to_seconds: edge(index + 1), rows };
        Self { basis, buckets: counts.into_iter().map(bucket).collect() }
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
            let latency = Latency::of((1..=count).rev().map(|value| (value, 1)), Basis::Simulated);
            (latency.median.value, latency.p99.value)
        };
        assert_eq!([0, 1, 3, 200].map(of), [(0, 0), (1, 1), (2, 3), (100, 198)]);
        let weighted =
            Latency::of([(9, 0), (1, 49), (3, 1), (2, 50)].into_iter(), Basis::Simulated);
        assert_eq!([weighted.median, weighted.p99, weighted.worst].map(|it| it.value), [2, 2, 3]);
    }
}
