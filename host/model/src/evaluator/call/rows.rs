//! The loops that run a function of one row over many.

use crate::Storage;
use crate::evaluator::Node;
use crate::evaluator::vector::{FAILED, State, VALID, Vector};
use crate::function::TEXT_GROWTH;

/// A row's value, or else whether it is NULL or has failed.
pub(super) type Outcome<T> = Result<T, State>;

/// The arguments of a call on one row.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    operands: &'a [Node],
    row: usize,
}

impl<'a> Arguments<'a> {
    #[inline]
    pub fn int(self, index: usize) -> i64 {
        self.operands[index].values.ints[self.row]
    }

    #[inline]
    pub fn optional_int(self, index: usize) -> Option<i64> {
        (index < self.operands.len()).then(|| self.int(index))
    }

    #[inline]
    pub fn float(self, index: usize) -> f64 {
        self.operands[index].values.floats[self.row]
    }

    #[inline]
    pub fn text(self, index: usize) -> &'a str {
        self.operands[index].values.texts.get(self.row)
    }

    /// All that are text and not NULL.
    pub fn texts(self) -> impl Iterator<Item = &'a str> {
        let vectors = self.operands.iter().map(|operand| &operand.values);
        let is_text =
            move |it: &&Vector| it.storage() == Storage::Text && it.states[self.row] == VALID;
        vectors.filter(is_text).map(move |it| it.texts.get(self.row))
    }
}

/// The rows of a call, to be given their values in one of these ways.
pub(super) struct Rows<'a> {
    pub operands: &'a [Node],
    pub out: &'a mut Vector,
}

impl<'a> Rows<'a> {
    #[inline]
    pub fn ints<T: Into<i64>>(self, mut value: impl FnMut(Arguments<'a>) -> Outcome<T>) {
        let Self { operands, out } = self;
        for (row, (place, state)) in out.ints.iter_mut().zip(&mut out.states).enumerate() {
            let outcome =
                if *state == VALID { value(Arguments { operands, row }) } else { Err(*state) };
            (*place, *state) = outcome.map_or_else(|state| (0, state), |it| (it.into(), VALID));
        }
    }

    /// No function of doubles can fail, so this does not look at the rows' states.
    #[inline]
    pub fn floats(self, value: impl Fn(Arguments<'a>) -> f64) {
        for (row, place) in self.out.floats.iter_mut().enumerate() {
            *place = value(Arguments { operands: self.operands, row });
        }
    }

    /// Texts that are there already.
    #[inline]
    pub fn parts<T: AsRef<str>>(self, mut part: impl FnMut(Arguments<'a>) -> Outcome<T>) {
        self.try_texts(|it, out| part(it).map(|part| out.push_str(part.as_ref())));
    }

    /// Texts that are written, and are about as long as the arguments.
    #[inline]
    pub fn texts(self, mut write: impl FnMut(Arguments<'a>, &mut String)) {
        self.try_texts(|it, out| {
            write(it, out);
            Ok(())
        });
    }

    /// Texts that could be of any length, and fail at the limit.
    #[inline]
    pub fn grown(self, mut write: impl FnMut(Arguments<'a>, &mut Limited<'_>) -> Outcome<()>) {
        self.try_texts(|it, buffer| {
            let room = it.texts().map(str::len).max().unwrap_or(0) + TEXT_GROWTH;
            write(it, &mut Limited { buffer, room })
        });
    }

    #[inline]
    fn try_texts(self, mut write: impl FnMut(Arguments<'a>, &mut String) -> Outcome<()>) {
        let Self { operands, out } = self;
        for (row, state) in out.states.iter_mut().enumerate() {
            out.texts.print(|buffer| {
                let start = buffer.len();
                if *state == VALID
                    && let Err(instead) = write(Arguments { operands, row }, buffer)
                {
                    *state = instead;
                    buffer.truncate(start);
                }
            });
        }
    }
}

/// A text being written, and the bytes that it may still take.
pub(super) struct Limited<'a> {
    buffer: &'a mut String,
    room: usize,
}

impl Limited<'_> {
    #[inline]
    pub fn push(&mut self, text: &str) -> Outcome<()> {
        self.repeat(text, 1)
    }

    #[inline]
    pub fn repeat(&mut self, text: &str, times: usize) -> Outcome<()> {
        let bytes = text.len().saturating_mul(times);
        self.room = self.room.checked_sub(bytes).ok_or(FAILED)?;
        self.buffer.extend(std::iter::repeat_n(text, times.min(bytes)));
        Ok(())
    }
}
