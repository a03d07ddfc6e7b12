//! Where the rows of a query go when several workers share it.

/// Hands each row to the workers that are to have it. Its watermark is the least of all workers'.
///
/// Rows from one worker to another keep their order.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    /// Who gets a row.
    pub route: Route,
    /// Whether rows stay with their worker, as they have been dealt already. The workers' shares
    /// of a join must still have the same watermarks, or they would not hold the same copies.
    pub keeps_rows: bool,
    /// The time by which rows from several workers are put in order, as the watermark allows.
    pub merges_by: Option<usize>,
    /// The exchange, by its number among the plan's, with which it keeps in step by event time.
    pub partner: Option<usize>,
}

/// Which shares of an operator get a row of one of its inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    /// The one that owns the key in these columns. There is at least one column.
    Key(Vec<usize>),
    /// The owner of each stripe that the row's value reaches.
    Stripes(Stripes),
    /// Any one. They take turns.
    Dealt,
    /// All of them.
    All,
    /// The first.
    Leader,
}

/// Stripes across a band of a join, each wide enough that a row reaches two at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stripes {
    /// The column, a [`Storage::Int`](crate::Storage::Int).
    pub column: usize,
    /// The least and the most that a match lies above the row's value.
    pub reach: [i64; 2],
    /// The base 2 logarithm of a stripe's width.
    pub shift: u32,
}

impl Stripes {
    /// The first and the last, which are the same or neighbours.
    #[inline]
    pub fn reached(&self, value: i64) -> [u64; 2] {
        self.reach.map(|by| (value.saturating_add(by) >> self.shift) as u64)
    }
}
