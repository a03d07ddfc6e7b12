//! Operators that combine the rows of several inputs, which a union and a sort have made one.

use crate::Interval;

/// Several inputs as one stream, sorted by time, then key, then tag.
///
/// Of an input's rows that have one time and one key, only the last counts. At most one row is
/// given for each time and key: that time, the key, and then the columns of each port.
#[derive(Clone, Debug, PartialEq)]
pub struct Tagged {
    /// The event-time column.
    pub time: usize,
    /// The columns of the key. NULL equals NULL.
    pub keys: Vec<usize>,
    /// The column that holds the index of a row's port.
    pub tag: usize,
    /// The inputs. There are at most [`Tagged::MOST_PORTS`].
    pub ports: Vec<Port>,
}

/// One of the inputs that were made one.
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    /// What the script calls it.
    pub name: String,
    /// Whether a result may do without it, and have NULL in its columns.
    pub is_optional: bool,
    /// The columns that it gives to a result. They are NULL in the rows of other ports.
    pub columns: Vec<usize>,
}

/// Gives a row when every mandatory input, and enough optional ones, have one waiting.
///
/// Only the newest row of an input and key waits. A result uses up all that wait for its key.
#[derive(Clone, Debug, PartialEq)]
pub struct Fuse {
    /// What it reads.
    pub inputs: Tagged,
    /// How many optional inputs are enough.
    pub threshold: usize,
    /// How much older than the result a row may be.
    pub tolerance: Option<Interval>,
}

/// Gives the latest value of every input whenever one changes, once each mandatory one has a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Latest {
    /// What it reads.
    pub inputs: Tagged,
    /// Those of the ports' columns in which a difference is a change.
    pub values: Vec<usize>,
}

impl Tagged {
    /// The most inputs.
    pub const MOST_PORTS: usize = 64;

    /// Every index of a column of the input, to rewrite.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let given = self.ports.iter_mut().flat_map(|port| &mut port.columns);
        [&mut self.time, &mut self.tag].into_iter().chain(&mut self.keys).chain(given)
    }
}

impl Fuse {
    /// Every index of a column of the input, to rewrite.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        self.inputs.columns_mut()
    }
}

impl Latest {
    /// Every index of a column of the input, to rewrite.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        self.inputs.columns_mut().chain(&mut self.values)
    }
}
