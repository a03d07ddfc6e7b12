//! The value in one row of a group: `FIRST_VALUE`, `LAST_VALUE` and their kin.

use std::cell::Cell;
use std::marker::PhantomData;

use compact_str::CompactString;
use symbiote_model::plan::Pick;
use symbiote_model::{Error, Result, RowBatch, Storage};

use super::scalar::Scalar;
use super::{Accumulator, Fold, Results};

struct Choice<T> {
    input: usize,
    by: Option<usize>,
    /// With none, a group may have only one row.
    pick: Option<Pick>,
    output: usize,
    arrivals: Cell<u64>,
    value: PhantomData<T>,
}

#[derive(Clone, Default)]
struct Chosen<T> {
    /// The rows that have competed.
    rows: u64,
    /// The least wins.
    rank: (i128, u64),
    value: Option<T>,
}

pub(super) fn accumulator(
    input: usize,
    by: Option<usize>,
    pick: Option<Pick>,
    output: usize,
    storage: Storage,
) -> Box<dyn Accumulator> {
    let arrivals = Cell::new(0);
    if storage == Storage::Text {
        let value = PhantomData::<CompactString>;
        super::accumulator::of(Choice { input, by, pick, output, arrivals, value })
    } else {
        let value = PhantomData::<i128>;
        super::accumulator::of(Choice { input, by, pick, output, arrivals, value })
    }
}

impl<T> Chosen<T> {
    #[inline]
    fn compete(&mut self, rows: u64, rank: (i128, u64), value: impl FnOnce() -> Option<T>) {
        if rows > 0 && (self.rows == 0 || rank < self.rank) {
            (self.rank, self.value) = (rank, value());
        }
        self.rows += rows;
    }
}

impl<T: Scalar> Fold for Choice<T> {
    type State = Chosen<T>;

    fn add(&self, chosen: &mut [Chosen<T>], batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        let Pick { is_greatest, is_last, skips_nulls } =
            self.pick.unwrap_or(Pick { is_greatest: false, is_last: false, skips_nulls: false });
        let arrivals = self.arrivals.replace(self.arrivals.get() + picks.len() as u64)..;
        for ((&row, &group), arrival) in picks.iter().zip(groups).zip(arrivals) {
            let row = batch.row(row as usize);
            let by = self.by.map_or(Some(0), |by| i128::read(row, by));
            if let Some(by) = by.filter(|_| !(skips_nulls && row.is_null(self.input))) {
                let rank =
                    (if is_greatest { !by } else { by }, if is_last { !arrival } else { arrival });
                chosen[group as usize].compete(1, rank, || T::read(row, self.input));
            }
        }
    }

    fn merge(&self, into: &mut Chosen<T>, from: &Chosen<T>) {
        into.compete(from.rows, from.rank, || from.value.clone());
    }

    fn write(&self, chosen: impl Iterator<Item = Chosen<T>>, results: &mut Results) -> Result<()> {
        for (row, Chosen { rows, value, .. }) in (results.first..).zip(chosen) {
            if self.pick.is_none() && rows > 1 {
                return Err(Error::Evaluation(format!(
                    "a subquery that stands for one value of `{}` gives {rows} rows\n  \
                     help: narrow it down, aggregate it, or compare with IN",
                    results.batch.schema().columns()[self.output].name
                )));
            }
            T::write(value.as_ref(), results.batch, row, self.output);
        }
        Ok(())
    }

    fn heap_bytes(chosen: &Chosen<T>) -> usize {
        chosen.value.as_ref().map_or(0, T::heap_bytes)
    }
}
