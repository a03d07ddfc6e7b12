//! Sorts: `ORDER BY`, and the bounded sort of `BSORT` and `'slack'`.

use std::cmp::Ordering;

use super::Row;
use crate::tree::{OrderBy, SortKey};
use crate::value::Value;

pub fn order_by(order: &OrderBy, mut rows: Vec<Row>) -> Vec<Row> {
    rows.sort_by(|a, b| by_keys(&order.keys, a, b));
    rows.into_iter().skip(order.offset).take(order.limit.unwrap_or(usize::MAX)).collect()
}

pub fn by_keys(keys: &[SortKey], a: &Row, b: &Row) -> Ordering {
    let orders = keys.iter().map(|key| {
        let (a, b) = (&a.values[key.column], &b.values[key.column]);
        let has_null = *a == Value::Null || *b == Value::Null;
        let is_reversed = if has_null { !key.nulls_first } else { key.is_descending };
        if is_reversed { b.compare(a) } else { a.compare(b) }
    });
    orders.fold(Ordering::Equal, Ordering::then)
}

/// The order of groups: by each value in turn, with NULL last.
pub fn ascending(a: &[Value], b: &[Value]) -> Ordering {
    let is_null = |value: &Value| *value == Value::Null;
    let mut orders = a.iter().zip(b).map(|(a, b)| is_null(a).cmp(&is_null(b)).then(a.compare(b)));
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

pub fn bounded(rows: impl Iterator<Item = Row>, column: usize, held: usize) -> Vec<Row> {
    let (mut waiting, mut released) = (Vec::<Row>::new(), Vec::new());
    for mut row in rows {
        let key = &row.values[column];
        row.tainted |= *key == Value::Fault;
        let place = waiting.partition_point(|other| other.values[column].compare(key).is_le());
        waiting.insert(place, row);
        if waiting.len() > held {
            released.push(waiting.remove(0));
        }
    }
    released.append(&mut waiting);
    released
}
