//! State follows the window and not the input, and rows cost no allocation.

use std::alloc::System;
use std::sync::Arc;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, Stats, StatsAlloc};
use symbiote_model::DataType::{BigInt, Timestamp, Varchar};
use symbiote_model::plan::{
    Aggregate, AsOf, BoundedSort, Call, Changes, Frame, Input, Join, Keep, Measure, Nearest, Node,
    Op, Order, Over, Sessions, SortKey, Totals,
};
use symbiote_model::{
    Column, Comparison, DataType, Downstream, Interval, Operator, Result, RowBatch, Schema,
    Watermark, Window,
};
use symbiote_operators::build;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const BATCH_ROWS: usize = 1000;
const INPUT: [DataType; 2] = [Timestamp, Varchar];

struct Discard;

impl Downstream for Discard {
    fn rows(&mut self, _: Arc<RowBatch>) -> Result<()> {
        Ok(())
    }

    fn watermark(&mut self, _: Watermark) -> Result<()> {
        Ok(())
    }
}

fn schema_of(types: &[DataType]) -> Schema {
    Schema::new(types.iter().map(|&data_type| Column::new("c", data_type)))
}

/// Feeds each input one row a nanosecond, with a text key that never comes again.
fn feed(operator: &mut dyn Operator, inputs: usize, batches: std::ops::Range<usize>) {
    let (schema, mut key) = (schema_of(&INPUT), String::new());
    for first in batches.map(|index| (index * BATCH_ROWS) as i64) {
        let mut batch = RowBatch::with_capacity(&schema, BATCH_ROWS);
        for time in first..first + BATCH_ROWS as i64 {
            key.clear();
            symbiote_model::text::print_integer(&mut key, time + (1 << 60));
            let mut row = batch.push();
            row.set_int(0, time);
            row.set_text(1, &key);
        }
        let batch = Arc::new(batch);
        for input in 0..inputs {
            operator.rows(input, batch.clone(), &mut Discard).unwrap();
            operator.watermark(input, Watermark::at(first), &mut Discard).unwrap();
        }
    }
}

fn start(op: Op, inputs: usize, output: &[DataType]) -> Box<dyn Operator> {
    let input = Input { node: 0, schema: schema_of(&INPUT) };
    build(&Node { op, inputs: vec![input; inputs], schema: schema_of(output) }, BATCH_ROWS).unwrap()
}

fn growth(change: Stats) -> usize {
    change.bytes_allocated.saturating_sub(change.bytes_deallocated)
}

fn stays_flat(op: Op, inputs: usize, output: &[DataType]) {
    const ROWS: usize = 60 * BATCH_ROWS;
    let mut operator = start(op.clone(), inputs, output);
    feed(&mut *operator, inputs, 0..40);
    let region = Region::new(HEAP);
    feed(&mut *operator, inputs, 40..100);
    let change = region.change();
    assert!(growth(change) < 3 * ROWS, "{op:?} grew by {} bytes", growth(change));
    let calls = change.allocations + change.reallocations;
    assert!(calls < inputs * ROWS / 5, "{op:?} allocated {calls} times");
}

fn knows_its_size(op: Op, inputs: usize, output: &[DataType]) {
    let region = Region::new(HEAP);
    let mut operator = start(op.clone(), inputs, output);
    feed(&mut *operator, inputs, 0..50);
    let (told, taken) = (operator.held_bytes(), growth(region.change()));
    assert!((taken / 2..taken * 2).contains(&told), "{op:?} tells of {told} bytes, not {taken}");
}

fn interval_join(upper: i64) -> Op {
    Op::Join(Join {
        outer: [true, false],
        marks: false,
        keys: vec![[1, 1]],
        time: [0, 0],
        lower: Interval(0),
        upper: Interval(upper),
        conditions: Vec::new(),
        watermark_shift: [Interval(0), Interval(-upper)],
    })
}

fn running_count(measure: Measure) -> Op {
    Op::Over(Over {
        keys: vec![1],
        order: vec![SortKey::ascending(0)],
        is_by_time: true,
        frame: Frame { measure, from: Some(-100), to: Some(0) },
        numbers_peers: false,
        calls: vec![Call::CountRows],
    })
}

fn sort(keep: Option<Keep>) -> Op {
    Op::Order(Order { keys: vec![SortKey::ascending(1)], is_by_time: false, keep })
}

/// One test, because the heap is shared.
#[test]
fn state_follows_the_window_and_operators_know_its_size() {
    let (pairs, counted) = ([INPUT; 2].concat(), [Timestamp, Varchar, BigInt]);
    let groups = [Timestamp, Timestamp, Varchar, BigInt, Varchar];
    let calls = || vec![Call::CountRows, Call::Max(1)];
    let aggregate = |slide, size| {
        let window = Window::new(Interval(slide), Interval(size));
        Op::Aggregate(Aggregate { time: 0, window, keys: vec![1], calls: calls() })
    };
    let sessions = |gap| {
        Op::Sessions(Sessions { time: 0, gap: Interval(gap), keys: vec![1], calls: Some(calls()) })
    };
    stays_flat(aggregate(100, 100), 1, &groups);
    stays_flat(aggregate(100, 250), 1, &groups);
    stays_flat(sessions(100), 1, &groups);
    stays_flat(interval_join(100), 2, &pairs);
    stays_flat(Op::BoundedSort(BoundedSort { key: 1, slack: 8, time: Some(0) }), 1, &INPUT);
    stays_flat(running_count(Measure::Range), 1, &counted);
    stays_flat(sort(Some(Keep { group_keys: 0, rows: 10, peer_keys: None })), 1, &INPUT);

    let distinct = Totals { keys: Vec::new(), calls: vec![Call::CountDistinct(1)] };
    let nearest =
        Nearest { time: [0, 0], comparison: Comparison::GreaterOrEqual, offset: Interval(0) };
    let as_of = AsOf { is_outer: true, keys: vec![[1, 1]], nearest };
    knows_its_size(aggregate(1 << 40, 1 << 40), 1, &groups);
    knows_its_size(sessions(1 << 40), 1, &groups);
    knows_its_size(interval_join(1 << 40), 2, &pairs);
    knows_its_size(Op::AsOf(as_of), 2, &pairs);
    knows_its_size(running_count(Measure::Rows), 1, &counted);
    knows_its_size(sort(None), 1, &INPUT);
    let changes = Changes { keys: vec![1], values: vec![0], deadband: None };
    knows_its_size(Op::Changes(changes), 1, &INPUT);
    knows_its_size(Op::Totals(distinct), 1, &[BigInt]);
}
