//! `SUM` and `AVG`.

use serde::{Deserialize, Serialize};
use symbiote_model::number::power_of_ten;
use symbiote_model::{Column, DataType, Error, Result, RowBatch, Storage, Value};

use super::{Fold, Partial, Results, fold_into};

pub(super) struct ExactSum {
    pub input: usize,
    pub summed: Column,
    pub output: usize,
    pub is_mean: bool,
}

/// The sum is `value + wraps * 2^128`, so that only its final value can overflow.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Total {
    value: i128,
    wraps: i64,
    count: u64,
}

impl Total {
    #[inline]
    pub fn of(count: u64, value: i128) -> Self {
        Self { value, wraps: 0, count }
    }

    #[inline]
    pub fn add(&mut self, count: u64, value: i128) {
        let (sum, wrapped) = self.value.overflowing_add(value);
        if wrapped {
            self.wraps += value.signum() as i64;
        }
        self.value = sum;
        self.count += count;
    }
}

impl Fold for ExactSum {
    type State = Total;

    fn add(&self, totals: &mut [Total], batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        if self.summed.data_type.storage() == Storage::Wide {
            let values = batch.picked_wides(self.input, picks);
            return fold_into(totals, groups, values, |total, value| total.add(1, value));
        }
        let cells = batch.picked_cells(self.input, picks);
        fold_into(totals, groups, cells, |total, cell| total.add(1, (cell as i64).into()));
    }

    fn of_partial(&self, Partial { count, value }: Partial) -> Total {
        Total::of(count, value)
    }

    #[inline]
    fn merge(&self, into: &mut Total, from: &Total) {
        into.add(from.count, from.value);
        into.wraps += from.wraps;
    }

    fn write(&self, totals: impl Iterator<Item = Total>, results: &mut Results) -> Result<()> {
        let totals = totals.map(|total| (total.count > 0).then_some(total));
        if self.is_mean {
            let unit = power_of_ten(self.summed.data_type.scale()) as f64;
            let sum = |total: Total| total.value as f64 + total.wraps as f64 * 2_f64.powi(128);
            let mean = |total: Total| (sum(total) / (total.count as f64 * unit)).to_bits();
            results.batch.set_cells(self.output, results.first, totals.map(|it| it.map(mean)));
            return Ok(());
        }
        let data_type = results.batch.schema().data_type(self.output);
        let (range, mut all_fit) = (data_type.range().expect("the sum is exact"), true);
        let mut checked = |total: Total| {
            all_fit &= total.wraps == 0 && range.contains(&total.value);
            total.value
        };
        results.batch.set_exacts(self.output, results.first, totals.map(|it| it.map(&mut checked)));
        if all_fit { Ok(()) } else { Err(self.overflow(results.window_start, data_type)) }
    }
}

impl ExactSum {
    #[cold]
    fn overflow(&self, window_start: Option<i64>, data_type: DataType) -> Error {
        let window = window_start.map(|start| {
            let start = Value::Exact(start.into());
            format!(" for the window that starts at {}", start.display(DataType::Timestamp))
        });
        Error::Evaluation(format!(
            "overflow in `SUM({})`: the sum{} does not fit {data_type}\n  \
             help: cast the argument to a wider type, such as DOUBLE",
            self.summed.name,
            window.unwrap_or_default(),
        ))
    }
}

pub(super) struct DoubleSum {
    pub input: usize,
    pub output: usize,
    pub is_mean: bool,
}

impl Fold for DoubleSum {
    /// The sum, and the count.
    type State = (f64, u64);

    fn add(&self, totals: &mut [(f64, u64)], batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        let cells = batch.picked_cells(self.input, picks);
        fold_into(totals, groups, cells, |total, cell| {
            self.merge(total, &(f64::from_bits(cell), 1))
        });
    }

    #[inline]
    fn merge(&self, into: &mut (f64, u64), from: &(f64, u64)) {
        *into = (into.0 + from.0, into.1 + from.1);
    }

    fn write(&self, totals: impl Iterator<Item = (f64, u64)>, results: &mut Results) -> Result<()> {
        let value = |(sum, count): (f64, u64)| {
            (count > 0).then(|| if self.is_mean { sum / count as f64 } else { sum }.to_bits())
        };
        results.batch.set_cells(self.output, results.first, totals.map(value));
        Ok(())
    }
}
