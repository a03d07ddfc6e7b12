//! The checks that a script must pass before anything is changed for it.

use symbiote_engine::Size;
use symbiote_model::{Column, Location, Schema, Spelling, Table};
use symbiote_sql::{Declaration, written_name};

use super::devices::Named;
use super::{Catalog, Core};
use crate::node::Order;
use crate::script::{self, Script, Seat};
use crate::{Error, ErrorKind, Result, Submission, name};

/// A script that is sound, and declares nothing out of bounds.
pub struct Reviewed {
    /// The streams that it declares, new or not.
    pub streams: Vec<Declaration>,
    pub script: Option<Script>,
}

impl Reviewed {
    /// Its query, for a verb that is nothing without one.
    pub fn query_to(self, verb: &str) -> Result<Script> {
        self.script.ok_or_else(|| {
            let help = format!("end it with the query to {verb}");
            Error::with_help(ErrorKind::BadQuery, "the script has no SELECT", &help)
        })
    }
}

/// A new query for which there is room.
pub struct Admitted<'a> {
    pub name: String,
    pub script: Script,
    pub device: &'a Named,
}

impl Core {
    /// With an order, this is a node, and only its own fragment counts.
    pub(super) fn review(
        &self,
        submission: &Submission,
        order: Option<&Order>,
        catalog: &Catalog,
    ) -> Result<Reviewed> {
        let (Submission { sql, pins, from, .. }, node) = (submission, self.config.site());
        let seat = Seat { node: node.as_deref(), is_ordered: order.is_some(), pins };
        let limit = self.config.limits.sql_bytes;
        if sql.len() > limit {
            let what = format!("the script is longer than the limit of {}", Size(limit as u64));
            return Err(Error::with_help(ErrorKind::Limit, what, "shorten it, or split it"));
        }
        let mut declared = script::declarations(sql)?;
        let mut here = declared.iter().filter(|it| seat.holds(&it.table));
        here.try_for_each(|Declaration { table, .. }| {
            self.policy.check_declared(table).map_err(Error::about(table))
        })?;
        let script = Script::new(sql, &declared, &catalog.tables(), seat)?;
        declared.retain(|it| matches!(it.table.location, Location::Stream(_)));
        if let Some(script) = &script {
            let help = "run the same release on the server and on its nodes";
            order.map_or(Ok(()), |order| script.check_cut(&order.fingerprint, help))?;
            self.check_nodes(script, *from)?;
        } else if let Some(it) = declared.iter().find(|it| !seat.holds(&it.table)) {
            let what = format!("stream `{}` is on node `{}`", it.table.name, it.table.site());
            let help = "submit it with a query that reads it, or declare it to that node";
            return Err(Error::about(&it.table)(Error::with_help(ErrorKind::BadQuery, what, help)));
        }
        declared.retain(|it| seat.holds(&it.table));
        declared.iter().try_for_each(|Declaration { table, .. }| {
            check_stream(table, order, catalog).map_err(Error::about(table))
        })?;
        declared.retain(|it| !is_alias(&it.table));
        if script.is_none() && declared.is_empty() {
            let what = "the script has no SELECT, and declares no stream";
            let help = "end it with the query to run, for only a stream outlives its script";
            return Err(Error::with_help(ErrorKind::BadQuery, what, help));
        }
        Ok(Reviewed { streams: declared, script })
    }

    /// Those that are new, if there is room for them.
    pub(super) fn admit_streams<'a>(
        &self,
        declared: &'a [Declaration],
        catalog: &Catalog,
    ) -> Result<Vec<&'a Declaration>> {
        let new: Vec<_> =
            declared.iter().filter(|it| catalog.stream(&it.table.name).is_err()).collect();
        check_room(catalog.streams.len(), new.len(), self.config.limits.streams, "streams")?;
        Ok(new)
    }

    pub(super) fn admit_query(
        &self,
        submission: &Submission,
        script: Script,
        catalog: &Catalog,
    ) -> Result<Admitted<'_>> {
        let name = submission.name.clone().unwrap_or_else(|| fresh_name(catalog));
        name::check(&name, "query", ErrorKind::BadInput)?;
        if let Ok(other) = catalog.query(&name) {
            let what = format!("there is a query `{}` already", other.name);
            let help = "choose another name, or drop that query";
            return Err(Error::with_help(ErrorKind::Conflict, what, help));
        }
        check_room(catalog.queries.len(), 1, self.config.limits.queries, "queries")?;
        script.check_sinks(&self.policy)?;
        catalog.check_outputs(&script, &name)?;
        catalog.check_unread(&script)?;
        let device = self.devices.choose(submission.device.as_deref(), catalog)?;
        Ok(Admitted { name, script, device })
    }
}

