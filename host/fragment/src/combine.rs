//! The part of an aggregate that each worker of a cluster does on its own rows.

use symbiote_model::plan::{Aggregate, Call, Node, Op, Totals};
use symbiote_model::{Column, DataType, Schema};
use symbiote_operators::PartialLayout;

use crate::emit::partial::{panes, spelt, sum_type};

/// The node that makes what [`Op::Combine`] takes for `whole`, if that can be done in parts.
///
/// It is an ordinary aggregate, and takes no more of the core's lanes than the whole: a mean's
/// count comes with its sum.
pub(crate) fn combinable(whole: &Node) -> Option<Node> {
    let PartialLayout { first_call, calls, .. } = PartialLayout::of(whole)?;
    let given = calls.iter().map(|&call| column(call, &whole.inputs[0].schema));
    let schema = Schema::new(whole.schema.columns()[..first_call].iter().cloned().chain(given));
    let op = match &whole.op {
        Op::Aggregate(it) => {
            Op::Aggregate(Aggregate { window: panes(it.window).ok()?, calls, ..it.clone() })
        }
        Op::Totals(it) => Op::Totals(Totals { keys: it.keys.clone(), calls }),
        _ => return None,
    };
    Some(Node { op, inputs: whole.inputs.clone(), schema })
}

fn column(call: Call, input: &Schema) -> Column {
    let data_type = match call {
        Call::Sum(it) => sum_type(input.data_type(it), input.data_type(it).scale()),
        Call::Min(it) | Call::Max(it) => input.data_type(it),
        _ => DataType::BigInt,
    };
    Column::new(spelt(call, input), data_type)
}

#[cfg(test)]
mod tests {
    use symbiote_model::nanoseconds::SECOND;
    use symbiote_model::{Interval, Window};

    use super::*;

    /// The partial of some calls, over windows that last 6 seconds.
    fn partial(calls: &str, slide: u32) -> Option<Node> {
        let plan = symbiote_sql::plan(&format!(
            "CREATE TABLE s (t TIMESTAMP, k INT, x DECIMAL(6, 2), y DOUBLE, WATERMARK FOR t AS t)
               WITH ('path' = 's.csv');
             SELECT k, {calls}
             FROM TABLE(HOP(TABLE s, DESCRIPTOR(t), INTERVAL '{slide}' SECOND, INTERVAL '6' SECOND))
             GROUP BY window_start, window_end, k"
        ));
        combinable(plan.unwrap().nodes.iter().find(|it| matches!(it.op, Op::Aggregate(_))).unwrap())
    }

    #[test]
    fn a_partial_has_tumbling_panes_and_sums_that_cannot_overflow() {
        let Node { op, schema, .. } = partial("AVG(x), SUM(x), SUM(y), MAX(x)", 4).unwrap();
        let panes = Window::new(Interval(2 * SECOND), Interval(2 * SECOND));
        assert!(matches!(op, Op::Aggregate(it) if it.window == panes));
        let given = schema.columns()[3..].iter().map(|it| it.data_type);
        let [sum, max] = [38, 6].map(|precision| DataType::Decimal { precision, scale: 2 });
        assert_eq!(Vec::from_iter(given), [sum, DataType::BigInt, DataType::Double, max]);
    }

    #[test]
    fn a_distinct_call_or_gaps_between_windows_leave_no_partial() {
        assert_eq!(partial("COUNT(DISTINCT x)", 4), None);
        assert_eq!(partial("COUNT(x)", 9), None);
    }
}
