//! The operators of the tree. Their indices are those of their inputs' fields.

use std::slice::from_ref;
use std::sync::Arc;

use symbiote_model::plan::{self, Call, Keep, Nearest, SortKey};
use symbiote_model::{Column, Expr, Interval, Table, Window};

use super::{Field, Relation, Stateful, WINDOW_COLUMNS};

#[derive(Clone)]
pub enum Source {
    Scan(Arc<Table>),
    Union(Box<[Relation; 2]>),
    Sort {
        input: Box<Relation>,
        key: usize,
        slack: usize,
    },
    /// The input's columns, then `window_start` and `window_end`.
    Windows(Box<Windowed>),
    /// `window_start`, `window_end`, the keys, then the calls.
    Aggregate(Box<Windowed>, Grouped),
    /// The keys, then the calls, over an input that ends.
    Totals(Box<Relation>, Grouped),
    /// The left input's columns, then the right's, and then the mark if it has one.
    Join(Box<Join>),
    Order(Box<Order>),
    /// The input's columns, then those that [`plan::Over`] adds.
    Over(Box<Over>),
    Stateful(Box<Stateful>),
}

/// A relation, and the windows that its rows fall in.
#[derive(Clone)]
pub struct Windowed {
    pub input: Relation,
    pub time: usize,
    pub windowing: Windowing,
}

#[derive(Clone)]
pub enum Windowing {
    Fixed(Window),
    Sessions {
        gap: Interval,
        keys: Vec<usize>,
    },
    /// A window for each value of the time, which is how a key that is an event time closes groups.
    Instants {
        /// Whether that makes the statement wait on time. If nothing does, groups close at the end.
        waits: bool,
    },
}

#[derive(Clone)]
pub struct Grouped {
    pub keys: Vec<usize>,
    pub calls: Vec<(Call, Column)>,
}

#[derive(Clone)]
pub struct Join {
    pub inputs: [Relation; 2],
    pub outer: [bool; 2],
    /// Whether it gives each left row once, marked with whether it has a match.
    pub marks: bool,
    /// At first the whole of `ON`. Optimizing moves keys, bounds and one-sided conditions out.
    pub conditions: Vec<Expr>,
    /// Values that must be equal, each over the columns of its input's source.
    pub keys: Vec<[Field; 2]>,
    pub pairing: Pairing,
}

/// What bounds a join's state.
#[derive(Clone, Copy)]
pub enum Pairing {
    /// Time bounds, which optimizing finds.
    Within(Band),
    /// That this side is a table.
    Table(usize),
    /// That only the nearest right row counts.
    AsOf(Nearest),
}

/// A join's time bounds: `lower <= right time - left time <= upper`.
#[derive(Clone, Copy, Default)]
pub struct Band {
    pub time: [usize; 2],
    pub lower: Interval,
    pub upper: Interval,
}

/// `ORDER BY`, `LIMIT` or both.
#[derive(Clone)]
pub struct Order {
    pub input: Relation,
    pub keys: Vec<SortKey>,
    /// The rows to skip, and then to take.
    pub limit: Option<(u64, u64)>,
}

#[derive(Clone)]
pub struct Over {
    pub input: Relation,
    pub plan: plan::Over,
    pub added: Vec<Column>,
    /// The event time by which its rows are sorted first. With none they wait for the end.
    pub time: Option<usize>,
    /// The rows that a filter on their rank leaves. Optimizing finds it.
    pub keep: Option<Keep>,
}

impl Source {
    pub fn inputs(&self) -> &[Relation] {
        match self {
            Self::Scan(_) => &[],
            Self::Union(inputs) => inputs.as_slice(),
            Self::Join(join) => &join.inputs,
            Self::Sort { input, .. } | Self::Totals(input, _) => from_ref(input),
            Self::Windows(windowed) | Self::Aggregate(windowed, _) => from_ref(&windowed.input),
            Self::Order(order) => from_ref(&order.input),
            Self::Over(over) => from_ref(&over.input),
            Self::Stateful(stateful) => from_ref(&stateful.input),
        }
    }

    pub fn width(&self) -> usize {
        let read = self.inputs().iter().map(|input| input.fields.len()).sum::<usize>();
        match self {
            Self::Scan(table) => table.schema.width(),
            Self::Union(_) => read / 2,
            Self::Sort { .. } | Self::Order(_) => read,
            Self::Windows(_) => read + WINDOW_COLUMNS.len(),
            Self::Aggregate(_, it) => WINDOW_COLUMNS.len() + it.keys.len() + it.calls.len(),
            Self::Totals(_, it) => it.keys.len() + it.calls.len(),
            Self::Join(join) => read + usize::from(join.marks),
            Self::Over(over) => read + over.added.len(),
            Self::Stateful(stateful) => stateful.width(),
        }
    }

    pub fn operators(&self) -> usize {
        let below = self.inputs().iter().map(|input| input.source.operators());
        1 + below.sum::<usize>()
    }
}

impl Join {
    /// A join with no conditions yet, to a table if either side is one.
    pub fn new(inputs: [Relation; 2], outer: [bool; 2]) -> Self {
        let tables = [1, 0].into_iter().filter(|&side| inputs[side].is_table());
        let table = tables.min_by_key(|&side| inputs[side].reads_standard_input());
        let pairing = table.map_or(Pairing::Within(Band::default()), Pairing::Table);
        Self { inputs, outer, marks: false, conditions: Vec::new(), keys: Vec::new(), pairing }
    }

    /// The side that a column of the result comes from, and its index there.
    pub fn locate(&self, column: usize) -> (usize, usize) {
        match column.checked_sub(self.inputs[0].fields.len()) {
            None => (0, column),
            Some(column) => (1, column),
        }
    }

    /// Whether an expression reads no column of the other side.
    pub fn reads_only(&self, side: usize, expr: &Expr) -> bool {
        expr.columns().into_iter().all(|column| self.locate(column).0 == side)
    }

    /// Rewrites an expression that reads one side as one over that side's fields.
    pub fn localize(&self, expr: &Expr) -> Expr {
        expr.substitute(&|column, data_type| Expr::column(self.locate(column).1, data_type))
    }

    /// Whether a side's columns can be NULL for want of a match.
    pub fn pads(&self, side: usize) -> bool {
        self.outer[1 - side]
    }
}

impl Order {
    /// The event time by which rows are sorted first, so that they can leave as it passes.
    pub fn time(&self) -> Option<usize> {
        let first = self.keys.first().filter(|key| !key.is_descending)?;
        self.input.is_event_time(first.column).then_some(first.column)
    }
}

impl Over {
    /// The order in which it takes its rows, but for ties.
    pub fn sort_keys(&self) -> Vec<SortKey> {
        let partition = if self.plan.is_by_time { &[][..] } else { &self.plan.keys };
        let partition = partition.iter().map(|&key| SortKey::ascending(key));
        partition.chain(self.plan.order.iter().copied()).collect()
    }
}
