//! Merge's part in a checkpoint. It stores what the software operators of the same nodes would.

use symbiote_model::{Operator, Result, RowBatch, Stored};
use symbiote_operators::require;

use super::{Held, Merge};

impl Merge {
    /// The state of the junction, and then that of the aggregate, as far as there are any.
    ///
    /// Nothing may be in flight, and the fabric must have given up its partials.
    pub fn save(&mut self) -> Result<Vec<Stored>> {
        let held = match &mut self.held {
            Held::None => None,
            Held::Sorted(sorted) => Some(sorted.save()?),
            Held::Changed(changed) => Some(changed.last.save()?),
            Held::Pairs(pairs) => Some(pairs.save()?),
        };
        let windows = self.outlet.windows().map(Operator::save).transpose()?;
        Ok(held.into_iter().chain(windows).collect())
    }

    /// Takes those back, and gives the rows of each input that the fabric must store again.
    pub fn restore(&mut self, states: &[Stored]) -> Result<Vec<Vec<RowBatch>>> {
        let mut states = states.iter();
        let mut next = || states.next().ok_or_else(Stored::misfit);
        let rows = match &mut self.held {
            Held::None => Vec::new(),
            Held::Sorted(sorted) => vec![sorted.restore(next()?)?],
            Held::Changed(changed) => vec![vec![changed.restore(next()?)?]],
            Held::Pairs(pairs) => pairs.restore(next()?, &mut self.spills)?,
        };
        if let Some(windows) = self.outlet.windows() {
            windows.restore(next()?)?;
        }
        require(states.next().is_none()).map(|()| rows)
    }
}
