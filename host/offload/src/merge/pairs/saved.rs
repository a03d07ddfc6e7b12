//! The host has every row of a join, so it saves them with no help from the fabric.

use symbiote_model::{Downstream, Operator, Result, RowBatch, Stored, Watermark};
use symbiote_operators::SavedSide;

use super::Pairs;
use crate::merge::Spills;
use crate::merge::stranded::Stranded;

impl Pairs {
    pub fn save(&mut self) -> Result<Stored> {
        if let Some(stranded) = &mut self.stranded {
            return stranded.join.save();
        }
        let mut sides = <[SavedSide; 2]>::default();
        for (side, saved) in sides.iter_mut().enumerate() {
            self.join.save_into(side, saved, |_| true);
            saved.rows = self.legs[side].apply(std::mem::take(&mut saved.rows))?;
        }
        Ok(Stored::of(&sides))
    }

    /// Gives the rows of each side that must now pass the fabric, in order and before any other.
    pub fn restore(&mut self, state: &Stored, spills: &mut Spills) -> Result<Vec<Vec<RowBatch>>> {
        let sides: [SavedSide; 2] = state.read()?;
        if self.legs.iter().any(|leg| !leg.can_be_undone) {
            let inputs = self.legs.each_ref().map(|leg| &leg.input);
            let stranded = Stranded::restore(&self.nodes, inputs, state, self.batch_rows)?;
            spills.join += sides.iter().map(|side| side.matched.len() as u64).sum::<u64>();
            self.stranded = Some(stranded).filter(|it| it.join.has_rows_at_home());
            return Ok(Vec::new());
        }
        let legs = self.legs.iter().zip(&sides);
        let rows = legs.map(|(leg, side)| Ok(leg.undo(&side.load(&leg.output)?))).collect();
        self.returning = sides.map(|side| side.matched.into());
        rows
    }

    /// Gives the results of a parcel's pairs with stranded rows. They have passed the last map.
    pub fn pair_stranded(
        &mut self,
        watermarks: [Watermark; 2],
        out: &mut dyn Downstream,
    ) -> Result<()> {
        if let Some(stranded) = &mut self.stranded {
            stranded.end_parcel(&mut self.legs, watermarks, out)?;
        }
        self.stranded.take_if(|stranded| !stranded.join.has_rows_at_home());
        Ok(())
    }
}
