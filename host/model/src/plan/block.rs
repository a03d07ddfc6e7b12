//! A processing block, whose code is the embedding program's.

/// Hands each row to a block, in the order in which they come, and gives what that returns.
///
/// A row of the result has the `carried` columns of the row that caused it, then the block's own.
/// Watermarks pass in step with the rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The function's name, as declared.
    pub name: String,
    /// The columns that the block is given, each with the name that the script knows it by.
    pub arguments: Vec<(usize, String)>,
    /// The columns that are copied onto each result: the event time, and those that break ties.
    pub carried: Vec<usize>,
}

impl Block {
    /// Every index of a column of the input, to rewrite.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        self.arguments.iter_mut().map(|(column, _)| column).chain(&mut self.carried)
    }
}
