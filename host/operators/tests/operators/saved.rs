//! Saving and restoring: however often an operator starts anew, it gives the same rows.

pub mod lives;
pub mod nodes;

use rand::Rng;
use symbiote_model::plan::{Node, Op};
use symbiote_model::{Error, Stored, Value, Watermark};

use crate::harness::*;
use lives::Life;

/// What version 1 saved for each node after [`FIXED_STEPS`]. It must never be written again.
const FIXTURE: &[u8] = include_bytes!("saved/version-1.bin");
const FIXED_STEPS: usize = 5;

#[test]
fn every_operator_resumes_anywhere_in_any_number_of_shares() {
    for (index, node) in nodes::all().iter().enumerate() {
        for seed in 0..6 {
            let rng = &mut seeded(seed + 100 * index as u64);
            let (steps, mut life) = (random_steps(rng, node, 120), Life::new(node, 2));
            for step in steps.chunks(1) {
                life.feed(step);
                let state = life.save();
                if rng.random_ratio(1, 3) || step[0].watermark == Watermark::END {
                    life = life.resume(node, rng.random_range(1..=3), &state);
                }
            }
            assert_same_as_unbroken(node, &steps, life);
        }
    }
}

#[test]
fn what_version_1_saved_still_resumes() {
    let (states, nodes) = (Stored(FIXTURE.into()).read::<Vec<Stored>>().unwrap(), nodes::all());
    assert_eq!(states.len(), nodes.len());
    for (node, state) in nodes.iter().zip(states) {
        let (steps, mut life) = (fixed_steps(node), Life::new(node, 1));
        life.feed(&steps[..FIXED_STEPS]);
        let mut life = life.resume(node, 1, &state);
        life.feed(&steps[FIXED_STEPS..]);
        assert_same_as_unbroken(node, &steps, life);
    }
}

#[test]
fn a_damaged_state_never_causes_a_panic_and_a_short_one_is_refused() {
    let (states, rng) = (Stored(FIXTURE.into()).read::<Vec<Stored>>().unwrap(), &mut seeded(0));
    for (node, Stored(bytes)) in nodes::all().iter().zip(states) {
        let restore = |bytes: Vec<u8>| {
            symbiote_operators::build(node, BATCH_ROWS).unwrap().restore(&Stored(bytes))
        };
        for _ in 0..100 {
            let (mut damaged, at) = (bytes.clone(), rng.random_range(0..bytes.len()));
            damaged[at] ^= 1 << rng.random_range(0..8);
            assert!(matches!(restore(damaged), Ok(()) | Err(Error::Checkpoint(_))));
            assert!(matches!(restore(bytes[..at].into()), Err(Error::Checkpoint(_))));
        }
    }
}

fn assert_same_as_unbroken(node: &Node, steps: &[Step], resumed: Life) {
    let mut unbroken = Life::new(node, 1);
    unbroken.feed(steps);
    let (rows, expected) = (resumed.rows(), unbroken.rows());
    assert!(!expected.is_empty());
    if matches!(node.op, Op::BoundedSort(_) | Op::Order(_) | Op::Sessions(_)) {
        assert_eq!(rows, expected, "{:?}", node.op);
    } else {
        assert_eq!(unordered(&rows), unordered(&expected), "{:?}", node.op);
    }
}

pub fn random_steps(rng: &mut impl Rng, node: &Node, rows: usize) -> Vec<Step> {
    let mut steps = two_streams(rng, rows);
    steps.retain(|step| step.input < node.inputs.len());
    if !nodes::needs_order(node) {
        return steps;
    }
    let mut held = [Vec::new(), Vec::new()];
    for Step { input, rows, watermark } in &mut steps {
        let held = &mut held[*input];
        held.append(rows);
        held.sort_by_key(|row| number(&row[TIME]));
        rows.extend(held.extract_if(.., |row| number(&row[TIME]) < watermark.time().into()));
    }
    steps
}

/// Sorted rows that owe nothing to a generator of random numbers, which may change.
fn fixed_steps(node: &Node) -> Vec<Step> {
    let row = |id: i64| {
        let mut row = row_at(2 * id, id % 3);
        row[TEXT] = Value::Text(["a", "é"][id as usize % 2].into());
        row[DOUBLE] = Value::Float((id % 5) as f64 / 4.0);
        (row[WIDE], row[ID]) = (exact(i128::from(id % 4) << 70), exact(id));
        row
    };
    let inputs = node.inputs.len();
    let step = |index: usize| {
        let (input, first) = (index % inputs, (index / inputs) as i64 * 4);
        let watermark = if first == 32 { Watermark::END } else { Watermark::at(2 * first + 7) };
        Step { input, rows: (first..first + 4).map(row).collect(), watermark }
    };
    (0..9 * inputs).map(step).collect()
}
