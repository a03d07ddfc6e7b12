//! The open panes. Each numbers its own keys, and has a table with a group for each.

use std::collections::BTreeMap;

use symbiote_model::{Pane, Schema};

use crate::fold::{Accumulators, Table};
use crate::key::Keys;

pub(super) struct OpenPane {
    pub keys: Keys,
    pub table: Table,
}

pub(super) struct Panes {
    key_schema: Schema,
    open: BTreeMap<Pane, OpenPane>,
    /// The keys of panes that have closed, emptied, so that a short pane costs no allocation.
    spare: Vec<Keys>,
}

impl Panes {
    pub fn new(key_schema: Schema) -> Self {
        Self { key_schema, open: BTreeMap::new(), spare: Vec::new() }
    }

    /// A pane, which is opened if need be. The caller must then give it a key.
    #[inline]
    pub fn get(&mut self, pane: Pane, accumulators: &mut Accumulators) -> &mut OpenPane {
        self.open.entry(pane).or_insert_with(|| OpenPane {
            keys: self.spare.pop().unwrap_or_else(|| Keys::new(&self.key_schema)),
            table: accumulators.new_table(),
        })
    }

    /// The key columns.
    pub fn schema(&self) -> &Schema {
        &self.key_schema
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Pane, &OpenPane)> {
        self.open.iter()
    }

    pub fn bytes(&self) -> usize {
        self.open.values().map(|open| size_of::<(Pane, OpenPane)>() + open.keys.bytes()).sum()
    }

    /// The earliest pane, and how many keys it has.
    pub fn first(&self) -> Option<(Pane, usize)> {
        self.open.first_key_value().map(|(&pane, open)| (pane, open.keys.len()))
    }

    /// Takes the earliest pane, if it ends by `end`.
    pub fn close(&mut self, end: i128) -> Option<(Pane, OpenPane)> {
        let first = self.open.first_entry().filter(|first| first.key().end <= end)?;
        Some(first.remove_entry())
    }

    /// Takes back the keys of a closed pane.
    pub fn recycle(&mut self, mut keys: Keys) {
        keys.clear();
        self.spare.push(keys);
    }
}
