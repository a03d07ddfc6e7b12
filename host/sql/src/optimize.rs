//! Moves each condition as near to the sources as it may go, and settles every join.

mod band;
mod join;
mod top;

use std::mem::{replace, take};

use symbiote_model::Expr;

pub use band::has_time_bounds;

use crate::error::Result;
use crate::limits::Budget;
use crate::relation::{Relation, Source, Windowing};
use crate::simplify::{conjuncts, simplify};
use crate::typing::null;

pub fn optimize(relation: &mut Relation, budget: &Budget) -> Result<()> {
    for field in &mut relation.fields {
        field.expr = simplify(replace(&mut field.expr, null()));
    }
    let mut filter = conjuncts(take(&mut relation.filter));
    match &mut relation.source {
        Source::Scan(_) => {}
        // A filter in front of a bounded sort would change the order that it gives.
        Source::Sort { input, .. } => optimize(input, budget)?,
        Source::Union(inputs) => {
            for input in inputs.iter_mut() {
                for conjunct in &filter {
                    input.restrict(conjunct.clone(), budget)?;
                }
                optimize(input, budget)?;
            }
            filter.clear();
        }
        Source::Windows(windowed) => {
            // Any row shapes the sessions of its key, so only whole keys can go first.
            let columns: Vec<_> = match &windowed.windowing {
                Windowing::Sessions { keys, .. } => keys.clone(),
                _ => (0..windowed.input.fields.len()).collect(),
            };
            push_down(&mut filter, &columns, &mut windowed.input, budget)?;
        }
        Source::Aggregate(windowed, _) => optimize(&mut windowed.input, budget)?,
        Source::Totals(input, _) => optimize(input, budget)?,
        Source::Order(order) => {
            let width = if order.limit.is_none() { order.input.fields.len() } else { 0 };
            push_down(&mut filter, &Vec::from_iter(0..width), &mut order.input, budget)?;
        }
        Source::Over(over) => {
            push_down(&mut filter, &over.plan.keys, &mut over.input, budget)?;
            over.keep = top::keep(over, &filter);
        }
        Source::Stateful(stateful) => {
            let keys = stateful.keys().to_vec();
            push_down(&mut filter, &keys, &mut stateful.input, budget)?;
        }
        Source::Join(join) => filter = join::optimize(join, filter, relation.span, budget)?,
    }
    relation.filter = filter;
    Ok(())
}

/// Moves into an input the conjuncts that read only these of its fields, and optimizes it.
fn push_down(
    filter: &mut Vec<Expr>,
    fields: &[usize],
    input: &mut Relation,
    budget: &Budget,
) -> Result<()> {
    let moves = |conjunct: &mut Expr| {
        !conjunct.can_fail() && conjunct.columns().iter().all(|column| fields.contains(column))
    };
    for conjunct in filter.extract_if(.., moves) {
        input.restrict(conjunct, budget)?;
    }
    optimize(input, budget)
}
