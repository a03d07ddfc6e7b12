//! Windows, groups, and the calls that fold their rows.

use super::Expr;
use crate::value::Type;

#[derive(Clone)]
pub struct Windows {
    pub time: usize,
    pub shape: Shape,
}

#[derive(Clone)]
pub enum Shape {
    Fixed {
        slide: i128,
        size: i128,
    },
    /// Whole days in the tables' time zone.
    LocalDays {
        slide: i128,
        size: i128,
    },
    Sessions {
        gap: i128,
        keys: Vec<usize>,
    },
}

/// Gives any `window_start`, `window_end` and `window_time`, the keys, then the calls.
#[derive(Clone)]
pub struct Aggregate {
    pub windows: Option<Windows>,
    /// Conjuncts over the input. A row that they reject still holds its session open.
    pub filter: Vec<Expr>,
    pub keys: Vec<usize>,
    pub calls: Vec<Call>,
    /// Conjuncts over the columns that it gives.
    pub having: Vec<Expr>,
}

#[derive(Clone)]
pub struct Call {
    pub function: Function,
    /// None for `COUNT(*)`.
    pub argument: Option<Expr>,
    pub is_distinct: bool,
    pub filter: Option<Expr>,
    pub gives: Type,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    Count,
    Sum,
    Min,
    Max,
    Avg,
    /// The variance, or its root.
    Spread {
        is_sample: bool,
        is_root: bool,
    },
    Percentile {
        percent: usize,
        interpolates: bool,
    },
    FirstValue,
    LastValue,
}

impl Call {
    pub fn new(function: Function, argument: Option<Expr>, gives: Type) -> Self {
        Self { function, argument, is_distinct: false, filter: None, gives }
    }
}

impl Function {
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "COUNT",
            Self::Sum => "SUM",
            Self::Min => "MIN",
            Self::Max => "MAX",
            Self::Avg => "AVG",
            Self::Spread { is_sample: true, is_root: true } => "STDDEV_SAMP",
            Self::Spread { is_sample: false, is_root: true } => "STDDEV_POP",
            Self::Spread { is_sample: true, is_root: false } => "VAR_SAMP",
            Self::Spread { is_sample: false, is_root: false } => "VAR_POP",
            Self::Percentile { interpolates: true, .. } => "PERCENTILE_CONT",
            Self::Percentile { interpolates: false, .. } => "PERCENTILE_DISC",
            Self::FirstValue => "FIRST_VALUE",
            Self::LastValue => "LAST_VALUE",
        }
    }

    /// Whether sound ways to compute it differ by more than the last bits.
    pub fn is_approximate(self) -> bool {
        matches!(self, Self::Spread { .. } | Self::Percentile { interpolates: true, .. })
    }
}
