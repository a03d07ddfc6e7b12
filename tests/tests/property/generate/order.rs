//! `ORDER BY`, `OVER` and top-N.

use super::aggregate::result;
use super::dice::Dice;
use super::scope::{Scope, is_reproducible};
use super::{Draft, call};
use crate::tree::Comparison::{AtMost, Equal, Less};
use crate::tree::{
    Column, Expr, Frame, Operator, OrderBy, Over, OverCall, Relation, Role, SortKey, Unit,
    follows_time,
};
use crate::value::{Type, Value};

const RANKS: [OverCall; 3] = [OverCall::RowNumber, OverCall::Rank, OverCall::DenseRank];

impl Draft<'_> {
    pub(super) fn order_by(&mut self, input: Relation) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let keys = sort_keys(self.dice, &scope, 25)?;
        let columns = passed(&scope.columns, follows_time(&keys, &scope.columns));
        let limit = self.dice.chance(60).then(|| self.dice.pick(&[1, 3, 10, 10, 40, 1000]));
        let order = OrderBy { keys, limit, offset: self.dice.pick(&[0, 0, 1, 7]) };
        Some(Relation { operator: Operator::OrderBy(order), inputs: vec![input], columns })
    }

    pub(super) fn top(&mut self, input: Relation) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let roles = [Role::WindowStart, Role::WindowEnd];
        let edges = roles.map(|role| scope.column(self.dice, |column| column.role == role));
        let edges = self.dice.pick(&[&edges[..], &edges[..], &edges[..1], &edges[1..]]);
        let mut partition: Vec<_> = edges.iter().flatten().copied().collect();
        partition.extend(scope.keys(self.dice, &[0, 0, 0, 1]));
        let order = sort_keys(self.dice, &scope, 0)?;
        let ranked =
            with_calls(input, Over { partition, order, calls: vec![self.dice.pick(&RANKS)] });
        if self.dice.chance(25) {
            return Some(ranked);
        }
        let most = Expr::Literal(Value::Integer(self.dice.pick(&[1, 2, 2, 3, 5])));
        let how = self.dice.pick(&[AtMost, AtMost, Less, Equal]);
        let operator = Operator::Filter(vec![Expr::Column(scope.columns.len()).compare(how, most)]);
        Some(Relation { operator, columns: ranked.columns.clone(), inputs: vec![ranked] })
    }

    pub(super) fn over(&mut self, input: Relation) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let mut partition = scope.keys(self.dice, &[0, 1, 1, 1, 2]);
        partition.extend(scope.event_time(self.dice).filter(|_| self.dice.chance(10)));
        let order =
            if self.dice.chance(10) { Vec::new() } else { sort_keys(self.dice, &scope, 70)? };
        let tick = self.clock.tick;
        // Only the first frame after a sort breaks ties by the order that it gave.
        let is_sorted = matches!(input.operator, Operator::Bsort { .. } | Operator::OrderBy(_));
        let counts: &[usize] = if is_sorted { &[1] } else { &[1, 2, 3, 4] };
        let calls = self.dice.several(counts, |dice| match dice.percentile() {
            ..15 => dice.pick(&RANKS),
            15..35 => neighbour(dice, &scope),
            _ => OverCall::Framed(call::any(dice, &scope), frame(dice, &scope, &order, tick)),
        });
        Some(with_calls(input, Over { partition, order, calls }))
    }
}

/// Keys that start with a rising event time in `timed_percent` of cases, or by chance.
fn sort_keys(dice: &mut Dice, scope: &Scope, timed_percent: u32) -> Option<Vec<SortKey>> {
    let time = scope.event_time(dice).filter(|_| dice.chance(timed_percent));
    let first = time.map(|column| SortKey { column, is_descending: false, nulls_first: false });
    let counts: &[usize] = if first.is_some() { &[0, 0, 0, 1] } else { &[1, 1, 1, 2, 3] };
    let others = dice.several(counts, |dice| {
        let column = scope.column(dice, is_reproducible)?;
        Some(SortKey { column, is_descending: dice.chance(50), nulls_first: dice.chance(25) })
    });
    first.map(Some).into_iter().chain(others).collect()
}

fn neighbour(dice: &mut Dice, scope: &Scope) -> OverCall {
    let column = scope.any_column(dice);
    let default = match scope.columns[column].of {
        _ if dice.chance(50) => Value::Null,
        Type::Text => Value::Text("none".into()),
        of if of.is_exact() => of.holding(-1),
        _ => Value::Null,
    };
    OverCall::Neighbour { column, distance: dice.pick(&[-1, -1, -2, -5, 0, 1, 1, 3]), default }
}

fn frame(dice: &mut Dice, scope: &Scope, order: &[SortKey], tick: i128) -> Option<Frame> {
    let keys: Vec<_> = order.iter().map(|key| scope.columns[key.column].of).collect();
    let (unit, step) = match (dice.percentile(), &keys[..]) {
        (..15, _) | (_, []) => return None,
        (15..55, [Type::Timestamp]) => (Unit::RangeOfTime, tick * dice.pick(&[1, 4, 10])),
        (15..70, [Type::Integer { .. }]) => (Unit::RangeOfIntegers, dice.pick(&[1, 10])),
        (..80, _) => (Unit::Rows, 1),
        _ => (Unit::Groups, 1),
    };
    let mut ends = [dice.pick(&[-9, -3, -2, -1, 0, 1]), dice.pick(&[-1, 0, 0, 0, 1, 4])];
    ends.sort_unstable();
    let [from, to] = ends.map(|end| dice.chance(80).then_some(end * step));
    Some(Frame { unit, from, to })
}

fn with_calls(input: Relation, over: Over) -> Relation {
    let mut columns = passed(&input.columns, over.waits_on_time(&input.columns));
    columns.extend(over.calls.iter().map(|call| match call {
        OverCall::Framed(call, _) => result(call),
        OverCall::Neighbour { column, default, .. } => {
            Column { of: widened(input.columns[*column].of, default), role: Role::Computed }
        }
        _ => Column { of: Type::BIGINT, role: Role::Computed },
    }));
    Relation { operator: Operator::Over(over), inputs: vec![input], columns }
}

/// The type where a column meets a default.
fn widened(of: Type, default: &Value) -> Type {
    match *default {
        Value::Integer(_) => Type::BIGINT,
        Value::Decimal(_, scale) => Type::widest_decimal(scale),
        _ => of,
    }
}

/// An operator that waits for the end of its input passes on no event time.
fn passed(columns: &[Column], is_timed: bool) -> Vec<Column> {
    columns.iter().map(|&column| if is_timed { column } else { column.timeless() }).collect()
}
