//! Folds that take rows of partials, and have the states and the results of those that take rows.

use symbiote_model::plan::Call;
use symbiote_model::{Result, RowBatch, Schema, Storage};

use super::count::Count;
use super::extreme::Extreme;
use super::sum::{DoubleSum, ExactSum, Total};
use super::{Accumulator, Fold, Results, accumulator, fold_into};

/// The columns of a row of partials that one call reads.
#[derive(Clone, Copy)]
pub(crate) struct Parts {
    /// The count, the sum, the least or the greatest.
    pub value: usize,
    /// How many values are in the sum of a mean.
    pub count: Option<usize>,
}

impl Parts {
    /// Each sum that is not NULL, and its count. A plain sum needs to know only that it has values.
    fn counted<T>(
        self,
        sums: impl Iterator<Item = Option<T>>,
        batch: &RowBatch,
        picks: &[u32],
    ) -> impl Iterator<Item = Option<(T, u64)>> {
        let cells = batch.picked_cells(self.count.unwrap_or(self.value), picks);
        sums.zip(cells).map(move |(sum, cell)| sum.zip(self.count.map_or(Some(1), |_| cell)))
    }
}

/// A fold whose partials are not values like those of its rows.
trait Additive: Fold {
    /// The state that each of the picked rows stands for, if any.
    fn read(
        parts: Parts,
        batch: &RowBatch,
        picks: &[u32],
    ) -> impl Iterator<Item = Option<Self::State>>;
}

impl Additive for Count {
    fn read(parts: Parts, batch: &RowBatch, picks: &[u32]) -> impl Iterator<Item = Option<u64>> {
        batch.picked_cells(parts.value, picks)
    }
}

impl Additive for ExactSum {
    fn read(parts: Parts, batch: &RowBatch, picks: &[u32]) -> impl Iterator<Item = Option<Total>> {
        let sums = parts.counted(batch.picked_wides(parts.value, picks), batch, picks);
        sums.map(|it| it.map(|(sum, count)| Total::of(count, sum)))
    }
}

impl Additive for DoubleSum {
    fn read(
        parts: Parts,
        batch: &RowBatch,
        picks: &[u32],
    ) -> impl Iterator<Item = Option<(f64, u64)>> {
        let sums = batch.picked_cells(parts.value, picks).map(|it| it.map(f64::from_bits));
        parts.counted(sums, batch, picks)
    }
}

struct OfPartials<F>(F, Parts);

impl<F: Additive> Fold for OfPartials<F> {
    type State = F::State;

    fn add(&self, states: &mut [F::State], batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        let partials = F::read(self.1, batch, picks);
        fold_into(states, groups, partials, |state, partial| self.merge(state, &partial));
    }

    #[inline]
    fn merge(&self, into: &mut F::State, from: &F::State) {
        self.0.merge(into, from);
    }

    fn write(&self, states: impl Iterator<Item = F::State>, results: &mut Results) -> Result<()> {
        self.0.write(states, results)
    }
}

/// As [`super::of`], for a call that has a partial form.
pub(super) fn of(call: Call, parts: Parts, whole: &Schema, output: usize) -> Box<dyn Accumulator> {
    let (input, is_mean) = (parts.value, matches!(call, Call::Avg(_)));
    match call {
        Call::Sum(it) | Call::Avg(it) if whole.data_type(it).storage() == Storage::Float => {
            accumulator::of(OfPartials(DoubleSum { input, output, is_mean }, parts))
        }
        Call::Sum(it) | Call::Avg(it) => {
            let summed = whole.columns()[it].clone();
            accumulator::of(OfPartials(ExactSum { input, summed, output, is_mean }, parts))
        }
        Call::Min(it) | Call::Max(it) => {
            let is_greatest = matches!(call, Call::Max(_));
            Extreme { input, output, is_greatest }.accumulator(whole.data_type(it).storage())
        }
        _ => accumulator::of(OfPartials(Count { input: None, output }, parts)),
    }
}
