//! Seeded streams, and a reader that checks what every operator promises.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_model::plan::{Input, Node, Op};
use symbiote_model::{
    Column, DataType, Downstream, Operator, Result, RowBatch, Schema, Value, Watermark,
};

pub type Values = Vec<Value>;

pub const TIME: usize = 0;
pub const INT: usize = 1;
pub const TEXT: usize = 2;
pub const DOUBLE: usize = 3;
pub const WIDE: usize = 4;
/// A number that no other row of the stream has.
pub const ID: usize = 5;
pub const WIDTH: usize = 6;

pub const DECIMAL: DataType = DataType::Decimal { precision: 38, scale: 2 };
/// The most rows that an operator under test may give at once.
pub const BATCH_ROWS: usize = 13;

pub fn schema_of(types: impl IntoIterator<Item = DataType>) -> Schema {
    let column = |(index, data_type)| Column::new(format!("c{index}"), data_type);
    Schema::new(types.into_iter().enumerate().map(column))
}

pub fn schema() -> Schema {
    use DataType::{BigInt, Double, Timestamp, Varchar};
    schema_of([Timestamp, BigInt, Varchar, Double, DECIMAL, BigInt])
}

/// A node whose inputs have the usual schema.
pub fn node(op: Op, output: Schema) -> Node {
    let has_two = matches!(op, Op::Join(_) | Op::Lookup(_) | Op::AsOf(_) | Op::Union);
    let input = |node| Input { node, schema: schema() };
    Node { op, inputs: (0..=usize::from(has_two)).map(input).collect(), schema: output }
}

/// The operator for such a node.
pub fn build(op: Op, output: Schema) -> Box<dyn Operator> {
    symbiote_operators::build(&node(op, output), BATCH_ROWS).unwrap()
}

pub fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn exact(value: impl Into<i128>) -> Value {
    Value::Exact(value.into())
}

pub fn number(value: &Value) -> i128 {
    match value {
        Value::Exact(value) => *value,
        other => panic!("{other:?} is not an exact number"),
    }
}

/// A row that has a time and an integer, and is otherwise NULL.
pub fn row_at(time: i64, int: i64) -> Values {
    let mut row = vec![Value::Null; WIDTH];
    (row[TIME], row[INT]) = (exact(time), exact(int));
    row
}

pub fn batch(schema: &Schema, rows: &[Values]) -> Arc<RowBatch> {
    let mut batch = RowBatch::new(schema);
    for values in rows {
        let mut row = batch.push();
        for (column, value) in values.iter().enumerate() {
            row.set_value(column, value);
        }
    }
    Arc::new(batch)
}

/// Rows of one input, and the watermark that follows them.
pub struct Step {
    pub input: usize,
    pub rows: Vec<Values>,
    pub watermark: Watermark,
}

/// A stream that crosses the epoch, with NULLs, few keys, disorder and long gaps.
pub fn stream(rng: &mut impl Rng, input: usize, rows: usize) -> Vec<Step> {
    let delay = *[0, 3, 25].choose(rng).unwrap();
    let (mut clock, mut id, mut steps) = (-60_i64, 0, Vec::new());
    while id < rows {
        let mut rows = Vec::new();
        for _ in 0..rng.random_range(1..=BATCH_ROWS) {
            clock += rng.random_range(0..3) + 70 * i64::from(rng.random_ratio(1, 80));
            let time = clock - rng.random_range(0..=delay);
            rows.push(random_row(rng, time, id));
            id += 1;
        }
        let watermark = Watermark::at(clock - delay);
        steps.push(Step { input, rows, watermark });
    }
    steps.last_mut().unwrap().watermark = Watermark::END;
    steps
}

fn random_row(rng: &mut impl Rng, time: i64, id: usize) -> Values {
    let long = "long ".repeat(40);
    let mut row = vec![
        exact(time),
        exact(rng.random_range(-1..3)),
        Value::Text(["", "a", "é", &long].choose(rng).unwrap().to_string()),
        // Sums of these are exact in any order.
        Value::Float(*[-0.0, 0.0, -1.5, 2.25].choose(rng).unwrap()),
        exact(rng.random_range(-1..2_i128) << 70),
        exact(id as u64),
    ];
    for value in &mut row[INT..ID] {
        if rng.random_ratio(1, 6) {
            *value = Value::Null;
        }
    }
    row
}

/// Two streams, shuffled together.
pub fn two_streams(rng: &mut impl Rng, rows: usize) -> Vec<Step> {
    let mut streams = [0, 1].map(|input| stream(rng, input, rows).into_iter());
    let left_share = *[0.1, 0.5, 0.5, 0.9].choose(rng).unwrap();
    let next = || {
        let side = usize::from(!rng.random_bool(left_share));
        streams[side].next().or_else(|| streams[1 - side].next())
    };
    std::iter::from_fn(next).collect()
}

pub fn rows_of(steps: &[Step], input: usize) -> Vec<Values> {
    let steps = steps.iter().filter(|step| step.input == input);
    steps.flat_map(|step| step.rows.clone()).collect()
}

/// Takes results, and checks that batches are bounded and that watermarks keep their promise.
pub struct Reader {
    pub rows: Vec<Values>,
    pub watermark: Watermark,
    /// The column for which watermarks speak.
    time: Option<usize>,
}

impl Reader {
    pub fn new(time: Option<usize>) -> Self {
        Self { rows: Vec::new(), watermark: Watermark::START, time }
    }

    pub fn feed(&mut self, operator: &mut dyn Operator, step: &Step) -> Result<()> {
        operator.rows(step.input, batch(&schema(), &step.rows), self)?;
        operator.watermark(step.input, step.watermark, self)
    }

    /// The rows that an operator gives for whole streams.
    pub fn run(mut self, operator: &mut dyn Operator, steps: &[Step]) -> Vec<Values> {
        for step in steps {
            self.feed(operator, step).unwrap();
        }
        assert_eq!(self.watermark, Watermark::END);
        self.rows
    }
}

impl Downstream for Reader {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        assert!((1..=BATCH_ROWS).contains(&batch.len()));
        assert_ne!(self.watermark, Watermark::END);
        for row in batch.rows() {
            assert!(self.time.is_none_or(|time| row.int(time) >= self.watermark.time()));
            let columns = 0..batch.schema().width();
            self.rows.push(columns.map(|column| row.value(column)).collect());
        }
        Ok(())
    }

    fn watermark(&mut self, watermark: Watermark) -> Result<()> {
        assert!(watermark >= self.watermark);
        self.watermark = watermark;
        Ok(())
    }
}

/// Rows in a form that compares without regard to their order.
pub fn unordered(rows: &[Values]) -> Vec<String> {
    let mut rows: Vec<_> = rows.iter().map(|row| format!("{row:?}")).collect();
    rows.sort();
    rows
}

/// SQL's order of values of one type, with NULL least.
pub fn order(a: &Value, b: &Value) -> std::cmp::Ordering {
    match (a, b) {
        (Value::Exact(a), Value::Exact(b)) => a.cmp(b),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b).unwrap(),
        (Value::Text(a), Value::Text(b)) => a.cmp(b),
        _ => (*a != Value::Null).cmp(&(*b != Value::Null)),
    }
}

/// The edges of every window that holds a time, found by trying each start.
pub fn windows_of(time: &Value, slide: i64, size: i64) -> impl Iterator<Item = [Value; 2]> {
    let time = number(time) as i64;
    let starts = (time - size + 1..=time).filter(move |start| start % slide == 0);
    starts.map(move |start| [exact(start), exact(start + size)])
}
