//! Operators that combine the rows of several inputs, which a union and a sort have made one.

/// Gives a row when every mandatory input, and enough optional ones, have one waiting.
#[derive(Clone, Debug, PartialEq)]
pub struct Fuse {
    /// The columns of the key.
    pub keys: Vec<usize>,
}

/// Gives the latest value of every input, whenever one of them changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Latest {
    /// The columns of the key.
    pub keys: Vec<usize>,
}
