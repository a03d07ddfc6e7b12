//! What one aggregate call has gathered, for every group.

use std::cmp::Ordering;

use symbiote_model::number::{from_rank, power_of_ten, rank};
use symbiote_model::plan::Call;
use symbiote_model::{Column, DataType, Error, Result, Row, RowWriter, Schema, Storage, Value};

use crate::slots::grown;

/// What one call has gathered from some rows of a group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Partial {
    /// The inputs that were not NULL, or the rows for `COUNT(*)`.
    pub count: u64,
    /// Their sum (for `AVG` too), least or greatest, as stored. `COUNT` ignores it, and so does any
    /// call if `count` is zero.
    pub value: i128,
}

/// The state of one call, indexed by group.
pub(super) struct Accumulators {
    call: Call,
    fold: Fold,
    /// The column that it reads. For `COUNT(*)` it is unused.
    input: Column,
    /// The column that it gives, and where.
    output: (usize, DataType),
    states: Vec<State>,
    /// The values of a [`Fold::ExtremeText`].
    texts: Vec<String>,
}

/// How two values become one. An extreme keeps the value that has this order to the other.
#[derive(Clone, Copy, PartialEq)]
enum Fold {
    Count,
    Sum,
    SumFloat,
    Extreme(Ordering),
    ExtremeText(Ordering),
}

#[derive(Clone, Copy, Default)]
struct State {
    count: u64,
    /// An exact number, the bits of a sum of doubles, or the rank of an extreme double.
    value: i128,
    /// An exact sum is `value + wraps * 2^128`, so that only its final value can overflow.
    wraps: i64,
}

impl State {
    #[inline]
    fn sum(&mut self, count: u64, value: i128) {
        let (sum, wrapped) = self.value.overflowing_add(value);
        if wrapped {
            self.wraps += value.signum() as i64;
        }
        self.value = sum;
        self.count += count;
    }

    #[inline]
    fn float(self) -> f64 {
        f64::from_bits(self.value as u64)
    }

    #[inline]
    fn sum_float(&mut self, count: u64, value: f64) {
        self.value = (self.float() + value).to_bits().into();
        self.count += count;
    }

    #[inline]
    fn extreme(&mut self, keep: Ordering, count: u64, value: i128) {
        if self.count == 0 || value.cmp(&self.value) == keep {
            self.value = value;
        }
        self.count += count;
    }

    #[inline]
    fn extreme_text(&mut self, keep: Ordering, kept: &mut String, count: u64, value: &str) {
        if self.count == 0 || value.cmp(kept) == keep {
            value.clone_into(kept);
        }
        self.count += count;
    }
}

impl Accumulators {
    /// For a call over `input` that gives `column` of `output`.
    pub fn new(call: Call, input: &Schema, output: &Schema, column: usize) -> Self {
        let input = match call.column() {
            Some(column) => input.columns()[column].clone(),
            None => Column::new("*", DataType::BigInt),
        };
        let fold = match (call, input.data_type.storage()) {
            (Call::CountRows | Call::Count(_), _) => Fold::Count,
            (Call::Sum(_) | Call::Avg(_), Storage::Float) => Fold::SumFloat,
            (Call::Sum(_) | Call::Avg(_), _) => Fold::Sum,
            (Call::Min(_), Storage::Text) => Fold::ExtremeText(Ordering::Less),
            (Call::Max(_), Storage::Text) => Fold::ExtremeText(Ordering::Greater),
            (Call::Min(_), _) => Fold::Extreme(Ordering::Less),
            (Call::Max(_), _) => Fold::Extreme(Ordering::Greater),
        };
        Self {
            call,
            fold,
            input,
            output: (column, output.data_type(column)),
            states: Vec::new(),
            texts: Vec::new(),
        }
    }

    /// Empties a group, which may be new.
    pub fn clear(&mut self, group: u32) {
        *grown(&mut self.states, group) = State::default();
        if let Fold::ExtremeText(_) = self.fold {
            grown(&mut self.texts, group).clear();
        }
    }

