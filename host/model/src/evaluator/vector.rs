//! The values of one step of an expression, for many rows.

use super::Rows;
use crate::{DataType, RowBatch, Storage, Value, lockstep};

/// What a row has in place of a value, if anything. The `|` of operands' states is their result's.
pub(super) type State = u8;
pub(super) const VALID: State = 0;
pub(super) const NULL: State = 1;
/// It counts for more than [`NULL`], when both are set.
pub(super) const FAILED: State = 2;

/// A column of values, in the buffer for its type's storage. One that is not valid is arbitrary.
pub(super) struct Vector {
    pub data_type: DataType,
    pub states: Vec<State>,
    pub ints: Vec<i64>,
    pub wides: Vec<i128>,
    pub floats: Vec<f64>,
    pub texts: Texts,
}

impl Vector {
    pub fn new(data_type: DataType) -> Self {
        Self {
            data_type,
            states: Vec::new(),
            ints: Vec::new(),
            wides: Vec::new(),
            floats: Vec::new(),
            texts: Texts::default(),
        }
    }

    pub fn storage(&self) -> Storage {
        self.data_type.storage()
    }

    /// Makes room for a step to overwrite.
    pub fn resize(&mut self, rows: usize) {
        self.states.resize(rows, VALID);
        match self.storage() {
            Storage::Int => self.ints.resize(rows, 0),
            Storage::Wide => self.wides.resize(rows, 0),
            Storage::Float => self.floats.resize(rows, 0.0),
            Storage::Text => self.texts.clear(),
        }
    }

    /// Exact values of either width, in 128 bits.
    pub fn widened(&mut self) -> &[i128] {
        if self.storage() == Storage::Int {
            self.wides.clear();
            let wides = self.ints.iter().map(|&value| i128::from(value));
            self.wides.extend(wides);
        }
        &self.wides
    }

    /// Sets exact values of either width. A valid row fails if it has none that the type allows.
    pub fn set_exact(&mut self, values: impl Iterator<Item = Option<i128>>) {
        let range = self.data_type.range().expect("the type is exact");
        let values = values.map(|value| value.filter(|value| range.contains(value)));
        match self.storage() {
            Storage::Wide => store(&mut self.wides, &mut self.states, values),
            _ => {
                let values = values.map(|value| value.map(|value| value as i64));
                store(&mut self.ints, &mut self.states, values);
            }
        }
    }

    /// Makes each row NULL or failed where either operand is, and otherwise valid.
    pub fn inherit(&mut self, a: &Self, b: &Self) {
        let states = a.states.iter().zip(&b.states).map(|(a, b)| a | b);
        assign(&mut self.states, states);
    }

    pub fn fill(&mut self, value: &Value) {
        let state = if *value == Value::Null { NULL } else { VALID };
        self.states.fill(state);
        match (value, self.storage()) {
            (Value::Exact(value), Storage::Wide) => self.wides.fill(*value),
            (Value::Exact(value), _) => self.ints.fill(*value as i64),
            (Value::Float(value), _) => self.floats.fill(*value),
            (Value::Text(value), _) => self.texts.repeat(value, self.states.len()),
            (Value::Null, _) => self.texts.repeat("", self.states.len()),
        }
    }

    /// Reads a column of the picked rows.
    pub fn gather(&mut self, rows: &impl Rows, picks: &[u32], column: usize) {
        let located = picks.iter().map(|&pick| rows.locate(pick as usize, column));
        let (cells, states) = (rows.cells(picks, column), &mut self.states);
        match self.data_type.storage() {
            Storage::Int => load(&mut self.ints, states, cells.map(|it| Some(it? as i64))),
            Storage::Float => {
                load(&mut self.floats, states, cells.map(|it| it.map(f64::from_bits)))
            }
            Storage::Wide => {
                let values = located.map(|(row, at)| (!row.is_null(at)).then(|| row.wide(at)));
                load(&mut self.wides, states, values);
            }
            Storage::Text => {
                for (state, (row, column)) in states.iter_mut().zip(located) {
                    *state = row.is_null(column).into();
                    self.texts.push(row.text(column));
                }
            }
        }
    }

