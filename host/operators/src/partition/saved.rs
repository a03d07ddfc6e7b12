//! Between them, the shares of an operator save and restore what the whole operator would.

use symbiote_model::{Result, Row, Stored};

use super::{Keyed, Partition, Route, Share, word};
use crate::SavedSide;
use crate::aggregate::SavedAggregate;

impl Partition {
    /// As [`Operator::save`](symbiote_model::Operator::save), for all the shares of a node.
    pub fn save_all(shares: &mut [Self]) -> Stored {
        let (mut sides, mut groups) = (<[SavedSide; 2]>::default(), SavedAggregate::default());
        for Self { share, routes, operator, .. } in &mut *shares {
            match operator {
                Keyed::Aggregate(aggregate) => aggregate.save_into(&mut groups),
                Keyed::Join(join) => {
                    for (side, saved) in sides.iter_mut().enumerate() {
                        join.save_into(side, saved, |row| routes[side].saves(*share, row));
                    }
                }
            }
        }
        if shares.iter().any(Self::has_windows) { Stored::of(&groups) } else { Stored::of(&sides) }
    }

    /// As [`Operator::restore`](symbiote_model::Operator::restore). It takes only what is its own.
    pub fn restore(&mut self, state: &Stored) -> Result<()> {
        let Self { share, routes, operator, .. } = self;
        match operator {
            Keyed::Aggregate(aggregate) => {
                let key = aggregate.partial_key().clone();
                aggregate.restore_share(&state.read()?, &|row| share.owns(word(&key, row)))
            }
            Keyed::Join(join) => {
                for (side, saved) in state.read::<[SavedSide; 2]>()?.iter().enumerate() {
                    join.restore_share(side, saved, |row| routes[side].takes(*share, row))?;
                }
                Ok(())
            }
        }
    }
}

impl Route {
    /// What [`Partition::pick`] decides, for one row.
    fn takes(&mut self, share: Share, row: Row<'_>) -> bool {
        match self {
            Self::ByKey(key) => share.owns(word(key, row)),
            Self::ByStripe(stripes) => {
                stripes.reached(row.int(stripes.column)).into_iter().any(|it| share.owns(it))
            }
            Self::Dealt(dealt) => std::mem::replace(dealt, *dealt + 1) % share.count == share.index,
            Self::ToAll => true,
        }
    }

    /// Whether a share that holds a row is the one to save it. Others may hold it too.
    fn saves(&self, share: Share, row: Row<'_>) -> bool {
        match self {
            Self::ByKey(_) | Self::Dealt(_) => true,
            Self::ByStripe(stripes) => share.owns(stripes.reached(row.int(stripes.column))[0]),
            Self::ToAll => share.index == 0,
        }
    }
}
