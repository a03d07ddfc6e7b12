//! What the compiler gives: a program, and the orders for split-choose and merge.

use symbiote_abi::{Program, SLOTS, WIDE_SLOTS};
use symbiote_model::plan::{BoundedSort, Changes};
use symbiote_model::{Expr, Schema};

#[derive(Clone)]
pub struct Blueprint {
    pub program: Program,
    /// For each input, the column that each slot is sent.
    pub sides: Vec<[Option<Shipment>; SLOTS]>,
    /// The texts that the program names, by code.
    pub literals: Vec<String>,
    pub state: State,
    pub ending: Ending,
}

impl Blueprint {
    /// How many times each row is sent.
    pub fn passes(&self) -> usize {
        match &self.ending {
            Ending::Partials(grouping) => grouping.passes,
            _ => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shipment {
    pub column: usize,
    pub encoding: Encoding,
}

/// How a column becomes whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// As it is stored.
    Exact,
    /// Held within 32 bits. No two values are further apart afterwards.
    Clamped,
    /// Text as a code that no other live text has.
    Code,
    /// Text as the code of the literal that it equals, or else -1.
    LiteralCode,
    /// Zero, for a column of which only NULL matters.
    Presence,
    /// No column, but a key that is the same for every row of an input.
    Constant(i32),
    /// No column, but the place of the row's key in the table of changes, or NULL if it has none.
    Place,
}

/// What the fabric holds from one row to the next.
#[derive(Clone)]
pub enum State {
    None,
    /// The sort, of the leg's input rows.
    Sort(BoundedSort),
    /// The last value that passed for each key, of the leg's input rows.
    Changes(Changes),
    /// A join. With a reason, the fabric compares too little, and the host checks its pairs.
    Join {
        recheck: Option<String>,
    },
}

/// What a row or pair that passes the fabric comes back as.
#[derive(Clone)]
pub enum Ending {
    /// The ids of rows that the host holds, and nothing else.
    Whole,
    /// Ids and computed values: one way to rebuild for each leg, or one for a join's pairs.
    Rows(Vec<Rebuild>),
    /// Part of a partial aggregate.
    Partials(Grouping),
}

/// How a result is made from a kept row and the fabric's values.
#[derive(Clone)]
pub struct Rebuild {
    pub input: Schema,
    pub outputs: Vec<Expr>,
    /// The outputs that the fabric computes.
    pub value_columns: Vec<usize>,
    /// Why each output that merge still has to compute is not on the device.
    pub left_to_merge: Vec<(usize, String)>,
}

impl Rebuild {
    /// The slot of each value. The first travels free, in the record's header.
    pub const SLOTS: [usize; WIDE_SLOTS] = [3, 0, 1, 2];

    pub fn value_words(&self) -> u8 {
        (self.value_columns.len() / 2) as u8
    }
}

/// How partials are read, and where their panes come from.
#[derive(Clone)]
pub struct Grouping {
    /// For each input, the column from which its rows take their pane, if they do.
    pub times: Vec<Option<usize>>,
    /// The first narrow slot of each key, and whether the next holds its high half.
    pub keys: Vec<(usize, bool)>,
    /// The lane of each call but `COUNT(*)`. Those past the wide slots are in the second pass.
    pub lanes: Vec<Option<usize>>,
    /// How many times each row is sent.
    pub passes: usize,
}
