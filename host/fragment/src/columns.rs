//! The columns that each operator reads, and those that it passes on.

use std::cell::RefCell;

use symbiote_model::Expr;
use symbiote_model::plan::{Call, Node, Op, Shed};

/// Gives the new place of a column, from the number of its input and its old place there.
pub type Relocate<'a> = &'a dyn Fn(usize, usize) -> usize;

/// How many of its inputs an operator passes on. Their columns come first in its own.
pub fn passed_inputs(op: &Op) -> usize {
    match op {
        Op::Scan(_) | Op::Map(_) | Op::Aggregate(_) | Op::Totals(_) | Op::Union => 0,
        Op::Fuse(_) | Op::Latest(_) | Op::Block(_) => 0,
        Op::Sessions(sessions) => sessions.calls.is_none().into(),
        Op::Join(join) if !join.marks => 2,
        Op::Lookup(join) if !join.marks => 2,
        Op::AsOf(_) => 2,
        _ => 1,
    }
}

/// The columns that a node's own work reads, each after the number of its input.
pub fn read(node: &Node) -> Vec<(usize, usize)> {
    let seen = RefCell::new(Vec::new());
    relocated(node, 0, &|input, column| {
        seen.borrow_mut().push((input, column));
        column
    });
    seen.into_inner()
}

/// A node's operator over inputs whose columns have moved. The first now has `left_width`.
pub fn relocated(node: &Node, left_width: usize, to: Relocate) -> Op {
    let one = |column: &mut usize| *column = to(0, *column);
    let both = |columns: &mut [usize; 2]| *columns = [0, 1].map(|side| to(side, columns[side]));
    let group = |keys: &mut [usize], calls: &mut [Call]| {
        keys.iter_mut().for_each(one);
        calls.iter_mut().for_each(|call| *call = call.map(|&column| to(0, column)));
    };
    let in_pair = |column: usize| match column.checked_sub(node.inputs[0].schema.width()) {
        None => to(0, column),
        Some(column) => left_width + to(1, column),
    };
    let expr = |it: &mut Expr| *it = it.substitute(&|at, of| Expr::column(in_pair(at), of));
    let mut op = node.op.clone();
    match &mut op {
        Op::Filter(exprs) | Op::Map(exprs) => exprs.iter_mut().for_each(expr),
        Op::BoundedSort(sort) => sort.time.iter_mut().chain([&mut sort.key]).for_each(one),
        Op::Windows { time, .. } => one(time),
        Op::Join(join) => {
            join.keys.iter_mut().chain([&mut join.time]).for_each(both);
            join.conditions.iter_mut().for_each(expr);
        }
        Op::Lookup(join) => {
            join.keys.iter_mut().for_each(both);
            join.conditions.iter_mut().for_each(expr);
        }
        Op::AsOf(join) => join.keys.iter_mut().chain([&mut join.nearest.time]).for_each(both),
        Op::Aggregate(it) => {
            one(&mut it.time);
            group(&mut it.keys, &mut it.calls);
        }
        Op::Totals(it) => group(&mut it.keys, &mut it.calls),
        Op::Sessions(it) => {
            one(&mut it.time);
            group(&mut it.keys, it.calls.as_deref_mut().unwrap_or_default());
        }
        Op::Order(order) => order.keys.iter_mut().for_each(|key| one(&mut key.column)),
        Op::Over(over) => {
            over.order.iter_mut().for_each(|key| one(&mut key.column));
            group(&mut over.keys, &mut over.calls);
        }
        Op::Changes(it) => it.keys.iter_mut().chain(&mut it.values).for_each(one),
        Op::Block(it) => {
            it.arguments.iter_mut().map(|(column, _)| column).chain(&mut it.carried).for_each(one);
        }
        Op::Shed(Shed::Priority(it) | Shed::Spoilt(it) | Shed::Windows { time: it, .. }) => one(it),
        Op::Scan(_) | Op::Watermark(_) | Op::Limit { .. } | Op::Shift(_) => {}
        Op::Shed(Shed::Random) => {}
        Op::Exchange(_) | Op::Combine(_) => unreachable!("a divided plan is never cut"),
        // These take their inputs whole, so that no column moves.
        Op::Union | Op::Write(_) | Op::Fuse(_) | Op::Latest(_) => {}
    }
    op
}
