//! Runs a case on a device, and judges what it gives.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use symbiote::{Device, ErrorKind, Query, Results, Statistics};

use crate::naive::{self, Answer, Failure};
use crate::tree::{Case, Operator};
use crate::{compare, files, sql};

/// A device, and the way to run on it.
pub struct Trial<'a> {
    pub device: &'a Device,
    pub batch_rows: usize,
    pub threads: usize,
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
            let query = Query::new(&script).map_err(|error| format!("refused: {error}"))?;
            explained = query.explain(self.device);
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
        match query.on(self.device).batch_rows(self.batch_rows).threads(self.threads).collect() {
            Err(error) if must_fail && error.kind() == ErrorKind::Evaluation => Ok(None),
            Err(error) => Err(format!("failed (naive failure: {failure:?}): {error}")),
            Ok(_) if must_fail => Err(format!("did not fail (naive failure: {failure:?})")),
            Ok(Results { rows, statistics, .. }) => {
                compare::rows(&answer.rows, &rows, &case.query)?;
                if !case.query.has(may_stop_reading) {
                    same_counts(case, answer, &statistics)?;
                }
                Ok(Some(statistics))
            }
        }
    }
}

fn may_stop_reading(operator: &Operator) -> bool {
    matches!(operator, Operator::OrderBy(order) if order.limit.is_some())
}

fn same_counts(case: &Case, answer: &Answer, statistics: &Statistics) -> Result<(), String> {
    for (index, table) in case.tables.iter().enumerate() {
        let rows = table.files.iter().map(|rows| rows.len() as u64).sum();
        let expected = case.query.reads(index).then_some((rows, answer.late[index]));
        let got = statistics.sources.get(&format!("t{index}")).map(|read| (read.rows, read.late));
        if got != expected {
            return Err(format!("t{index} has (rows, late) of {got:?}, for {expected:?}"));
        }
    }
    Ok(())
}
