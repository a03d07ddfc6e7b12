//! `COUNT`.

use symbiote_model::{Result, RowBatch};

use super::{Fold, Partial, Results, fold_into};

pub(super) struct Count {
    /// There is none for `COUNT(*)`.
    pub input: Option<usize>,
    pub output: usize,
}

impl Fold for Count {
    type State = u64;

    fn add(&self, counts: &mut [u64], batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        match self.input {
            Some(input) => {
                fold_into(counts, groups, batch.picked_cells(input, picks), |count, _| *count += 1);
            }
            None => groups.iter().for_each(|&group| counts[group as usize] += 1),
        }
    }

    fn of_partial(&self, partial: Partial) -> u64 {
        partial.count
    }

    #[inline]
    fn merge(&self, into: &mut u64, from: &u64) {
        *into += from;
    }

    fn write(&self, counts: impl Iterator<Item = u64>, results: &mut Results) -> Result<()> {
        results.batch.set_cells(self.output, results.first, counts.map(Some));
        Ok(())
    }
}
