//! The sizes in which the fabric is built.

use crate::{Capacities, HOST_PANE, VERSION};

/// A size of the fabric. A host never assumes one: it asks with `Identify`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Shrunk until tests reach every overflow path.
    Tiny,
    /// For an ECP5-85F.
    Small,
    /// For an Artix-7 200T.
    Large,
}

const SMALL: Capacities = Capacities {
    version: VERSION,
    front_cells: 4,
    front_tests: 8,
    back_cells: 2,
    back_tests: 3,
    sort_rows: 16,
    lanes: 16,
    pages: 512,
    buckets: 256,
    sets: 512,
    tables: 16,
    panes: HOST_PANE,
    partial_rows: 4095,
    keys: 2048,
};

impl Size {
    /// Every size.
    pub const ALL: [Self; 3] = [Self::Tiny, Self::Small, Self::Large];

    /// The name that commands and features use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Tiny => "tiny",
            Self::Small => "small",
            Self::Large => "large",
        }
    }

    /// What a fabric of this size holds.
    pub const fn capacities(self) -> Capacities {
        match self {
            Self::Tiny => Capacities {
                sort_rows: 4,
                lanes: 4,
                pages: 6,
                buckets: 4,
                sets: 2,
                panes: 4,
                partial_rows: 5,
                keys: 8,
                ..SMALL
            },
            Self::Small => SMALL,
            Self::Large => Capacities {
                back_cells: 4,
                back_tests: 8,
                sort_rows: 32,
                lanes: 64,
                sets: 2048,
                keys: 4095,
                ..SMALL
            },
        }
    }
}
