//! `OVER`: sorts each partition, and searches all of it for the frame of each row.

use super::expression::Evaluator;
use super::sort::{ascending, by_keys};
use super::{Row, call};
use crate::tree::{Frame, Function, Over, OverCall, SortKey, Unit};
use crate::value::Value;

const DEFAULT_FRAME: Frame = Frame { unit: Unit::Groups, from: None, to: Some(0) };
/// How far NULL lies from every value, in a `RANGE`.
const FAR: i128 = 1 << 100;

struct Partition<'a> {
    order: &'a [SortKey],
    rows: Vec<&'a Row>,
    /// For each row, how many groups of peers come before its own.
    groups: Vec<usize>,
}

pub fn over(evaluator: &mut Evaluator, over: &Over, rows: &[Row]) -> Vec<Row> {
    let keys: Vec<_> = rows.iter().map(|row| row.key(&over.partition)).collect();
    let mut sorted: Vec<_> = (0..rows.len()).collect();
    sorted.sort_by(|&a, &b| {
        ascending(&keys[a], &keys[b]).then_with(|| by_keys(&over.order, &rows[a], &rows[b]))
    });
    let mut answered = rows.to_vec();
    for members in sorted.chunk_by(|&a, &b| keys[a] == keys[b]) {
        let partition = Partition::new(&over.order, members.iter().map(|&n| &rows[n]).collect());
        for call in &over.calls {
            for (&member, value) in members.iter().zip(partition.answers(evaluator, call)) {
                answered[member].values.push(evaluator.note(value));
            }
        }
    }
    answered
}

impl<'a> Partition<'a> {
    fn new(order: &'a [SortKey], rows: Vec<&'a Row>) -> Self {
        let peers = rows.chunk_by(|a, b| by_keys(order, a, b).is_eq());
        let groups = peers.enumerate().flat_map(|(n, peers)| vec![n; peers.len()]).collect();
        Self { order, rows, groups }
    }

    fn answers(&self, evaluator: &mut Evaluator, call: &OverCall) -> Vec<Value> {
        let arguments = call.aggregate().map(|it| {
            self.rows.iter().map(|row| call::argument(evaluator, it, row)).collect::<Vec<_>>()
        });
        let arguments = arguments.unwrap_or_default();
        (0..self.rows.len()).map(|at| self.answer(call, &arguments, at)).collect()
    }

    fn answer(&self, call: &OverCall, arguments: &[Value], at: usize) -> Value {
        let after = |before: usize| Value::Integer(before as i128 + 1);
        match call {
            OverCall::RowNumber => after(at),
            OverCall::Rank => after(self.groups.partition_point(|&group| group < self.groups[at])),
            OverCall::DenseRank => after(self.groups[at]),
            OverCall::Neighbour { column, distance, default } => {
                let row = at.checked_add_signed(*distance).and_then(|at| self.rows.get(at));
                row.map_or(default, |row| &row.values[*column]).clone()
            }
            OverCall::Framed(it, frame) => {
                let framed = self.framed(frame.unwrap_or(DEFAULT_FRAME), at);
                let mut values = framed.map(|other| &arguments[other]);
                match it.function {
                    Function::FirstValue => values.next().cloned().unwrap_or(Value::Null),
                    Function::LastValue => values.last().cloned().unwrap_or(Value::Null),
                    _ => call::fold(it, values),
                }
            }
        }
    }

    /// The rows in the frame of one. No distance leads away from NULL.
    fn framed(&self, frame: Frame, at: usize) -> impl Iterator<Item = usize> {
        let here = self.place(frame.unit, at);
        let reach = |distance| if here.abs() == FAR { here } else { here + distance };
        let places = frame.from.map_or(i128::MIN, reach)..=frame.to.map_or(i128::MAX, reach);
        (0..self.rows.len()).filter(move |&other| places.contains(&self.place(frame.unit, other)))
    }

    /// Where a row lies on the line along which a frame is measured.
    fn place(&self, unit: Unit, at: usize) -> i128 {
        match (unit, self.order) {
            (Unit::Rows, _) => at as i128,
            (Unit::Groups, _) => self.groups[at] as i128,
            (_, [key]) => match self.rows[at].values[key.column] {
                Value::Integer(it) | Value::Timestamp(it) if key.is_descending => -it,
                Value::Integer(it) | Value::Timestamp(it) => it,
                _ if key.nulls_first => -FAR,
                _ => FAR,
            },
            _ => unreachable!("a RANGE has one key"),
        }
    }
}
