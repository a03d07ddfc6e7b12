//! Unions of several sites' rows. Each site unites its own, maps them, and sends them on one link.

use symbiote_model::Expr;
use symbiote_model::plan::Op;

use super::partial::Split;
use super::{Emitter, Rows};
use crate::assign::Reason;
use crate::cut::Note;
use crate::demand::Wants;

/// The most terms that merging two maps may give an expression.
const MOST_TERMS: usize = 256;

/// Nested unions, and the maps above and between them.
pub(super) struct Spread {
    /// The last of those, and the last union.
    top: usize,
    union: usize,
    branches: Vec<Branch>,
}

struct Branch {
    node: usize,
    /// The last of the maps that lie above it, and what they all compute from its columns.
    map: Option<(usize, Vec<Expr>)>,
}

impl<'a> Emitter<'a> {
    /// The branches of a node that only unites and maps, if one of them is on another site.
    pub(super) fn spread(&self, top: usize) -> Option<Spread> {
        let (union, branches) = self.branches(top)?;
        let is_away = |branch: &Branch| self.seats[branch.node].site != self.seats[top].site;
        branches.iter().any(is_away).then_some(Spread { top, union, branches })
    }

    fn branches(&self, index: usize) -> Option<(usize, Vec<Branch>)> {
        let node = Some(&self.plan.nodes[index]).filter(|_| self.is_free(index))?;
        match &node.op {
            Op::Union => {
                let of = |node| match self.branches(node) {
                    Some((_, branches)) => branches,
                    None => vec![Branch { node, map: None }],
                };
                Some((index, node.inputs.iter().flat_map(|input| of(input.node)).collect()))
            }
            Op::Map(exprs) => {
                let (union, branches) = self.branches(node.inputs[0].node)?;
                let mapped = branches.into_iter().map(|branch| self.mapped(branch, index, exprs));
                Some((union, mapped.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    /// A branch with one more map, if that can be merged with those that it has.
    fn mapped(&self, Branch { node, map }: Branch, index: usize, exprs: &[Expr]) -> Option<Branch> {
        let exprs = map.map_or(Some(exprs.to_vec()), |(_, inner)| merged(exprs, &inner))?;
        if let Op::Map(own) = &self.plan.nodes[node].op {
            merged(&exprs, own)?;
        }
        Some(Branch { node, map: Some((index, exprs)) })
    }

    /// Brings every branch to a site, as partials if an aggregate is split over them.
    pub(super) fn gather(
        &mut self,
        Spread { top, union, branches }: Spread,
        site: &'a str,
        wants: &Wants,
        split: Option<&Split>,
    ) -> Rows<'a> {
        let mut sites: Vec<(&'a str, Vec<Branch>)> = Vec::new();
        for branch in branches {
            let own = &*self.seats[branch.node].site;
            match sites.iter_mut().find(|(site, _)| *site == own) {
                Some((_, branches)) => branches.push(branch),
                None => sites.push((own, vec![branch])),
            }
        }
        let whole = Wants { awaited: wants.awaited, ..Wants::all(&self.plan.nodes[top]) };
        let mut gathered = Vec::new();
        for (_, branches) in sites {
            let own = branches.into_iter().map(|it| self.branch(it, top, &whole)).collect();
            let own = self.unite(own, Note { reason: Some(Reason::NearRows), ..self.note(union) });
            gathered.push(match split {
                Some(split) => {
                    let partials = self.partial(split, own);
                    self.bring(partials, &split.wants(), site)
                }
                None => self.bring(own, &whole, site),
            });
        }
        self.unite(gathered, self.note(union))
    }

    /// A branch's rows on its own site, with all the columns of the spread's top.
    fn branch(&mut self, Branch { node, map }: Branch, top: usize, wants: &Wants) -> Rows<'a> {
        let awaited = match &map {
            Some((_, exprs)) => wants.awaited.and_then(|time| exprs[time].as_column()),
            None => wants.awaited,
        };
        let rows = self.node(node, &Wants { awaited, ..Wants::all(&self.plan.nodes[node]) });
        let schema = &self.plan.nodes[top].schema;
        let Some((index, exprs)) = map else {
            return Rows { schema: schema.clone(), ..self.materialize(rows) };
        };
        self.map(&rows, &exprs, schema, Note { reason: Some(Reason::Pushed), ..self.note(index) })
    }

    fn unite(&mut self, all: Vec<Rows<'a>>, note: Note) -> Rows<'a> {
        let union = |left: Rows<'a>, right| {
            let (site, schema) = (left.site, left.schema.clone());
            self.push(site, Op::Union, &[left, right], schema, note.clone())
        };
        all.into_iter().reduce(union).expect("a union has branches")
    }
}

/// One map for two, unless it might hide an error of the inner one, or would be very long.
fn merged(outer: &[Expr], inner: &[Expr]) -> Option<Vec<Expr>> {
    let is_kept = |column| outer.iter().any(|expr| expr.as_column() == Some(column));
    let hides = (0..).zip(inner).any(|(column, expr)| expr.can_fail() && !is_kept(column));
    let sizes: Vec<_> = inner.iter().map(|expr| terms(expr, &|_| 1)).collect();
    let fits = |expr: &Expr| {
        expr.as_column().is_some()
            || terms(expr, &|column| sizes[column]) <= terms(expr, &|_| 1).max(MOST_TERMS)
    };
    let merge = |expr: &Expr| expr.substitute(&|column, _| inner[column].clone());
    (!hides && outer.iter().all(fits)).then(|| outer.iter().map(merge).collect())
}

fn terms(expr: &Expr, of_column: &dyn Fn(usize) -> usize) -> usize {
    let operands = expr.operands().into_iter().map(|operand| terms(operand, of_column));
    expr.as_column().map_or(1, of_column) + operands.sum::<usize>()
}
