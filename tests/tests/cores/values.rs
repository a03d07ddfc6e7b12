//! Random values that favour the edges of each width.

use rand::Rng;
use rand::seq::IndexedRandom;
use symbiote_abi::*;
use symbiote_tests::script::{Row, Script};

/// A signed value of at most `bits` bits.
pub fn value(random: &mut impl Rng, bits: u32) -> i64 {
    let bits = bits.min(*[3, 3, 8, 16, 32, 33, 52, 53, 64].choose(random).unwrap());
    let edges = [i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)];
    match random.random_range(0..8) {
        edge @ 0..2 => edges[edge],
        _ => random.random_range(edges[0]..=edges[1]),
    }
}

pub fn or_null(random: &mut impl Rng, value: i64) -> Option<i64> {
    random.random_ratio(7, 8).then_some(value)
}

/// Rows in which each column has a width of its own, and perhaps NULLs.
pub fn rows(random: &mut impl Rng, count: usize) -> Vec<Row> {
    let mut rows = vec![Row::default(); count];
    for slot in 0..SLOTS {
        let bits = 8 << random.random_range(0..if slot < WIDE_SLOTS { 4 } else { 3 });
        let has_nulls = random.random();
        for row in &mut rows {
            let value = value(random, bits);
            row.slots[slot] = if has_nulls { or_null(random, value) } else { Some(value) };
        }
    }
    if random.random() {
        for row in &mut rows {
            row.tag = Tag { side: random.random(), pane: random.random_range(0..=HOST_PANE) };
        }
    }
    rows
}

/// Sends rows in frames of random lengths.
pub fn send(random: &mut impl Rng, script: &mut Script, mut rows: &[Row]) {
    while !rows.is_empty() {
        let longest = *[1, 20, 300].choose(random).unwrap();
        let (frame, rest) = rows.split_at(random.random_range(1..=longest.min(rows.len())));
        script.rows(frame);
        rows = rest;
    }
}
