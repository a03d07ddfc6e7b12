//! A join, as a checkpoint has it: the rows of each side, and which of them have had a match.

use serde::{Deserialize, Serialize};
use symbiote_model::{Result, Row, Schema, Stored};

use super::{Arrival, Home, IntervalJoin, Listed, grid};
use crate::routing::Routing;
use crate::saved::{LoadedRows, SavedRows, require};

/// What a join holds for one of its inputs. It stores two of these, the left and the right.
#[derive(Default, Serialize, Deserialize)]
pub struct SavedSide {
    /// The rows that have yet to expire. Their pairs with each other have been given.
    pub rows: SavedRows,
    /// For each, whether it has had a match. On a side where that makes no difference, none has.
    pub matched: Vec<bool>,
}

impl SavedSide {
    /// The rows, which must have had these column types.
    pub fn load(&self, schema: &Schema) -> Result<LoadedRows> {
        let rows = self.rows.load(schema)?;
        require(rows.len() == self.matched.len()).map(|()| rows)
    }
}

impl IntervalJoin {
    /// Adds those of a side's rows that it `owns`, whatever their home, to some that are saved.
    pub fn save_into(&self, side: usize, saved: &mut SavedSide, owns: impl Fn(Row<'_>) -> bool) {
        let matters = self.plan.outer[side] || self.plan.marks && side == 0;
        let own = &self.sides[side];
        let slots = own.slots().filter(|&slot| owns(own.row(slot)));
        saved.rows.append(SavedRows::of(slots.map(|slot| {
            saved.matched.push(matters && own.is_matched(slot));
            own.row(slot)
        })));
    }

    /// Takes back those of a side's rows that it `takes`.
    pub(crate) fn restore_share(
        &mut self,
        side: usize,
        saved: &SavedSide,
        mut takes: impl FnMut(Row<'_>) -> bool,
    ) -> Result<()> {
        for (row, &matched) in saved.load(self.sides[side].schema())?.rows().zip(&saved.matched) {
            if takes(row) {
                self.readmit(side, row, Home::Host, matched);
            }
        }
        Ok(())
    }

    /// See [`crate::regroup`]. The rows of each side went to the `states` as `from` says.
    pub(crate) fn regroup(
        self,
        states: &[Stored],
        from: &[Routing; 2],
        to: &[Routing; 2],
    ) -> Result<Vec<Stored>> {
        let saved = Stored::read_all::<[SavedSide; 2]>(states)?;
        let [left, right] = [0, 1].map(|side| {
            let saved = Vec::from_iter(saved.iter().map(|sides| &sides[side]));
            self.regroup_side(side, &saved, &from[side], &to[side])
        });
        Ok(left?.into_iter().zip(right?).map(|(left, right)| Stored::of(&[left, right])).collect())
    }

    fn regroup_side(
        &self,
        side: usize,
        saved: &[&SavedSide],
        from: &Routing,
        to: &Routing,
    ) -> Result<Vec<SavedSide>> {
        let loaded = saved.iter().map(|it| it.load(self.sides[side].schema()));
        let (loaded, mut rows) = (loaded.collect::<Result<Vec<_>>>()?, Vec::new());
        for (share, (loaded, saved)) in loaded.iter().zip(saved).enumerate() {
            let held = loaded.rows().zip(saved.matched.iter().copied());
            rows.extend(held.filter(|&(row, _)| from.saves(share, row)));
        }
        // Rows are quickest to take back in order of time.
        rows.sort_by_key(|&(row, _)| self.time(side, row));
        let save = |share: Vec<_>| {
            let (rows, matched): (Vec<_>, _) = share.into_iter().unzip();
            SavedSide { rows: SavedRows::of(rows), matched }
        };
        Ok(to.divide(rows.into_iter().map(|it| (it.0, it))).into_iter().map(save).collect())
    }

    /// Keeps a row that was saved. Unlike one that arrives, it is paired with no earlier row.
    pub fn readmit(&mut self, side: usize, row: Row<'_>, home: Home, matched: bool) -> Arrival {
        let time = self.time(side, row);
        let own = &mut self.sides[side];
        let held = own.hold(row, time);
        if matched {
            own.matched_row(held.slot());
        }
        let may_match = home == Home::Host && !own.key.has_null(row);
        if let Some(point) = self.grid.point(side, row).filter(|_| may_match) {
            let digest = grid::within(self.grid.digest(&own.key, row), self.grid.cell(point));
            own.make_findable(digest, Listed { time, point, slot: held.slot() });
        }
        Arrival { held, probed: false }
    }

    /// Whether a row that arrives could find one whose home is the host.
    pub fn has_rows_at_home(&self) -> bool {
        self.sides.iter().any(|side| side.has_findable())
    }
}
