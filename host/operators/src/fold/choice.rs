//! The value in one row of a group: `FIRST_VALUE`, `LAST_VALUE` and their kin.

use std::cell::Cell;
use std::marker::PhantomData;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use symbiote_model::plan::Pick;
use symbiote_model::{Result, RowBatch, Storage};

use super::scalar::Scalar;
use super::{Accumulator, Fold, Results};

struct Choice<T> {
    input: usize,
    by: Option<usize>,
    pick: Pick,
    output: usize,
    arrivals: Cell<u64>,
    value: PhantomData<T>,
}

/// What a row is chosen by, and then its arrival. The least wins.
type Rank = (i128, u64);

#[derive(Clone, Serialize, Deserialize)]
struct Chosen<T> {
    rank: Rank,
    value: Option<T>,
}

pub(super) fn accumulator(
    input: usize,
    by: Option<usize>,
    pick: Pick,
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

#[inline]
fn compete<T>(best: &mut Option<Chosen<T>>, rank: Rank, value: impl FnOnce() -> Option<T>) {
    if best.as_ref().is_none_or(|best| rank < best.rank) {
        *best = Some(Chosen { rank, value: value() });
    }
}

impl<T: Scalar> Fold for Choice<T> {
    type State = Option<Chosen<T>>;

    fn add(&self, chosen: &mut [Self::State], batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        let Pick { is_greatest, is_last, skips_nulls } = self.pick;
        let arrivals = self.arrivals.replace(self.arrivals.get() + picks.len() as u64)..;
        for ((&row, &group), arrival) in picks.iter().zip(groups).zip(arrivals) {
            let row = batch.row(row as usize);
            let by = self.by.map_or(Some(0), |by| i128::read(row, by));
            if let Some(by) = by.filter(|_| !(skips_nulls && row.is_null(self.input))) {
                let rank =
                    (if is_greatest { !by } else { by }, if is_last { !arrival } else { arrival });
                compete(&mut chosen[group as usize], rank, || T::read(row, self.input));
            }
        }
    }

    fn merge(&self, into: &mut Self::State, from: &Self::State) {
        if let Some(Chosen { rank, value }) = from {
            compete(into, *rank, || value.clone());
        }
    }

    fn resume_after(&self, chosen: &Self::State) {
        if let Some(Chosen { rank: (_, rank), .. }) = *chosen {
            let arrival = if self.pick.is_last { !rank } else { rank };
            self.arrivals.set(self.arrivals.get().max(arrival.saturating_add(1)));
        }
    }

    fn write(&self, chosen: impl Iterator<Item = Self::State>, to: &mut Results) -> Result<()> {
        for (row, chosen) in (to.first..).zip(chosen) {
            T::write(chosen.and_then(|it| it.value).as_ref(), to.batch, row, self.output);
        }
        Ok(())
    }

    fn heap_bytes(chosen: &Self::State) -> usize {
        chosen.iter().flat_map(|it| &it.value).map(T::heap_bytes).sum()
    }
}
