//! The functions that must know every value: those with `DISTINCT`, and percentiles.
//!
//! A state counts how often each value occurs, so it grows with the distinct values and not with
//! the rows, and its answers are exact.

use std::num::NonZeroU64;
use std::sync::Arc;

use compact_str::CompactString;
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use symbiote_model::number::{from_rank, power_of_ten};
use symbiote_model::plan::{Call, Fraction};
use symbiote_model::{Column, DataType, Result, RowBatch, Storage};

use super::counts::Counts;
use super::scalar::Scalar;
use super::sum::{DoubleSum, ExactSum, Total};
use super::{Accumulator, Fold, Results, Subtract};

/// Writes a group's value into the row that [`Results::first`] names.
type Answer<T> = Box<dyn Fn(&Counts<T>, &mut Results) -> Result<()> + Send>;

struct Tally<T> {
    input: usize,
    answer: Answer<T>,
}

pub(super) fn accumulator(
    call: Call,
    input: usize,
    read: &Column,
    output: usize,
) -> Box<dyn Accumulator> {
    let (data_type, is_mean) = (read.data_type, matches!(call, Call::AvgDistinct(_)));
    let answer: Answer<i128> = match (call, data_type.storage()) {
        (_, Storage::Text) => {
            let answer = of_any_type::<CompactString>(call, output);
            return super::accumulator::of(Tally { input, answer });
        }
        (Call::Interpolated(_, at), _) => Box::new(move |counts, results| {
            let value = counts.interpolated(at, data_type).map(f64::to_bits);
            results.batch.set_cells(output, results.first, [value].into_iter());
            Ok(())
        }),
        (Call::SumDistinct(_) | Call::AvgDistinct(_), Storage::Float) => {
            let sum = DoubleSum { input, output, is_mean };
            Box::new(move |counts, results| {
                let values = counts.iter().map(|&(rank, _)| from_rank(rank as i64));
                sum.write([(values.sum(), counts.distinct() as u64)].into_iter(), results)
            })
        }
        (Call::SumDistinct(_) | Call::AvgDistinct(_), _) => {
            let sum = ExactSum { input, summed: read.clone(), output, is_mean };
            Box::new(move |counts, results| {
                let mut total = Total::default();
                counts.iter().for_each(|&(value, _)| total.add(1, value));
                sum.write([total].into_iter(), results)
            })
        }
        _ => of_any_type(call, output),
    };
    super::accumulator::of(Tally { input, answer })
}

fn of_any_type<T: Scalar>(call: Call, output: usize) -> Answer<T> {
    Box::new(move |counts, Results { batch, first, .. }| {
        match call {
            Call::Percentile(_, at, is_descending) => {
                T::write(counts.percentile(at, is_descending), batch, *first, output);
            }
            _ => batch.row_mut(*first).set_int(output, counts.distinct() as i64),
        }
        Ok(())
    })
}

/// The whole rows in a share of `rows`, and the parts of a row that are left over.
fn share(Fraction(parts): Fraction, rows: u64) -> (u64, u64) {
    let (parts, whole) = (u128::from(parts) * u128::from(rows), u128::from(Fraction::WHOLE.0));
    ((parts / whole) as u64, (parts % whole) as u64)
}

impl<T: Scalar> Counts<T> {
    fn percentile(&self, at: Fraction, is_descending: bool) -> Option<&T> {
        let (rows, rest) = share(at, self.total());
        let before = if rest > 0 { rows } else { rows.saturating_sub(1) };
        self.nth(if is_descending { self.total().checked_sub(before + 1)? } else { before })
    }
}

impl Counts<i128> {
    fn interpolated(&self, at: Fraction, data_type: DataType) -> Option<f64> {
        let double = |&value: &i128| match data_type {
            DataType::Double => from_rank(value as i64),
            _ => value as f64 / power_of_ten(data_type.scale()) as f64,
        };
        let (before, rest) = share(at, self.total().checked_sub(1)?);
        let low = double(self.nth(before)?);
        let high = if rest > 0 { double(self.nth(before + 1)?) } else { low };
        let weight = rest as f64 / Fraction::WHOLE.0 as f64;
        Some(if low == high { low } else { low * (1.0 - weight) + high * weight })
    }
}

/// Counts that are shared, so that reading a total copies nothing.
#[derive(Clone, Default)]
struct Shared<T>(Arc<Counts<T>>);

/// A checkpoint has each value and how often it occurs.
impl<T: Scalar> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut values = serializer.serialize_seq(Some(self.0.distinct()))?;
        self.0.iter().try_for_each(|value| values.serialize_element(value))?;
        values.end()
    }
}

impl<'de, T: Scalar> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut counts = Counts::default();
        for (value, times) in Vec::<(T, NonZeroU64)>::deserialize(deserializer)? {
            counts.add(&value, times.get());
        }
        Ok(Self(Arc::new(counts)))
    }
}

impl<T: Scalar> Fold for Tally<T> {
    type State = Option<Shared<T>>;

    const SUBTRACT: Option<Subtract<Self::State>> = Some(|total, part| {
        let (Some(Shared(counts)), Some(Shared(part))) = (&mut *total, part) else { return };
        if counts.total() == part.total() {
            return *total = None;
        }
        let counts = Arc::make_mut(counts);
        part.iter().for_each(|(value, times)| counts.remove(value, *times));
    });

    fn add(&self, states: &mut [Self::State], batch: &RowBatch, picks: &[u32], groups: &[u32]) {
        let values = picks.iter().map(|&row| T::read(batch.row(row as usize), self.input));
        super::fold_into(states, groups, values, |counts, value| {
            Arc::make_mut(&mut counts.get_or_insert_default().0).add(&value, 1);
        });
    }

    fn merge(&self, into: &mut Self::State, from: &Self::State) {
        match (&mut *into, from) {
            (Some(Shared(counts)), Some(Shared(from))) => {
                let counts = Arc::make_mut(counts);
                from.iter().for_each(|(value, times)| counts.add(value, *times));
            }
            (None, _) => into.clone_from(from),
            (_, None) => {}
        }
    }

    fn write(&self, states: impl Iterator<Item = Self::State>, to: &mut Results) -> Result<()> {
        let none = Counts::default();
        (to.first..).zip(states).try_for_each(|(first, counts)| {
            let mut row = Results { batch: to.batch, first, window_start: to.window_start };
            (self.answer)(counts.as_ref().map_or(&none, |it| &it.0), &mut row)
        })
    }

    fn heap_bytes(state: &Self::State) -> usize {
        state.as_ref().map_or(0, |it| it.0.bytes())
    }
}
