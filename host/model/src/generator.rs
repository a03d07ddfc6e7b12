//! A table whose rows are made up.

/// What a generator's table declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generator {
    /// The rows after which it ends, if it does.
    pub rows: Option<u64>,
}
