//! Writes an optimized relation as a plan: only the columns needed, and each table read once.

mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use symbiote_model::plan::{Input, Node, Op, Plan};
use symbiote_model::{Column, Expr, Schema, Table};

use crate::Scans;
use crate::error::Result;
use crate::relation::{Field, Relation, Source};

pub fn emit(result: &Relation, scans: Scans) -> Result<Plan> {
    let mut emitter = Emitter::new(result, Vec::new());
    emitter.result(result)?;
    if scans == Scans::Narrow {
        // A scan is shared, so what it must keep is known only once every reader has been met.
        emitter = Emitter::new(result, emitter.scans);
        emitter.result(result)?;
    }
    Ok(Plan { nodes: emitter.nodes })
}

/// Whether any operator waits on event time.
fn waits(relation: &Relation) -> bool {
    matches!(relation.source, Source::Join(_) | Source::Aggregate { .. })
        || relation.source.inputs().iter().any(waits)
}

struct Emitter {
    nodes: Vec<Node>,
    /// The tables read so far.
    scans: Vec<Scan>,
    /// Those of an earlier pass, which tell what each scan can leave out.
    surveyed: Vec<Scan>,
    waits: bool,
}

struct Scan {
    declared: Arc<Table>,
    /// The same, with the columns that the scan keeps.
    table: Arc<Table>,
    /// The node that its readers share.
    node: usize,
    /// The columns that those have asked for.
    needed: BTreeSet<usize>,
}

/// A node, and where among its columns each of those asked for lies.
struct Placed {
    node: usize,
    layout: BTreeMap<usize, usize>,
}

impl Placed {
    fn rewrite(&self, expr: &Expr) -> Expr {
        expr.substitute(&|column, data_type| Expr::column(self.layout[&column], data_type))
    }
}

/// When a map that only selects columns is worth its copy.
#[derive(Clone, Copy, PartialEq)]
enum Prune {
    Never,
    /// The reader stores its rows.
    IfNarrower,
}

impl Emitter {
    fn new(result: &Relation, surveyed: Vec<Scan>) -> Self {
        Self { nodes: Vec::new(), scans: Vec::new(), surveyed, waits: waits(result) }
    }

    fn result(&mut self, result: &Relation) -> Result<()> {
        let (node, fields) = self.filtered(result, result.fields.clone(), None)?;
        if self.nodes[node].schema != schema(&fields) || !self.is_identity(node, &fields) {
            self.map(node, fields);
        }
        Ok(())
    }

    fn push(&mut self, op: Op, inputs: &[usize], schema: Schema) -> usize {
        let input = |&node: &usize| Input { node, schema: self.schema(node) };
        let inputs = inputs.iter().map(input).collect();
        self.nodes.push(Node { op, inputs, schema });
        self.nodes.len() - 1
    }

    /// Adds an operator that gives the columns that it takes.
    fn pipe(&mut self, op: Op, input: usize) -> usize {
        self.push(op, &[input], self.schema(input))
    }

    fn schema(&self, node: usize) -> Schema {
        self.nodes[node].schema.clone()
    }

    fn map(&mut self, input: usize, fields: Vec<Field>) -> usize {
        let schema = schema(&fields);
        let exprs = fields.into_iter().map(|field| field.expr).collect();
        self.push(Op::Map(exprs), &[input], schema)
    }

    fn is_identity(&self, node: usize, fields: &[Field]) -> bool {
        let all = (0..self.nodes[node].schema.width()).map(Some);
        fields.iter().map(|field| field.expr.as_column()).eq(all)
    }

    /// Emits a relation's source and filter, and rewrites `fields` over the last node's columns.
    /// `awaited` is the field of the relation for which its watermarks must speak.
    fn filtered(
        &mut self,
        relation: &Relation,
        mut fields: Vec<Field>,
        awaited: Option<usize>,
    ) -> Result<(usize, Vec<Field>)> {
        let exprs = fields.iter().map(|field| &field.expr).chain(&relation.filter);
        let needed = exprs.flat_map(Expr::columns).collect();
        let awaited =
            awaited.and_then(|field| relation.time_column(field)).map(|(column, _)| column);
        let source = self.source(relation, needed, awaited)?;
        for field in &mut fields {
            field.expr = source.rewrite(&field.expr);
        }
        if relation.filter.is_empty() {
            return Ok((source.node, fields));
        }
        let conjuncts = relation.filter.iter().map(|conjunct| source.rewrite(conjunct));
        Ok((self.pipe(Op::Filter(conjuncts.collect()), source.node), fields))
    }

    /// Emits the `needed` fields of an operator's input, wherever they come to lie.
    fn input(
        &mut self,
        relation: &Relation,
        needed: BTreeSet<usize>,
        awaited: Option<usize>,
        prune: Prune,
    ) -> Result<Placed> {
        let fields = needed.iter().map(|&field| relation.fields[field].clone());
        let (node, fields) = self.filtered(relation, fields.collect(), awaited)?;
        let columns: Option<Vec<usize>> =
            fields.iter().map(|field| field.expr.as_column()).collect();
        let width = self.nodes[node].schema.width();
        let (node, columns) = match columns {
            Some(columns)
                if prune == Prune::Never || BTreeSet::from_iter(&columns).len() == width =>
            {
                (node, columns)
            }
            _ => (self.map(node, fields), (0..needed.len()).collect()),
        };
        Ok(Placed { node, layout: needed.into_iter().zip(columns).collect() })
    }
}

fn column(field: &Field) -> Column {
    Column::new(&field.name, field.expr.data_type)
}

fn schema<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Schema {
    Schema::new(fields.into_iter().map(column))
}