    /// Writes a column of the rows of `batch` from `first` on.
    pub fn scatter(&self, batch: &mut RowBatch, first: usize, column: usize) {
        let states = &self.states;
        match self.storage() {
            Storage::Int => batch.set_cells(column, first, valid(states, |i| self.ints[i] as u64)),
            Storage::Float => {
                batch.set_cells(column, first, valid(states, |i| self.floats[i].to_bits()));
            }
            Storage::Wide => batch.set_wides(column, first, valid(states, |i| self.wides[i])),
            Storage::Text => batch.set_texts(column, first, valid(states, |i| self.texts.get(i))),
        }
    }

    pub fn failed(&self, row: usize) -> bool {
        self.states[row] & FAILED != 0
    }

    pub fn first_failed(&self) -> Option<usize> {
        // The fold vectorises, and nearly always spares the search.
        let any = self.states.iter().fold(VALID, |all, state| all | state) & FAILED != 0;
        any.then(|| (0..self.states.len()).find(|&row| self.failed(row)))?
    }

    pub fn value(&self, row: usize) -> Value {
        match self.storage() {
            _ if self.states[row] != VALID => Value::Null,
            Storage::Int => Value::Exact(self.ints[row].into()),
            Storage::Wide => Value::Exact(self.wides[row]),
            Storage::Float => Value::Float(self.floats[row]),
            Storage::Text => Value::Text(self.texts.get(row).to_owned()),
        }
    }
}

/// Overwrites a buffer.
#[inline]
pub(super) fn assign<T>(buffer: &mut [T], values: impl Iterator<Item = T>) {
    for (place, value) in buffer.iter_mut().zip(values) {
        *place = value;
    }
}

/// Overwrites a buffer, and fails each valid row that has no value.
#[inline]
pub(super) fn store<T: Default>(
    buffer: &mut [T],
    states: &mut [State],
    values: impl Iterator<Item = Option<T>>,
) {
    lockstep(buffer.iter_mut().zip(states), values, |(place, state), value| {
        *state |= FAILED * State::from(value.is_none() & (*state == VALID));
        *place = value.unwrap_or_default();
    });
}

#[inline]
fn load<T: Default>(
    buffer: &mut [T],
    states: &mut [State],
    values: impl Iterator<Item = Option<T>>,
) {
    lockstep(buffer.iter_mut().zip(states), values, |(place, state), value| {
        *state = value.is_none().into();
        *place = value.unwrap_or_default();
    });
}

/// The value of each row that is valid.
#[inline]
fn valid<T>(states: &[State], value: impl Fn(usize) -> T) -> impl Iterator<Item = Option<T>> {
    states.iter().enumerate().map(move |(row, &state)| (state == VALID).then(|| value(row)))
}

/// Texts in one buffer.
#[derive(Default)]
pub(super) struct Texts {
    buffer: String,
    spans: Vec<(usize, usize)>,
}

impl Texts {
    fn clear(&mut self) {
        self.buffer.clear();
        self.spans.clear();
    }

    fn repeat(&mut self, text: &str, rows: usize) {
        self.buffer.push_str(text);
        self.spans.resize(rows, (0, text.len()));
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        self.print(|buffer| buffer.push_str(text));
    }

    /// Adds the text that `print` appends.
    #[inline]
    pub fn print(&mut self, print: impl FnOnce(&mut String)) {
        let start = self.buffer.len();
        print(&mut self.buffer);
        self.spans.push((start, self.buffer.len()));
    }

    #[inline]
    pub fn get(&self, row: usize) -> &str {
        let (start, end) = self.spans[row];
        &self.buffer[start..end]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.spans.len()).map(|row| self.get(row))
    }
}
