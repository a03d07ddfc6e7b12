//! Between them, the shares of an operator save and restore what the whole operator would.

use symbiote_model::{Result, Row, Stored};

use super::{Keyed, Partition};
use crate::SavedSide;
use crate::aggregate::SavedAggregate;
use crate::routing::Routing;

impl Partition {
    /// As [`Operator::save`](symbiote_model::Operator::save), for all the shares of a node.
    pub fn save_all(shares: &mut [Self]) -> Stored {
        let (mut sides, mut groups) = (<[SavedSide; 2]>::default(), SavedAggregate::default());
        for Self { share, routings, operator, .. } in &mut *shares {
            match operator {
                Keyed::Aggregate(aggregate) => aggregate.save_into(&mut groups),
                Keyed::Join(join) => {
                    for (side, saved) in sides.iter_mut().enumerate() {
                        join.save_into(side, saved, |row| routings[side].saves(share.index, row));
                    }
                }
            }
        }
        if shares.iter().any(Self::has_windows) { Stored::of(&groups) } else { Stored::of(&sides) }
    }

    /// As [`Operator::restore`](symbiote_model::Operator::restore). It takes only what is its own.
    pub fn restore(&mut self, state: &Stored) -> Result<()> {
        let Self { share, routings, operator, .. } = self;
        let owns = |routing: &Routing, row: Row<'_>| routing.owners(row).include(share.index);
        match operator {
            Keyed::Aggregate(aggregate) => {
                let keys = aggregate.key_routing(&routings[0])?;
                aggregate.restore_share(&state.read()?, &|row| owns(&keys, row))
            }
            Keyed::Join(join) => {
                for (side, saved) in state.read::<[SavedSide; 2]>()?.iter().enumerate() {
                    join.restore_share(side, saved, |row| owns(&routings[side], row))?;
                }
                Ok(())
            }
        }
    }
}
