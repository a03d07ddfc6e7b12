//! Writes each site's fragment, from the sinks back, with a link wherever an edge leaves a site.
//!
//! Fragments keep the planner's normal form: a map that would follow a map is merged into it.

mod link;
pub(crate) mod partial;
mod spread;

use std::collections::BTreeMap;

use symbiote_model::plan::{Input, Node, Op, Plan};
use symbiote_model::{Column, Expr, SERVER, Schema};

use crate::assign::{Reason, Seat};
use crate::columns::{passed_inputs, relocated};
use crate::cut::Note;
use crate::demand::{Demand, Wants};
use crate::kind::Kind;
use crate::{Fragment, Link};

pub fn emit(plan: &Plan, demand: &Demand, seats: &[Seat]) -> (Vec<Fragment>, Vec<Link>) {
    let (fragments, links, sources) = Default::default();
    let mut emitter = Emitter { plan, demand, seats, fragments, links, sources };
    for (index, node) in plan.nodes.iter().enumerate() {
        if matches!(node.op, Op::Write(_)) {
            emitter.node(index, &Wants::all(node));
        } else if index + 1 == plan.nodes.len() {
            let result = emitter.input(index, &Wants::all(node), SERVER);
            emitter.materialize(result);
        }
    }
    let Emitter { fragments, mut links, .. } = emitter;
    let mut fragments: Vec<_> = fragments.into_values().collect();
    fragments.sort_by_key(|fragment| fragment.site != SERVER);
    fragments.iter_mut().for_each(|fragment| fragment.take_share_of(plan.timing));
    link::mark_circles(&mut fragments, &mut links);
    (fragments, links)
}

struct Emitter<'a> {
    plan: &'a Plan,
    demand: &'a Demand,
    seats: &'a [Seat],
    fragments: BTreeMap<&'a str, Fragment>,
    links: Vec<Link>,
    /// The parts of sources that have been written, which all their readers share.
    sources: BTreeMap<usize, Rows<'a>>,
}

/// The rows of a node of the whole plan, as a node of a fragment gives them.
#[derive(Clone)]
struct Rows<'a> {
    site: &'a str,
    node: usize,
    /// Each column of the whole plan's node, over those of the fragment's, unless it is dropped.
    columns: Vec<Option<Expr>>,
    /// What those columns are called.
    schema: Schema,
    /// The nodes of the whole plan, each a scan or a watermark, from which the rows come.
    roots: Vec<usize>,
}

impl Rows<'_> {
    fn rewrite(&self, expr: &Expr) -> Expr {
        expr.substitute(&|column, _| self.columns[column].clone().expect("its reader wants it"))
    }

    fn place(&self, column: usize) -> usize {
        self.columns[column].as_ref().and_then(Expr::as_column).expect("it is materialized")
    }
}

impl<'a> Emitter<'a> {
    /// A node's rows, brought to a site.
    fn input(&mut self, index: usize, wants: &Wants, site: &'a str) -> Rows<'a> {
        let rows = self.node(index, wants);
        self.bring(rows, wants, site)
    }

    /// A node's rows, on its own site.
    fn node(&mut self, index: usize, wants: &Wants) -> Rows<'a> {
        if let Some(rows) = self.sources.get(&index) {
            return rows.clone();
        }
        let (node, site) = (&self.plan.nodes[index], &*self.seats[index].site);
        let mut note = self.note(index);
        if let Some(spread) = self.spread(index) {
            return self.gather(spread, site, wants, None);
        }
        if let Op::Aggregate(aggregate) = &node.op
            && self.is_free(index)
            && let Some(spread) = self.spread(node.inputs[0].node)
        {
            match partial::Split::new(index, aggregate, node) {
                Ok(split) => return self.split(&split, spread, site),
                Err(why) => note.reason = Some(Reason::Unsplit(why)),
            }
        }
        let inputs = node.inputs.iter().zip(self.demand.of_node(index));
        let inputs = inputs.map(|(input, wants)| self.input(input.node, wants, site)).collect();
        let mut rows = self.apply(node, inputs, site, note);
        if Kind::of(self.plan, index).is_source() {
            rows.roots = vec![index];
            self.sources.insert(index, rows.clone());
        }
        rows
    }

