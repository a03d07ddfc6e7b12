//! Profiles a query on samples of its tables, wherever those are. It stores nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use symbiote_engine::{Cutoff, Sample, Samples, Size};
use symbiote_model::{Stored, Table};

use super::sampling::{MOST_BYTES, MOST_ROWS, SAMPLING_TIME, side_by_side};
use super::{Catalog, Core, Service};
use crate::node::{Order, site_title};
use crate::profile::Quota;
use crate::script::Script;
use crate::{
    Comparison, Error, ErrorKind, Peer, ProfileRequest, Result, SampleOrder, SampleStatus,
    Submission, Workload,
};

/// Most queries then take Verilator some seconds.
const USUAL_ROWS: u64 = 10_000;

/// Gives a node an order, and brings back what its [`Service::sample`] makes of that.
type Courier<'a> = &'a (dyn Fn(&Peer, &SampleOrder) -> Result<Vec<u8>> + Sync);

impl Service {
    /// Runs a query in software and on a simulated device. It ends soon after it is abandoned.
    pub fn profile(
        &self,
        request: &ProfileRequest,
        courier: Courier,
        is_abandoned: &Arc<AtomicBool>,
    ) -> Result<Comparison> {
        let (core, catalog) = (&self.0, self.0.open_catalog()?);
        let profiler = core.config.profiler.as_ref();
        let absent = || Error::new(ErrorKind::BadInput, "this service has no profiler");
        let (rows, script) = (rows(request)?, core.profiled(request, &catalog)?);
        let device = request.device.as_deref().map(|name| core.devices.kind(name).to_owned());
        let contest =
            profiler.ok_or_else(absent)?.prepare(&ProfileRequest { device, ..request.clone() })?;
        let quota = Quota { rows, bytes: MOST_BYTES / script.whole().scanned().count().max(1) };
        let samples = core.gather((&script, &catalog), quota, courier, is_abandoned)?;
        if is_abandoned.load(Relaxed) {
            return Err(Error::new(ErrorKind::Unavailable, "the profile was given up"));
        }
        check_rows(&samples)?;
        let (plan, state_bytes) = (&samples.fit(script.whole()), core.config.limits.state_bytes);
        let found = contest(Workload { plan, samples: &samples, state_bytes, is_abandoned })?;
        let status = |(table, sample): &(Arc<Table>, Sample)| SampleStatus {
            table: table.name.clone(),
            rows: sample.rows,
            is_whole: sample.cutoff.is_none(),
        };
        let warnings = samples.0.iter().flat_map(warnings).chain(found.warnings).collect();
        Ok(Comparison { warnings, samples: samples.0.iter().map(status).collect(), ..found })
    }
}

impl Core {
    fn profiled(&self, request: &ProfileRequest, catalog: &Catalog) -> Result<Script> {
        let refusal = |what, help| Err(Error::with_help(ErrorKind::BadInput, what, help));
        let sql = match (&request.sql, &request.query) {
            (Some(sql), None) => sql.clone(),
            (None, Some(name)) if catalog.query(name)?.is_fragment() => {
                return refusal("that is a fragment of a server's query", "ask the server");
            }
            (None, Some(name)) => catalog.query(name)?.sql(),
            _ => return refusal("a profile is of one query", "send either `sql` or `query`"),
        };
        self.cleared_for_sampling(&Submission { sql, ..Submission::default() }, None, catalog)
    }

