//! Changes, fusion and latest values. Each is stopped and resumed at random as it runs.

pub mod naive;

use rand::Rng;
use symbiote_model::plan::{Changes, Deadband, Fuse, Latest, Node, Op, Port, Tagged};
use symbiote_model::{Error, Interval, Stored, Value, Watermark};

use crate::harness::*;
use crate::saved::lives::Life;

/// What each of [`kinds`] first saved, half way through [`fixed_steps`]. It is never written again.
const FIXTURE: &[u8] = include_bytes!("stateful/version-1.bin");
const KEYS: [&[usize]; 4] = [&[], &[INT], &[DOUBLE], &[TEXT, WIDE]];
const PORTS: [&[usize]; 3] = [&[INT, TIME], &[DOUBLE, WIDE], &[TEXT]];
const TAG: usize = ID;

fn tagged(keys: &[usize], mandatory: usize) -> Tagged {
    let port = |(at, columns): (usize, &[usize])| Port {
        name: format!("p{at}"),
        is_optional: at >= mandatory,
        columns: columns.to_vec(),
    };
    let ports = PORTS.into_iter().enumerate().map(port).collect();
    Tagged { time: TIME, keys: keys.to_vec(), tag: TAG, ports }
}

pub fn node_of(op: Op) -> Node {
    let (Op::Fuse(Fuse { inputs, .. }) | Op::Latest(Latest { inputs, .. })) = &op else {
        return node(op, schema());
    };
    let columns = [&[TIME], &inputs.keys[..], &PORTS.concat()].concat();
    node(op, schema_of(columns.into_iter().map(|column| schema().data_type(column))))
}

/// Rows as a sort by time, key and tag gives them, with several at most times.
pub fn sorted_rows(rng: &mut impl Rng, keys: &[usize]) -> Vec<Values> {
    let mut rows = rows_of(&stream(rng, 0, 300), 0);
    for row in &mut rows {
        (row[TIME], row[TAG]) = (exact(number(&row[TIME]) / 3), exact(rng.random_range(0..3)));
    }
    let columns = [&[TIME], keys, &[TAG]].concat();
    rows.sort_by(|a, b| naive::compare(a, b, &columns));
    rows
}

/// Batches that end anywhere, even within one time and key.
pub fn in_steps(rows: &[Values], mut next_length: impl FnMut() -> usize) -> Vec<Step> {
    let (mut rest, mut steps) = (rows, Vec::new());
    while !rest.is_empty() {
        let length = next_length().min(rest.len());
        let rows = rest.split_off(..length).unwrap().to_vec();
        let next = rest.first().map(|row| Watermark::at(number(&row[TIME]) as i64));
        steps.push(Step { input: 0, rows, watermark: next.unwrap_or(Watermark::END) });
    }
    steps
}

/// Compares an operator's rows with those of the naive one, and gives how many there are.
fn check(op: Op, rows: &[Values], rng: &mut impl Rng) -> usize {
    let (expected, node) = (naive::run(&op, rows), node_of(op));
    let mut life = Life::new(&node, 1);
    for step in in_steps(rows, || rng.random_range(1..=BATCH_ROWS)).chunks(1) {
        life.feed(step);
        if rng.random_ratio(1, 3) {
            let state = life.save();
            life = life.resume(&node, 1, &state);
        }
    }
    assert_eq!(life.rows(), expected, "{:?}", node.op);
    expected.len()
}

#[test]
fn changes_passes_what_differs_from_the_last_row_that_it_passed() {
    let compared: [(&[usize], _); 6] = [
        (&[DOUBLE], None),
        (&[TEXT, INT], None),
        (&[INT], Some(Deadband::Exact(2))),
        (&[TIME], Some(Deadband::Exact(5))),
        (&[WIDE], Some(Deadband::Exact(2 << 70))),
        (&[DOUBLE], Some(Deadband::Float(2.25))),
    ];
    for (seed, keys) in (0..).zip(KEYS) {
        let rng = &mut seeded(seed);
        let rows = sorted_rows(rng, &[]);
        for (values, deadband) in compared {
            let plan = Changes { keys: keys.to_vec(), values: values.to_vec(), deadband };
            assert!((2..rows.len()).contains(&check(Op::Changes(plan), &rows, rng)));
        }
    }
}

#[test]
fn a_deadband_copes_with_the_ends_of_a_type() {
    let passed = |column: usize, deadband, values: &[Value]| {
        let plan = Changes { keys: Vec::new(), values: vec![column], deadband: Some(deadband) };
        let row = |(at, value): (i64, &Value)| {
            let mut row = row_at(at, 0);
            row[column] = value.clone();
            row
        };
        let rows: Vec<_> = (0..).zip(values).map(row).collect();
        let operator = &mut *build(Op::Changes(plan), schema());
        let rows = Reader::new(None).run(operator, &in_steps(&rows, || 3));
        rows.iter().map(|row| number(&row[TIME])).collect::<Vec<_>>()
    };
    let doubles = [f64::NAN, f64::NAN, 1.0, f64::INFINITY, f64::INFINITY, f64::NAN];
    assert_eq!(passed(DOUBLE, Deadband::Float(1.0), &doubles.map(Value::Float)), [0, 2, 3, 5]);
    let most = 10_i128.pow(38) - 1;
    assert_eq!(passed(WIDE, Deadband::Exact(most), &[most, 1, -most].map(exact)), [0, 2]);
}

