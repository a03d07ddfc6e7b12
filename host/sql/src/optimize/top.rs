//! Top-N: a filter on a row's rank lets the sort in front of `OVER` drop most rows early.

use symbiote_model::plan::{Call, Frame, Keep, Measure};
use symbiote_model::{Arithmetic, Bounds, Comparison, Expr, ExprKind};

use crate::relation::Over;
use crate::typing::exact_literal;

/// The rows of each partition that can pass a filter over the result of `over`, if few can.
pub fn keep(over: &Over, filter: &[Expr]) -> Option<Keep> {
    let plan = &over.plan;
    // These frames count the rows up to this one, and those before its peers.
    let (uncounted, peer_keys) = match plan.frame {
        _ if plan.is_by_time => return None,
        Frame { measure: Measure::Rows, from: None, to: Some(0) } => (0, None),
        Frame { measure: Measure::Peers, from: None, to: Some(-1) } => {
            (1, Some(over.sort_keys().len()))
        }
        _ => return None,
    };
    let first_call = over.input.fields.len() + usize::from(plan.numbers_peers);
    let count = first_call + plan.calls.iter().position(|call| *call == Call::CountRows)?;
    let most = filter.iter().filter_map(|conjunct| upper_bound(conjunct, count)).min()?;
    let rows = u64::try_from(most.saturating_add(uncounted).max(0)).ok()?;
    Some(Keep { group_keys: plan.keys.len(), rows, peer_keys })
}

/// The greatest value of a column that a condition allows, if it compares that with a constant.
fn upper_bound(condition: &Expr, column: usize) -> Option<i128> {
    let ExprKind::Compare(comparison, a, b) = &condition.kind else { return None };
    let mut orders = [(*comparison, a, b), (comparison.mirrored(), b, a)].into_iter();
    orders.find_map(|(comparison, value, limit)| {
        let (value, added) = match &value.kind {
            ExprKind::Arithmetic(Arithmetic::Add, value, added) => (value, exact_literal(added)?),
            _ => (value, 0),
        };
        let limit = exact_literal(limit)?.checked_sub(added)?;
        let is_bound = value.as_column() == Some(column) && comparison != Comparison::NotEqual;
        is_bound.then(|| Bounds::of(comparison, limit).high)
    })
}