/// Refuses a new stream that has a bad name, and an old one that is declared to be another.
fn check_stream(table: &Table, order: Option<&Order>, catalog: &Catalog) -> Result<()> {
    let stream = script::stream_of(table).unwrap_or(&table.name);
    name::check(stream, "stream", ErrorKind::BadQuery)?;
    let known = match catalog.stream(stream) {
        Err(error) if error.kind == ErrorKind::NotFound && is_alias(table) => {
            return Err(Error::new(
                ErrorKind::BadQuery,
                format!("table `{}` reads an {error}", table.name),
            ));
        }
        Err(error) if error.kind == ErrorKind::NotFound => return catalog.check_untaken(stream),
        known => &known?.table,
    };
    let column = |it: &Column| (it.name.to_lowercase(), it.data_type);
    let what = if known.schema.columns().iter().map(column).ne(table
        .schema
        .columns()
        .iter()
        .map(column))
    {
        format!("stream `{}` has other columns: {}", known.name, listed(&known.schema))
    } else if let Some(option) = other_decoding(known, table) {
        format!("stream `{}` decodes its pushes with another '{option}'", known.name)
    } else {
        return Ok(());
    };
    let help = match order {
        _ if is_alias(table) => {
            format!("declare or bind `{}` anew, as the stream is now", table.name)
        }
        // A server's script knows a node's stream only by its declaration.
        Some(Order { address, .. }) => format!(
            "declare it as it is, or run `symbiote drop --stream {} --server {address}`",
            known.name
        ),
        None => "declare it as it is, leave the declaration out, or drop the stream".into(),
    };
    Err(Error::with_help(ErrorKind::Conflict, what, &help))
}

/// Whether a table reads a stream of another name, and so declares none.
fn is_alias(table: &Table) -> bool {
    script::stream_of(table).is_some_and(|stream| name::key(stream) != name::key(&table.name))
}

/// An option by which pushes are decoded, and in which two tables differ.
fn other_decoding(known: &Table, table: &Table) -> Option<&'static str> {
    let Spelling { zone, epoch_unit, date_order, decimal_mark, null, delimiter, encoding } =
        &known.spelling;
    let theirs = &table.spelling;
    let differences = [
        ("on-error", known.on_error != table.on_error),
        ("timezone", *zone != theirs.zone),
        ("epoch-unit", *epoch_unit != theirs.epoch_unit),
        ("date-order", *date_order != theirs.date_order),
        ("decimal", *decimal_mark != theirs.decimal_mark),
        ("null", *null != theirs.null),
        ("delimiter", *delimiter != theirs.delimiter),
        ("encoding", *encoding != theirs.encoding),
    ];
    differences.into_iter().find_map(|(option, differs)| differs.then_some(option))
}

fn listed(schema: &Schema) -> String {
    let column = |it: &Column| format!("{} {}", written_name(&it.name), it.data_type);
    schema.columns().iter().map(column).collect::<Vec<_>>().join(", ")
}

pub fn check_room(there: usize, more: usize, limit: usize, things: &str) -> Result<()> {
    if more == 0 || there + more <= limit {
        return Ok(());
    }
    let what = format!("the service takes no more {things}: its limit is {limit}");
    Err(Error::with_help(ErrorKind::Limit, what, "drop one, or have the limit raised"))
}

/// The next after the highest of `q1`, `q2` and so on.
fn fresh_name(catalog: &Catalog) -> String {
    let number = |key: &String| key.strip_prefix('q')?.parse::<u32>().ok();
    let highest = catalog.queries.keys().filter_map(number).max().unwrap_or(0);
    format!("q{}", u64::from(highest) + 1)
}
