//! Sorts a join's conditions into filters below it, time bounds, keys and the rest.

use std::mem::take;

use sqlparser::tokenizer::Span;
use symbiote_model::{Comparison, DataType, Expr, ExprKind};

use super::band;
use crate::error::{QueryError, Result};
use crate::limits::Budget;
use crate::relation::{Field, Join, Pairing, Relation};
use crate::simplify::{conjuncts, simplify};
use crate::typing::{cast, decimal};

/// Settles a join that has `filter` above it, and gives back the conjuncts that must stay there.
pub fn optimize(
    join: &mut Join,
    mut filter: Vec<Expr>,
    span: Span,
    budget: &Budget,
) -> Result<Vec<Expr>> {
    let mut conditions = conjuncts(take(&mut join.conditions));
    for side in (0..2).filter(|_| !join.marks) {
        // A row padded on this side would only be made for `WHERE` to reject it.
        if filter.iter().any(|conjunct| rejects_padding(join, side, conjunct)) {
            join.outer[1 - side] = false;
        }
    }
    // Which row is nearest is settled before `WHERE` sees it.
    let is_as_of = matches!(join.pairing, Pairing::AsOf(..));
    if join.outer == [false; 2] && !is_as_of {
        conditions.append(&mut filter);
    }
    for side in 0..2 {
        // `WHERE` must see a padded side's NULLs, and `ON` must not drop a preserved side's rows.
        if !(join.pads(side) || is_as_of && side == 1) {
            push_below(join, side, &mut filter, budget)?;
        }
        if !join.outer[side] {
            push_below(join, side, &mut conditions, budget)?;
        }
        super::optimize(&mut join.inputs[side], budget)?;
    }
    if let Pairing::Within(_) = join.pairing {
        join.pairing = Pairing::Within(band::extract(join, &mut conditions, span)?);
    }
    // A key is computed for every row. So is the only condition of a join to a table.
    let may_fail = is_as_of || matches!((join.pairing, &*conditions), (Pairing::Table(_), [_]));
    for condition in conditions {
        match key_operands(join, &condition, may_fail) {
            Some(operands) => add_key(join, operands, budget)?,
            None if is_as_of => {
                let message = "an ASOF join takes only equalities and one comparison of times";
                return Err(QueryError::new(span, message).help(
                    "move other conditions to WHERE, or to keep every left row, to a CASE in SELECT",
                ));
            }
            None => join.conditions.push(condition),
        }
    }
    Ok(filter)
}

/// Whether a condition is sure not to be true when a side's columns are all NULL.
fn rejects_padding(join: &Join, side: usize, condition: &Expr) -> bool {
    let rejects = |operand| rejects_padding(join, side, operand);
    match &condition.kind {
        ExprKind::And(all) => all.iter().any(rejects),
        ExprKind::Or(any) => any.iter().all(rejects),
        ExprKind::Not(operand) => match &operand.kind {
            ExprKind::IsNull(tested) => is_null_if_padded(join, side, tested),
            _ => is_null_if_padded(join, side, operand),
        },
        _ => is_null_if_padded(join, side, condition),
    }
}

fn is_null_if_padded(join: &Join, side: usize, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Column(column) => join.locate(*column).0 == side,
        ExprKind::Arithmetic(..) | ExprKind::Compare(..) | ExprKind::Cast(_) => {
            expr.operands().into_iter().any(|operand| is_null_if_padded(join, side, operand))
        }
        _ => false,
    }
}

fn push_below(
    join: &mut Join,
    side: usize,
    conjuncts: &mut Vec<Expr>,
    budget: &Budget,
) -> Result<()> {
    for conjunct in take(conjuncts) {
        let local = join.reads_only(side, &conjunct).then(|| join.localize(&conjunct));
        let input = &mut join.inputs[side];
        // Below the join it would meet rows that never match, and might fail on one of them. A
        // time bound of a join down there is never computed, so it cannot.
        match local.filter(|local| !local.can_fail() || band::bounds_a_join(input, local)) {
            Some(local) => input.restrict(local, budget)?,
            None => conjuncts.push(conjunct),
        }
    }
    Ok(())
}

/// The operands of an equality between the sides, left first, each over its side's fields.
fn key_operands(join: &Join, condition: &Expr, may_fail: bool) -> Option<[Expr; 2]> {
    let ExprKind::Compare(Comparison::Equal, a, b) = &condition.kind else {
        return None;
    };
    let belongs = |side, expr: &Expr| join.reads_only(side, expr) && !expr.columns().is_empty();
    let mut orders = [[a, b], [b, a]].into_iter();
    let operands = orders.find(|[left, right]| belongs(0, left) && belongs(1, right))?;
    (may_fail || !condition.can_fail()).then(|| operands.map(|operand| join.localize(operand)))
}

fn add_key(join: &mut Join, mut operands: [Expr; 2], budget: &Budget) -> Result<()> {
    let [left, right] = operands.each_ref().map(|operand| operand.data_type);
    if left.storage() != right.storage() {
        let wide = decimal(DataType::MAX_PRECISION, left.scale());
        operands = operands.map(|operand| cast(operand, wide));
    }
    let [left, right] = operands;
    join.keys.push([key(&join.inputs[0], left, budget)?, key(&join.inputs[1], right, budget)?]);
    Ok(())
}

/// The field that the map in front of the join computes for a key.
fn key(input: &Relation, operand: Expr, budget: &Budget) -> Result<Field> {
    let name = match operand.as_column() {
        Some(column) => input.fields[column].path(),
        None => input.describe(&operand),
    };
    Ok(Field::new(name, simplify(input.inline(operand, budget)?)))
}
