//! However often their states are merged and shared out anew, workers give one operator's rows.

mod combine;
mod nodes;
mod router;
mod team;

use rand::Rng;
use symbiote_model::plan::{Node, Op, Route};
use symbiote_model::{Error, Stored, Watermark};
use symbiote_operators::{merge_states, share_state};

use crate::harness::*;
use crate::stateful;
use team::Team;

#[test]
fn every_operator_goes_on_anywhere_with_any_number_of_workers() {
    for (index, node) in nodes::all().iter().enumerate() {
        for seed in 0..3 {
            let rng = &mut seeded(seed + 100 * index as u64);
            let (routes, steps) = (nodes::routes(rng, node), nodes::steps(rng, node));
            let mut team = Team::new(node, &routes, 3);
            for step in steps.chunks(1) {
                team.feed(step);
                if rng.random_ratio(1, 2) || step[0].watermark == Watermark::END {
                    let counts = [rng.random_range(1..=4), rng.random_range(1..=4)];
                    team.regroup(&counts[..rng.random_range(1..=2)]);
                }
            }
            assert_same_as_one(node, &routes, &steps, team);
        }
    }
}

#[test]
fn a_row_that_one_operator_had_yet_to_decide_goes_to_the_worker_of_its_key() {
    let (rng, routes) = (&mut seeded(0), [Route::Key(vec![TEXT])]);
    for node in stateful::kinds().map(stateful::node_of) {
        let steps = stateful::in_steps(&stateful::sorted_rows(rng, &[TEXT])[..60], || 3);
        for (before, after) in (0..steps.len()).map(|at| steps.split_at(at)) {
            let mut team = Team::new(&node, &routes, 1);
            team.feed(before);
            team.regroup(&[2, 3]);
            team.feed(after);
            assert_same_as_one(&node, &routes, &steps, team);
        }
    }
}

#[test]
fn a_damaged_state_never_causes_a_panic_and_a_short_one_is_refused() {
    let rng = &mut seeded(0);
    for node in &nodes::all() {
        let (routes, steps) = (nodes::routes(rng, node), nodes::steps(rng, node));
        let mut team = Team::new(node, &routes, 2);
        team.feed(&steps[..steps.len() / 3]);
        let (states, merge) = (team.save(), |it: &[Stored]| merge_states(node, &routes, it));
        let Stored(bytes) = merge(&states).unwrap();
        let outcomes = |state: Stored| {
            let shared = share_state(node, &routes, &state, 3).map(drop);
            [shared, merge(&[states[0].clone(), state]).map(drop)]
        };
        for _ in 0..20 {
            let (mut damaged, at) = (bytes.clone(), rng.random_range(0..bytes.len()));
            damaged[at] ^= 1 << rng.random_range(0..8);
            for outcome in outcomes(Stored(damaged)) {
                assert!(matches!(outcome, Ok(()) | Err(Error::Checkpoint(_))));
            }
            for outcome in outcomes(Stored(bytes[..at].into())) {
                assert!(matches!(outcome, Err(Error::Checkpoint(_))));
            }
        }
        assert!(merge(&[]).is_err() && merge_states(node, &[], &states).is_err());
    }
}

fn assert_same_as_one(node: &Node, routes: &[Route], steps: &[Step], team: Team) {
    let mut one = Team::new(node, routes, 1);
    one.feed(steps);
    let [mut rows, mut expected] = [team, one].map(Team::rows);
    assert!(!expected.is_empty(), "{:?}", node.op);
    if let (Op::Order(_), [Route::Key(columns)]) = (&node.op, routes) {
        // The rows of each key must be in order.
        for rows in [&mut rows, &mut expected] {
            rows.sort_by(|a, b| stateful::naive::compare(a, b, columns));
        }
        assert_eq!(rows, expected, "{:?}", node.op);
    } else {
        assert_eq!(unordered(&rows), unordered(&expected), "{:?} by {routes:?}", node.op);
    }
}
