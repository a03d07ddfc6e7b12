//! The operators that take rows one after another, and remember something of those before.

use symbiote_model::Column;
use symbiote_model::plan::{Block, Changes, Fuse, Latest, Tagged};

use super::Relation;

/// Its result has one order, whatever its input has.
#[derive(Clone)]
pub struct Stateful {
    pub input: Relation,
    /// The event time by which it takes its rows. With none, it takes them as they come if they
    /// have one order, and otherwise waits for their end.
    pub time: Option<usize>,
    pub step: Step,
}

#[derive(Clone)]
pub enum Step {
    /// Gives the input's columns.
    Changes(Changes),
    /// Gives the time if there is one, and then these columns.
    Block(Block, Vec<Column>),
    /// Gives the columns that [`Tagged`] names. The time and the keys come first in its input too.
    Fuse(Fuse),
    /// The same.
    Latest(Latest),
}

impl Stateful {
    pub fn width(&self) -> usize {
        match &self.step {
            Step::Changes(_) => self.input.fields.len(),
            Step::Block(block, results) => block.carried.len() + results.len(),
            Step::Fuse(Fuse { inputs, .. }) | Step::Latest(Latest { inputs, .. }) => {
                let given = inputs.ports.iter().map(|port| port.columns.len());
                1 + inputs.keys.len() + given.sum::<usize>()
            }
        }
    }

    /// The columns whose values share no state. Each has the same index in the input.
    pub fn keys(&self) -> &[usize] {
        match &self.step {
            Step::Changes(Changes { keys, .. })
            | Step::Fuse(Fuse { inputs: Tagged { keys, .. }, .. })
            | Step::Latest(Latest { inputs: Tagged { keys, .. }, .. }) => keys,
            Step::Block(..) => &[],
        }
    }

    /// The field of the input that a column passes on, if watermarks can still speak for it.
    pub fn passed(&self, column: usize) -> Result<usize, String> {
        match (&self.step, self.time) {
            (Step::Changes(_), _) => Ok(column),
            (_, Some(time)) if column == 0 => Ok(time),
            (Step::Block(block, _), _) => Err(format!(
                "a block's own columns are no event times: call {}(TABLE t, DESCRIPTOR(time)), \
                 and use that time",
                block.name
            )),
            _ => Err(format!(
                "a row of one input can be any age: use `{}`, with no input's name before it",
                self.input.fields[0].name
            )),
        }
    }

    /// Whether its rows come in order of a column.
    pub fn is_in_order_of(&self, column: usize) -> bool {
        let is_sorted_by = |field| match self.time {
            Some(time) => time == field,
            None => self.input.is_in_order_of(field),
        };
        self.passed(column).is_ok_and(is_sorted_by)
    }
}
