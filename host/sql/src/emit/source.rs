//! The nodes for each kind of source.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sqlparser::tokenizer::Span;
use symbiote_model::plan::{self, BoundedSort, Call, Op};
use symbiote_model::{Column, DataType, Expr, Location, Schema, Table};

use super::{Emitter, Placed, Prune, Scan, column, schema};
use crate::error::{QueryError, Result};
use crate::relation::{Join, Relation, Source, WINDOW_COLUMNS, Windowed};

impl Emitter {
    /// Emits at least the `needed` columns of a relation's source.
    pub(super) fn source(
        &mut self,
        relation: &Relation,
        mut needed: BTreeSet<usize>,
        awaited: Option<usize>,
    ) -> Result<Placed> {
        match &relation.source {
            Source::Scan { table, slack } => {
                let scan = self.scan(table, *slack, relation.span)?;
                scan.needed.extend(&needed);
                let kept = scan.table.scanned.iter().copied().zip(0..);
                let layout = kept.filter(|(column, _)| needed.contains(column)).collect();
                Ok(Placed { node: scan.node, layout })
            }
            Source::Sort { input, key, slack } => {
                needed.insert(*key);
                let input = self.input(input, needed, awaited, Prune::Never)?;
                let time = awaited.map(|time| input.layout[&time]);
                let sort = BoundedSort { key: input.layout[key], slack: *slack, time };
                Ok(Placed { node: self.pipe(Op::BoundedSort(sort), input.node), ..input })
            }
            Source::Union(inputs) => self.union(inputs, needed, awaited),
            Source::Windows(windowed) => self.windows(windowed, needed, awaited),
            Source::Aggregate { windowed, keys, calls } => {
                self.aggregate(windowed, keys, calls, &needed)
            }
            Source::Join(join) => self.join(join, needed, awaited),
        }
    }

    /// The scan of a table, which is added if this is its first reader.
    fn scan(&mut self, declared: &Arc<Table>, slack: usize, span: Span) -> Result<&mut Scan> {
        let is_it = |scan: &Scan| Arc::ptr_eq(&scan.declared, declared);
        if let Some(known) = self.scans.iter().position(is_it) {
            return Ok(&mut self.scans[known]);
        }
        let mut tables = self.scans.iter().map(|scan| &scan.table);
        if declared.location == Location::Stdin
            && let Some(other) = tables.find(|other| other.location == Location::Stdin)
        {
            let message =
                format!("`{}` and `{}` both read standard input", other.name, declared.name);
            return Err(QueryError::new(span, message).help("read one of them from a file"));
        }
        let mut table = Table::clone(declared);
        if let Some(surveyed) = self.surveyed.iter().find(|scan| is_it(scan)) {
            table.scanned = surveyed.needed.iter().copied().collect();
        }
        let table = Arc::new(table);
        let mut node = self.push(Op::Scan(table.clone()), &[], table.scan_schema());
        let time = table.event_time.map(|time| time.column).filter(|_| slack > 0 || self.waits);
        if let Some(key) = time.and_then(|time| table.position(time)) {
            if slack > 0 {
                node = self.pipe(Op::BoundedSort(BoundedSort { key, slack, time: None }), node);
            }
            if self.waits {
                node = self.pipe(Op::Watermark(table.clone()), node);
            }
        }
        let (declared, needed) = (declared.clone(), time.into_iter().collect());
        self.scans.push(Scan { declared, table, node, needed });
        Ok(self.scans.last_mut().expect("one was just added"))
    }

    fn union(
        &mut self,
        inputs: &[Relation; 2],
        mut needed: BTreeSet<usize>,
        awaited: Option<usize>,
    ) -> Result<Placed> {
        // No operator has to cope with rows of no columns.
        if needed.is_empty() {
            needed.insert(0);
        }
        let mut nodes = Vec::new();
        for input in inputs {
            let fields = needed.iter().map(|&field| input.fields[field].clone());
            let (node, fields) = self.filtered(input, fields.collect(), awaited)?;
            nodes.push(if self.is_identity(node, &fields) { node } else { self.map(node, fields) });
        }
        let schema = schema(needed.iter().map(|&field| &inputs[0].fields[field]));
        let node = self.push(Op::Union, &nodes, schema);
        Ok(Placed { node, layout: needed.into_iter().zip(0..).collect() })
    }

