//! A script's plan, and the checks that it must pass each time that it starts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbiote_connect::{is_read_by, is_same_file};
use symbiote_engine::fit_to_globs;
use symbiote_model::plan::Plan;
use symbiote_model::{Location, Schema, Table};
use symbiote_sql::{Declaration, QueryError};

use crate::policy::Policy;
use crate::{Error, ErrorKind, Result};

/// A planned query.
pub struct Script {
    plan: Plan,
    declared: Vec<Arc<Table>>,
}

/// The tables that a script declares.
pub fn declarations(sql: &str) -> Result<Vec<Declaration>> {
    symbiote_sql::declarations(sql).map_err(refusal)
}

impl Script {
    /// Plans a script among the service's streams. There is none if it only declares.
    pub fn new(
        sql: &str,
        declared: &[Declaration],
        streams: &[Arc<Table>],
    ) -> Result<Option<Self>> {
        let plan = symbiote_sql::plan_among(sql, streams).map_err(refusal)?;
        let declared = declared.iter().map(|it| it.table.clone()).collect();
        Ok(plan.map(|plan| Self { plan, declared }))
    }

    /// The columns of its results, unless it only inserts.
    pub fn schema(&self) -> Option<&Schema> {
        self.plan.result()
    }

    /// The tables that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &Table> {
        self.plan.scanned().map(|table| &**table)
    }

    /// The names of the streams among those.
    pub fn streams(&self) -> impl Iterator<Item = &str> {
        self.inputs().filter_map(|table| match &table.location {
            Location::Stream(name) => Some(&**name),
            _ => None,
        })
    }

    /// The plan to place and run on the files that are there now, if it may reach them.
    pub fn cleared(&self, policy: &Policy) -> Result<Plan> {
        self.declared.iter().try_for_each(|table| policy.check_declared(table))?;
        self.inputs().try_for_each(|table| policy.check_input(table))?;
        let mut written: Vec<PathBuf> = Vec::new();
        for (table, path) in self.outputs() {
            let real = policy.regular(table, path)?;
            let role = if path.to_string_lossy().contains('*') {
                "a glob"
            } else if self.inputs().any(|input| is_read_by(input, &real)) {
                "an input"
            } else if written.iter().any(|other| is_same_file(other, &real)) {
                "another output"
            } else {
                written.push(real);
                continue;
            };
            let what =
                format!("cannot write `{}` to {}, which is {role}", table.name, path.display());
            return Err(Error::with_help(ErrorKind::BadQuery, what, "name another file"));
        }
        fit_to_globs(&self.plan).map_err(|why| Error::new(ErrorKind::BadQuery, why))
    }

    /// A file that both write, if there is one.
    pub fn shared_output(&self, other: &Self) -> Option<&Path> {
        let mut paths = self.outputs().map(|(_, path)| path);
        paths.find(|path| other.outputs().any(|(_, theirs)| is_same_file(path, theirs)))
    }

    /// A file that this writes and the other reads, if there is one.
    pub fn output_read_by(&self, other: &Self) -> Option<&Path> {
        let mut paths = self.outputs().map(|(_, path)| path);
        paths.find(|path| other.inputs().any(|input| is_read_by(input, path)))
    }

    fn outputs(&self) -> impl Iterator<Item = (&Table, &Path)> {
        self.plan.written().filter_map(|table| Some((&**table, table.location.path()?)))
    }
}

fn refusal(error: QueryError) -> Error {
    let message = error.render("<query>");
    Error::new(ErrorKind::BadQuery, message.strip_prefix("error: ").unwrap_or(&message))
}
