//! `STDDEV` and `VARIANCE`, from distances to the running mean, so that large values lose nothing.

use serde::{Deserialize, Serialize};
use symbiote_model::plan::Spread;
use symbiote_model::{Result, RowBatch};

use super::{Fold, Results, fold_into};

pub(super) struct Variance {
    pub input: usize,
    pub output: usize,
    pub spread: Spread,
}

/// Values are counted from the first of them, which keeps the mean small and its digits exact.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Moments {
    count: f64,
    origin: f64,
    mean: f64,
    /// The sum of the squares of the distances to the mean.
    squares: f64,
}

impl Fold for Variance {
    type State = Moments;

    fn add(&self, states: &mut [Moments], batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        fold_into(states, groups, batch.picked_cells(self.input, picks), |state, cell| {
            let origin = f64::from_bits(cell);
            let squares = if origin.is_finite() { 0.0 } else { f64::NAN };
            self.merge(state, &Moments { count: 1.0, origin, mean: 0.0, squares });
        });
    }

    #[inline]
    fn merge(&self, into: &mut Moments, from: &Moments) {
        if into.count == 0.0 {
            *into = *from;
        } else if from.count > 0.0 {
            let distance = (from.origin - into.origin) + (from.mean - into.mean);
            let share = from.count / (into.count + from.count);
            into.squares += from.squares + distance * distance * into.count * share;
            into.mean += distance * share;
            into.count += from.count;
        }
    }

    fn write(&self, states: impl Iterator<Item = Moments>, results: &mut Results) -> Result<()> {
        let Spread { is_sample, is_root } = self.spread;
        let value = |Moments { count, squares, .. }| {
            let divisor = if is_sample { count - 1.0 } else { count };
            let variance = (divisor > 0.0).then(|| squares / divisor)?;
            Some(if is_root { variance.sqrt() } else { variance }.to_bits())
        };
        results.batch.set_cells(self.output, results.first, states.map(value));
        Ok(())
    }
}
