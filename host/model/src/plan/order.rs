//! The operators that put rows in order, or that rely on it.

use super::Call;

/// `BSORT`. Each arrival releases the least of `slack + 1` rows, the earliest of equals first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoundedSort {
    /// The column to sort by. NULL is least.
    pub key: usize,
    /// Rows held.
    pub slack: usize,
    /// The event-time column, if the input has watermarks. They are held at its least held value.
    pub time: Option<usize>,
}

/// A stable sort.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    /// The columns to sort by, the most significant first.
    pub keys: Vec<SortKey>,
    /// Whether the first key is an ascending event time, and rows leave as the watermark passes it.
    /// Otherwise they leave when the input ends, and that is its only watermark.
    pub is_by_time: bool,
    /// The rows that its reader has a use for, if that is not all. It may give others too.
    pub keep: Option<Keep>,
}

/// A column to sort by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortKey {
    /// The column.
    pub column: usize,
    /// Whether the greatest value is first.
    pub is_descending: bool,
    /// Whether NULL is before every value, or else after.
    pub nulls_first: bool,
}

impl SortKey {
    /// From the least value up, and then NULL.
    pub fn ascending(column: usize) -> Self {
        Self { column, is_descending: false, nulls_first: false }
    }
}

/// The first rows of each group of a sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keep {
    /// How many of the first keys make a group.
    pub group_keys: usize,
    /// The rows to keep of each.
    pub rows: u64,
    /// If rows that are level with the last are kept too, how many of the first keys decide that.
    pub peer_keys: Option<usize>,
}

/// `OVER`, on sorted rows. It gives the input's columns, the number of the row's group of peers if
/// that is asked for, and then the calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Over {
    /// The columns that make a partition.
    pub keys: Vec<usize>,
    /// The order within a partition. Rows that are level in it are *peers*.
    pub order: Vec<SortKey>,
    /// Whether rows come by the first of `order`, an event time, with their partitions mixed.
    /// Otherwise each partition comes in one piece, with no watermark inside it.
    pub is_by_time: bool,
    /// The rows that the calls read.
    pub frame: Frame,
    /// Whether groups of peers are numbered, from 1: `DENSE_RANK`.
    pub numbers_peers: bool,
    /// What to compute for each row.
    pub calls: Vec<Call>,
}

/// The rows of a partition within some distance of one. Those before it have a negative distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// What a distance counts.
    pub measure: Measure,
    /// The least distance, inclusive, if there is one.
    pub from: Option<i64>,
    /// The greatest, inclusive, if there is one. It is not below the least.
    pub to: Option<i64>,
}

/// What the distance between two rows of a partition counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Rows.
    Rows,
    /// Groups of peers.
    Peers,
    /// The stored values of the one column of the order, a [`Storage::Int`](crate::Storage::Int).
    Range,
}
