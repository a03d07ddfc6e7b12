//! A script's plan at this site, and the checks that it must pass each time that it starts.

mod shipping;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbiote_connect::{is_read_by, is_same_file};
use symbiote_engine::fit_to_globs;
use symbiote_fragment::{Cut, Link, Pin};
use symbiote_model::plan::Plan;
use symbiote_model::{Interval, Location, SERVER, Schema, Table, Timing};
use symbiote_sql::{Declaration, QueryError};

use crate::error::Subject;
use crate::policy::Policy;
use crate::{Error, ErrorKind, Result, Tempo};

/// How often the engine asks whether a link's sender has been unreachable for too long.
const ASK_EVERY: Interval = Interval(100_000_000);

/// A planned query.
pub struct Script {
    /// The query before any cut.
    whole: Plan,
    /// What runs here. There is none on a server whose nodes do it all.
    plan: Option<Plan>,
    /// The tables that it declares to be here.
    declared: Vec<Arc<Table>>,
    /// The service's streams and bindings that it reads, at any site, but does not declare.
    borrowed: Vec<Declaration>,
    /// There is none if it all runs here.
    cut: Option<Cut>,
    site: String,
    /// With the declarations of what it borrows, if it is cut.
    sql: String,
}

/// Who is to run a script.
#[derive(Clone, Copy)]
pub struct Seat<'a> {
    /// This service's name in lower case, if it is a node.
    pub node: Option<&'a str>,
    /// Whether a server has ordered it, so that only this node's fragment runs.
    pub is_ordered: bool,
    pub pins: &'a BTreeMap<String, String>,
}

/// The tables that a script declares.
pub fn declarations(sql: &str) -> Result<Vec<Declaration>> {
    symbiote_sql::declarations(sql).map_err(refusal)
}

impl Seat<'_> {
    /// Whether a table is opened by this service.
    pub fn holds(&self, table: &Table) -> bool {
        table.node.as_deref() == self.node || (table.node.is_none() && !self.is_ordered)
    }

    fn cut(&self, plan: &Plan) -> Result<Option<Cut>> {
        let is_whole = plan.scanned().chain(plan.written()).all(|table| self.holds(table));
        if is_whole && self.pins.is_empty() && !self.is_ordered {
            return Ok(None);
        }
        let pins = self.pins.iter().map(|(operator, site)| format!("{operator}={site}").parse());
        let cut = pins
            .collect::<Result<Vec<Pin>, _>>()
            .and_then(|pins| symbiote_fragment::cut(plan, &pins));
        let mut cut = cut.map_err(|why| Error::new(ErrorKind::BadQuery, why.to_string()))?;
        cut.default_timeout(|_| Some(ASK_EVERY));
        Ok(Some(cut).filter(|cut| !cut.is_local()))
    }
}

impl Script {
    /// Plans a script among the service's streams and bindings. There is none if it only declares.
    pub fn new(
        sql: &str,
        declared: &[Declaration],
        streams: &[Declaration],
        seat: Seat,
    ) -> Result<Option<Self>> {
        let known = streams.iter().filter(|_| !seat.is_ordered).map(|it| it.table.clone());
        let plan = symbiote_sql::plan_among(sql, &known.collect::<Vec<_>>()).map_err(refusal)?;
        let Some(plan) = plan else { return Ok(None) };
        let (cut, site) = (seat.cut(&plan)?, seat.node.filter(|_| seat.is_ordered));
        let site = site.unwrap_or(SERVER).to_owned();
        let borrowed = shipping::borrowed(&plan, declared, streams);
        let sql = cut.iter().map(|_| shipping::complete(sql, &borrowed)).collect();
        let whole = plan.clone();
        let plan = cut.as_ref().map_or(Some(plan), |cut| Some(cut.fragment(&site)?.plan.clone()));
        let declared = declared.iter().map(|it| it.table.clone()).filter(|it| seat.holds(it));
        Ok(Some(Self { whole, plan, declared: declared.collect(), borrowed, cut, site, sql }))
    }

