//! The interval join.

use rand::Rng;
use rand::seq::IndexedRandom;
use symbiote_model::plan::{Join, Op};
use symbiote_model::{
    Comparison, DataType, Expr, ExprKind, Interval, Operator, Schema, Value, Watermark,
};
use symbiote_operators::{Held, Home, IntervalJoin};

use crate::harness::*;

fn plan(outer: [bool; 2], lower: i64, upper: i64) -> Join {
    Join {
        marks: false,
        outer,
        keys: Vec::new(),
        time: [TIME; 2],
        lower: Interval(lower),
        upper: Interval(upper),
        conditions: Vec::new(),
        watermark_shift: match outer {
            [_, false] => [Interval(0), Interval(-upper)],
            [_, true] => [Interval(lower), Interval(0)],
        },
    }
}

/// Its only condition, if it has one, is that the left double is below the right.
fn random_plan(rng: &mut impl Rng) -> Join {
    let lower = rng.random_range(-20..10);
    let mut plan = plan(rng.random(), lower, lower + rng.random_range(0..25));
    let keys: [&[[usize; 2]]; 5] =
        [&[], &[[INT; 2]], &[[TEXT; 2], [WIDE; 2]], &[[DOUBLE; 2]], &[[INT, ID]]];
    plan.keys = keys.choose(rng).unwrap().to_vec();
    if rng.random() {
        let [left, right] = [DOUBLE, WIDTH + DOUBLE].map(|at| Expr::column(at, DataType::Double));
        let kind = ExprKind::Compare(Comparison::Less, left.into(), right.into());
        plan.conditions.push(Expr { kind, data_type: DataType::Boolean });
    }
    plan
}

fn output() -> Schema {
    schema().concat(&schema())
}

fn new_join(plan: &Join) -> IntervalJoin {
    IntervalJoin::new(plan, [&schema(); 2], &output(), BATCH_ROWS)
}

fn reader(plan: &Join) -> Reader {
    Reader::new(match plan.outer {
        [_, false] => Some(TIME),
        [false, true] => Some(WIDTH + TIME),
        [true, true] => None,
    })
}

fn matches(plan: &Join, [left, right]: [&Values; 2]) -> bool {
    let gap = number(&right[TIME]) - number(&left[TIME]);
    let below =
        matches!((&left[DOUBLE], &right[DOUBLE]), (Value::Float(a), Value::Float(b)) if a < b);
    (plan.lower.0.into()..=plan.upper.0.into()).contains(&gap)
        && plan.keys.iter().all(|&[a, b]| left[a] != Value::Null && left[a] == right[b])
        && (plan.conditions.is_empty() || below)
}

fn reference(plan: &Join, steps: &[Step]) -> Vec<Values> {
    let (lefts, rights) = (rows_of(steps, 0), rows_of(steps, 1));
    let nulls = vec![Value::Null; WIDTH];
    let mut pairs = Vec::new();
    for left in &lefts {
        let before = pairs.len();
        let all = rights.iter().map(|right| [left, right]);
        pairs.extend(all.filter(|&pair| matches(plan, pair)));
        if plan.outer[0] && pairs.len() == before {
            pairs.push([left, &nulls]);
        }
    }
    for right in &rights {
        if plan.outer[1] && !lefts.iter().any(|left| matches(plan, [left, right])) {
            pairs.push([&nulls, right]);
        }
    }
    pairs.iter().map(|[left, right]| [&left[..], right].concat()).collect()
}

#[test]
fn every_kind_of_join_agrees_with_batch_sql_however_its_inputs_interleave() {
    for seed in 0..80 {
        let rng = &mut seeded(seed);
        let (plan, steps) = (random_plan(rng), two_streams(rng, 150));
        let rows = reader(&plan).run(&mut *build(Op::Join(plan.clone()), output()), &steps);
        assert_eq!(unordered(&rows), unordered(&reference(&plan, &steps)), "seed {seed}");
    }
}

/// The device here never forgets a row. With `recheck` it reports every pair that it could form.
#[test]
fn rows_may_be_split_between_the_host_and_a_device() {
    for seed in 0..60 {
        let rng = &mut seeded(seed);
        let (plan, steps) = (random_plan(rng), two_streams(rng, 100));
        let (recheck, spilled) = (rng.random(), *[0.0, 0.3].choose(rng).unwrap());
        let (mut join, out) = (new_join(&plan), &mut reader(&plan));
        let mut device: [Vec<(Held, &Values)>; 2] = Default::default();
        for step in &steps {
            let side = step.input;
            for (row, values) in batch(&schema(), &step.rows).rows().zip(&step.rows) {
                let home = if rng.random_bool(spilled) { Home::Host } else { Home::Device };
                let arrival = join.arrive(side, row, home, out).unwrap();
                assert!(spilled > 0.0 || !arrival.probed);
                assert_eq!(join.row(side, arrival.held).value(TEXT), values[TEXT]);
                for &stored in &device[1 - side] {
                    let mut pair = [stored; 2];
                    pair[side] = (arrival.held, values);
                    if recheck || matches(&plan, pair.map(|row| row.1)) {
                        join.pair(pair.map(|row| row.0), recheck, out).unwrap();
                    }
                }
                if home == Home::Device {
                    device[side].push((arrival.held, values));
                }
            }
            join.watermark(side, step.watermark, out).unwrap();
        }
        assert_eq!(unordered(&out.rows), unordered(&reference(&plan, &steps)), "seed {seed}");
    }
}

#[test]
fn a_row_expires_when_the_watermark_is_strictly_past_its_last_match() {
    let plan = plan([true, false], 0, 5);
    let (mut join, out) = (new_join(&plan), &mut reader(&plan));
    let rows = batch(&schema(), &[row_at(10, 0), row_at(16, 0)]);
    let left = join.arrive(0, rows.row(0), Home::Host, out).unwrap();
    assert!(!left.probed);
    assert!(join.arrive(1, rows.row(1), Home::Device, out).unwrap().probed);
    join.watermark(0, Watermark::END, out).unwrap();

    join.watermark(1, Watermark::at(15), out).unwrap();
    assert!(join.holds(0, left.held) && out.rows.is_empty());
    assert_eq!(out.watermark, Watermark::at(10));

    join.watermark(1, Watermark::at(16), out).unwrap();
    assert!(!join.holds(0, left.held));
    assert_eq!(out.rows, [[row_at(10, 0), vec![Value::Null; WIDTH]].concat()]);
}

#[test]
fn a_burst_of_matches_leaves_in_bounded_batches_once_settled() {
    let mut plan = plan([false; 2], 0, 0);
    plan.conditions = vec![Expr::literal(exact(1), DataType::Boolean)];
    let (mut join, out) = (new_join(&plan), &mut reader(&plan));
    let rows = batch(&schema(), &vec![row_at(0, 0); 50]);
    for side in [0, 1] {
        for row in rows.rows() {
            join.arrive(side, row, Home::Host, out).unwrap();
        }
    }
    join.settle(out).unwrap();
    assert_eq!(out.rows.len(), 2500);
}

#[test]
fn bounds_are_exact_at_the_ends_of_time() {
    let plan = plan([true; 2], 1, i64::MAX);
    let rows = [i64::MIN, -1, 0, i64::MAX].map(|time| row_at(time, 0));
    let steps = [0, 1].map(|input| Step { input, rows: rows.to_vec(), watermark: Watermark::END });
    let rows = reader(&plan).run(&mut new_join(&plan), &steps);
    assert_eq!(unordered(&rows), unordered(&reference(&plan, &steps)));
}
