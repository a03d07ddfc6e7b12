//! `MIN` and `MAX`.

use compact_str::CompactString;
use symbiote_model::number::{from_rank, rank};
use symbiote_model::{Result, RowBatch, Storage};

use super::scalar::Scalar;
use super::{Accumulator, Fold, Partial, Results, accumulator, fold_into};

#[derive(Clone, Copy)]
pub(super) struct Extreme {
    pub input: usize,
    pub output: usize,
    pub is_greatest: bool,
}

/// Of [`Storage::Int`] values, or with `DOUBLE` of the ranks of doubles.
struct Narrow<const DOUBLE: bool>(Extreme);
struct Wide(Extreme);
struct Text(Extreme);

impl Extreme {
    pub fn accumulator(self, storage: Storage) -> Box<dyn Accumulator> {
        match storage {
            Storage::Int => accumulator::of(Narrow::<false>(self)),
            Storage::Float => accumulator::of(Narrow::<true>(self)),
            Storage::Wide => accumulator::of(Wide(self)),
            Storage::Text => accumulator::of(Text(self)),
        }
    }

    #[inline]
    fn of<T: Ord>(self, a: T, b: T) -> T {
        if self.is_greatest { a.max(b) } else { a.min(b) }
    }

    /// Without a branch on the values, which short groups would mispredict.
    #[inline]
    fn keep<T: Ord + Copy>(self, kept: &mut Option<T>, value: Option<T>) {
        let (first, second) = (kept.or(value), value.or(*kept));
        *kept = first.zip(second).map(|(first, second)| self.of(first, second));
    }
}

impl<const DOUBLE: bool> Fold for Narrow<DOUBLE> {
    type State = Option<i64>;

    fn add(&self, kept: &mut [Option<i64>], batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        fold_into(kept, groups, batch.picked_cells(self.0.input, picks), |kept, cell| {
            let value = if DOUBLE { rank(f64::from_bits(cell)) } else { cell as i64 };
            *kept = Some(self.0.of(kept.unwrap_or(value), value));
        });
    }

    fn of_partial(&self, partial: Partial) -> Option<i64> {
        Some(partial.value as i64)
    }

    #[inline]
    fn merge(&self, into: &mut Option<i64>, from: &Option<i64>) {
        self.0.keep(into, *from);
    }

    fn write(&self, kept: impl Iterator<Item = Option<i64>>, results: &mut Results) -> Result<()> {
        let cell = |value: i64| if DOUBLE { from_rank(value).to_bits() } else { value as u64 };
        results.batch.set_cells(self.0.output, results.first, kept.map(|it| it.map(cell)));
        Ok(())
    }
}

impl Fold for Wide {
    type State = Option<i128>;

    fn add(&self, kept: &mut [Option<i128>], batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        let values = batch.picked_wides(self.0.input, picks);
        fold_into(kept, groups, values, |kept, value| self.0.keep(kept, Some(value)));
    }

    fn of_partial(&self, partial: Partial) -> Option<i128> {
        Some(partial.value)
    }

    fn merge(&self, into: &mut Option<i128>, from: &Option<i128>) {
        self.0.keep(into, *from);
    }

    fn write(&self, kept: impl Iterator<Item = Option<i128>>, results: &mut Results) -> Result<()> {
        results.batch.set_wides(self.0.output, results.first, kept);
        Ok(())
    }
}

impl Text {
    fn keep(&self, kept: &mut Option<CompactString>, value: &str) {
        if kept.as_deref().is_none_or(|kept| self.0.of(kept, value) != kept) {
            let kept = kept.get_or_insert_default();
            kept.clear();
            kept.push_str(value);
        }
    }
}

impl Fold for Text {
    type State = Option<CompactString>;

    fn add(&self, kept: &mut [Self::State], batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        let values = batch.picked_texts(self.0.input, picks);
        fold_into(kept, groups, values, |kept, value| self.keep(kept, value));
    }

    fn merge(&self, into: &mut Self::State, from: &Self::State) {
        if let Some(value) = from {
            self.keep(into, value);
        }
    }

    fn write(&self, kept: impl Iterator<Item = Self::State>, results: &mut Results) -> Result<()> {
        for (row, kept) in (results.first..).zip(kept) {
            results.batch.set_texts(self.0.output, row, std::iter::once(kept.as_deref()));
        }
        Ok(())
    }

    fn heap_bytes(kept: &Self::State) -> usize {
        kept.as_ref().map_or(0, Scalar::heap_bytes)
    }
}
