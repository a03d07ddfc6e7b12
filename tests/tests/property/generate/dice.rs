//! Seeded choices.

use std::ops::RangeInclusive;

use rand::distr::uniform::SampleUniform;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn within<T: SampleUniform + PartialOrd>(&mut self, range: RangeInclusive<T>) -> T {
        self.0.random_range(range)
    }

    /// A number from 0 to 99.
    pub fn percentile(&mut self) -> u32 {
        self.within(0..=99)
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.percentile() < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.within(0..=choices.len() - 1)].clone()
    }

    pub fn pick_any<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.pick(choices))
    }

    /// As many things as one of `counts` says.
    pub fn several<T>(&mut self, counts: &[usize], mut draw: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.pick(counts)).map(|_| draw(self)).collect()
    }
}