    /// Adds rows, each to the group beside it. Each kind of call gets a loop of its own.
    #[inline]
    pub fn add<'a>(&mut self, rows: impl Iterator<Item = (Row<'a>, u32)>) {
        let states = &mut self.states[..];
        let rows = rows.map(|(row, group)| (row, group as usize));
        let Some(at) = self.call.column() else {
            return rows.for_each(|(_, group)| states[group].count += 1);
        };
        let rows = rows.filter(|(row, _)| !row.is_null(at));
        match (self.fold, self.input.data_type.storage()) {
            (Fold::Count, _) => rows.for_each(|(_, group)| states[group].count += 1),
            (Fold::Sum, Storage::Wide) => {
                rows.for_each(|(row, group)| states[group].sum(1, row.wide(at)));
            }
            (Fold::Sum, _) => {
                rows.for_each(|(row, group)| states[group].sum(1, row.int(at).into()))
            }
            (Fold::SumFloat, _) => {
                rows.for_each(|(row, group)| states[group].sum_float(1, row.float(at)));
            }
            (Fold::Extreme(keep), storage) => rows.for_each(|(row, group)| {
                let value = match storage {
                    Storage::Wide => row.wide(at),
                    Storage::Float => rank(row.float(at)).into(),
                    _ => row.int(at).into(),
                };
                states[group].extreme(keep, 1, value);
            }),
            (Fold::ExtremeText(keep), _) => rows.for_each(|(row, group)| {
                states[group].extreme_text(keep, &mut self.texts[group], 1, row.text(at));
            }),
        }
    }

    pub fn add_partial(&mut self, group: u32, Partial { count, value }: Partial) {
        debug_assert!(self.fold == Fold::Count || self.input.data_type.range().is_some());
        let wraps = 0;
        self.absorb(group as usize, State { count, value, wraps });
    }

    pub fn merge(&mut self, into: u32, from: u32) {
        let (into, from) = (into as usize, from as usize);
        match (self.fold, self.states[from]) {
            (Fold::ExtremeText(keep), State { count: count @ 1.., .. }) => {
                let text = std::mem::take(&mut self.texts[from]);
                self.states[into].extreme_text(keep, &mut self.texts[into], count, &text);
                self.texts[from] = text;
            }
            (_, other) => self.absorb(into, other),
        }
    }

    #[inline]
    fn absorb(&mut self, group: usize, other: State) {
        let state = &mut self.states[group];
        match self.fold {
            _ if other.count == 0 => {}
            Fold::Count | Fold::ExtremeText(_) => state.count += other.count,
            Fold::Sum => {
                state.sum(other.count, other.value);
                state.wraps += other.wraps;
            }
            Fold::SumFloat => state.sum_float(other.count, other.float()),
            Fold::Extreme(keep) => state.extreme(keep, other.count, other.value),
        }
    }

    /// Writes a group's final value into its column. `window_start` is for the message.
    pub fn write(&self, group: u32, window_start: i64, row: &mut RowWriter<'_>) -> Result<()> {
        let state = self.states[group as usize];
        let (column, data_type) = self.output;
        let fits = |range: std::ops::RangeInclusive<i128>| range.contains(&state.value);
        match (self.call, self.fold) {
            (_, Fold::Count) => row.set_int(column, state.count as i64),
            _ if state.count == 0 => row.set_null(column),
            (Call::Avg(_), _) => row.set_float(column, self.average(state)),
            (_, Fold::Sum) if state.wraps != 0 || !data_type.range().is_some_and(fits) => {
                return Err(self.overflow(window_start));
            }
            (_, Fold::SumFloat) => row.set_float(column, state.float()),
            (_, Fold::ExtremeText(_)) => row.set_text(column, &self.texts[group as usize]),
            _ if data_type == DataType::Double => {
                row.set_float(column, from_rank(state.value as i64))
            }
            _ => row.set_exact(column, state.value),
        }
        Ok(())
    }

    fn average(&self, state: State) -> f64 {
        let sum = match self.fold {
            Fold::SumFloat => state.float(),
            _ => state.value as f64 + state.wraps as f64 * 2_f64.powi(128),
        };
        sum / (state.count as f64 * power_of_ten(self.input.data_type.scale()) as f64)
    }

    #[cold]
    fn overflow(&self, window_start: i64) -> Error {
        let start = Value::Exact(window_start.into());
        Error::Evaluation(format!(
            "overflow in `SUM({})`: the sum for the window that starts at {} does not fit {}\n  \
             help: cast the argument to a wider type, such as DOUBLE",
            self.input.name,
            start.display(DataType::Timestamp),
            self.output.1,
        ))
    }
}
