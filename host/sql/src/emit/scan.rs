//! Scans, which all the readers of a table share.

use std::collections::BTreeSet;
use std::sync::Arc;

use sqlparser::tokenizer::Span;
use symbiote_model::plan::{BoundedSort, Op};
use symbiote_model::{Location, Reading, Table};

use super::{Emitter, Placed, Wants};
use crate::bind::Settings;
use crate::error::{QueryError, Result};
use crate::relation::is_endless;

pub(super) struct Scan {
    declared: Arc<Table>,
    /// The same, as the scan reads it.
    table: Arc<Table>,
    /// The node that has every row, and the one that has watermarks and no late rows.
    all_rows: usize,
    on_time: Option<usize>,
    /// The columns that readers have asked for.
    needed: BTreeSet<usize>,
    /// Whether only joins read it, each as its table.
    is_only_looked_up: bool,
}

impl Scan {
    pub fn keep_all(&mut self) {
        self.needed.extend(0..self.declared.schema.width());
    }

    pub fn keep_watched(&mut self, settings: &Settings) {
        self.needed.extend(settings.watched_columns(&self.declared));
    }
}

impl Emitter {
    pub(super) fn scan(
        &mut self,
        declared: &Arc<Table>,
        wants: &Wants,
        span: Span,
    ) -> Result<Placed> {
        let known = self.scans.iter().position(|scan| Arc::ptr_eq(&scan.declared, declared));
        let index = known.map_or_else(|| self.first_scan(declared, span), Ok)?;
        let Scan { table, all_rows, on_time, .. } = &self.scans[index];
        let (table, mut node) = (table.clone(), *all_rows);
        if let Some(time) = table.event_time.filter(|_| self.waits) {
            node = on_time.unwrap_or(self.nodes.len());
            if on_time.is_none() {
                self.pipe(Op::Watermark(table.clone()), *all_rows);
            }
            self.scans[index].on_time = Some(node);
            self.scans[index].needed.insert(time.column);
        }
        self.scans[index].needed.extend(&wants.columns);
        self.scans[index].is_only_looked_up &= self.is_in_table;
        let kept = table.scanned.iter().copied().zip(0..);
        let layout = kept.filter(|(column, _)| wants.columns.contains(column)).collect();
        Ok(Placed { node, layout, ties: vec![table.scanned.len()] })
    }

    fn first_scan(&mut self, declared: &Arc<Table>, span: Span) -> Result<usize> {
        let mut tables = self.scans.iter().map(|scan| &scan.table);
        if declared.location == Location::Stdin
            && let Some(other) = tables.find(|other| other.location == Location::Stdin)
        {
            let message =
                format!("`{}` and `{}` both read standard input", other.name, declared.name);
            return Err(QueryError::new(span, message).help("read one of them from a file"));
        }
        let mut table = Table::clone(declared);
        if let Some(seen) = self.surveyed.iter().find(|it| Arc::ptr_eq(&it.declared, declared)) {
            table.scanned = seen.needed.iter().copied().collect();
            table.reading.is_first = seen.is_only_looked_up && !is_endless(declared);
        }
        let table = Arc::new(table);
        let mut all_rows = self.push(Op::Scan(table.clone()), &[], table.scan_schema());
        let Reading { slack, is_sorted, max_jump, .. } = table.reading;
        let reads_time = slack > 0 || is_sorted || max_jump.is_some();
        let time = table.event_time.map(|time| time.column).filter(|_| reads_time);
        if let Some(key) = time.and_then(|time| table.position(time)).filter(|_| slack > 0) {
            all_rows = self.pipe(Op::BoundedSort(BoundedSort { key, slack, time: None }), all_rows);
        }
        self.scans.push(Scan {
            declared: declared.clone(),
            table,
            all_rows,
            on_time: None,
            needed: time.into_iter().collect(),
            is_only_looked_up: true,
        });
        Ok(self.scans.len() - 1)
    }
}
