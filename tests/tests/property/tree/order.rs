//! The operators that put rows in order: `ORDER BY` and `OVER`.

use super::{Call, Column};
use crate::value::Value;

#[derive(Clone, Copy)]
pub struct SortKey {
    pub column: usize,
    pub is_descending: bool,
    pub nulls_first: bool,
}

#[derive(Clone)]
pub struct OrderBy {
    pub keys: Vec<SortKey>,
    pub limit: Option<usize>,
    pub offset: usize,
}

/// Gives the input's columns, then the calls.
#[derive(Clone)]
pub struct Over {
    pub partition: Vec<usize>,
    pub order: Vec<SortKey>,
    pub calls: Vec<OverCall>,
}

#[derive(Clone)]
pub enum OverCall {
    RowNumber,
    Rank,
    DenseRank,
    /// `LEAD`, or `LAG` if the distance is negative.
    Neighbour {
        column: usize,
        distance: isize,
        default: Value,
    },
    Framed(Call, Option<Frame>),
}

/// Its ends are distances from the row, or None if unbounded.
#[derive(Clone, Copy)]
pub struct Frame {
    pub unit: Unit,
    pub from: Option<i128>,
    pub to: Option<i128>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Rows,
    Groups,
    RangeOfTime,
    RangeOfIntegers,
}

/// Whether an order starts with a rising event time, so that watermarks can release its rows.
pub fn follows_time(keys: &[SortKey], columns: &[Column]) -> bool {
    keys.first().is_some_and(|key| !key.is_descending && columns[key.column].is_event_time())
}

impl Over {
    pub fn waits_on_time(&self, columns: &[Column]) -> bool {
        follows_time(&self.order, columns)
            || self.partition.iter().any(|&key| columns[key].is_event_time())
    }
}

impl OverCall {
    pub fn aggregate(&self) -> Option<&Call> {
        if let Self::Framed(call, _) = self { Some(call) } else { None }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::RowNumber => "ROW_NUMBER",
            Self::Rank => "RANK",
            Self::DenseRank => "DENSE_RANK",
            Self::Neighbour { distance: ..0, .. } => "LAG",
            Self::Neighbour { .. } => "LEAD",
            Self::Framed(call, _) => call.function.name(),
        }
    }
}
