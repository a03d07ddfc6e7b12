//! Prints `ORDER BY` and `OVER`. The input is `s`.

use super::aggregate::call;
use super::expr::{interval, literal};
use super::{clause, list, select_list};
use crate::tree::{Frame, OrderBy, Over, OverCall, SortKey, Unit};
use crate::value::Value;

pub fn order_by(order: &OrderBy, from: &str) -> String {
    let limit = order.limit.map(|rows| format!(" LIMIT {rows}")).unwrap_or_default();
    let offset = if order.offset > 0 { format!(" OFFSET {}", order.offset) } else { String::new() };
    format!("SELECT * FROM {from} s{}{limit}{offset}", sort_keys(&order.keys))
}

pub fn over(over: &Over, from: &str, names: &[String]) -> String {
    let partition = list(over.partition.iter().map(|&key| names[key].clone()));
    let window = clause("PARTITION BY", partition) + &sort_keys(&over.order);
    let calls = over.calls.iter().map(|it| {
        let (text, frame) = match it {
            OverCall::Framed(it, within) => (call(it, names), within.map(frame)),
            OverCall::Neighbour { column, distance, default } => {
                (format!("{}({}{})", it.name(), names[*column], reach(*distance, default)), None)
            }
            _ => (format!("{}()", it.name()), None),
        };
        format!("{text} OVER ({})", (window.clone() + &frame.unwrap_or_default()).trim_start())
    });
    let items: Vec<_> = names.iter().cloned().chain(calls).collect();
    format!("SELECT {}\n  FROM {from} s", select_list(&items))
}

/// The arguments of `LAG` or `LEAD` that may be left out.
fn reach(distance: isize, default: &Value) -> String {
    match (distance.abs(), default) {
        (1, Value::Null) => String::new(),
        (rows, Value::Null) => format!(", {rows}"),
        (rows, _) => format!(", {rows}, {}", literal(default)),
    }
}

fn sort_keys(keys: &[SortKey]) -> String {
    let keys = keys.iter().map(|key| {
        let direction = if key.is_descending { " DESC" } else { "" };
        let nulls = if key.nulls_first { " NULLS FIRST" } else { "" };
        format!("s.c{}{direction}{nulls}", key.column)
    });
    clause("ORDER BY", list(keys))
}

fn frame(Frame { unit, from, to }: Frame) -> String {
    let length = |it: i128| if unit == Unit::RangeOfTime { interval(it) } else { it.to_string() };
    let bound = |distance: Option<i128>, side| match distance {
        None => format!("UNBOUNDED {side}"),
        Some(0) => "CURRENT ROW".into(),
        Some(distance @ ..0) => format!("{} PRECEDING", length(-distance)),
        Some(distance) => format!("{} FOLLOWING", length(distance)),
    };
    let keyword = match unit {
        Unit::Rows => "ROWS",
        Unit::Groups => "GROUPS",
        Unit::RangeOfTime | Unit::RangeOfIntegers => "RANGE",
    };
    format!(" {keyword} BETWEEN {} AND {}", bound(from, "PRECEDING"), bound(to, "FOLLOWING"))
}
