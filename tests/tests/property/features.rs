//! The parts of SQL that the software campaign must reach, and those that a case uses.

use std::collections::BTreeSet;

use crate::tree::{
    Aggregate, Call, Case, Comparison, Expr, Frame, Join, Operator, Over, OverCall, Pairing,
    Question, Relation, Role, Shape, Subquery, Table, Unit, Windows,
};
use crate::value::Value;

const FEATURES: [&str; 11] = [
    "glob, local days, rows of windows, rows of sessions",
    "sessions, sessions with WHERE, windows by start, windows by end, windows by window_time",
    "GROUP BY, GROUP BY a time, aggregate of all, DISTINCT, ORDER BY, LIMIT, OFFSET",
    "COUNT DISTINCT, SUM DISTINCT, AVG DISTINCT, FILTER, FIRST_VALUE, LAST_VALUE",
    "STDDEV_SAMP, STDDEV_POP, VAR_SAMP, VAR_POP, PERCENTILE_CONT, PERCENTILE_DISC",
    "ROW_NUMBER, RANK, DENSE_RANK, top-N, LAG, LEAD, LAG or LEAD default, OVER with no event time",
    "ROWS, GROUPS, RANGE of time, RANGE of integers, FOLLOWING, UNBOUNDED",
    "default frame, whole partition",
    "inner table, left table, right table, full table, join on start, join on end, join on both",
    "inner ASOF, left ASOF, ASOF >=, ASOF >, ASOF <=, ASOF <",
    "IN, NOT IN, EXISTS, NOT EXISTS, scalar subquery, correlated, uncorrelated, subquery in time",
];

pub fn names() -> Vec<&'static str> {
    FEATURES.iter().flat_map(|line| line.split(", ")).collect()
}

pub fn of(case: &Case) -> BTreeSet<&'static str> {
    let mut used = Used::default();
    case.query.walk().into_iter().for_each(|relation| used.relation(relation, &case.tables));
    used.0
}

