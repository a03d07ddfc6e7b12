//! The values of a generator's columns. Each depends only on the seed, its column and its row.

use std::ops::Range;

use symbiote_model::generator::Field;
use symbiote_model::number::power_of_ten;
use symbiote_model::text::print_exact;
use symbiote_model::{DataType, RowBatch, text_cell};

use super::schedule::Times;

const DIGITS: &[u8; 16] = b"0123456789abcdef";

pub struct Values {
    field: Field,
    key: u64,
}

impl Values {
    pub fn new(field: Field, seed: u64, declared_column: usize) -> Self {
        Self { field, key: draw(draw(0, seed), declared_column as u64) }
    }

    /// Fills a column of a batch that has one row for each of these numbers.
    pub fn fill(&self, batch: &mut RowBatch, column: usize, rows: Range<u64>, mut times: Times) {
        let draws = rows.clone().map(|row| draw(self.key, row));
        match self.field {
            Field::Time => batch.set_cells(column, 0, rows.map(|_| Some(times.advance() as u64))),
            Field::Sequence(first, last) => {
                fill_counted(batch, column, sequence(first, last, rows));
            }
            Field::Exact(least, greatest) => fill_exact(batch, column, draws, least, greatest),
            Field::Float(least, greatest) => {
                let shares = draws.map(|bits| (bits >> 11) as f64 / (1_u64 << 53) as f64);
                let values = shares.map(|share| least * (1.0 - share) + greatest * share);
                let values = values.map(|value| value.clamp(least, greatest));
                batch.set_cells(column, 0, values.map(|value| Some(value.to_bits())));
            }
            Field::Text(length) => fill_text(batch, column, draws, length),
        }
    }
}

/// Output `index` of SplitMix64 from the state `key`. Unlike a crate's, it starts anywhere at once.
#[inline]
fn draw(key: u64, index: u64) -> u64 {
    let bits = key.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

fn sequence(first: i64, last: i64, rows: Range<u64>) -> impl Iterator<Item = i64> {
    let length = last.abs_diff(first).checked_add(1);
    let mut next = first.wrapping_add_unsigned(length.map_or(rows.start, |it| rows.start % it));
    rows.map(move |_| {
        let value = next;
        next = if value == last { first } else { value + 1 };
        value
    })
}

fn fill_counted(batch: &mut RowBatch, column: usize, numbers: impl Iterator<Item = i64>) {
    match batch.schema().data_type(column) {
        DataType::Double => {
            batch.set_cells(column, 0, numbers.map(|it| Some((it as f64).to_bits())));
        }
        DataType::Varchar => {
            let mut text = String::new();
            for (row, number) in numbers.enumerate() {
                text.clear();
                print_exact(&mut text, number.into(), DataType::BigInt);
                batch.row_mut(row).set_text(column, &text);
            }
        }
        DataType::Decimal { scale, .. } => {
            let one = power_of_ten(scale);
            batch.set_exacts(column, 0, numbers.map(|it| Some(i128::from(it) * one)));
        }
        _ => batch.set_cells(column, 0, numbers.map(|it| Some(it as u64))),
    }
}

fn fill_exact(
    batch: &mut RowBatch,
    column: usize,
    draws: impl Iterator<Item = u64>,
    least: i128,
    greatest: i128,
) {
    let choices = greatest.abs_diff(least) + 1;
    let value = |offset| Some(least.wrapping_add_unsigned(offset));
    if choices <= 1 << 64 {
        batch.set_exacts(column, 0, draws.map(|bits| value((u128::from(bits) * choices) >> 64)));
    } else {
        let wide = |bits| u128::from(bits) << 64 | u128::from(draw(bits, 0));
        batch.set_exacts(column, 0, draws.map(|bits| value(wide(bits) % choices)));
    }
}

fn fill_text(batch: &mut RowBatch, column: usize, draws: impl Iterator<Item = u64>, length: usize) {
    let mut text = vec![0; batch.len() * length];
    for (value, key) in text.chunks_exact_mut(length).zip(draws) {
        for (index, digits) in value.chunks_mut(16).enumerate() {
            let bits = draw(key, index as u64);
            for (place, digit) in digits.iter_mut().enumerate() {
                *digit = DIGITS[(bits >> (4 * place)) as usize % 16];
            }
        }
    }
    let starts = (batch.text_bytes()..).step_by(length).take(batch.len());
    batch.push_text(str::from_utf8(&text).expect("digits are ASCII"));
    batch.set_cells(column, 0, starts.map(|start| Some(text_cell(start, length))));
}
