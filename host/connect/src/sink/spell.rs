//! Prints the commonest values eight digits at a time, and leaves the others to the model.

use symbiote_model::text::{print_column, print_timestamp};
use symbiote_model::{DataType, Row};

const MILLISECOND: u64 = 1_000_000;
const MINUTE: u64 = 60_000 * MILLISECOND;
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// Prints the values of one column.
#[derive(Clone, Default)]
pub struct Speller {
    /// The minute of the last time, which the next mostly shares: its start, and its text.
    minute: Option<(i64, [u8; 16])>,
    room: String,
}

impl Speller {
    /// Appends a value that is neither NULL nor text, as [`print_column`] does.
    #[inline]
    pub fn value(
        &mut self,
        out: &mut Vec<u8>,
        data_type: DataType,
        cell: u64,
        (row, column): (Row<'_>, usize),
    ) {
        let value = cell as i64;
        let printed = match data_type {
            DataType::Timestamp => self.time(out, value),
            DataType::Decimal { precision, scale }
                if precision <= 18 || row.wide(column) == value.into() =>
            {
                number(out, value, scale.into())
            }
            _ if data_type.is_integer() => number(out, value, 0),
            _ => None,
        };
        if printed.is_none() {
            self.room.clear();
            print_column(&mut self.room, row, column);
            out.extend_from_slice(self.room.as_bytes());
        }
    }

    /// Appends a time, if it is a whole millisecond.
    #[inline]
    fn time(&mut self, out: &mut Vec<u8>, time: i64) -> Option<()> {
        let (start, text) = match self.minute {
            Some((start, text)) if time >= start && time.abs_diff(start) < MINUTE => (start, text),
            _ => self.turn_to(time)?,
        };
        let past = time.abs_diff(start);
        let milliseconds = (past % MILLISECOND == 0).then_some(past / MILLISECOND)?;
        let [.., s0, s1, m0, m1, m2] = (digits(milliseconds) | ZEROS).to_le_bytes();
        out.extend_from_slice(&text);
        match milliseconds % 1000 {
            0 => out.extend_from_slice(&[b':', s0, s1, b'Z']),
            _ => out.extend_from_slice(&[b':', s0, s1, b'.', m0, m1, m2, b'Z']),
        }
        Some(())
    }

    #[inline(never)]
    fn turn_to(&mut self, time: i64) -> Option<(i64, [u8; 16])> {
        let start = time.checked_sub(time.rem_euclid(MINUTE as i64))?;
        self.room.clear();
        print_timestamp(&mut self.room, start);
        self.minute = Some((start, *self.room.as_bytes().first_chunk()?));
        self.minute
    }
}

/// Appends a number with `scale` digits after the point, if it has at most eight.
#[inline]
fn number(out: &mut Vec<u8>, value: i64, scale: usize) -> Option<()> {
    if value.unsigned_abs() >= 100_000_000 || scale >= 8 {
        return None;
    }
    if value < 0 {
        out.push(b'-');
    }
    let digits = digits(value.unsigned_abs());
    let zeros = (digits.trailing_zeros() as usize / 8).min(7 - scale);
    let mut append = |first: usize, count: usize| {
        // A copy of a known length is one move, and any other is a call.
        let end = out.len() + count;
        out.extend_from_slice(&((digits | ZEROS) >> (8 * first)).to_le_bytes());
        out.truncate(end);
    };
    append(zeros, 8 - scale - zeros);
    if scale > 0 {
        append(7 - scale, 1 + scale);
        let point = out.len() - scale - 1;
        out[point] = b'.';
    }
    Some(())
}

/// The eight digits of a value below 10^8, one in each byte, the first in the lowest.
#[inline]
fn digits(value: u64) -> u64 {
    // The halves are split side by side, and then the quarters. Each product is a division.
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (twos - tens * 10) << 8
}

/// Appends a text that is mostly one byte or none.
#[inline]
pub fn short(out: &mut Vec<u8>, text: &str) {
    match text.as_bytes() {
        [] => {}
        &[byte] => out.push(byte),
        bytes => out.extend_from_slice(bytes),
    }
}
