//! How the work of a join is divided, so that every pair meets in exactly one share.

use symbiote_model::plan::{Node, Op, Route};

use super::grid::Grid;

/// A route for each input of an [`Op::Join`] or an [`Op::Lookup`], if its work can be divided.
///
/// Rows go by key. With no key, each row of one side has a single share, by stripes along a band or
/// else in turn, and each row of the other goes to every share that might match it.
pub fn routes(node: &Node) -> Option<Vec<Route>> {
    let (keys, conditions, outer, marks, table) = match &node.op {
        Op::Join(it) => (&it.keys, &it.conditions, it.outer, it.marks, None),
        Op::Lookup(it) => (&it.keys, &it.conditions, it.outer, it.marks, Some(it.table)),
        _ => return None,
    };
    if !keys.is_empty() {
        let by_key = |side: usize| Route::Key(keys.iter().map(|key| key[side]).collect());
        return Some([0, 1].map(by_key).into());
    }
    // Only a row that has one share can be known to have no match.
    let single = match [outer[0] || marks, outer[1]] {
        [true, true] => return None,
        [true, false] => 0,
        [false, true] => 1,
        [false, false] => table.map_or(0, |table| 1 - table),
    };
    let grid = Grid::new(conditions, [0, 1].map(|side| &node.inputs[side].schema));
    // A table is copied only once, and a stream that is dealt has no skew.
    let routes = match grid.stripes(single).filter(|_| table != Some(1 - single)) {
        Some(stripes) => stripes.map(Route::Stripes),
        None => [0, 1].map(|side| if side == single { Route::Dealt } else { Route::All }),
    };
    Some(routes.into())
}
