//! Senders and receivers, and the table by which both know their link.

use std::collections::BTreeSet;
use std::sync::Arc;

use symbiote_model::plan::Op;
use symbiote_model::{
    EventTime, Format, Interval, Location, OnError, Reading, Schema, Spelling, Table,
};

use super::{Emitter, Rows};
use crate::assign::Reason;
use crate::cut::Note;
use crate::demand::Wants;
use crate::kind::Kind;
use crate::{Fragment, Link};

impl<'a> Emitter<'a> {
    /// Sends the wanted columns of some rows to a site, unless they are there.
    pub(super) fn bring(&mut self, rows: Rows<'a>, wants: &Wants, site: &'a str) -> Rows<'a> {
        if rows.site == site {
            return rows;
        }
        let note = |kind, reason| Note { origin: None, kind, reason };
        let kept = self.crossing(&rows, wants);
        let sent = self.project(&rows, &kept, note(Kind::Map, Some(Reason::Narrows)));
        let link = self.link(&sent, wants, site);
        let (table, schema) = (link.table.clone(), link.table.schema.clone());
        self.links.push(link);
        self.pipe(&sent, Op::Write(table.clone()), note(Kind::Send, None));
        let scan = self.push(site, Op::Scan(table.clone()), &[], schema, note(Kind::Receive, None));
        let received = Rows { site, node: scan.node, ..sent };
        match table.event_time {
            Some(_) => self.pipe(&received, Op::Watermark(table), note(Kind::Watermark, None)),
            None => received,
        }
    }

    /// The wanted columns, and those whose errors must not be lost. There is at least one.
    fn crossing(&self, rows: &Rows, wants: &Wants) -> Vec<usize> {
        let can_fail = |column: usize| match (&self.giver(rows).op, &rows.columns[column]) {
            (Op::Map(exprs), Some(expr)) => expr.as_column().is_some_and(|it| exprs[it].can_fail()),
            _ => false,
        };
        let present = (0..rows.columns.len()).filter(|&column| rows.columns[column].is_some());
        let kept = present.clone().filter(|&it| wants.columns.contains(&it) || can_fail(it));
        let kept: Vec<_> = kept.collect();
        if kept.is_empty() { present.rev().take(1).collect() } else { kept }
    }

    fn link(&self, sent: &Rows, wants: &Wants, to: &str) -> Link {
        let (mut sources, mut timed) = (Vec::<Arc<Table>>::new(), Vec::new());
        for &root in &sent.roots {
            let (table, has_watermarks) = self.root_table(root);
            timed.extend(has_watermarks.then_some(table));
            if !sources.iter().any(|known| Arc::ptr_eq(known, table)) {
                sources.push(table.clone());
            }
        }
        let awaited = wants.awaited.filter(|_| !timed.is_empty());
        let event_time = awaited.map(|it| EventTime { column: sent.place(it), delay: Interval(0) });
        let reading = Reading {
            follows: sources.iter().any(|table| table.never_ends()),
            is_first: sources.iter().all(|table| table.reading.is_first),
            timeout: event_time.and_then(|_| inherited_timeout(&timed)),
            ..Reading::default()
        };
        let id = self.links.len() + 1;
        let kept = sent.schema.columns().iter().zip(&sent.columns).filter(|it| it.1.is_some());
        let schema = Schema::new(kept.map(|(column, _)| column.clone()));
        let table = Arc::new(Table {
            name: Location::Link(id).origin(),
            scanned: (0..schema.width()).collect(),
            schema,
            location: Location::Link(id),
            node: None,
            format: Format::Arrow,
            event_time,
            on_error: OnError::Fail,
            reading,
            spelling: Spelling::default(),
        });
        Link { id, from: sent.site.into(), to: to.into(), table, sources }
    }

    /// The table of a part of a source, and whether that part gives watermarks.
    fn root_table(&self, root: usize) -> (&'a Arc<Table>, bool) {
        let node = &self.plan.nodes[root];
        match &node.op {
            Op::Watermark(table) => (table, true),
            Op::Scan(table) => (table, false),
            _ => self.root_table(node.inputs[0].node),
        }
    }
}

/// The longest timeout, unless a table that never ends has none and so is waited for without end.
fn inherited_timeout(tables: &[&Arc<Table>]) -> Option<Interval> {
    let is_patient = |table: &&Arc<Table>| table.never_ends() && table.reading.timeout.is_none();
    let longest = tables.iter().filter_map(|table| table.reading.timeout).max();
    longest.filter(|_| !tables.iter().any(is_patient))
}

/// Marks each link whose sender has rows, by any way, from its receiver.
pub(super) fn mark_circles(fragments: &mut [Fragment], links: &mut [Link]) {
    let circular: Vec<_> = links.iter().map(|link| reaches(links, &link.to, &link.from)).collect();
    for (link, _) in links.iter_mut().zip(circular).filter(|(_, is_circular)| *is_circular) {
        Arc::make_mut(&mut link.table).reading.is_circular = true;
    }
    for node in fragments.iter_mut().flat_map(|fragment| &mut fragment.plan.nodes) {
        if let Op::Scan(table) | Op::Watermark(table) | Op::Write(table) = &mut node.op
            && let Location::Link(id) = table.location
        {
            *table = links[id - 1].table.clone();
        }
    }
}

fn reaches(links: &[Link], start: &str, goal: &str) -> bool {
    let (mut seen, mut open) = (BTreeSet::from([start]), vec![start]);
    while let Some(site) = open.pop() {
        let next = links.iter().filter(|link| link.from == site).map(|link| &*link.to);
        open.extend(next.filter(|to| seen.insert(to)));
    }
    seen.contains(goal)
}
