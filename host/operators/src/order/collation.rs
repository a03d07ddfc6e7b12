//! Compares rows by sort keys.

use std::cmp::Ordering;

use symbiote_model::number::rank;
use symbiote_model::plan::SortKey;
use symbiote_model::{Row, Storage};

#[inline]
pub(crate) fn compare(keys: &[SortKey], a: Row<'_>, b: Row<'_>) -> Ordering {
    let mut orders = keys.iter().map(|key| compare_one(*key, a, b));
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

#[inline]
fn compare_one(key: SortKey, a: Row<'_>, b: Row<'_>) -> Ordering {
    let column = key.column;
    let [a_is_null, b_is_null] = [a, b].map(|row| row.is_null(column));
    if a_is_null || b_is_null {
        return (a_is_null != key.nulls_first).cmp(&(b_is_null != key.nulls_first));
    }
    let order = match a.schema().data_type(column).storage() {
        Storage::Int => a.int(column).cmp(&b.int(column)),
        Storage::Wide => a.wide(column).cmp(&b.wide(column)),
        Storage::Float => rank(a.float(column)).cmp(&rank(b.float(column))),
        Storage::Text => a.text(column).cmp(b.text(column)),
    };
    if key.is_descending { order.reverse() } else { order }
}

/// A key in one word. Where two rows' words differ, they sort as the rows do.
#[inline]
pub(super) fn summary(key: SortKey, row: Row<'_>) -> i64 {
    let column = key.column;
    if row.is_null(column) {
        return if key.nulls_first { i64::MIN } else { i64::MAX };
    }
    let word = match row.schema().data_type(column).storage() {
        Storage::Int => row.int(column),
        Storage::Wide => row.wide(column).clamp(i64::MIN.into(), i64::MAX.into()) as i64,
        Storage::Float => rank(row.float(column)),
        Storage::Text => {
            let mut first = [0; 8];
            first.iter_mut().zip(row.text(column).bytes()).for_each(|(to, byte)| *to = byte);
            i64::from_be_bytes(first) ^ i64::MIN
        }
    };
    if key.is_descending { !word } else { word }
}
