//! The aggregate functions: how each takes rows, merges states, and gives its value.

mod accumulator;
mod choice;
mod count;
mod counts;
mod extreme;
mod output;
mod partials;
mod scalar;
mod sum;
mod tally;
mod variance;

pub(crate) use accumulator::{Accumulators, Part, SavedStates, Stacked, Stacks, Table};
pub(crate) use output::GroupOutput;
pub(crate) use partials::Parts;

use serde::Serialize;
use serde::de::DeserializeOwned;
use symbiote_model::plan::Call;
use symbiote_model::{Result, RowBatch, Schema, Storage, lockstep};

use accumulator::Accumulator;
use count::Count;
use extreme::Extreme;
use sum::{DoubleSum, ExactSum};
use variance::Variance;

/// What one call has gathered from some rows of a group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Partial {
    /// The inputs that were not NULL, or the rows for `COUNT(*)`.
    pub count: u64,
    /// Their sum (for `AVG` too), least or greatest, as stored. `COUNT` ignores it, and so does any
    /// call if `count` is zero.
    pub value: i128,
}

/// The rows of a result that are being filled in.
pub(crate) struct Results<'a> {
    pub batch: &'a mut RowBatch,
    pub first: usize,
    /// For messages.
    pub window_start: Option<i64>,
}

/// Takes a state out of one that it was merged into.
type Subtract<S> = fn(&mut S, &S);

trait Fold: Send + 'static {
    /// The default is that of no rows. Checkpoints have it, so its fields must stay as they are.
    type State: Clone + Default + Send + Serialize + DeserializeOwned;

    /// A fold whose states grow with their rows has this, so that they are never copied.
    const SUBTRACT: Option<Subtract<Self::State>> = None;

    /// Adds the picked rows, each to the state of the group beside it.
    fn add(&self, states: &mut [Self::State], batch: &RowBatch, picks: &[u32], groups: &[u32]);

    /// The state for a partial of at least one value. Only some folds run on a device.
    fn of_partial(&self, _partial: Partial) -> Self::State {
        unreachable!("the compiler keeps this call on the host")
    }

    fn merge(&self, into: &mut Self::State, from: &Self::State);

    /// Hears of a state that is restored, whose rows came before all that it will be given.
    fn resume_after(&self, _state: &Self::State) {}

    /// Writes the value of each state into the call's column.
    fn write(&self, states: impl Iterator<Item = Self::State>, results: &mut Results)
    -> Result<()>;

    /// The memory that a state takes outside itself.
    fn heap_bytes(_state: &Self::State) -> usize {
        0
    }
}

/// The accumulator for a call over `input` that gives the column `output`.
fn of(call: Call, input: &Schema, output: usize) -> Box<dyn Accumulator> {
    let Some(&column) = call.columns().first() else {
        return accumulator::of(Count { input: None, output });
    };
    let (read, storage) = (&input.columns()[column], input.data_type(column).storage());
    let is_mean = matches!(call, Call::Avg(_));
    match call {
        Call::CountRows | Call::Count(_) => accumulator::of(Count { input: Some(column), output }),
        Call::Sum(_) | Call::Avg(_) if storage == Storage::Float => {
            accumulator::of(DoubleSum { input: column, output, is_mean })
        }
        Call::Sum(_) | Call::Avg(_) => {
            accumulator::of(ExactSum { input: column, summed: read.clone(), output, is_mean })
        }
        Call::Min(_) | Call::Max(_) => {
            let is_greatest = matches!(call, Call::Max(_));
            Extreme { input: column, output, is_greatest }.accumulator(storage)
        }
        Call::Spread(_, spread) => accumulator::of(Variance { input: column, output, spread }),
        Call::Pick(_, by, pick) => choice::accumulator(column, by, pick, output, storage),
        Call::CountDistinct(_)
        | Call::SumDistinct(_)
        | Call::AvgDistinct(_)
        | Call::Interpolated(..)
        | Call::Percentile(..) => tally::accumulator(call, column, read, output),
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
