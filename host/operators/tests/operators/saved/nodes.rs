//! A node of every kind that has state, with every fold and every way to share out rows.

use symbiote_model::plan::{
    Aggregate, AsOf, BoundedSort, Call, Fraction, Frame, Join, Keep, Lookup, Measure, Nearest,
    Node, Op, Order, Over, Pick, Sessions, SortKey, Spread, Totals,
};
use symbiote_model::{Comparison, DataType, Expr, ExprKind, Interval, Schema, Window};

use crate::harness::*;

/// The fixture has a state for each, so a new one belongs at the end.
pub fn all() -> Vec<Node> {
    let (by_time, by_int) = (SortKey::ascending(TIME), SortKey::ascending(INT));
    let keep = Some(Keep { group_keys: 1, rows: 2, peer_keys: None });
    let ops = [
        Op::Limit { skip: 9, take: 40 },
        Op::BoundedSort(BoundedSort { key: INT, slack: 7, time: Some(TIME) }),
        Op::Order(Order { keys: vec![by_time, by_int], is_by_time: true, keep: None }),
        Op::Order(Order { keys: vec![by_int], is_by_time: false, keep }),
    ];
    let plain = ops.into_iter().map(|op| node(op, schema()));
    plain.chain(aggregates()).chain(joins()).chain(overs()).collect()
}

/// Whether a node's inputs must be sorted by time.
pub fn needs_order(node: &Node) -> bool {
    matches!(node.op, Op::Sessions(_) | Op::AsOf(_) | Op::Over(_))
}

fn calls() -> (Vec<Call>, Vec<DataType>) {
    use DataType::{BigInt, Double, Varchar};
    let half = Fraction(Fraction::WHOLE.0 / 2);
    let pick = |is_last| Pick { is_greatest: is_last, is_last, skips_nulls: false };
    let calls = [
        (Call::CountRows, BigInt),
        (Call::Sum(WIDE), DECIMAL),
        (Call::Avg(DOUBLE), Double),
        (Call::Min(INT), BigInt),
        (Call::Max(DOUBLE), Double),
        (Call::Min(WIDE), DECIMAL),
        (Call::Max(TEXT), Varchar),
        (Call::CountDistinct(TEXT), BigInt),
        (Call::Percentile(ID, half, false), BigInt),
        (Call::Spread(DOUBLE, Spread { is_sample: true, is_root: false }), Double),
        (Call::Pick(ID, None, pick(false)), BigInt),
        (Call::Pick(TEXT, Some(INT), pick(true)), Varchar),
    ];
    calls.into_iter().unzip()
}

fn with_calls(first: impl IntoIterator<Item = DataType>) -> Schema {
    schema_of(first.into_iter().chain(calls().1))
}

fn aggregates() -> Vec<Node> {
    let grouped = |edges: usize, keys: &[usize]| {
        let keys = keys.iter().map(|&key| schema().data_type(key));
        with_calls(std::iter::repeat_n(DataType::Timestamp, edges).chain(keys))
    };
    let windows = |slide, size, keys: &[usize]| {
        let window = Window::new(Interval(slide), Interval(size));
        let plan = Aggregate { time: TIME, window, keys: keys.into(), calls: calls().0 };
        node(Op::Aggregate(plan), grouped(2, keys))
    };
    let totals = |keys: &[usize]| {
        node(Op::Totals(Totals { keys: keys.into(), calls: calls().0 }), grouped(0, keys))
    };
    let sessions =
        |calls| Op::Sessions(Sessions { time: TIME, gap: Interval(6), keys: vec![INT], calls });
    vec![
        windows(20, 20, &[INT]),
        windows(4, 30, &[INT]),
        windows(5, 20, &[DOUBLE, TEXT]),
        windows(3, 17, &[]),
        totals(&[]),
        totals(&[TEXT]),
        node(sessions(Some(calls().0)), grouped(2, &[INT])),
        node(sessions(None), schema().concat(&schema_of([DataType::Timestamp; 2]))),
    ]
}

fn joins() -> Vec<Node> {
    let (pairs, keys) = (schema().concat(&schema()), vec![[INT; 2]]);
    let marked = schema().concat(&schema_of([DataType::Boolean]));
    let plain = Join {
        outer: [false; 2],
        keys: Vec::new(),
        time: [TIME; 2],
        lower: Interval(-3),
        upper: Interval(6),
        conditions: Vec::new(),
        marks: false,
        watermark_shift: [Interval(0), Interval(-6)],
    };
    let compare = |comparison| {
        let [left, right] = [INT, WIDTH + INT].map(|at| Expr::column(at, DataType::BigInt));
        let kind = ExprKind::Compare(comparison, left.into(), right.into());
        Expr { kind, data_type: DataType::Boolean }
    };
    let band = [Comparison::LessOrEqual, Comparison::GreaterOrEqual].map(compare).into();
    let table = Lookup {
        table: 1,
        outer: [true; 2],
        keys: vec![[INT, ID]],
        conditions: Vec::new(),
        marks: false,
    };
    let as_of = |comparison| {
        let nearest = Nearest { time: [TIME; 2], comparison, offset: Interval(2) };
        Op::AsOf(AsOf { is_outer: true, keys: keys.clone(), nearest })
    };
    let ops = [
        Op::Join(Join { outer: [true; 2], keys: vec![[TEXT; 2], [INT; 2]], ..plain.clone() }),
        Op::Join(Join { outer: [false, true], ..plain.clone() }),
        Op::Join(Join { outer: [true, false], conditions: band, ..plain.clone() }),
        Op::Lookup(table),
        as_of(Comparison::GreaterOrEqual),
        as_of(Comparison::Less),
    ];
    let exists = node(Op::Join(Join { marks: true, keys, ..plain }), marked);
    ops.into_iter().map(|op| node(op, pairs.clone())).chain([exists]).collect()
}

fn overs() -> impl Iterator<Item = Node> {
    let frames = [
        (Measure::Rows, Some(-5), Some(2)),
        (Measure::Rows, Some(-6), Some(-2)),
        (Measure::Range, Some(-15), Some(4)),
        (Measure::Range, None, Some(0)),
        (Measure::Peers, Some(-3), Some(1)),
    ];
    frames.into_iter().map(|(measure, from, to)| {
        let numbers_peers = measure == Measure::Peers;
        let plan = Over {
            keys: vec![INT],
            order: vec![SortKey::ascending(TIME)],
            is_by_time: true,
            frame: Frame { measure, from, to },
            numbers_peers,
            calls: calls().0,
        };
        node(
            Op::Over(plan),
            schema().concat(&with_calls(numbers_peers.then_some(DataType::BigInt))),
        )
    })
}
