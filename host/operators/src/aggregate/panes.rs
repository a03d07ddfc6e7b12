//! The open panes: finds the group for a pane and a key, and gives groups up in order of pane.

use std::collections::BTreeMap;

use hashbrown::{DefaultHashBuilder, HashTable};
use symbiote_model::{Pane, Result, Row};

use super::groups::{Chain, Groups};
use crate::key::Key;

/// One table serves every pane, so that a pane of a single row costs no allocation.
#[derive(Default)]
pub(super) struct Panes {
    seed: DefaultHashBuilder,
    index: HashTable<u32>,
    chains: BTreeMap<Pane, Chain>,
}

impl Panes {
    /// The group for the key of a row in a pane, which is made if there is none.
    #[inline]
    pub fn group(&mut self, groups: &mut Groups, pane: Pane, key: &Key, row: Row<'_>) -> u32 {
        let key_hash = key.hash(row, &self.seed);
        let hash = combine(pane.start, key_hash);
        let is_it = |&group: &u32| {
            groups.header(group).pane_start == pane.start && groups.has_key(group, key, row)
        };
        if let Some(&group) = self.index.find(hash, is_it) {
            return group;
        }
        let group = groups.create(pane.start, key_hash, key, row);
        self.index.insert_unique(hash, group, |&group| hash_of(groups, group));
        self.chains
            .entry(pane)
            .and_modify(|chain| groups.append(chain, group))
            .or_insert_with(|| groups.start_chain(group));
        group
    }

    /// The earliest pane.
    pub fn first(&self) -> Option<Pane> {
        self.chains.keys().next().copied()
    }

    /// Hands over the groups of the panes that end by `end`, in order of pane and then of arrival.
    pub fn drain(
        &mut self,
        groups: &mut Groups,
        end: i128,
        mut take: impl FnMut(&mut Groups, u32) -> Result<()>,
    ) -> Result<()> {
        while let Some(pane) = self.chains.first_entry().filter(|pane| pane.key().end <= end) {
            let mut next = Some(pane.remove().first);
            while let Some(group) = next {
                next = groups.next(group);
                let hash = hash_of(groups, group);
                if let Ok(entry) = self.index.find_entry(hash, |&other| other == group) {
                    entry.remove();
                }
                take(groups, group)?;
            }
        }
        Ok(())
    }
}

fn hash_of(groups: &Groups, group: u32) -> u64 {
    let header = groups.header(group);
    combine(header.pane_start, header.key_hash)
}

/// Panes start at round numbers, so the product is folded to bring its high bits down.
#[inline]
fn combine(pane_start: i128, key_hash: u64) -> u64 {
    let product = u128::from(pane_start as u64) * 0x9e37_79b9_7f4a_7c15;
    key_hash ^ product as u64 ^ (product >> 64) as u64
}
