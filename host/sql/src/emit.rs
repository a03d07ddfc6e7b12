//! Writes optimized statements as a plan: only the columns needed, and each table read once.

mod aggregate;
mod join;
mod order;
mod scan;
mod shed;
mod stateful;
mod union;

use std::collections::{BTreeMap, BTreeSet};

use symbiote_model::plan::{Input, Node, Op, Plan};
use symbiote_model::{Column, Expr, Interval, Schema};

use crate::Scans;
use crate::bind::{Settings, Statement};
use crate::error::Result;
use crate::relation::{Field, Relation, Source, find_or_add};
use scan::Scan;

pub fn emit(statements: &[Statement], settings: &Settings, scans: Scans) -> Result<Plan> {
    // A scan is shared, so how it is used is known only once every reader has been met.
    let mut survey = Emitter::default();
    survey.statements(statements)?;
    if scans == Scans::Whole {
        survey.scans.iter_mut().for_each(Scan::keep_all);
    }
    survey.scans.iter_mut().for_each(|scan| scan.keep_watched(settings));
    let mut emitter = Emitter { surveyed: survey.scans, ..Emitter::default() };
    emitter.statements(statements)?;
    let nodes = match &settings.shedding {
        Some(shedding) => shed::with_sheds(emitter.nodes, shedding)?,
        None => emitter.nodes,
    };
    let plan = Plan { nodes, timing: settings.timing };
    settings.check_freshness(plan.scanned().map(|table| &**table))?;
    Ok(plan)
}

#[derive(Default)]
struct Emitter {
    nodes: Vec<Node>,
    /// The tables read so far.
    scans: Vec<Scan>,
    /// Those of an earlier pass.
    surveyed: Vec<Scan>,
    /// Whether the statement in hand waits on time, and so has watermarks and drops late rows.
    waits: bool,
    /// Whether a join holds the relation in hand as its table.
    is_in_table: bool,
}

/// What a reader asks of a relation's fields, or of a source's columns.
#[derive(Clone, Default)]
struct Wants {
    columns: BTreeSet<usize>,
    /// The one for which watermarks must speak.
    awaited: Option<usize>,
    /// Whether it must be able to put rows in an order that owes nothing to their arrival.
    ties: bool,
}

impl Wants {
    fn and(mut self, columns: impl IntoIterator<Item = usize>) -> Self {
        self.columns.extend(columns);
        self
    }

    fn awaiting(self, awaited: Option<usize>) -> Self {
        Self { awaited, ..self }.and(awaited)
    }

    /// Without the columns from `width` on, which the operator adds to those of its input.
    fn below(mut self, width: usize) -> Self {
        self.columns.retain(|&column| column < width);
        self
    }
}

/// A node, and where among its columns each of those asked for lies.
struct Placed {
    node: usize,
    layout: BTreeMap<usize, usize>,
    /// The columns that break ties, if those were asked for. No two rows are level in them all.
    ties: Vec<usize>,
}

impl Placed {
    fn rewrite(&self, expr: &Expr) -> Expr {
        expr.substitute(&|column, data_type| Expr::column(self.layout[&column], data_type))
    }

    fn all(&self, columns: &[usize]) -> Vec<usize> {
        columns.iter().map(|column| self.layout[column]).collect()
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
    /// Statements that write one table do so through one node, after the last of them.
    fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        let mut unwritten = BTreeMap::new();
        for (index, Statement { relation, sink }) in statements.iter().enumerate() {
            self.waits = relation.waits();
            let mut node = self.result(relation)?;
            let Some(table) = sink else { continue };
            if let Some(earlier) = unwritten.remove(&table.name) {
                node = self.push(Op::Union, &[earlier, node], table.schema.clone());
            }
            if statements[index + 1..].iter().any(|later| later.sink == *sink) {
                unwritten.insert(&table.name, node);
            } else {
                self.pipe(Op::Write(table.clone()), node);
            }
        }
        Ok(())
    }