#[derive(Default)]
struct Used(BTreeSet<&'static str>);

impl Used {
    fn add(&mut self, feature: &'static str) {
        self.0.insert(feature);
    }

    fn add_if(&mut self, is_used: bool, feature: &'static str) {
        self.0.extend(is_used.then_some(feature));
    }

    fn relation(&mut self, relation: &Relation, tables: &[Table]) {
        let inputs = &relation.inputs;
        relation.operator.calls().into_iter().for_each(|call| self.call(call));
        match &relation.operator {
            Operator::Scan(table) => self.add_if(tables[*table].files.len() > 1, "glob"),
            Operator::Filter(conjuncts) => self.add_if(is_top(conjuncts, &inputs[0]), "top-N"),
            Operator::Join(join) => self.join(join, &inputs[0]),
            Operator::Subquery(subquery) => self.subquery(subquery),
            Operator::Windows(windows) => self.add(match windows.shape {
                Shape::Sessions { .. } => "rows of sessions",
                _ => "rows of windows",
            }),
            Operator::Aggregate(by) => self.aggregate(by, &inputs[0]),
            Operator::Distinct => self.add("DISTINCT"),
            Operator::Over(over) => self.over(over, &inputs[0]),
            Operator::OrderBy(order) => {
                self.add(if order.limit.is_some() { "LIMIT" } else { "ORDER BY" });
                self.add_if(order.offset > 0, "OFFSET");
            }
            Operator::Map(_) | Operator::Union | Operator::Bsort { .. } => {}
        }
    }

    fn call(&mut self, call: &Call) {
        self.add_if(call.filter.is_some(), "FILTER");
        self.add(match (call.function.name(), call.is_distinct) {
            ("COUNT", true) => "COUNT DISTINCT",
            ("SUM", true) => "SUM DISTINCT",
            ("AVG", true) => "AVG DISTINCT",
            (name, _) => name,
        });
    }

    fn aggregate(&mut self, by: &Aggregate, input: &Relation) {
        self.add(match (&by.windows, by.keys.first()) {
            (None, None) => "aggregate of all",
            (None, Some(&key)) if input.columns[key].is_event_time() => "GROUP BY a time",
            (None, _) => "GROUP BY",
            (Some(Windows { time, shape }), _) => match (shape, input.columns[*time].role) {
                (Shape::Sessions { .. }, _) if by.filter.is_empty() => "sessions",
                (Shape::Sessions { .. }, _) => "sessions with WHERE",
                (Shape::LocalDays { .. }, _) => "local days",
                (_, Role::WindowStart) => "windows by start",
                (_, Role::WindowEnd) => "windows by end",
                _ if matches!(input.operator, Operator::Aggregate(_)) => "windows by window_time",
                _ => "windows",
            },
        });
    }

    fn over(&mut self, over: &Over, input: &Relation) {
        self.add_if(!over.waits_on_time(&input.columns), "OVER with no event time");
        for call in &over.calls {
            match call {
                OverCall::Framed(..) if over.order.is_empty() => self.add("whole partition"),
                OverCall::Framed(_, None) => self.add("default frame"),
                OverCall::Framed(_, Some(frame)) => self.frame(frame),
                OverCall::Neighbour { default, .. } if *default != Value::Null => {
                    self.add("LAG or LEAD default");
                }
                _ => self.add(call.name()),
            }
        }
    }

    fn frame(&mut self, frame: &Frame) {
        self.add_if(frame.to > Some(0), "FOLLOWING");
        self.add_if(frame.from.is_none() || frame.to.is_none(), "UNBOUNDED");
        self.add(match frame.unit {
            Unit::Rows => "ROWS",
            Unit::Groups => "GROUPS",
            Unit::RangeOfTime => "RANGE of time",
            Unit::RangeOfIntegers => "RANGE of integers",
        });
    }

    fn join(&mut self, join: &Join, left: &Relation) {
        let role = |column: usize| left.columns.get(column).map(|column| column.role);
        match join.pairing {
            Pairing::Any => self.add(match (join.keeps_left, join.keeps_right) {
                (false, false) => "inner table",
                (true, false) => "left table",
                (false, true) => "right table",
                (true, true) => "full table",
            }),
            Pairing::AsOf { how, .. } => {
                self.add(if join.keeps_left { "left ASOF" } else { "inner ASOF" });
                self.add(match how {
                    Comparison::AtLeast => "ASOF >=",
                    Comparison::Greater => "ASOF >",
                    Comparison::AtMost => "ASOF <=",
                    _ => "ASOF <",
                });
            }
            Pairing::Within { times: [time, other], low: 0, high: 0, .. } if time == other => {
                let mut compared = join.conjuncts.iter().filter_map(compared_column);
                let is_edge = |it| matches!(role(it), Some(Role::WindowStart | Role::WindowEnd));
                match role(time) {
                    _ if is_edge(time) && compared.any(is_edge) => self.add("join on both"),
                    Some(Role::WindowStart) => self.add("join on start"),
                    Some(Role::WindowEnd) => self.add("join on end"),
                    _ => {}
                }
            }
            Pairing::Within { .. } => {}
        }
    }

    fn subquery(&mut self, subquery: &Subquery) {
        self.add(match (&subquery.question, subquery.is_negated) {
            (Question::Exists, false) => "EXISTS",
            (Question::Exists, true) => "NOT EXISTS",
            (Question::In(_), false) => "IN",
            (Question::In(_), true) => "NOT IN",
            (Question::Scalar(_), _) => "scalar subquery",
        });
        self.add(match subquery.pairing {
            Pairing::Within { .. } => "subquery in time",
            _ if subquery.conjuncts.is_empty() => "uncorrelated",
            _ => "correlated",
        });
    }
}

/// Whether a filter tests the rank that its input adds.
fn is_top(conjuncts: &[Expr], input: &Relation) -> bool {
    let Operator::Over(Over { calls, .. }) = &input.operator else { return false };
    matches!(calls[..], [OverCall::RowNumber | OverCall::Rank | OverCall::DenseRank])
        && conjuncts.iter().any(|it| compared_column(it) == Some(input.columns.len() - 1))
}

fn compared_column(condition: &Expr) -> Option<usize> {
    let Expr::Compare(first, ..) = condition else { return None };
    if let Expr::Column(column) = **first { Some(column) } else { None }
}
