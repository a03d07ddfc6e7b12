//! Latest: combines the last value of each input, whenever one of them changes.

use symbiote_model::{Row, Schema, plan};

use crate::key::Key;
use crate::ports::{Held, Rule};

pub(crate) struct Latest {
    /// For each port, its value in a row of the input and in one that is held.
    values: Vec<[Key; 2]>,
}

impl Latest {
    pub fn new(plan: &plan::Latest, input: &Schema) -> Self {
        let value = |port| {
            let (columns, held) = Held::layout(&plan.inputs, port, input);
            let places = (0..columns.len()).filter(|&at| plan.values.contains(&columns[at]));
            [Key::new(places.clone().map(|at| columns[at]), input), Key::new(places, &held)]
        };
        Self { values: (0..plan.inputs.ports.len()).map(value).collect() }
    }
}

impl Rule for Latest {
    fn accepts(&mut self, held: &Held, key: u32, port: usize, row: Row<'_>) -> bool {
        let [new, old] = &self.values[port];
        held.get(key, port).is_none_or(|last| !new.equal(row, old, last))
    }

    fn is_ready(&mut self, held: &mut Held, key: u32, _: i64) -> bool {
        held.optional_rows(key).is_some()
    }
}