    /// The columns of its results, unless it only inserts.
    pub fn schema(&self) -> Option<&Schema> {
        self.plan.as_ref()?.result()
    }

    pub fn whole(&self) -> &Plan {
        &self.whole
    }

    pub fn tempo(&self) -> Tempo {
        match self.whole.timing.deadline {
            _ if self.whole.scanned().any(|table| table.reading.is_paced) => Tempo::Paced,
            Some(_) => Tempo::Prompt,
            None => Tempo::Checkpointed,
        }
    }

    /// Whether it has a bound or a paced table, at any site.
    pub fn keeps_time(&self) -> bool {
        self.whole.timing != Timing::default() || self.tempo() == Tempo::Paced
    }

    /// What runs here, before it is fitted to its files.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    pub fn cut(&self) -> Option<&Cut> {
        self.cut.as_ref()
    }

    /// Refuses a cut other than that of this fingerprint, which is empty for no cut.
    pub fn check_cut(&self, fingerprint: &str, help: &str) -> Result<()> {
        if self.cut.as_ref().map(Cut::fingerprint).unwrap_or_default() == fingerprint {
            return Ok(());
        }
        let what = "this release cuts the query otherwise than that to which it was submitted";
        Err(Error::with_help(ErrorKind::Conflict, what, help))
    }

    /// What its cut calls this site.
    pub fn site(&self) -> &str {
        &self.site
    }

    /// The links that start here.
    pub fn sent(&self) -> impl Iterator<Item = &Link> {
        self.cut.iter().flat_map(|cut| &cut.links).filter(|link| link.from == self.site)
    }

    /// The tables and links that it reads here.
    pub fn inputs(&self) -> impl Iterator<Item = &Table> {
        self.plan.iter().flat_map(Plan::scanned).map(|table| &**table)
    }

    /// The names of the streams among those.
    pub fn streams(&self) -> impl Iterator<Item = &str> {
        self.inputs().filter_map(stream_of)
    }

    /// The plan to place and run on the files that are there now, if it may reach them.
    pub fn cleared(&self, policy: &Policy) -> Result<Option<Plan>> {
        self.declared.iter().try_for_each(|table| policy.check_declared(table))?;
        self.inputs().try_for_each(|table| policy.check_input(table))?;
        self.check_sinks(policy)?;
        self.plan
            .as_ref()
            .map(fit_to_globs)
            .transpose()
            .map_err(|why| Error::new(ErrorKind::BadQuery, why))
    }

    /// Refuses a file that it may not write, or that it has another use for.
    pub fn check_sinks(&self, policy: &Policy) -> Result<()> {
        let mut written: Vec<PathBuf> = Vec::new();
        for (table, path) in self.outputs() {
            let real = policy.regular(table, path).map_err(Error::about(table))?;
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
            let error = Error::with_help(ErrorKind::BadQuery, what, "name another file");
            return Err(Error::about(table)(error));
        }
        Ok(())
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
        self.plan
            .iter()
            .flat_map(Plan::written)
            .filter_map(|table| Some((&**table, table.location.path()?)))
    }
}

/// The stream that a table reads, which has the table's name unless its `'stream'` says.
pub fn stream_of(table: &Table) -> Option<&str> {
    match &table.location {
        Location::Stream(name) => Some(name),
        _ => None,
    }
}

/// The table of a `CREATE TABLE` that was stored in a file.
pub fn stored_declaration(sql: &str, file: &Path) -> Result<Declaration> {
    let mut all = symbiote_sql::declarations(sql).map_err(|why| Error::damaged(file, why))?;
    all.pop().ok_or_else(|| Error::damaged(file, "it declares nothing"))
}

fn refusal(error: QueryError) -> Error {
    let message = error.render("<query>");
    let message = message.strip_prefix("error: ").unwrap_or(&message);
    Error { subject: Some(Subject::Text(error.into())), ..Error::new(ErrorKind::BadQuery, message) }
}
