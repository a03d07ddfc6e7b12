//! The bounded sort, for `BSORT` and for `'slack'`.

use super::Row;
use crate::value::Value;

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
