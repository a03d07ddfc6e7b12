//! A node of every kind that workers can share, and routes and rows for each.

use rand::Rng;
use rand::seq::SliceRandom;
use symbiote_model::plan::{Join, Lookup, Node, Op, Over, Route, Sessions};
use symbiote_model::{
    Arithmetic, Comparison, DataType, Expr, ExprKind, Interval, Schema, Watermark,
};

use crate::harness::*;
use crate::{saved, stateful};

pub fn all() -> Vec<Node> {
    let mut nodes = saved::nodes::all();
    nodes.retain(|node| node.inputs.len() == 2 || !keys(node).is_empty());
    let variants: Vec<_> = nodes.iter().filter_map(variant).collect();
    let stateful = stateful::kinds_by(&[TEXT, WIDE]).map(stateful::node_of);
    nodes.into_iter().chain(variants).chain(stateful).chain(keyless_joins()).collect()
}

/// The same with two keys, and an `OVER` whose partitions come in one piece.
fn variant(node: &Node) -> Option<Node> {
    let keys = vec![DOUBLE, INT];
    let op = match node.op.clone() {
        Op::Over(plan) => Op::Over(Over { keys, is_by_time: false, ..plan }),
        Op::Sessions(plan) if plan.calls.is_none() => Op::Sessions(Sessions { keys, ..plan }),
        _ => return None,
    };
    Some(Node { op, ..node.clone() })
}

/// A join with no key, of rows whose numbers are close if it `has_band`.
pub fn keyless(table: Option<usize>, outer: [bool; 2], marks: bool, has_band: bool) -> Node {
    let typed = |kind, data_type| Expr { kind, data_type };
    let bound = |(comparison, by)| {
        let [left, right] = [ID, WIDTH + ID].map(|at| Expr::column(at, DataType::BigInt));
        let by = Expr::literal(exact(by), DataType::BigInt);
        let edge = ExprKind::Arithmetic(Arithmetic::Add, left.into(), by.into());
        let edge = typed(edge, DataType::BigInt);
        typed(ExprKind::Compare(comparison, right.into(), edge.into()), DataType::Boolean)
    };
    let [left, right] = [INT, WIDTH + INT].map(|at| Expr::column(at, DataType::BigInt));
    let less = ExprKind::Compare(Comparison::Less, left.into(), right.into());
    let (keys, mut conditions) = (Vec::new(), vec![typed(less, DataType::Boolean)]);
    let band = [(Comparison::GreaterOrEqual, -1), (Comparison::LessOrEqual, 1)].map(bound);
    conditions.extend(band.into_iter().filter(|_| has_band));
    let (time, lower, upper) = ([TIME; 2], Interval(-20), Interval(20));
    let watermark_shift = [Interval(0), lower];
    let op = match table {
        Some(table) => Op::Lookup(Lookup { table, outer, keys, conditions, marks }),
        None => {
            Op::Join(Join { outer, keys, time, lower, upper, conditions, marks, watermark_shift })
        }
    };
    let added: Schema = if marks { schema_of([DataType::Boolean]) } else { schema() };
    node(op, schema().concat(&added))
}

fn keyless_joins() -> impl Iterator<Item = Node> {
    let (inner, left, right) = ([false; 2], [true, false], [false, true]);
    [
        keyless(None, inner, false, true),
        keyless(None, right, false, true),
        keyless(None, inner, true, true),
        keyless(None, inner, true, false),
        keyless(Some(0), inner, false, true),
        keyless(Some(1), left, false, true),
        keyless(Some(1), right, false, true),
        keyless(Some(1), inner, true, false),
        keyless(Some(0), inner, true, false),
    ]
    .into_iter()
}

/// The columns by which the rows of a node with one input may be routed.
fn keys(node: &Node) -> Vec<usize> {
    match &node.op {
        Op::Aggregate(plan) => plan.keys.clone(),
        Op::Totals(plan) => plan.keys.clone(),
        Op::Sessions(plan) => plan.keys.clone(),
        Op::Over(plan) => plan.keys.clone(),
        Op::Changes(plan) => plan.keys.clone(),
        Op::Fuse(plan) => plan.inputs.keys.clone(),
        Op::Latest(plan) => plan.inputs.keys.clone(),
        Op::Order(plan) if plan.keep.is_some() => vec![INT],
        Op::Order(_) => vec![INT, TEXT, DOUBLE],
        _ => Vec::new(),
    }
}

pub fn routes(rng: &mut impl Rng, node: &Node) -> Vec<Route> {
    if let Op::AsOf(plan) = &node.op {
        return [0, 1].map(|side| Route::Key(plan.keys.iter().map(|it| it[side]).collect())).into();
    }
    symbiote_operators::routes(node).unwrap_or_else(|| {
        let mut keys = keys(node);
        keys.shuffle(rng);
        keys.truncate(rng.random_range(1..=keys.len()));
        vec![Route::Key(keys)]
    })
}

pub fn steps(rng: &mut impl Rng, node: &Node) -> Vec<Step> {
    match &node.op {
        Op::Fuse(_) | Op::Latest(_) => {
            // A sort gives all rows of one time together.
            let rows = stateful::sorted_rows(rng, &keys(node));
            let mut lengths = rows.chunk_by(|a, b| a[TIME] == b[TIME]).map(<[_]>::len);
            stateful::in_steps(&rows, || lengths.by_ref().take(6).sum())
        }
        Op::Over(plan) if !plan.is_by_time => {
            let mut rows = rows_of(&stream(rng, 0, 80), 0);
            let columns = [&plan.keys[..], &[TIME]].concat();
            rows.sort_by(|a, b| stateful::naive::compare(a, b, &columns));
            let mut steps = stateful::in_steps(&rows, || 7);
            steps.iter_mut().rev().skip(1).for_each(|step| step.watermark = Watermark::START);
            steps
        }
        _ => saved::random_steps(rng, node, 80),
    }
}
