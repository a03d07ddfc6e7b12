//! The operators that sum rows up, and their functions.

use crate::{Interval, Window};

/// A window aggregate. It gives `window_start`, `window_end`, the keys, then the calls.
#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    /// The event-time column.
    pub time: usize,
    /// The windows.
    pub window: Window,
    /// The columns to group by.
    pub keys: Vec<usize>,
    /// What to compute for each group.
    pub calls: Vec<Call>,
}

/// An aggregate with no window. When its input ends it gives the keys, then the calls.
///
/// With no keys it gives one row, even for no input.
#[derive(Clone, Debug, PartialEq)]
pub struct Totals {
    /// The columns to group by.
    pub keys: Vec<usize>,
    /// What to compute for each group.
    pub calls: Vec<Call>,
}

/// Session windows, over rows that are sorted by time.
#[derive(Clone, Debug, PartialEq)]
pub struct Sessions {
    /// The event-time column.
    pub time: usize,
    /// The most that a session's rows may be apart. It ends this long after its last.
    pub gap: Interval,
    /// The columns whose every value has sessions of its own.
    pub keys: Vec<usize>,
    /// With these it gives a row for each session, as an [`Aggregate`] does. Without, it gives
    /// every row, with `window_start` and `window_end` added.
    pub calls: Option<Vec<Call>>,
}

/// An aggregate function, and the columns that it reads. Most skip NULL, and give it for no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call<C = usize> {
    /// `COUNT(*)`, a `BIGINT`.
    CountRows,
    /// `COUNT`, a `BIGINT`.
    Count(C),
    /// `SUM`: a `BIGINT`, a `DECIMAL(38, s)` or a `DOUBLE`, as the column is.
    Sum(C),
    /// `MIN`, of the column's type.
    Min(C),
    /// `MAX`, of the column's type.
    Max(C),
    /// `AVG`, a `DOUBLE`.
    Avg(C),
    /// `COUNT(DISTINCT …)`.
    CountDistinct(C),
    /// `SUM(DISTINCT …)`.
    SumDistinct(C),
    /// `AVG(DISTINCT …)`.
    AvgDistinct(C),
    /// The variance of a `DOUBLE` column, or its root.
    Spread(C, Spread),
    /// `PERCENTILE_CONT`, a `DOUBLE` between the two nearest values.
    Interpolated(C, Fraction),
    /// `PERCENTILE_DISC`: the first value that has this share of all at or before it. The flag says
    /// that they are taken from the greatest down.
    Percentile(C, Fraction, bool),
    /// The value of the first column in one row, chosen by the second and then by order of arrival.
    /// A row in which the second is NULL is never chosen.
    Pick(C, Option<C>, Pick),
}

/// A measure of how far values lie from their mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spread {
    /// Whether the values are a sample, so that the divisor is one less than their number.
    pub is_sample: bool,
    /// Whether it is the standard deviation, or else the variance.
    pub is_root: bool,
}

/// A share from none to all, exactly, in parts of [`Fraction::WHOLE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction(pub u64);

impl Fraction {
    /// The digits after the point that it holds.
    pub const SCALE: u8 = 18;
    /// All.
    pub const WHOLE: Self = Self(10_u64.pow(Self::SCALE as u32));
}

/// Which row [`Call::Pick`] chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pick {
    /// The one with the greatest value to choose by, or else the least.
    pub is_greatest: bool,
    /// Among equals the last to arrive, or else the first.
    pub is_last: bool,
    /// Whether rows whose value is NULL are passed over.
    pub skips_nulls: bool,
}

impl<C> Call<C> {
    /// The same function of other columns.
    pub fn map<D>(&self, mut other: impl FnMut(&C) -> D) -> Call<D> {
        match self {
            Self::CountRows => Call::CountRows,
            Self::Count(column) => Call::Count(other(column)),
            Self::Sum(column) => Call::Sum(other(column)),
            Self::Min(column) => Call::Min(other(column)),
            Self::Max(column) => Call::Max(other(column)),
            Self::Avg(column) => Call::Avg(other(column)),
            Self::CountDistinct(column) => Call::CountDistinct(other(column)),
            Self::SumDistinct(column) => Call::SumDistinct(other(column)),
            Self::AvgDistinct(column) => Call::AvgDistinct(other(column)),
            Self::Spread(column, spread) => Call::Spread(other(column), *spread),
            Self::Interpolated(column, at) => Call::Interpolated(other(column), *at),
            Self::Percentile(column, at, down) => Call::Percentile(other(column), *at, *down),
            Self::Pick(column, by, pick) => {
                Call::Pick(other(column), by.as_ref().map(other), *pick)
            }
        }
    }

    /// The same function of these, which stand in the order of [`Call::columns`].
    pub fn with<D>(&self, columns: Vec<D>) -> Call<D> {
        let mut columns = columns.into_iter();
        self.map(|_| columns.next().expect("there is one for each"))
    }

    /// The columns that it reads.
    pub fn columns(&self) -> Vec<C>
    where
        C: Clone,
    {
        let mut columns = Vec::new();
        self.map(|column| columns.push(column.clone()));
        columns
    }

    /// Whether its value depends on the order in which rows arrive.
    pub fn needs_order(&self) -> bool {
        matches!(self, Self::Pick(..))
    }
}

impl<C: std::fmt::Display> std::fmt::Display for Call<C> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let share = |Fraction(parts): &Fraction| *parts as f64 / Fraction::WHOLE.0 as f64;
        match self {
            Self::CountRows => write!(f, "COUNT(*)"),
            Self::Count(x) => write!(f, "COUNT({x})"),
            Self::Sum(x) => write!(f, "SUM({x})"),
            Self::Min(x) => write!(f, "MIN({x})"),
            Self::Max(x) => write!(f, "MAX({x})"),
            Self::Avg(x) => write!(f, "AVG({x})"),
            Self::CountDistinct(x) => write!(f, "COUNT(DISTINCT {x})"),
            Self::SumDistinct(x) => write!(f, "SUM(DISTINCT {x})"),
            Self::AvgDistinct(x) => write!(f, "AVG(DISTINCT {x})"),
            Self::Spread(x, Spread { is_sample, is_root }) => {
                let name = if *is_root { "STDDEV" } else { "VAR" };
                write!(f, "{name}_{}({x})", if *is_sample { "SAMP" } else { "POP" })
            }
            Self::Interpolated(x, at) => write!(f, "PERCENTILE_CONT({x}, {})", share(at)),
            Self::Percentile(x, at, down) => {
                let order = if *down { " DESC" } else { "" };
                write!(f, "PERCENTILE_DISC({x}{order}, {})", share(at))
            }
            Self::Pick(x, by, pick) => {
                write!(f, "{}_VALUE({x}", if pick.is_last { "LAST" } else { "FIRST" })?;
                let order = if pick.is_greatest == pick.is_last { "" } else { " DESC" };
                by.iter().try_for_each(|by| write!(f, " ORDER BY {by}{order}"))?;
                write!(f, ")")
            }
        }
    }
}
