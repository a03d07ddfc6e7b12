//! What was read from one table, and the warnings of what was left out.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_connect::Reject;
use symbiote_model::Table;
use symbiote_model::text::print_timestamp;

use super::{Lateness, SourceCounts, Summary};
use crate::inlet::Inlet;
use crate::scan::place;

pub struct Account {
    pub table: Arc<Table>,
    /// What messages call each file or partition, and one that has no name yet.
    pub origins: Vec<String>,
    origin: String,
    /// A live source may never end, so the first row that it loses is warned of at once.
    pub is_live: bool,
    pub tally: Tally,
    /// The counts before the query went back to a checkpoint. So many rows are not told of again.
    pub told: SourceCounts,
    /// The rows after which it is taken to have ended.
    pub most_rows: u64,
    /// The bytes of its files that have been read, and all of them, if that can be known.
    pub bytes: Option<(f64, f64)>,
    /// The first file in which no row had some columns, and those.
    pub absent: Option<(usize, String)>,
    /// On the leader of a cluster, what the other workers have read.
    pub others: Option<Summary>,
    /// The rows of the tally that an earlier run or another worker has read.
    pub inherited_rows: u64,
}

/// The part of an account that a checkpoint holds.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub counts: SourceCounts,
    /// The position of the first late row, and the cause of the one that was furthest behind.
    pub late: Option<(u64, Lateness)>,
    /// The position of the first skipped row, and its fault.
    pub first_skipped: Option<(u64, String)>,
}

impl Tally {
    /// Notes a late row's position and cause, if it is the first or the furthest behind.
    ///
    /// The files of a glob take turns by the batch, which must not decide the rows to name.
    pub fn note_late(&mut self, position: u64, lateness: Lateness) {
        let (first, worst) = self.late.get_or_insert((position, lateness));
        *first = position.min(*first);
        let harm = |it: &Lateness| (it.behind, Reverse(it.peak.position));
        if harm(&lateness) > harm(worst) {
            *worst = lateness;
        }
    }

    /// Adds that of other rows of the same table.
    pub fn add(&mut self, other: &Self) {
        self.counts = self.counts + other.counts;
        other.late.into_iter().for_each(|(position, lateness)| self.note_late(position, lateness));
        self.first_skipped = self.first_skipped.iter().chain(&other.first_skipped).min().cloned();
    }
}

impl Account {
    pub fn new(inlet: &Inlet, most_rows: u64) -> Self {
        Self {
            table: inlet.table().clone(),
            origins: inlet.origins(),
            origin: inlet.table().location.origin(),
            is_live: inlet.is_live(),
            tally: Tally::default(),
            told: SourceCounts::default(),
            most_rows,
            bytes: inlet.bytes().map(|bytes| (0.0, bytes as f64)),
            absent: None,
            others: None,
            inherited_rows: 0,
        }
    }

    pub fn restore(&mut self, tally: &Tally) {
        self.told = std::mem::replace(&mut self.tally, tally.clone()).counts;
        self.inherited_rows = tally.counts.rows;
        self.bytes = self.bytes.map(|(_, all)| (0.0, all));
    }

    pub fn reject<'a>(&'a self, position: u64, reason: &'a str) -> Reject<'a> {
        let (origin, line) = self.place(position);
        Reject { table: &self.table, origin, line, reason }
    }

    /// Whether a late row was on time within its own file or partition.
    pub fn is_by_timeout(&self, lateness: Lateness) -> bool {
        self.table.event_time.is_some_and(|time| lateness.behind <= time.delay)
    }

    fn place(&self, position: u64) -> (&str, u64) {
        let (file, line) = place(position);
        (self.origins.get(file).unwrap_or(&self.origin), line)
    }

    /// A position as `file:line`.
    fn at(&self, position: u64) -> String {
        let (origin, line) = self.place(position);
        if self.table.is_link() { origin.into() } else { format!("{origin}:{line}") }
    }

    pub fn late_warning(&self) -> Option<String> {
        let (delay, (first, worst)) = (self.table.event_time?.delay, self.tally.late?);
        let (lost, them) = match self.tally.counts.late {
            1 => ("a late row".into(), "it"),
            late => (format!("{late} late rows, the first here,"), "them"),
        };
        let dropped = format!("{}: dropped {lost} from `{}`", self.at(first), self.table.name);
        if self.table.is_link() || self.is_by_timeout(worst) {
            let help = match self.table.is_link() {
                true => "raise the node's `--timeout`, or its table's 'timeout' if that has one",
                false => "if the source has a 'timeout', raise it",
            };
            return Some(format!(
                "{dropped}\n  \
                 note: the watermark had moved on while no row came from there\n  \
                 help: {help}"
            ));
        }
        let (mover, mut time) = (worst.leap.map_or(worst.peak, |leap| leap.to), String::new());
        print_timestamp(&mut time, mover.time);
        let mut lines = vec![
            dropped,
            format!("note: {} moved the watermark, with the time {time}", self.at(mover.position)),
        ];
        if let Some(leap) = worst.leap.filter(|_| self.table.reading.max_jump.is_none()) {
            lines.push(format!(
                "help: that row leaps far ahead; if its time is wrong, set 'max-jump' = '{}'",
                leap.limit()
            ));
        }
        lines.push(format!(
            "help: the watermark's delay is {delay}; a delay of {} would have kept {them}",
            worst.behind
        ));
        if !self.table.never_ends() {
            lines.push("help: for rows that are not in order of time, set 'sort' = 'true'".into());
        }
        Some(lines.join("\n  "))
    }

    pub fn skipped_warning(&self) -> Option<String> {
        let (position, fault) = self.tally.first_skipped.as_ref()?;
        let lost = match self.tally.counts.malformed {
            1 => "a malformed row".into(),
            malformed => format!("{malformed} malformed rows, the first here,"),
        };
        Some(format!("{}: skipped {lost} of `{}`: {fault}", self.at(*position), self.table.name))
    }

    pub fn absent_warning(&self) -> Option<String> {
        let (file, columns) = self.absent.as_ref()?;
        Some(format!(
            "{}: no row has the key `{columns}`, so it was NULL throughout\n  \
             help: columns match by name: declare each as the input spells it",
            self.origins[*file]
        ))
    }
}
