//! The changes-only operator.

/// Passes a key's first row, and then each that differs from the last that it passed for that key.
///
/// It takes rows in the order in which they come. NULL equals NULL, and differs from any value.
#[derive(Clone, Debug, PartialEq)]
pub struct Changes {
    /// The columns of the key.
    pub keys: Vec<usize>,
    /// The columns that are compared. There is at least one.
    pub values: Vec<usize>,
    /// How far the only value must be from the last that was passed.
    pub deadband: Option<Deadband>,
}

/// A distance above zero. A value that is at least so far away has changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deadband {
    /// For an exact column, in units of its last digit.
    Exact(i128),
    /// For a `DOUBLE`.
    Float(f64),
}

impl Changes {
    /// Every index of a column of the input, to rewrite.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        self.keys.iter_mut().chain(&mut self.values)
    }
}
