//! What was read from one table, and the warnings of what was left out.

use std::sync::Arc;

use symbiote_connect::Reject;
use symbiote_model::Table;
use symbiote_model::text::print_timestamp;

use super::{Lateness, SourceCounts};
use crate::scan::{Scan, place};

pub struct Account {
    pub table: Arc<Table>,
    /// What messages call each file.
    origins: Vec<String>,
    /// A live source may never end, so the first row that it loses is warned of at once.
    pub is_live: bool,
    pub counts: SourceCounts,
    /// The rows after which it is taken to have ended.
    pub most_rows: u64,
    /// The bytes of its files that have been read, and all of them, if that can be known.
    pub bytes: Option<(f64, f64)>,
    /// The position of the first late row, and the cause of the one that was furthest behind.
    pub late: Option<(u64, Lateness)>,
    /// The position of the first skipped row, and its fault.
    pub first_skipped: Option<(u64, String)>,
    /// The first file in which no row had some columns, and those.
    pub absent: Option<(usize, String)>,
}

impl Account {
    pub fn new(scan: &Scan, most_rows: u64) -> Self {
        Self {
            table: scan.table().clone(),
            origins: scan.origins(),
            is_live: scan.is_live(),
            counts: SourceCounts::default(),
            most_rows,
            bytes: scan.bytes().map(|bytes| (0.0, bytes as f64)),
            late: None,
            first_skipped: None,
            absent: None,
        }
    }

    pub fn reject<'a>(&'a self, position: u64, reason: &'a str) -> Reject<'a> {
        let (file, line) = place(position);
        Reject { table: &self.table, origin: &self.origins[file], line, reason }
    }

    /// A position as `file:line`.
    fn at(&self, position: u64) -> String {
        let (file, line) = place(position);
        format!("{}:{line}", self.origins[file])
    }

    pub fn late_warning(&self) -> Option<String> {
        let (delay, (first, worst)) = (self.table.event_time?.delay, self.late?);
        let (lost, them) = match self.counts.late {
            1 => ("a late row".into(), "it"),
            late => (format!("{late} late rows, the first here,"), "them"),
        };
        let (mover, mut time) = (worst.leap.map_or(worst.peak, |leap| leap.to), String::new());
        print_timestamp(&mut time, mover.time);
        let mut lines = vec![
            format!("{}: dropped {lost} from `{}`", self.at(first), self.table.name),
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
        if !self.table.reading.follows {
            lines.push("help: for rows that are not in order of time, set 'sort' = 'true'".into());
        }
        Some(lines.join("\n  "))
    }

    pub fn skipped_warning(&self) -> Option<String> {
        let (position, fault) = self.first_skipped.as_ref()?;
        let lost = match self.counts.malformed {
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
