//! The prices of the software operators, in nanoseconds. `make bench` sets the estimates
//! beside the profiles from which they were taken.

use symbiote_model::plan::{Aggregate, Changes, Join, Node, Op};
use symbiote_model::{Expr, Format, Schema, Storage, band};

use super::Load;

/// For each declared column of a row that is read.
const CSV_FIELD: f64 = 10.5;
const JSON_FIELD: f64 = 60.0;
const ARROW_FIELD: f64 = 3.5;
const GATE_ROW: f64 = 1.2;

/// For each step of an expression.
const STEP: f64 = 1.2;
const TEXT_STEP: f64 = 8.0;
const COPIED_CELL: f64 = 1.0;

const SORTED_ROW: f64 = 25.0;

/// One rough price for the operators that no core runs. It is the same on both sides of a choice.
const HOST_ONLY_ROW: f64 = 60.0;

const JOIN_ROW: f64 = 95.0;
/// For finding its bucket among many.
const JOIN_INDEX: f64 = 80.0;
/// For the further cells that a row probes along each band.
const JOIN_BAND: f64 = 50.0;
const JOIN_CANDIDATE: f64 = 12.0;
const JOIN_PAIR: f64 = 25.0;

const AGGREGATE_ROW: f64 = 8.0;
const AGGREGATE_CALL: f64 = 2.5;
/// For each column of a key that is not one integer, and so must be hashed and compared.
const HASHED_KEY: f64 = 12.0;
const GROUP: f64 = 60.0;
const WINDOW_ROW: f64 = 15.0;
/// A pane of more groups than this outgrows the cache, and each costs this many times as much.
const CACHED_GROUPS: f64 = 10_000.0;
const UNCACHED: f64 = 5.0;

/// What a node costs, if it takes `taken` rows.
pub fn nanoseconds(node: &Node, taken: f64, load: Load) -> f64 {
    let copy = COPIED_CELL * node.schema.stride() as f64;
    match &node.op {
        Op::Scan(table) => {
            let (price, fields) = match table.format {
                Format::Csv => (CSV_FIELD, table.schema.width()),
                Format::JsonLines => (JSON_FIELD, table.schema.width()),
                Format::Arrow | Format::Parquet => (ARROW_FIELD, table.scanned.len() + 1),
            };
            load.rows * price * fields as f64
        }
        Op::Watermark(_) => taken * GATE_ROW,
        Op::Filter(conjuncts) => narrowing(conjuncts, taken, load.rows) + load.rows * copy,
        Op::Map(exprs) => taken * exprs.iter().map(expression).sum::<f64>(),
        Op::Union | Op::Write(_) | Op::Limit { .. } | Op::Shift(_) | Op::Exchange(_) => 0.0,
        Op::BoundedSort(_) => taken * SORTED_ROW,
        Op::Lookup(_)
        | Op::AsOf(_)
        | Op::Order(_)
        | Op::Over(_)
        | Op::Sessions(_)
        | Op::Fuse(_)
        | Op::Latest(_)
        | Op::Combine(_)
        | Op::Block(_) => taken * HOST_ONLY_ROW + load.rows * copy,
        // Until the query falls behind it has no cut, and hands on each batch as it is.
        Op::Shed(_) => 0.0,
        Op::Changes(changes) => {
            let compared = 2.0 * STEP * changes.values.len() as f64;
            taken * (finding(changes, &node.schema) + compared) + load.rows * copy
        }
        Op::Totals(totals) => taken * (AGGREGATE_ROW + AGGREGATE_CALL * totals.calls.len() as f64),
        Op::Windows { .. } => load.rows * (WINDOW_ROW + copy),
        Op::Join(join) => probing(join, node, taken, load) + load.rows * JOIN_PAIR,
        Op::Aggregate(aggregate) => {
            taken * adding(aggregate, &node.inputs[0].schema) + windows(load)
        }
    }
}

fn expression(expr: &Expr) -> f64 {
    let own = if expr.data_type.storage() == Storage::Text { TEXT_STEP } else { STEP };
    own + expr.operands().into_iter().map(expression).sum::<f64>()
}

/// Each conjunct is taken to pass the same share of the rows that reach it.
pub fn narrowing(conjuncts: &[Expr], taken: f64, given: f64) -> f64 {
    let share = (given / taken.max(f64::EPSILON)).min(1.0).powf(1.0 / conjuncts.len() as f64);
    let reaching = std::iter::successors(Some(taken), |rows| Some(rows * share));
    conjuncts
        .iter()
        .zip(reaching)
        .map(|(conjunct, rows)| rows * (STEP + expression(conjunct)))
        .sum()
}

/// What it costs a join to hold its rows, and to find their pairs.
pub fn probing(join: &Join, node: &Node, taken: f64, load: Load) -> f64 {
    let (bands, _) = band::find(&join.conditions, node.inputs[0].schema.width());
    let is_closed = |band: &&band::Band| {
        band.range.high.checked_sub(band.range.low).is_some_and(|it| it < i64::MAX.into())
    };
    let bands = bands.iter().filter(is_closed).count().min(2);
    let index = if join.keys.len() + bands > 0 { JOIN_INDEX } else { 0.0 };
    let key = hashing(join.keys.iter().map(|key| key[0]), &node.inputs[0].schema);
    taken * (JOIN_ROW + index + key + JOIN_BAND * bands as f64)
        + load.steps * JOIN_CANDIDATE
        + narrowing(&join.conditions, load.steps, load.rows)
}

/// What it costs to add a row to its group.
fn adding(aggregate: &Aggregate, input: &Schema) -> f64 {
    AGGREGATE_ROW
        + AGGREGATE_CALL * aggregate.calls.len() as f64
        + hashing(aggregate.keys.iter().copied(), input)
}

/// What it costs to find a row's key among those of changes only: as much as to find its group.
pub fn finding(changes: &Changes, input: &Schema) -> f64 {
    AGGREGATE_ROW + hashing(changes.keys.iter().copied(), input)
}

/// What it costs to open groups and to give windows, whoever adds up the rows.
pub fn windows(load: Load) -> f64 {
    (load.steps * GROUP + load.rows * WINDOW_ROW)
        * if load.held > CACHED_GROUPS { UNCACHED } else { 1.0 }
}

fn hashing(key: impl ExactSizeIterator<Item = usize> + Clone, input: &Schema) -> f64 {
    let is_lone =
        key.len() == 1 && key.clone().all(|it| input.data_type(it).storage() == Storage::Int);
    if is_lone { 0.0 } else { HASHED_KEY * key.len() as f64 }
}
