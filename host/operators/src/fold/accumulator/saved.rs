//! The states of groups, as a checkpoint has them.

use serde::{Deserialize, Serialize};
use symbiote_model::{Result, Schema, Stored};

use super::{Accumulators, Column, Part, Stacks, Table};
use crate::fold::Fold;
use crate::routing::Routing;
use crate::saved::{SavedRows, require};
use crate::slots::grown;

/// For each call, its state of each of some groups.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedStates(Vec<Stored>);

/// A part that is in [`Stacks`].
#[derive(Clone, Copy)]
pub(crate) struct Stacked<'a> {
    pub part: Part<'a>,
    pub is_in_front: bool,
}

impl Accumulators {
    pub fn save(&self, table: Table, groups: &[u32]) -> SavedStates {
        SavedStates(self.calls.iter().map(|call| call.save(table, groups)).collect())
    }

    /// Puts each state in the group beside it, if there is one.
    pub fn restore(
        &mut self,
        table: Table,
        SavedStates(saved): &SavedStates,
        groups: &[Option<u32>],
    ) -> Result<()> {
        require(saved.len() == self.calls.len())?;
        self.calls.iter_mut().zip(saved).try_for_each(|(call, it)| call.restore(table, it, groups))
    }

    /// A new table with the groups of several lists of these lengths, one list after another.
    pub fn pool<'a>(
        &mut self,
        lists: impl IntoIterator<Item = (&'a SavedStates, usize)>,
    ) -> Result<Table> {
        let (table, mut groups) = (self.new_table(), (0..).map(Some));
        self.each(|call| call.grow(table, 0));
        for (states, length) in lists {
            self.restore(table, states, &Vec::from_iter(groups.by_ref().take(length)))?;
        }
        Ok(table)
    }

    /// The keys and the states of each share, from lists of both. The keys are rows of `schema`.
    pub fn regroup<'a>(
        &mut self,
        lists: impl IntoIterator<Item = (&'a SavedRows, &'a SavedStates)>,
        schema: &Schema,
        to: &Routing,
    ) -> Result<Vec<(SavedRows, SavedStates)>> {
        let load = |(keys, states): (&SavedRows, _)| Ok((keys.load(schema)?, states));
        let lists = lists.into_iter().map(load).collect::<Result<Vec<_>>>()?;
        let table = self.pool(lists.iter().map(|(keys, states)| (*states, keys.len())))?;
        let keys = lists.iter().flat_map(|(keys, _)| keys.rows()).zip(0_u32..);
        let save = |share: Vec<_>| {
            let (keys, groups): (Vec<_>, Vec<_>) = share.into_iter().unzip();
            (SavedRows::of(keys), self.save(table, &groups))
        };
        let shares = to.divide(keys.map(|it| (it.0, it))).into_iter().map(save).collect();
        self.free(table);
        Ok(shares)
    }

    /// Stores the groups of these parts, the oldest first, in pieces of these lengths.
    ///
    /// Parts in the front no longer know their own states. So each group is stored as the total of
    /// its key from there on, which is the same wherever the front ends. A fold that subtracts
    /// stores the group's own state.
    pub fn save_stacked(
        &mut self,
        stacks: Stacks,
        parts: &[Stacked],
        lengths: impl Iterator<Item = usize>,
    ) -> Vec<SavedStates> {
        let (table, mut groups) = (self.new_table(), 0..);
        self.each(|call| call.total_onward(stacks, parts, table));
        let piece = |length| self.save(table, &Vec::from_iter(groups.by_ref().take(length)));
        let pieces = lengths.map(piece).collect();
        self.each(|call| call.discard(table));
        self.tables.give_back(table.0);
        pieces
    }

    /// Adds to the front a part that has what [`Self::save_stacked`] stored. The newest comes
    /// first.
    pub fn restore_stacked(&mut self, stacks: Stacks, part: Part) {
        self.each(|call| call.restack(stacks, part));
    }
}

/// The share of one call in the methods above.
pub(crate) trait Durable {
    fn save(&self, table: Table, groups: &[u32]) -> Stored;
    fn restore(&mut self, table: Table, saved: &Stored, groups: &[Option<u32>]) -> Result<()>;
    fn total_onward(&mut self, stacks: Stacks, parts: &[Stacked], into: Table);
    /// Drops every group, and keeps no room.
    fn discard(&mut self, table: Table);
    fn restack(&mut self, stacks: Stacks, part: Part);
}

impl<F: Fold> Column<F> {
    fn groups(&self, table: Table) -> &[F::State] {
        self.tables.get(table.0 as usize).map_or(&[], Vec::as_slice)
    }
}

impl<F: Fold> Durable for Column<F> {
    fn save(&self, table: Table, groups: &[u32]) -> Stored {
        let states = self.groups(table);
        Stored::of(&Vec::from_iter(groups.iter().map(|&group| &states[group as usize])))
    }

    fn restore(&mut self, table: Table, saved: &Stored, groups: &[Option<u32>]) -> Result<()> {
        let saved: Vec<F::State> = saved.read()?;
        require(saved.len() == groups.len())?;
        let states = grown(&mut self.tables, table.0);
        for (state, group) in saved.into_iter().zip(groups) {
            if let Some(group) = *group {
                self.fold.resume_after(&state);
                *grown(states, group) = state;
            }
        }
        Ok(())
    }

    fn total_onward(&mut self, stacks: Stacks, parts: &[Stacked], into: Table) {
        let (mut states, mut keys) = (Vec::new(), Vec::new());
        for &Stacked { part, is_in_front } in parts {
            let groups = &self.groups(part.table)[part.first as usize..];
            states.extend_from_slice(&groups[..part.keys.len()]);
            keys.extend(part.keys.iter().map(|&key| (key as usize, is_in_front)));
        }
        if F::SUBTRACT.is_none() {
            let (mut front, back) = (self.groups(stacks.front).to_vec(), self.groups(stacks.back));
            for (state, &(key, _)) in states.iter_mut().zip(&keys).filter(|(_, key)| key.1) {
                std::mem::swap(state, &mut front[key]);
                self.fold.merge(state, &back[key]);
            }
            let mut later = vec![F::State::default(); back.len()];
            for (state, &(key, _)) in states.iter_mut().zip(&keys).rev().filter(|(_, key)| !key.1) {
                self.fold.merge(state, &later[key]);
                later[key].clone_from(state);
            }
        }
        *grown(&mut self.tables, into.0) = states;
    }

    fn discard(&mut self, table: Table) {
        self.tables[table.0 as usize] = Vec::new();
    }

    fn restack(&mut self, stacks: Stacks, part: Part) {
        match F::SUBTRACT {
            Some(_) => self.visit(stacks.back, part, |fold, total, it| fold.merge(total, it)),
            None => self.visit(stacks.front, part, |_, total, it| std::mem::swap(total, it)),
        }
    }
}
