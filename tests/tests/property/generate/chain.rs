//! The chains of operators from which cases are made.

use Step::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Filter,
    Map,
    Union,
    Bsort,
    Join,
    /// A join that is likely to share a superbox with the aggregate after it.
    FusedJoin,
    /// Over `TUMBLE` or `HOP`.
    Aggregate,
    /// An aggregate over local days, around a change of the clocks.
    Days,
    Sessions,
    /// The rows of any window function, with no aggregate.
    Windows,
    /// A join to another result of the same windows.
    WindowJoin,
    TableJoin,
    AsOf,
    Subquery,
    /// Ranks within a window, and often a filter on them.
    Top,
    Over,
    GroupBy,
    Distinct,
    OrderBy,
}

/// What a campaign draws from.
#[derive(Clone, Copy, PartialEq)]
pub enum Repertoire {
    /// What the fabric has cores for, on streams that are long enough to overflow them.
    Cores,
    /// Everything else, with those before and after it, on shorter streams.
    Software,
}

impl Repertoire {
    /// Seeds take the chains in turn. Their number is prime, so each meets every way to run.
    pub fn chain(self, seed: u64) -> &'static [Step] {
        let chains: &[_] = if self == Self::Cores { &CORES } else { &SOFTWARE };
        chains[(seed % chains.len() as u64) as usize]
    }

    /// The most rows that an operator may give, which bounds the time that a case takes.
    pub fn most_rows(self) -> usize {
        if self == Self::Cores { 1200 } else { 400 }
    }
}

impl Step {
    pub fn needs_event_time(self) -> bool {
        matches!(self, Join | Aggregate | Days | Sessions | Windows | WindowJoin)
    }
}

const CORES: [&[Step]; 31] = [
    &[Filter],
    &[Map],
    &[Union],
    &[Bsort],
    &[Join],
    &[Aggregate],
    &[Filter, Map],
    &[Map, Filter, Map],
    &[Filter, Bsort],
    &[Map, Bsort, Filter],
    &[Bsort, Bsort, Map],
    &[Filter, Union, Map],
    &[Union, Union, Filter],
    &[Union, Aggregate],
    &[Union, Join],
    &[Filter, Join],
    &[Map, Join, Filter],
    &[Join, Filter, Map],
    &[Join, Join],
    &[Bsort, Join],
    &[Join, Aggregate],
    &[FusedJoin, Aggregate],
    &[Filter, FusedJoin, Map, Aggregate],
    &[FusedJoin, Filter, Aggregate],
    &[Filter, FusedJoin, Aggregate],
    &[FusedJoin, Aggregate, Filter],
    &[Filter, Map, Aggregate],
    &[Filter, Bsort, Aggregate],
    &[Aggregate, Filter, Map],
    &[Aggregate, Aggregate],
    &[Aggregate, Join],
];

const SOFTWARE: [&[Step]; 71] = [
    &[Sessions],
    &[Filter, Union, Sessions],
    &[Join, Sessions, Filter],
    &[Sessions, Aggregate],
    &[Aggregate, Sessions],
    &[Sessions, Join],
    &[Sessions, Top],
    &[Bsort, Windows, Filter],
    &[Windows],
    &[Union, Windows, Filter],
    &[Windows, Top],
    &[Windows, GroupBy, Over],
    &[Windows, Aggregate],
    &[Aggregate],
    &[Union, Map, Aggregate],
    &[Join, Aggregate],
    &[Aggregate, Aggregate, Aggregate],
    &[Aggregate, Union, Aggregate],
    &[Days],
    &[Union, Days, Top],
    &[Days, WindowJoin, Aggregate],
    &[Aggregate, WindowJoin],
    &[Filter, Aggregate, WindowJoin, Aggregate],
    &[Aggregate, WindowJoin, Top],
    &[Aggregate, Top],
    &[Aggregate, Top, Aggregate],
    &[Over],
    &[Filter, Map, Over],
    &[Union, Over, Filter],
    &[Join, Over],
    &[Over, Over],
    &[Over, Aggregate],
    &[Over, Join],
    &[Aggregate, Over],
    &[Bsort, Over, Map],
    &[Over, Union, Over],
    &[TableJoin],
    &[Filter, TableJoin, Filter],
    &[TableJoin, Aggregate],
    &[TableJoin, Join],
    &[Aggregate, TableJoin, Over],
    &[TableJoin, TableJoin, OrderBy],
    &[AsOf],
    &[Union, AsOf, Filter],
    &[AsOf, Aggregate],
    &[Join, AsOf],
    &[Aggregate, AsOf, Over],
    &[AsOf, AsOf],
    &[Subquery],
    &[Map, Subquery, Filter],
    &[Subquery, Aggregate],
    &[Subquery, Subquery],
    &[Aggregate, Subquery, Top],
    &[Union, Subquery, Join],
    &[GroupBy],
    &[Union, Map, GroupBy],
    &[Join, GroupBy, OrderBy],
    &[GroupBy, Over],
    &[Aggregate, GroupBy],
    &[Filter, Distinct],
    &[Filter, Subquery],
    &[Subquery, OrderBy],
    &[Subquery, Over],
    &[TableJoin, Subquery],
    &[Union, Distinct, Over],
    &[OrderBy],
    &[Union, OrderBy],
    &[Join, OrderBy, Filter],
    &[Aggregate, OrderBy],
    &[OrderBy, Aggregate],
    &[Union, OrderBy, Over],
];