#[test]
fn fuse_combines_the_newest_rows_that_wait_and_uses_them_up() {
    let mut results = 0;
    for (seed, keys) in (0..).zip(KEYS) {
        let rng = &mut seeded(seed);
        let rows = sorted_rows(rng, keys);
        for (mandatory, threshold) in [(3, 0), (2, 0), (1, 1), (0, 1), (0, 2)] {
            for tolerance in [None, Some(0), Some(4), Some(i64::MAX)].map(|it| it.map(Interval)) {
                let plan = Fuse { inputs: tagged(keys, mandatory), threshold, tolerance };
                results += check(Op::Fuse(plan), &rows, rng);
            }
        }
    }
    assert!(results > 2000, "only {results} rows were fused");
}

#[test]
fn latest_gives_one_row_for_each_time_and_key_at_which_a_value_changed() {
    for (seed, keys) in (0..).zip(KEYS) {
        let rng = &mut seeded(seed);
        let rows = sorted_rows(rng, keys);
        for (mandatory, values) in [(3, vec![INT, DOUBLE, WIDE, TEXT]), (0, vec![INT, TEXT])] {
            let plan = Latest { inputs: tagged(keys, mandatory), values };
            assert!(check(Op::Latest(plan), &rows, rng) > 20);
        }
    }
}

#[test]
fn fuse_forgets_a_key_whose_rows_are_used_up_or_too_old() {
    let held_after = |mandatory, tolerance, rows: i64| {
        let plan = Fuse { inputs: tagged(&[INT], mandatory), threshold: 0, tolerance };
        let row = |id| [&row_at(id, id)[..TAG], &[exact(0)]].concat();
        let steps = in_steps(&Vec::from_iter((0..rows).map(row)), || BATCH_ROWS);
        let mut operator = symbiote_operators::build(&node_of(Op::Fuse(plan)), BATCH_ROWS).unwrap();
        Reader::new(Some(TIME)).run(&mut *operator, &steps);
        operator.held_bytes()
    };
    for (mandatory, tolerance) in [(1, None), (2, Some(Interval(10)))] {
        assert!(held_after(mandatory, tolerance, 2000) < 2 * held_after(mandatory, tolerance, 100));
    }
    assert!(held_after(2, None, 2000) > 10 * held_after(2, None, 100));
}

pub fn kinds() -> [Op; 3] {
    kinds_by(&[TEXT])
}

pub fn kinds_by(keys: &[usize]) -> [Op; 3] {
    let (inputs, values) = (tagged(keys, 2), vec![INT, DOUBLE]);
    [
        Op::Changes(Changes { keys: keys.into(), values: values.clone(), deadband: None }),
        Op::Fuse(Fuse { inputs: inputs.clone(), threshold: 0, tolerance: Some(Interval(2)) }),
        Op::Latest(Latest { inputs, values }),
    ]
}

/// Sorted rows that owe nothing to a generator of random numbers, which may change.
fn fixed_steps() -> Vec<Step> {
    let row = |id: i64| {
        let mut row = row_at(id / 4, id / 5);
        row[TEXT] = Value::Text(["a", "é"][id as usize / 2 % 2].into());
        (row[DOUBLE], row[TAG]) = (Value::Float((id / 7) as f64), exact(id % 2 + id / 4 % 2));
        row
    };
    in_steps(&Vec::from_iter((0..26).map(row)), || BATCH_ROWS)
}

#[test]
fn what_was_first_saved_still_resumes_and_a_part_of_it_is_refused() {
    let (states, steps) = (Stored(FIXTURE.into()).read::<Vec<Stored>>().unwrap(), fixed_steps());
    assert_eq!(states.len(), kinds().len());
    for (op, state) in kinds().into_iter().zip(states) {
        let (expected, node) = (naive::run(&op, &rows_of(&steps, 0)), node_of(op));
        let mut life = Life::new(&node, 1);
        life.feed(&steps[..1]);
        let mut life = life.resume(&node, 1, &state);
        life.feed(&steps[1..]);
        assert_eq!(life.rows(), expected);
        for length in 0..state.0.len() {
            let mut operator = symbiote_operators::build(&node, BATCH_ROWS).unwrap();
            let restored = operator.restore(&Stored(state.0[..length].into()));
            assert!(matches!(restored, Err(Error::Checkpoint(_))));
        }
    }
}
