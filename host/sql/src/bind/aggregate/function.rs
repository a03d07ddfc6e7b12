//! The aggregate functions, by their names.

use crate::bind::over;

#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    Count,
    CountIf,
    ApproximateDistinct,
    Sum,
    Min,
    Max,
    Avg,
    Every,
    Any,
    Spread { is_sample: bool, is_root: bool },
    Median,
    Percentile { interpolates: bool },
    Edge { is_last: bool },
    By { is_greatest: bool },
}

/// Each function, and its names.
const AGGREGATES: [(Function, &[&str]); 20] = [
    (Function::Count, &["COUNT"]),
    (Function::CountIf, &["COUNT_IF"]),
    (Function::ApproximateDistinct, &["APPROX_COUNT_DISTINCT"]),
    (Function::Sum, &["SUM"]),
    (Function::Min, &["MIN"]),
    (Function::Max, &["MAX"]),
    (Function::Avg, &["AVG", "MEAN"]),
    (Function::Every, &["BOOL_AND", "EVERY"]),
    (Function::Any, &["BOOL_OR"]),
    (Function::Spread { is_sample: true, is_root: true }, &["STDDEV", "STDDEV_SAMP"]),
    (Function::Spread { is_sample: false, is_root: true }, &["STDDEV_POP"]),
    (Function::Spread { is_sample: true, is_root: false }, &["VARIANCE", "VAR_SAMP"]),
    (Function::Spread { is_sample: false, is_root: false }, &["VAR_POP"]),
    (Function::Median, &["MEDIAN"]),
    (
        Function::Percentile { interpolates: true },
        &["PERCENTILE_CONT", "PERCENTILE", "QUANTILE_CONT"],
    ),
    (
        Function::Percentile { interpolates: false },
        &["PERCENTILE_DISC", "QUANTILE_DISC", "QUANTILE", "APPROX_PERCENTILE", "APPROX_QUANTILE"],
    ),
    (Function::Edge { is_last: false }, &["FIRST_VALUE", "FIRST", "ANY_VALUE"]),
    (Function::Edge { is_last: true }, &["LAST_VALUE", "LAST"]),
    (Function::By { is_greatest: false }, &["MIN_BY", "ARG_MIN"]),
    (Function::By { is_greatest: true }, &["MAX_BY", "ARG_MAX"]),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    AGGREGATES.iter().flat_map(|(_, names)| *names).chain(&over::FUNCTIONS).copied()
}

pub fn find(name: &str) -> Option<Function> {
    AGGREGATES.iter().find(|(_, names)| names.contains(&name)).map(|(function, _)| *function)
}

impl Function {
    /// Whether it does arithmetic, and so needs numbers.
    pub fn computes(self) -> bool {
        use Function::{Avg, Median, Percentile, Spread, Sum};
        matches!(self, Sum | Avg | Spread { .. } | Median | Percentile { interpolates: true })
    }
}
