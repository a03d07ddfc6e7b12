//! A window aggregate, as a checkpoint has it: the keys and the states of each pane.

use serde::{Deserialize, Serialize};
use symbiote_model::{Result, Row, Stored};

use super::WindowAggregate;
use crate::fold::SavedStates;
use crate::routing::Routing;
use crate::saved::{SavedRows, require};

/// A pane may be listed more than once, with other keys each time.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedAggregate {
    /// The start of the next window, if any pane has closed.
    next_start: Option<i64>,
    /// The panes of windows that have been given, and of later ones too. Their states are as
    /// [`save_stacked`](crate::fold::Accumulators::save_stacked) says.
    closed: Vec<SavedPane>,
    open: Vec<SavedPane>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedPane {
    /// The first timestamp in it.
    time: i64,
    keys: SavedRows,
    states: SavedStates,
}

impl SavedPane {
    pub fn new(start: i128, keys: SavedRows, states: SavedStates) -> Self {
        Self { time: timestamp(start), keys, states }
    }
}

fn timestamp(edge: i128) -> i64 {
    edge.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

impl WindowAggregate {
    /// Adds its groups to those of other keys, which have come to the same watermark.
    pub(crate) fn save_into(&mut self, saved: &mut SavedAggregate) {
        saved.next_start = saved.next_start.or(self.sliding.next_start().map(timestamp));
        saved.closed.extend(self.sliding.save(&mut self.accumulators));
        for (pane, open) in self.panes.iter() {
            let groups: Vec<_> = (0..open.keys.len() as u32).collect();
            let states = self.accumulators.save(open.table, &groups);
            saved.open.push(SavedPane::new(pane.start, open.keys.save(&groups), states));
        }
    }

    /// Takes back the groups whose keys it owns. Those are rows of the key columns alone.
    pub(crate) fn restore_share(
        &mut self,
        saved: &SavedAggregate,
        owns: &dyn Fn(Row<'_>) -> bool,
    ) -> Result<()> {
        require(saved.next_start.is_none() == saved.closed.is_empty())?;
        if let Some(start) = saved.next_start {
            require(self.window.size > self.window.slide)?;
            saved.closed.iter().try_for_each(|pane| self.reopen(pane, owns))?;
            let closed = std::iter::from_fn(|| self.panes.close(i128::MAX));
            self.sliding.restore(start.into(), closed, &mut self.accumulators);
        }
        saved.open.iter().try_for_each(|pane| self.reopen(pane, owns))
    }

    /// See [`crate::regroup`]. A key's states in closed panes owe nothing to other keys.
    pub(crate) fn regroup(mut self, states: &[Stored], to: &Routing) -> Result<Vec<Stored>> {
        let to = self.key_routing(to)?;
        let mut shares: Vec<_> = (0..to.count()).map(|_| SavedAggregate::default()).collect();
        for SavedAggregate { next_start, closed, open } in Stored::read_all(states)? {
            require(next_start.is_none() == closed.is_empty())?;
            for pane in &closed {
                for (share, part) in self.divide(pane, &to)? {
                    let share = &mut shares[share];
                    require(share.next_start.is_none() || share.next_start == next_start)?;
                    share.next_start = next_start;
                    share.closed.push(part);
                }
            }
            for pane in &open {
                for (share, part) in self.divide(pane, &to)? {
                    shares[share].open.push(part);
                }
            }
        }
        Ok(shares.iter().map(Stored::of).collect())
    }

    /// Each share that owns some keys of a pane, and its part.
    fn divide(&mut self, pane: &SavedPane, to: &Routing) -> Result<Vec<(usize, SavedPane)>> {
        let (time, groups) = (pane.time, [(&pane.keys, &pane.states)]);
        let parts = self.accumulators.regroup(groups, self.panes.schema(), to)?.into_iter();
        let parts = parts.map(|(keys, states)| SavedPane { time, keys, states }).enumerate();
        Ok(parts.filter(|(_, part)| !part.keys.is_empty()).collect())
    }

    fn reopen(&mut self, saved: &SavedPane, owns: &dyn Fn(Row<'_>) -> bool) -> Result<()> {
        let (pane, keys) = (self.window.pane(saved.time), saved.keys.load(self.panes.schema())?);
        require(self.counts(pane))?;
        if !keys.rows().any(owns) {
            return Ok(());
        }
        let open = self.panes.get(pane, &mut self.accumulators);
        let group = |key| owns(key).then(|| open.keys.number(&self.partial_key, key));
        let groups: Vec<_> = keys.rows().map(group).collect();
        self.accumulators.restore(open.table, &saved.states, &groups)
    }
}
