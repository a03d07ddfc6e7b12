//! How often each value occurs, in order of value.
//!
//! The values lie in short sorted runs, each with its total. So the n-th is found by stepping over
//! whole runs, which a running median does for every row and no map of the standard library can.

use super::scalar::Scalar;

/// A longer run is cut in two.
const LONGEST_RUN: usize = 128;

#[derive(Clone, Default)]
pub(super) struct Counts<T> {
    /// None is empty.
    runs: Vec<Run<T>>,
    distinct: usize,
    total: u64,
    /// What the values hold outside themselves.
    heap_bytes: usize,
}

#[derive(Clone)]
struct Run<T> {
    /// What parts it from the run before. It spares a search the cache miss of a look inside.
    floor: T,
    values: Vec<(T, u64)>,
    total: u64,
}

impl<T: Scalar> Counts<T> {
    pub fn distinct(&self) -> usize {
        self.distinct
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    /// Each value and how often it occurs, from the least up.
    pub fn iter(&self) -> impl Iterator<Item = &(T, u64)> {
        self.runs.iter().flat_map(|run| &run.values)
    }

    pub fn add(&mut self, value: &T, times: u64) {
        if self.runs.is_empty() {
            self.runs = vec![Run { floor: value.clone(), values: Vec::new(), total: 0 }];
        }
        let (at, place) = self.find(value);
        let run = &mut self.runs[at];
        run.total += times;
        self.total += times;
        match place {
            Ok(known) => run.values[known].1 += times,
            Err(place) => {
                run.values.insert(place, (value.clone(), times));
                self.heap_bytes += value.heap_bytes();
                self.distinct += 1;
            }
        }
        if run.values.len() == LONGEST_RUN {
            let values = run.values.split_off(LONGEST_RUN / 2);
            let total = values.iter().map(|(_, times)| times).sum();
            run.total -= total;
            self.runs.insert(at + 1, Run { floor: values[0].0.clone(), values, total });
        }
    }

    /// Undoes an [`add`](Self::add).
    pub fn remove(&mut self, value: &T, times: u64) {
        let (at, place) = self.find(value);
        let (run, place) = (&mut self.runs[at], place.expect("it was added"));
        run.total -= times;
        self.total -= times;
        run.values[place].1 -= times;
        if run.values[place].1 == 0 {
            self.heap_bytes -= run.values.remove(place).0.heap_bytes();
            self.distinct -= 1;
        }
        if run.values.is_empty() {
            self.runs.remove(at);
        }
    }

    /// The value that has this many before it.
    pub fn nth(&self, mut before: u64) -> Option<&T> {
        let mut is_within = |count: u64| {
            let is_within = before < count;
            before -= if is_within { 0 } else { count };
            is_within
        };
        let run = self.runs.iter().find(|run| is_within(run.total))?;
        run.values.iter().find(|(_, times)| is_within(*times)).map(|(value, _)| value)
    }

    pub fn bytes(&self) -> usize {
        let run =
            |run: &Run<T>| size_of::<Run<T>>() + run.values.capacity() * size_of::<(T, u64)>();
        size_of::<Self>() + self.runs.iter().map(run).sum::<usize>() + self.heap_bytes
    }

    /// The run that a value belongs in, and its place there. The first takes any low value.
    fn find(&self, value: &T) -> (usize, Result<usize, usize>) {
        let at = self.runs[1..].partition_point(|run| run.floor <= *value);
        (at, self.runs[at].values.binary_search_by(|(known, _)| known.cmp(value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sliding_window_of_values_stays_sorted_and_counted() {
        let values: Vec<i128> = (0..6000).map(|at| at * 7919 % 1009 + at / 4).collect();
        let mut counts = Counts::default();
        for (at, value) in values.iter().enumerate() {
            counts.add(value, 2);
            if let Some(old) = at.checked_sub(900) {
                counts.remove(&values[old], 2);
            }
            if at % 97 == 0 {
                let mut sorted = values[at.saturating_sub(899)..=at].to_vec();
                sorted.sort_unstable();
                let by_place = (0..counts.total()).step_by(2).map(|n| counts.nth(n).unwrap());
                assert!(by_place.eq(&sorted));
                assert_eq!(counts.nth(counts.total()), None);
                sorted.dedup();
                assert_eq!(counts.distinct(), sorted.len());
            }
        }
    }
}