    fn windows(
        &mut self,
        windowed: &Windowed,
        mut needed: BTreeSet<usize>,
        awaited: Option<usize>,
    ) -> Result<Placed> {
        let Windowed { input, time, window } = windowed;
        let start = input.fields.len();
        needed.retain(|&column| column < start);
        needed.insert(*time);
        // A row's windows end after its time, so that time's watermark speaks for their ends too.
        let awaited = awaited.map(|column| if column < start { column } else { *time });
        let Placed { node, mut layout } = self.input(input, needed, awaited, Prune::Never)?;
        let schema = self.schema(node);
        layout.extend([(start, schema.width()), (start + 1, schema.width() + 1)]);
        let op = Op::Windows { time: layout[time], window: *window };
        let node = self.push(op, &[node], schema.concat(&Schema::new(window_columns())));
        Ok(Placed { node, layout })
    }

    fn aggregate(
        &mut self,
        windowed: &Windowed,
        keys: &[usize],
        calls: &[(Call, Column)],
        needed: &BTreeSet<usize>,
    ) -> Result<Placed> {
        let Windowed { input, time, window } = windowed;
        let first_call = WINDOW_COLUMNS.len() + keys.len();
        let kept = needed.range(first_call..).copied();
        let calls: Vec<_> = kept.clone().map(|column| &calls[column - first_call]).collect();
        let arguments = calls.iter().filter_map(|(call, _)| argument(&mut call.clone()).copied());
        let needed = arguments.chain(keys.iter().copied()).chain([*time]).collect();
        let Placed { node, layout } = self.input(input, needed, Some(*time), Prune::Never)?;
        let key_columns = keys.iter().map(|&key| column(&input.fields[key]));
        let call_columns = calls.iter().map(|(_, column)| column.clone());
        let schema =
            Schema::new(window_columns().into_iter().chain(key_columns).chain(call_columns));
        let aggregate = plan::Aggregate {
            time: layout[time],
            window: *window,
            keys: keys.iter().map(|key| layout[key]).collect(),
            calls: calls.iter().map(|(call, _)| relocate(*call, &layout)).collect(),
        };
        let layout = (0..first_call).chain(kept).zip(0..).collect();
        Ok(Placed { node: self.push(Op::Aggregate(aggregate), &[node], schema), layout })
    }

    fn join(
        &mut self,
        join: &Join,
        mut needed: BTreeSet<usize>,
        awaited: Option<usize>,
    ) -> Result<Placed> {
        needed.extend(join.conditions.iter().flat_map(Expr::columns));
        let (left, left_keys) = self.join_input(join, 0, &needed)?;
        let (right, right_keys) = self.join_input(join, 1, &needed)?;
        let offset = self.nodes[left.node].schema.width();
        let place = |column| match join.locate(column) {
            (0, field) => left.layout[&field],
            (_, field) => right.layout[&field] + offset,
        };
        let layout = needed.into_iter().map(|column| (column, place(column))).collect();
        let placed = Placed { node: self.nodes.len(), layout };
        let op = Op::Join(plan::Join {
            outer: join.outer,
            keys: left_keys.into_iter().zip(right_keys).map(Into::into).collect(),
            time: [left.layout[&join.band.time[0]], right.layout[&join.band.time[1]]],
            lower: join.band.lower,
            upper: join.band.upper,
            conditions: join.conditions.iter().map(|condition| placed.rewrite(condition)).collect(),
            watermark_shift: join.watermark_shift(awaited),
        });
        let schema = self.schema(left.node).concat(&self.schema(right.node));
        self.push(op, &[left.node, right.node], schema);
        Ok(placed)
    }

    /// One side of a join, and the columns that hold its keys.
    fn join_input(
        &mut self,
        join: &Join,
        side: usize,
        needed: &BTreeSet<usize>,
    ) -> Result<(Placed, Vec<usize>)> {
        let mut input = join.inputs[side].clone();
        let keys: Vec<usize> =
            join.keys.iter().map(|key| input.provide(key[side].clone())).collect();
        // Both sides often have the same names, and `explain` must tell them apart.
        for field in &mut input.fields {
            field.name = field.path();
        }
        let time = join.band.time[side];
        let own =
            needed.iter().map(|&column| join.locate(column)).filter(|(from, _)| *from == side);
        let needed = own.map(|(_, field)| field).chain(keys.iter().copied()).chain([time]);
        let placed = self.input(&input, needed.collect(), Some(time), Prune::IfNarrower)?;
        let keys = keys.iter().map(|key| placed.layout[key]).collect();
        Ok((placed, keys))
    }
}

fn window_columns() -> [Column; 2] {
    WINDOW_COLUMNS.map(|name| Column::new(name, DataType::Timestamp))
}

fn argument(call: &mut Call) -> Option<&mut usize> {
    match call {
        Call::CountRows => None,
        Call::Count(column)
        | Call::Sum(column)
        | Call::Min(column)
        | Call::Max(column)
        | Call::Avg(column) => Some(column),
    }
}

fn relocate(mut call: Call, layout: &BTreeMap<usize, usize>) -> Call {
    if let Some(column) = argument(&mut call) {
        *column = layout[column];
    }
    call
}
