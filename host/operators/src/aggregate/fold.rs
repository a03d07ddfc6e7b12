//! The aggregate functions: how each takes rows, merges states, and gives its value.

mod count;
mod extreme;
mod sum;

use symbiote_model::plan::Call;
use symbiote_model::{Result, RowBatch, Schema, Storage, lockstep};

use super::accumulator::{self, Accumulator};
use count::Count;
use extreme::Extreme;
use sum::{DoubleSum, ExactSum};

/// What one call has gathered from some rows of a group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Partial {
    /// The inputs that were not NULL, or the rows for `COUNT(*)`.
    pub count: u64,
    /// Their sum (for `AVG` too), least or greatest, as stored. `COUNT` ignores it, and so does any
    /// call if `count` is zero.
    pub value: i128,
}

/// The rows of a window's result that are being filled in.
pub(super) struct Results<'a> {
    pub batch: &'a mut RowBatch,
    pub first: usize,
    /// For messages.
    pub window_start: i64,
}

pub(super) trait Fold: Send + 'static {
    /// The default is that of no rows.
    type State: Clone + Default + Send;

    /// Adds the picked rows, each to the state of the group beside it.
    fn add(&self, states: &mut [Self::State], batch: &RowBatch, picks: &[u32], groups: &[u32]);

    /// The state for a partial of at least one value. No device sums up `DOUBLE` or text.
    fn of_partial(&self, _partial: Partial) -> Self::State {
        unreachable!("the compiler keeps this call on the host")
    }

    fn merge(&self, into: &mut Self::State, from: &Self::State);

    /// Writes the value of each state into the call's column.
    fn write(&self, states: impl Iterator<Item = Self::State>, results: &mut Results)
    -> Result<()>;
}

/// The accumulator for a call over `input` that gives the column `output`.
pub(super) fn of(call: Call, input: &Schema, output: usize) -> Box<dyn Accumulator> {
    let (Some(column), false) = (call.column(), matches!(call, Call::Count(_))) else {
        return accumulator::of(Count { input: call.column(), output });
    };
    let (is_mean, is_greatest) = (matches!(call, Call::Avg(_)), matches!(call, Call::Max(_)));
    match (call, input.data_type(column).storage()) {
        (Call::Sum(_) | Call::Avg(_), Storage::Float) => {
            accumulator::of(DoubleSum { input: column, output, is_mean })
        }
        (Call::Sum(_) | Call::Avg(_), _) => {
            let summed = input.columns()[column].clone();
            accumulator::of(ExactSum { input: column, summed, output, is_mean })
        }
        (_, storage) => Extreme { input: column, output, is_greatest }.accumulator(storage),
    }
}

/// Folds each value that is not NULL into the state of the group beside it.
#[inline]
fn fold_into<S, T>(
    states: &mut [S],
    groups: &[u32],
    values: impl Iterator<Item = Option<T>>,
    fold: impl Fn(&mut S, T),
) {
    lockstep(groups, values, |&group, value| {
        if let Some(value) = value {
            fold(&mut states[group as usize], value);
        }
    });
}