    fn result(&mut self, result: &Relation) -> Result<usize> {
        let all = Wants::default().and(0..result.fields.len());
        let (node, fields) = self.filtered(result, &all)?;
        let is_it = self.nodes[node].schema == schema(&fields) && self.is_identity(node, &fields);
        Ok(if is_it { node } else { self.map(node, fields) })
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

    /// Makes watermarks speak for a time that is at least `gap` after the one that they do.
    fn shift(&mut self, placed: Placed, gap: Option<i128>) -> Placed {
        match gap {
            None | Some(0) => placed,
            Some(gap) => {
                let node = self.pipe(Op::Shift(Interval::saturating(gap)), placed.node);
                Placed { node, ..placed }
            }
        }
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

    /// Emits at least the wanted columns of a relation's source.
    fn source(&mut self, relation: &Relation, wants: Wants) -> Result<Placed> {
        match &relation.source {
            Source::Scan(table) => self.scan(table, &wants, relation.span),
            Source::Sort { input, key, slack } => self.bounded_sort(input, *key, *slack, wants),
            Source::Union(inputs) => self.union(inputs, wants),
            Source::Windows(windowed) => self.windows(windowed, wants),
            Source::Aggregate(windowed, grouped) => {
                self.aggregate(&relation.source, windowed, grouped, &wants)
            }
            Source::Totals(input, grouped) => self.totals(input, grouped, &wants),
            Source::Join(join) => self.join(join, wants),
            Source::Order(order) => self.order(order, wants),
            Source::Over(over) => self.over(over, wants),
            Source::Stateful(stateful) => self.stateful(stateful, wants),
        }
    }

    /// Emits a relation's source and filter. Gives the wanted fields and then those that break
    /// ties, all over the last node's columns.
    fn filtered(&mut self, relation: &Relation, wants: &Wants) -> Result<(usize, Vec<Field>)> {
        let mut fields: Vec<_> =
            wants.columns.iter().map(|&field| relation.fields[field].clone()).collect();
        let exprs = fields.iter().map(|field| &field.expr).chain(&relation.filter);
        let columns = exprs.flat_map(Expr::columns).collect();
        let time = wants.awaited.and_then(|field| relation.time_column(field));
        let awaited = time.map(|(column, _)| column);
        let source = self.source(relation, Wants { columns, awaited, ties: wants.ties })?;
        // Every window to come ends past the watermark, and not merely at it.
        let is_end = time.is_some_and(|it| Some(it) == relation.source.window_end().zip(Some(0)));
        let source = self.shift(source, is_end.then_some(1));
        for field in &mut fields {
            field.expr = source.rewrite(&field.expr);
        }
        let schema = self.schema(source.node);
        fields.extend(source.ties.iter().filter(|_| wants.ties).map(|&tie| {
            Field::new(&schema.columns()[tie].name, Expr::column(tie, schema.data_type(tie)))
        }));
        if relation.filter.is_empty() {
            return Ok((source.node, fields));
        }
        let conjuncts = relation.filter.iter().map(|conjunct| source.rewrite(conjunct));
        Ok((self.pipe(Op::Filter(conjuncts.collect()), source.node), fields))
    }

    /// Emits the wanted fields of an operator's input, wherever they come to lie.
    fn input(&mut self, relation: &Relation, wants: Wants, prune: Prune) -> Result<Placed> {
        let (node, fields) = self.filtered(relation, &wants)?;
        let columns: Option<Vec<usize>> =
            fields.iter().map(|field| field.expr.as_column()).collect();
        let width = self.nodes[node].schema.width();
        let is_kept = |columns: &Vec<usize>| {
            prune == Prune::Never || [0, width].contains(&BTreeSet::from_iter(columns).len())
        };
        let (node, mut columns) = match columns.filter(is_kept) {
            Some(columns) => (node, columns),
            None => {
                let mut distinct = Vec::<Field>::new();
                let place = |field| find_or_add(&mut distinct, field, |a, b| a.expr == b.expr);
                let columns = fields.into_iter().map(place).collect();
                (self.map(node, distinct), columns)
            }
        };
        let ties = columns.split_off(wants.columns.len());
        Ok(Placed { node, layout: wants.columns.into_iter().zip(columns).collect(), ties })
    }
}

fn column(field: &Field) -> Column {
    Column::new(&field.name, field.expr.data_type)
}

fn schema<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Schema {
    Schema::new(fields.into_iter().map(column))
}
