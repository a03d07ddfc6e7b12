//! Runs a case on a device, and judges what it gives.

use std::fmt;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use symbiote::{Device, ErrorKind, Query, Statistics, Value};
use symbiote_tests::relay::Relay;
use symbiote_tests::sites::Sites;
use symbiote_tests::workers::Workers;

use crate::naive::{self, Answer, Failure};
use crate::tree::{Case, Operator};
use crate::{compare, files, sites, sql};

/// The way to run a case.
pub enum Trial<'a> {
    Unbroken { device: &'a Device, batch_rows: usize, threads: usize },
    InLegs(Relay<'a>),
    OnSites(Sites<'a>),
    OnWorkers(Workers<'a>),
}

impl fmt::Display for Trial<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unbroken { batch_rows, threads, .. } => {
                write!(f, "in batches of {batch_rows} on {threads} threads")
            }
            Self::InLegs(_) => write!(f, "when it stops and resumes"),
            Self::OnSites(_) => write!(f, "when it is cut into fragments"),
            Self::OnWorkers(it) => write!(f, "on a cluster that stops {} times", it.stops),
        }
    }
}

/// A run that gave the right answer.
pub struct Agreement {
    pub answer: Answer,
    pub explained: String,
    /// None if the query failed.
    pub statistics: Option<Statistics>,
}

impl Trial<'_> {
    /// Writes the case's files to `folder`, and runs it. An error holds the whole story.
    pub fn run(&self, case: &Case, folder: &Path) -> Result<Agreement, String> {
        let script = sql::script(case, folder);
        std::fs::write(folder.join("query.sql"), &script).expect("the folder is writable");
        for (index, table) in case.tables.iter().enumerate() {
            files::write(folder, index, table);
        }
        let (answer, mut explained) = (naive::answer(case), String::new());
        let judged = catch_unwind(AssertUnwindSafe(|| {
            let query = match Query::new(&script) {
                Ok(query) => query,
                Err(error) if is_contradiction(&error) && answer.rows.is_empty() => {
                    return Ok(None);
                }
                Err(error) => return Err(format!("refused: {error}")),
            };
            explained = query.explain(match self {
                Self::Unbroken { device, .. } => device,
                Self::InLegs(Relay { devices, .. }) | Self::OnWorkers(Workers { devices, .. }) => {
                    &devices[0]
                }
                Self::OnSites(on) => {
                    return sites::judge(on, case, &script, &answer, &mut explained);
                }
            });
            self.judge(case, &query, &answer)
        }));
        match judged.unwrap_or_else(|_| Err("panicked".into())) {
            Ok(statistics) => Ok(Agreement { answer, explained, statistics }),
            Err(difference) => Err(format!("{script}\n{explained}\n{difference}")),
        }
    }

    fn judge(
        &self,
        case: &Case,
        query: &Query,
        answer: &Answer,
    ) -> Result<Option<Statistics>, String> {
        let must_fail = match answer.failure {
            Failure::Never => false,
            Failure::Optional => query.on(&Device::cpu()).collect().is_err(),
            Failure::Certain => true,
        };
        let failure = answer.failure;
        let mut rows = Vec::new();
        match self.collect(case, query, &mut rows) {
            Err(error) if must_fail && error.kind() == ErrorKind::Evaluation => Ok(None),
            Err(error) => Err(format!("failed (naive failure: {failure:?}): {error}")),
            Ok(_) if must_fail => Err(format!("did not fail (naive failure: {failure:?})")),
            Ok(statistics) => {
                compare::rows(&answer.rows, &rows, &case.query)?;
                if !case.query.has(may_stop_reading) {
                    same_counts(case, answer, |name| {
                        statistics.sources.get(name).map(|read| (read.rows, read.late))
                    })?;
                }
                Ok(Some(statistics))
            }
        }
    }

    fn collect(
        &self,
        case: &Case,
        query: &Query,
        rows: &mut Vec<Vec<Value>>,
    ) -> symbiote::Result<Statistics> {
        let mut keep = |row: &[Value]| {
            rows.push(row.to_vec());
            ControlFlow::Continue(())
        };
        let read = (0..case.tables.len()).filter(|&table| case.query.reads(table));
        let read = read.flat_map(|table| &case.tables[table].files).map(Vec::len).sum();
        match *self {
            Self::Unbroken { device, batch_rows, threads } => {
                query.on(device).batch_rows(batch_rows).threads(threads).for_each(keep)
            }
            Self::InLegs(relay) => relay.run(query, read, |run| run.for_each(&mut keep)),
            Self::OnWorkers(workers) => workers.run(query, read, |run| run.for_each(&mut keep)),
            Self::OnSites(_) => unreachable!("fragments are judged on their own"),
        }
    }
}

/// Now and then a drawn filter contradicts a join's bounds, which the planner takes for a mistake.
fn is_contradiction(error: &symbiote::Error) -> bool {
    error.to_string().contains("no pair of rows is within the join's time bounds")
}

pub fn may_stop_reading(operator: &Operator) -> bool {
    matches!(operator, Operator::OrderBy(order) if order.limit.is_some())
}

/// `counts` gives the rows that were read of a table, and those that were late.
pub fn same_counts(
    case: &Case,
    answer: &Answer,
    counts: impl Fn(&str) -> Option<(u64, u64)>,
) -> Result<(), String> {
    for (index, table) in case.tables.iter().enumerate() {
        let rows = table.files.iter().map(|rows| rows.len() as u64).sum();
        let expected = case.query.reads(index).then_some((rows, answer.late[index]));
        let got = counts(&format!("t{index}"));
        if got != expected {
            return Err(format!("t{index} has (rows, late) of {got:?}, for {expected:?}"));
        }
    }
    Ok(())
}
