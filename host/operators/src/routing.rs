//! Finds the shares that a [`Route`] gives a row to, be they threads or workers.

use std::cell::Cell;

use foldhash::fast::FixedState;
use symbiote_model::plan::{Route, Stripes};
use symbiote_model::{Result, Row, RowBatch, Schema, Stored};

use crate::SavedRows;
use crate::key::Key;

/// A route over the columns of some rows, and among some number of shares.
pub(crate) struct Routing {
    way: Way,
    among: Among,
}

/// The shares. Runs of numbers are dealt out evenly by their products with an irrational.
#[derive(Clone, Copy)]
pub(crate) struct Among {
    count: usize,
    fraction: u64,
}

enum Way {
    Key(Key),
    Stripes(Stripes),
    /// With the share whose turn it is.
    Dealt(Cell<usize>),
    All,
    Leader,
}

/// The shares that get one row.
#[derive(Clone, Copy)]
pub(crate) enum Owners {
    One(usize),
    /// They may be the same.
    Two([usize; 2]),
    All,
}

impl Among {
    /// By the golden ratio.
    pub fn threads(count: usize) -> Self {
        Self { count, fraction: 0x9e37_79b9_7f4a_7c15 }
    }

    /// By the root of two, so that the keys of one worker still spread over its threads.
    pub fn workers(count: usize) -> Self {
        Self { count, fraction: 0x6a09_e667_f3bc_c909 }
    }

    #[inline]
    fn owner(self, word: u64) -> usize {
        (((word.wrapping_mul(self.fraction) >> 32) * self.count as u64) >> 32) as usize
    }

    #[inline]
    fn reached(self, stripes: Stripes, value: i64) -> Owners {
        Owners::Two(stripes.reached(value).map(|stripe| self.owner(stripe)))
    }
}

impl Owners {
    #[inline]
    pub fn include(self, share: usize) -> bool {
        match self {
            Self::One(owner) => owner == share,
            Self::Two([first, last]) => (first == share) | (last == share),
            Self::All => true,
        }
    }

    /// Adds an item to the list of each.
    #[inline]
    pub fn give<T: Copy>(self, item: T, lists: &mut [Vec<T>]) {
        match self {
            Self::One(owner) => lists[owner].push(item),
            Self::Two([first, last]) => {
                lists[first].push(item);
                if last != first {
                    lists[last].push(item);
                }
            }
            Self::All => lists.iter_mut().for_each(|list| list.push(item)),
        }
    }
}

impl Routing {
    pub fn new(route: &Route, schema: &Schema, among: Among) -> Self {
        let way = match route {
            Route::Key(columns) => Way::Key(Key::new(columns.iter().copied(), schema)),
            Route::Stripes(stripes) => Way::Stripes(*stripes),
            Route::Dealt => Way::Dealt(Cell::new(0)),
            Route::All => Way::All,
            Route::Leader => Way::Leader,
        };
        Self { way, among }
    }

    /// The same, for rows of a `schema` that begins with the columns of an operator's `key`.
    pub fn of_keys(&self, key: &Key, schema: &Schema) -> Result<Self> {
        let way = match &self.way {
            Way::Key(routed) => routed.within(key, schema).map(Way::Key),
            Way::Leader => Some(Way::Leader),
            Way::Stripes(_) | Way::Dealt(_) | Way::All => None,
        };
        Ok(Self { way: way.ok_or_else(Stored::misfit)?, among: self.among })
    }

    /// How many shares there are.
    pub fn count(&self) -> usize {
        self.among.count
    }

    /// Where rows are dealt, each call takes a turn.
    #[inline]
    pub fn owners(&self, row: Row<'_>) -> Owners {
        match &self.way {
            Way::Key(key) => Owners::One(self.among.owner(word(key, row))),
            Way::Stripes(stripes) => self.among.reached(*stripes, row.int(stripes.column)),
            Way::Dealt(turn) => {
                let next = turn.get() + 1;
                Owners::One(turn.replace(if next == self.among.count { 0 } else { next }))
            }
            Way::All => Owners::All,
            Way::Leader => Owners::One(0),
        }
    }

    /// Tells `send` the number and the [`Routing::owners`] of each row.
    #[inline]
    pub fn each_row(&self, batch: &RowBatch, mut send: impl FnMut(u32, Owners)) {
        let (among, cells) = (self.among, |column| batch.cells(column, 0..batch.len()).enumerate());
        match self.way {
            Way::Key(ref key) => match key.lone_column() {
                Some(column) => {
                    for (at, word) in cells(column) {
                        send(at as u32, Owners::One(among.owner(word)));
                    }
                }
                None => {
                    for (at, row) in batch.rows().enumerate() {
                        send(at as u32, Owners::One(among.owner(word(key, row))));
                    }
                }
            },
            Way::Stripes(stripes) => {
                for (at, value) in cells(stripes.column) {
                    send(at as u32, among.reached(stripes, value as i64));
                }
            }
            Way::All => (0..batch.len() as u32).for_each(|at| send(at, Owners::All)),
            Way::Dealt(_) | Way::Leader => {
                for (at, row) in batch.rows().enumerate() {
                    send(at as u32, self.owners(row));
                }
            }
        }
    }

    /// Whether a share that holds a row is the one to save it. Others may hold it too.
    pub fn saves(&self, share: usize, row: Row<'_>) -> bool {
        match self.way {
            Way::Key(_) | Way::Dealt(_) | Way::Leader => true,
            Way::Stripes(it) => self.among.owner(it.reached(row.int(it.column))[0]) == share,
            Way::All => share == 0,
        }
    }

    /// For each share, the items that stand beside its rows, in order.
    pub fn divide<'a, T: Copy>(&self, rows: impl IntoIterator<Item = (Row<'a>, T)>) -> Vec<Vec<T>> {
        if self.count() == 1 {
            return vec![rows.into_iter().map(|(_, item)| item).collect()];
        }
        let mut lists = vec![Vec::new(); self.count()];
        rows.into_iter().for_each(|(row, item)| self.owners(row).give(item, &mut lists));
        lists
    }

    /// For each share, its rows, in order.
    pub fn divide_rows<'a>(&self, rows: impl IntoIterator<Item = Row<'a>>) -> Vec<SavedRows> {
        self.divide(rows.into_iter().map(|row| (row, row))).into_iter().map(SavedRows::of).collect()
    }
}

/// What decides the share of a row's key. It owes nothing to where the columns lie.
#[inline]
fn word(key: &Key, row: Row<'_>) -> u64 {
    match key.lone_column() {
        Some(column) => row.int(column) as u64,
        // The seed is fixed, so that processes agree, and a run's order of rows can be repeated.
        None => key.digest(row, &FixedState::default()).word,
    }
}
