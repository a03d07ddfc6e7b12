//! Partials and their combiner, against the whole aggregate.

use std::sync::Arc;

use rand::Rng;
use symbiote_model::plan::Call::{self, Avg, Count, CountDistinct, CountRows, Max, Min, Sum};
use symbiote_model::plan::{Aggregate, Input, Node, Op, Totals};
use symbiote_model::{
    DataType, Downstream, Interval, Operator, Result, RowBatch, Stored, Watermark, Window,
};
use symbiote_operators::PartialLayout;

use crate::harness::*;

const CALLS: [Call; 11] = [
    Avg(INT),
    CountRows,
    Count(TEXT),
    Count(INT),
    Sum(INT),
    Sum(DOUBLE),
    Avg(DOUBLE),
    Min(INT),
    Max(DOUBLE),
    Min(WIDE),
    Max(TEXT),
];

/// An aggregate by slide and size, or else totals. An exact sum has the type `sum`.
fn aggregate(window: Option<[i64; 2]>, keys: &[usize], calls: &[Call], sum: DataType) -> Node {
    let given = calls.iter().map(|call| match *call {
        Sum(DOUBLE) | Avg(_) => DataType::Double,
        Sum(_) => sum,
        Min(column) | Max(column) => schema().data_type(column),
        _ => DataType::BigInt,
    });
    let edges = window.iter().flat_map(|_| [DataType::Timestamp; 2]);
    let output = schema_of(edges.chain(keys.iter().map(|&it| schema().data_type(it))).chain(given));
    let (keys, calls) = (keys.to_vec(), calls.to_vec());
    let op = match window.map(|[slide, size]| Window::new(Interval(slide), Interval(size))) {
        Some(window) => Op::Aggregate(Aggregate { time: TIME, window, keys, calls }),
        None => Op::Totals(Totals { keys, calls }),
    };
    node(op, output)
}

/// Workers that take batches in turn, and the combiner of their partials.
struct Divided {
    partial: Node,
    workers: Vec<Box<dyn Operator>>,
    combiner: Box<dyn Operator>,
}

/// The whole, and its division. Every slide here is made of panes that last 2.
fn both(window: Option<[i64; 2]>, keys: &[usize], calls: &[Call]) -> [Box<dyn Operator>; 2] {
    let whole = aggregate(window, keys, calls, DataType::BigInt);
    let calls = PartialLayout::of(&whole).unwrap().calls;
    let sum = DataType::Decimal { precision: 38, scale: 0 };
    let partial = aggregate(window.map(|_| [2, 2]), keys, &calls, sum);
    let inputs = vec![Input { node: 0, schema: partial.schema.clone() }];
    let combine = Node { op: Op::Combine(whole.clone().into()), inputs, ..whole.clone() };
    let workers = (0..3).map(|_| built(&partial)).collect();
    [built(&whole), Box::new(Divided { partial, workers, combiner: built(&combine) })]
}

fn built(node: &Node) -> Box<dyn Operator> {
    symbiote_operators::build(node, BATCH_ROWS).unwrap()
}

impl Divided {
    fn pass(&mut self, watermark: Watermark) -> Result<()> {
        let out = &mut Combining(&mut *self.combiner);
        self.workers.iter_mut().try_for_each(|worker| worker.watermark(0, watermark, out))
    }
}

impl Operator for Divided {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, _: &mut dyn Downstream) -> Result<()> {
        self.workers.rotate_left(1);
        self.workers[0].rows(0, batch, &mut Combining(&mut *self.combiner))
    }

    fn watermark(&mut self, _: usize, to: Watermark, out: &mut dyn Downstream) -> Result<()> {
        self.pass(to)?;
        self.combiner.watermark(0, to, out)
    }

    /// The workers hand over their open panes, and start afresh.
    fn save(&mut self) -> Result<Stored> {
        self.pass(Watermark::END)?;
        self.workers.fill_with(|| built(&self.partial));
        self.combiner.save()
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        self.combiner.restore(state)
    }
}

/// Hands rows to the combiner, which gives none until a watermark.
struct Combining<'a>(&'a mut dyn Operator);

impl Downstream for Combining<'_> {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        self.0.rows(0, batch, &mut symbiote_operators::Mute)
    }

    fn watermark(&mut self, _: Watermark) -> Result<()> {
        Ok(())
    }
}

#[test]
fn a_combiner_gives_what_the_whole_gives_and_either_resumes_the_other() {
    let windows = [None, Some([2, 2]), Some([8, 8]), Some([4, 16]), Some([6, 20])];
    for (seed, window) in (0..).zip(windows) {
        for keys in [&[][..], &[INT], &[DOUBLE, TEXT]] {
            let rng = &mut seeded(seed + 10 * keys.len() as u64);
            let [mut whole, mut tested] = both(window, keys, &CALLS);
            let [mut expected, mut reader] = [Reader::new(None), Reader::new(None)];
            for step in stream(rng, 0, 100) {
                expected.feed(&mut *whole, &step).unwrap();
                reader.feed(&mut *tested, &step).unwrap();
                assert_eq!(reader.watermark, expected.watermark);
                assert_eq!(reader.rows.len(), expected.rows.len());
                if rng.random_ratio(1, 3) {
                    let (state, [one, divided]) = (tested.save(), both(window, keys, &CALLS));
                    tested = if rng.random_ratio(1, 3) { one } else { divided };
                    tested.restore(&state.unwrap()).unwrap();
                }
            }
            assert!(!expected.rows.is_empty());
            assert_eq!(unordered(&reader.rows), unordered(&expected.rows));
        }
    }
}

#[test]
fn totals_with_no_key_give_one_row_for_no_input() {
    let end = [Step { input: 0, rows: Vec::new(), watermark: Watermark::END }];
    let [whole, divided] =
        both(None, &[], &CALLS).map(|mut it| Reader::new(None).run(&mut *it, &end));
    assert_eq!((divided.len(), divided), (1, whole));
}

#[test]
fn only_the_final_sum_overflows_and_with_the_same_message() {
    for window in [None, Some([4, 8])] {
        for (last, fits) in [(-i64::MAX, true), (0, false)] {
            let outcome = |mut operator: Box<dyn Operator>| {
                let step = |values: &[i64], watermark| {
                    let rows = values.iter().map(|&it| row_at(0, it)).collect();
                    Step { input: 0, rows, watermark }
                };
                let mut reader = Reader::new(None);
                reader.feed(&mut *operator, &step(&[i64::MAX; 2], Watermark::at(0))).unwrap();
                let end = reader.feed(&mut *operator, &step(&[last], Watermark::END));
                end.map(|()| reader.rows).map_err(|error| error.to_string())
            };
            let [whole, divided] = both(window, &[], &[Sum(INT)]).map(outcome);
            assert_eq!((divided.is_ok(), divided), (fits, whole));
        }
    }
}

#[test]
fn calls_share_partials_and_some_have_none() {
    let of = |calls: &[Call]| Some(PartialLayout::of(&aggregate(None, &[], calls, DECIMAL))?.calls);
    assert_eq!(of(&[Count(INT), Avg(INT), Sum(INT)]).unwrap(), [Count(INT), Sum(INT)]);
    for call in [Sum(WIDE), Avg(WIDE), CountDistinct(INT)] {
        assert_eq!(of(&[CountRows, call]), None);
    }
}
