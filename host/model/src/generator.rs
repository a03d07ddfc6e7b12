//! A table whose rows are made up.

/// What a generator's table declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generator {
    /// The rows after which it ends, if it does.
    pub rows: Option<u64>,
    /// How fast its rows come, unless they come whenever they are asked for.
    pub rate: Option<Rate>,
    /// With a row's number, it decides every random value.
    pub seed: u64,
    /// How each declared column is filled.
    pub fields: Vec<Field>,
}

/// A number of rows in [`Rate::SPAN`], from 1 to one a nanosecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate(pub u64);

impl Rate {
    /// A thousand seconds in nanoseconds, so that a rate a second has three exact decimals.
    pub const SPAN: u64 = 1_000_000_000_000;
}

/// How a column is filled. Ranges hold both their ends, and exact values are as they are stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// The moment at which the row was due.
    Time,
    /// Whole numbers that rise by one from the first to the last, and then start again.
    Sequence(i64, i64),
    /// Exact values, evenly spread from the least to the greatest.
    Exact(i128, i128),
    /// Doubles, likewise.
    Float(f64, f64),
    /// This many hexadecimal digits.
    Text(usize),
}

/// Every number is finite.
impl Eq for Field {}
