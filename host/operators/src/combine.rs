//! Builds an aggregate's results from the partials that several workers have made of its rows.
//!
//! The operator is the aggregate itself. Only the way in which its folds take a row differs.

use symbiote_model::plan::{self, Call, Node, Op};
use symbiote_model::{Operator, Schema, Storage};

use crate::fold::{Accumulators, Parts};
use crate::{Totals, WindowAggregate};

/// The columns of the partials that an [`Op::Combine`] takes: the edges of a pane if there are
/// windows, the keys, and then some calls.
pub struct PartialLayout {
    /// How many columns come before the calls. They are the same as in the whole's result.
    pub first_call: usize,
    /// Counts, sums, minima and maxima over the whole's input, each once. An exact sum is
    /// [`Storage::Wide`].
    pub calls: Vec<Call>,
    /// For each call of the whole, the columns that it is made from.
    parts: Vec<Parts>,
}

impl PartialLayout {
    /// That for an [`Op::Aggregate`] or an [`Op::Totals`], if each of its calls has a partial form.
    pub fn of(whole: &Node) -> Option<Self> {
        let calls = match &whole.op {
            Op::Aggregate(plan) => &plan.calls,
            Op::Totals(plan) => &plan.calls,
            _ => return None,
        };
        let (input, first_call) = (&whole.inputs[0].schema, whole.schema.width() - calls.len());
        let mut layout = Self { first_call, calls: Vec::new(), parts: Vec::new() };
        for &call in calls {
            let (value, count) = match call {
                _ if Self::might_overflow(call, input) => return None,
                Call::Avg(column) => (Call::Sum(column), Some(Call::Count(column))),
                Call::CountRows | Call::Count(_) | Call::Sum(_) | Call::Min(_) | Call::Max(_) => {
                    (call, None)
                }
                _ => return None,
            };
            let (value, count) = (layout.column(value), count.map(|it| layout.column(it)));
            layout.parts.push(Parts { value, count });
        }
        Some(layout)
    }

    /// Whether a call sums values so wide that a partial might overflow where the whole does not.
    pub fn might_overflow(call: Call, input: &Schema) -> bool {
        let is_wide = |column| input.data_type(column).storage() == Storage::Wide;
        matches!(call, Call::Sum(it) | Call::Avg(it) if is_wide(it))
    }

    /// The column of a call, which is added if it is new.
    fn column(&mut self, call: Call) -> usize {
        let index = self.calls.iter().position(|&known| known == call).unwrap_or_else(|| {
            self.calls.push(call);
            self.calls.len() - 1
        });
        self.first_call + index
    }
}

/// The operator that gives the rows of `whole` from rows of `partials`.
pub(crate) fn build(
    whole: &Node,
    partials: &Schema,
    batch_rows: usize,
) -> Option<Box<dyn Operator>> {
    let PartialLayout { first_call, parts, .. } = PartialLayout::of(whole)?;
    let (input, output) = (&whole.inputs[0].schema, &whole.schema);
    let folds = |calls| Accumulators::of_partials(calls, &parts, input, output);
    let keys = |count: usize| (first_call - count..first_call).collect();
    Some(match &whole.op {
        Op::Aggregate(it) => {
            // A worker's pane lies inside one of the whole's, so its start serves as its time.
            let plan = plan::Aggregate { time: 0, keys: keys(it.keys.len()), ..it.clone() };
            Box::new(WindowAggregate::with(folds(&it.calls), &plan, partials, output, batch_rows))
        }
        Op::Totals(it) => {
            let keys: Vec<_> = keys(it.keys.len());
            Box::new(Totals::with(folds(&it.calls), &keys, partials, output, batch_rows))
        }
        _ => return None,
    })
}