    /// A sample of each table, in the order of the plan. All sites take theirs at once.
    fn gather(
        &self,
        (script, catalog): (&Script, &Catalog),
        quota: Quota,
        courier: Courier,
        is_abandoned: &AtomicBool,
    ) -> Result<Samples> {
        let (own, tables) = (self.config.site(), script.whole().scanned());
        let node_of = |table: &Table| table.node.clone().filter(|_| table.node != own);
        let sites: BTreeSet<_> = tables.clone().map(|table| node_of(table)).collect();
        let taken = side_by_side(&sites, |site| match site {
            Some(node) => self.fetch(node, script, quota, courier),
            None => {
                let here = tables.clone().filter(|table| node_of(table).is_none());
                self.sample(script.whole(), here, catalog, quota, is_abandoned)
            }
        })?;
        let mut taken: BTreeMap<_, _> =
            sites.into_iter().zip(taken.into_iter().map(Vec::into_iter)).collect();
        let next = |table: &Arc<Table>| {
            let sample = taken.get_mut(&node_of(table)).and_then(Iterator::next);
            Ok((table.clone(), sample.ok_or_else(|| unreadable(table.site()))?))
        };
        tables.map(next).collect::<Result<_>>().map(Samples)
    }

    fn fetch(
        &self,
        node: &str,
        script: &Script,
        quota: Quota,
        courier: Courier,
    ) -> Result<Vec<Sample>> {
        let peer = self.network().peer(node).filter(|peer| !peer.is_silent).ok_or_else(|| {
            let what = format!("node `{node}` is silent, so its tables cannot be sampled");
            Error::with_help(ErrorKind::Unavailable, what, "try again once it is heard")
        })?;
        let fingerprint = script.cut().map(|cut| cut.fingerprint()).unwrap_or_default();
        let order = Order { sql: script.shipped_to(node), fingerprint, ..Order::default() };
        let answer = courier(&peer, &SampleOrder { order, quota }).map_err(|error| {
            Error::new(error.kind, format!("on {}: {error}", site_title(Some(node))))
        })?;
        Stored(answer).read().map_err(|_| unreadable(node))
    }
}

fn rows(request: &ProfileRequest) -> Result<u64> {
    let rows = request.rows.unwrap_or(USUAL_ROWS);
    if (1..=MOST_ROWS).contains(&rows) {
        return Ok(rows);
    }
    let what = format!("a profile cannot take {rows} rows of each table");
    let help = format!("choose from 1 to {MOST_ROWS}; `symbiote profile` takes more of a file");
    Err(Error::with_help(ErrorKind::BadInput, what, &help))
}

fn unreadable(node: &str) -> Error {
    let what = format!("cannot read the samples of node `{node}`");
    Error::with_help(ErrorKind::Conflict, what, "run the same release on the server and its nodes")
}

/// Tables in which a join only looks rows up give a query nothing to do.
fn check_rows(samples: &Samples) -> Result<()> {
    let driving = || samples.0.iter().filter(|(table, _)| !table.reading.is_first);
    if driving().any(|(_, sample)| sample.rows > 0) {
        return Ok(());
    }
    let notes = driving().flat_map(warnings).map(|it| format!("\n  note: {it}"));
    let what = format!("there are no rows to profile yet{}", notes.collect::<String>());
    let help = "push some rows, or wait until the query's sources have given some, and try again";
    Err(Error::with_help(ErrorKind::Conflict, what, help))
}

fn warnings((table, sample): &(Arc<Table>, Sample)) -> Vec<String> {
    let (name, rows) = (&table.name, sample.rows);
    let shortfall = match sample.cutoff {
        None => (rows == 0).then(|| format!("`{name}` has no rows")),
        Some(Cutoff::Time) => Some(format!("`{name}` gave only {rows} rows in {SAMPLING_TIME:?}")),
        Some(Cutoff::Bytes) => {
            let room = Size(MOST_BYTES as u64);
            Some(format!("only {rows} rows of `{name}` fit in its share of {room}"))
        }
        Some(Cutoff::Rows) => (table.reading.is_first)
            .then(|| format!("rows are looked up in only the first {rows} of `{name}`")),
    };
    let placed = |warning: &String| match &table.node {
        Some(node) => format!("on node `{node}`: {warning}"),
        None => warning.clone(),
    };
    shortfall.into_iter().chain(sample.warnings.iter().map(placed)).collect()
}
