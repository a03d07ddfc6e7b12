//! State follows the window and not the input, and rows cost no allocation.

use std::alloc::System;
use std::sync::Arc;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use symbiote_model::DataType::{BigInt, Timestamp, Varchar};
use symbiote_model::plan::{Aggregate, BoundedSort, Call, Join};
use symbiote_model::{
    Column, DataType, Downstream, Interval, Operator, Result, RowBatch, Schema, Watermark, Window,
};
use symbiote_operators::{IntervalJoin, Sort, WindowAggregate};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const BATCH_ROWS: usize = 1000;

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
    let (schema, mut key) = (schema_of(&[Timestamp, Varchar]), String::new());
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

fn check(name: &str, mut operator: impl Operator, inputs: usize) {
    const ROWS: usize = 60 * BATCH_ROWS;
    feed(&mut operator, inputs, 0..40);
    let region = Region::new(HEAP);
    feed(&mut operator, inputs, 40..100);
    let change = region.change();
    let growth = change.bytes_allocated.saturating_sub(change.bytes_deallocated);
    assert!(growth < 3 * ROWS, "{name} grew by {growth} bytes");
    let calls = change.allocations + change.reallocations;
    assert!(calls < inputs * ROWS / 5, "{name} allocated {calls} times");
}

/// One test, because the heap is shared.
#[test]
fn memory_stays_flat_while_keys_keep_changing() {
    let input = schema_of(&[Timestamp, Varchar]);
    for (slide, size) in [(100, 100), (100, 250)] {
        let window = Window::new(Interval(slide), Interval(size));
        let calls = vec![Call::CountRows, Call::Max(1)];
        let plan = Aggregate { time: 0, window, keys: vec![1], calls };
        let output = schema_of(&[Timestamp, Timestamp, Varchar, BigInt, Varchar]);
        check("aggregate", WindowAggregate::new(&plan, &input, &output, BATCH_ROWS), 1);
    }
    let plan = Join {
        outer: [true, false],
        marks: false,
        keys: vec![[1, 1]],
        time: [0, 0],
        lower: Interval(0),
        upper: Interval(100),
        conditions: Vec::new(),
        watermark_shift: [Interval(0), Interval(-100)],
    };
    check("join", IntervalJoin::new(&plan, [&input; 2], &input.concat(&input), BATCH_ROWS), 2);
    let plan = BoundedSort { key: 1, slack: 8, time: Some(0) };
    check("sort", Sort::new(&plan, &input, BATCH_ROWS), 1);
}
