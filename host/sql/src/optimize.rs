//! Moves each condition as near to the sources as it may go, and settles every join.

mod band;
mod join;

use std::mem::{replace, take};

use symbiote_model::Expr;

use crate::error::Result;
use crate::limits::Budget;
use crate::relation::{Relation, Source};
use crate::simplify::{conjuncts, simplify};
use crate::typing::null;

pub fn optimize(relation: &mut Relation, budget: &Budget) -> Result<()> {
    for field in &mut relation.fields {
        field.expr = simplify(replace(&mut field.expr, null()));
    }
    let mut filter = conjuncts(take(&mut relation.filter));
    match &mut relation.source {
        Source::Scan { .. } => {}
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
            let width = windowed.input.fields.len();
            let moves = |conjunct: &mut Expr| {
                !conjunct.can_fail() && conjunct.columns().iter().all(|&column| column < width)
            };
            for conjunct in filter.extract_if(.., moves) {
                windowed.input.restrict(conjunct, budget)?;
            }
            optimize(&mut windowed.input, budget)?;
        }
        Source::Aggregate { windowed, .. } => optimize(&mut windowed.input, budget)?,
        Source::Join(join) => filter = join::optimize(join, filter, relation.span, budget)?,
    }
    relation.filter = filter;
    Ok(())
}
