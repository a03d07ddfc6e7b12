//! Counts the cases that reach each thing which the test is meant to reach.

use std::collections::BTreeMap;

use symbiote::DeviceStatistics;

use crate::naive::Failure;
use crate::tree::Case;
use crate::trial::Agreement;
use crate::{campaign, features};

const KINDS: [&str; 6] = ["filter", "map", "union", "bsort", "join", "aggregate"];

/// For each thing, the cases that reached it.
#[derive(Debug, Default)]
pub struct Coverage {
    cases: usize,
    reached: BTreeMap<&'static str, usize>,
}

impl Coverage {
    pub fn add(&mut self, case: &Case, Agreement { answer, explained, statistics }: &Agreement) {
        self.cases += 1;
        self.count("certain failure", answer.failure == Failure::Certain);
        self.count("optional failure", answer.failure == Failure::Optional);
        let Some(statistics) = statistics else { return };
        self.count("rows", !answer.rows.is_empty());
        self.count("late rows", answer.late.iter().any(|&late| late > 0));
        if !answer.rows.is_empty() {
            features::of(case).into_iter().for_each(|feature| self.count(feature, true));
        }
        let Some(device) = &statistics.device else { return };
        let ran = |kind| device.operators.iter().any(|core| core.kind == kind && core.rows_in > 0);
        for kind in KINDS {
            self.count(kind, ran(kind));
        }
        self.count("fused", is_fused(explained) && ran("aggregate"));
        self.count("rows_rechecked", device.operators.iter().any(|core| core.rows_rechecked > 0));
        for (path, times) in overflows(device) {
            self.count(path, times > 0);
        }
    }

    fn count(&mut self, thing: &'static str, is_reached: bool) {
        *self.reached.entry(thing).or_default() += usize::from(is_reached);
    }

    /// Asserts that the cases are worth running: most give rows, and some drop late ones.
    pub fn assert_telling_cases(&self) {
        self.assert_percent("rows", 75.0..=100.0);
        self.assert_percent("late rows", 20.0..=80.0);
    }

    pub fn assert_a_few_cases_failed(&self) {
        self.assert_percent("certain failure", 2.0..=15.0);
        self.assert_percent("optional failure", 0.0..=5.0);
    }

    pub fn assert_every_feature_gave_rows(&self) {
        self.assert_reached(&features::names());
    }

    pub fn assert_every_core_ran(&self) {
        self.assert_reached(&KINDS);
        self.assert_reached(&["fused", "rows_rechecked"]);
    }

    pub fn assert_cores_ran_beside_software(&self) {
        self.assert_reached(&["filter", "map", "join", "aggregate"]);
    }

    pub fn assert_every_overflow_path_was_taken(&self) {
        self.assert_reached(&OVERFLOW_PATHS);
    }

    fn assert_reached(&self, things: &[&str]) {
        for thing in things {
            self.assert_percent(thing, f64::MIN_POSITIVE..=100.0);
        }
    }

    /// Holds only the usual seeds to it, for a chosen range may be a single case.
    fn assert_percent(&self, thing: &str, wanted: std::ops::RangeInclusive<f64>) {
        let percent = 100.0 * *self.reached.get(thing).unwrap_or(&0) as f64 / self.cases as f64;
        let holds = wanted.contains(&percent) || campaign::chosen_seeds().is_some();
        assert!(holds, "{percent:.1}% of cases reach `{thing}`: {self:#?}");
    }
}

const OVERFLOW_PATHS: [&str; 7] = [
    "ejected_rows",
    "lone_partials",
    "full_partials",
    "early_flushes",
    "paneless_pairs",
    "unstored_rows",
    "dictionary_sweeps",
];

fn overflows(device: &DeviceStatistics) -> impl Iterator<Item = (&'static str, u64)> {
    let taken = &device.overflows;
    OVERFLOW_PATHS.into_iter().zip([
        taken.ejected_rows,
        taken.lone_partials,
        taken.full_partials,
        taken.early_flushes,
        taken.paneless_pairs,
        taken.unstored_rows,
        taken.dictionary_sweeps,
    ])
}

/// Whether a join and an aggregate lie between one `split-choose` and its `merge`.
fn is_fused(explained: &str) -> bool {
    explained.split("split-choose").skip(1).any(|rest| {
        let superbox = rest.lines().take_while(|line| !line.contains("└ merge"));
        let cores: Vec<_> = superbox.filter(|line| line.contains("fabric  ║")).collect();
        ["join", "aggregate"].iter().all(|kind| cores.iter().any(|line| line.contains(kind)))
    })
}
