//! Load shedding: where rows may be dropped, and which are for now.

use serde::{Deserialize, Serialize};

use crate::{Row, Window};

/// Drops the rows that the engine's [`Cut`] names, and counts them.
///
/// But for `Spoilt`, it reads a source: its watermark node, or its scan or slack sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shed {
    /// By chance alone.
    Random,
    /// The rows that are least in this column, which is exact and has at most 64 bits.
    Priority(usize),
    /// Whole windows of the plan's one aggregate.
    Windows {
        /// The event-time column.
        time: usize,
        /// The aggregate's windows.
        window: Window,
    },
    /// After that aggregate, if its windows overlap: those that have lost some of their rows.
    /// This is the column of their start. Its drops are results, and are not counted as shed.
    Spoilt(usize),
}

impl Shed {
    /// The column whose value a [`Cut`] tests. Without one, every row has the value 0.
    pub fn column(self) -> Option<usize> {
        match self {
            Self::Random => None,
            Self::Priority(column) | Self::Spoilt(column) => Some(column),
            Self::Windows { time, .. } => Some(time),
        }
    }
}

/// Which rows a [`Shed`] drops: those whose value is in `low..high`, and by chance those at `high`.
///
/// NULL counts as `i64::MIN`. The default drops nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cut {
    /// The least value that is dropped.
    pub low: i64,
    /// The value at which chance decides. It is at least `low`.
    pub high: i64,
    /// The chance of a drop there, out of [`Cut::CERTAIN`].
    pub chance: u32,
}

impl Cut {
    /// The chance that always drops.
    pub const CERTAIN: u32 = 1 << 16;

    /// What a cut sees of a column.
    #[inline]
    pub fn value_of(row: Row<'_>, column: usize) -> i64 {
        if row.is_null(column) { i64::MIN } else { row.int(column) }
    }

    /// Whether a row is dropped, given its value and a throw of the dice.
    #[inline]
    pub fn drops(self, value: i64, dice: u16) -> bool {
        let is_inside = (self.low <= value) & (value < self.high);
        is_inside | ((value == self.high) & (u32::from(dice) < self.chance))
    }
}