    /// Adds a node of the whole plan, over inputs that are on its site.
    fn apply(&mut self, node: &Node, inputs: Vec<Rows<'a>>, site: &'a str, note: Note) -> Rows<'a> {
        match (&node.op, &inputs[..]) {
            (Op::Map(exprs), [input]) => return self.map(input, exprs, &node.schema, note),
            (Op::Filter(conjuncts), [input]) => {
                let conjuncts = conjuncts.iter().map(|it| input.rewrite(it)).collect();
                return self.pipe(input, Op::Filter(conjuncts), note);
            }
            (Op::Shift(by), [input]) => return self.pipe(input, Op::Shift(*by), note),
            _ => {}
        }
        let inputs: Vec<_> = inputs.into_iter().map(|input| self.materialize(input)).collect();
        let left_width = inputs.first().map_or(0, |left| self.schema(left).width());
        let op = relocated(node, left_width, &|side, column| inputs[side].place(column));
        let (mut given, mut columns) = (Vec::new(), Vec::new());
        for input in &inputs[..passed_inputs(&op)] {
            let moved = |it: &Expr| it.substitute(&|at, of| Expr::column(given.len() + at, of));
            columns.extend(input.columns.iter().map(|it| it.as_ref().map(moved)));
            given.extend_from_slice(self.schema(input).columns());
        }
        for added in &node.schema.columns()[columns.len()..] {
            columns.push(Some(Expr::column(given.len(), added.data_type)));
            given.push(added.clone());
        }
        let rows = self.push(site, op, &inputs, Schema::new(given), note);
        Rows { columns, schema: node.schema.clone(), ..rows }
    }

    /// Adds an operator that gives the columns that it takes.
    fn pipe(&mut self, input: &Rows<'a>, op: Op, note: Note) -> Rows<'a> {
        let piped =
            self.push(input.site, op, std::slice::from_ref(input), self.schema(input), note);
        Rows { node: piped.node, ..input.clone() }
    }

    /// Adds a map, or merges it into the one that gives the rows.
    fn map(&mut self, input: &Rows<'a>, exprs: &[Expr], schema: &Schema, note: Note) -> Rows<'a> {
        let exprs: Vec<_> = exprs.iter().map(|expr| input.rewrite(expr)).collect();
        let fragment = self.fragments.get_mut(input.site).expect("the rows are there");
        let last = &mut fragment.plan.nodes[input.node];
        let Op::Map(inner) = &last.op else {
            let inputs = std::slice::from_ref(input);
            return self.push(input.site, Op::Map(exprs), inputs, schema.clone(), note);
        };
        let merged = exprs.iter().map(|expr| expr.substitute(&|column, _| inner[column].clone()));
        (last.op, last.schema) = (Op::Map(merged.collect()), schema.clone());
        Rows { columns: identity(schema), schema: schema.clone(), ..input.clone() }
    }

    /// Computes the columns that are still expressions, if any are.
    fn materialize(&mut self, rows: Rows<'a>) -> Rows<'a> {
        let kept: Vec<_> =
            (0..rows.columns.len()).filter(|&it| rows.columns[it].is_some()).collect();
        self.project(&rows, &kept, Note { origin: None, kind: Kind::Map, reason: None })
    }

    /// Keeps only these columns, in a node that has no others.
    fn project(&mut self, rows: &Rows<'a>, kept: &[usize], note: Note) -> Rows<'a> {
        let schema = Schema::new(kept.iter().map(|&it| rows.schema.columns()[it].clone()));
        let exprs: Vec<_> =
            kept.iter().map(|&it| Expr::column(it, rows.schema.data_type(it))).collect();
        let places = exprs.iter().map(|expr| rows.rewrite(expr).as_column());
        let node = match places.eq((0..self.schema(rows).width()).map(Some)) {
            true => rows.node,
            false => self.map(rows, &exprs, &schema, note).node,
        };
        let mut columns = vec![None; rows.columns.len()];
        kept.iter().zip(identity(&schema)).for_each(|(&column, expr)| columns[column] = expr);
        Rows { node, columns, ..rows.clone() }
    }

    fn push(
        &mut self,
        site: &'a str,
        op: Op,
        inputs: &[Rows<'a>],
        schema: Schema,
        note: Note,
    ) -> Rows<'a> {
        let roots = inputs.iter().flat_map(|input| &input.roots).copied().collect();
        let inputs = inputs.iter().map(|it| Input { node: it.node, schema: self.schema(it) });
        let node = Node { op, inputs: inputs.collect(), schema: schema.clone() };
        let Fragment { plan, notes, .. } = self.fragments.entry(site).or_insert_with(|| Fragment {
            site: site.into(),
            plan: Plan { nodes: Vec::new(), timing: Default::default() },
            notes: Vec::new(),
        });
        plan.nodes.push(node);
        notes.push(note);
        Rows { site, node: notes.len() - 1, columns: identity(&schema), schema, roots }
    }

    /// The node of a fragment that gives the rows.
    fn giver(&self, rows: &Rows) -> &Node {
        &self.fragments[rows.site].plan.nodes[rows.node]
    }

    fn schema(&self, rows: &Rows) -> Schema {
        self.giver(rows).schema.clone()
    }

    fn note(&self, index: usize) -> Note {
        let reason = self.seats[index].reason.clone();
        Note { origin: Some(index), kind: Kind::of(self.plan, index), reason }
    }

    /// Whether an operator has only gone to its reader, so that its work may be done elsewhere.
    fn is_free(&self, index: usize) -> bool {
        self.seats[index].reason.as_ref().is_some_and(Reason::floats)
    }
}

fn identity(schema: &Schema) -> Vec<Option<Expr>> {
    let column = |(index, it): (usize, &Column)| Some(Expr::column(index, it.data_type));
    schema.columns().iter().enumerate().map(column).collect()
}
