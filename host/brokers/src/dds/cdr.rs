//! A row as a struct in the Common Data Representation, versions 1 and 2.

mod read;
mod write;

pub use read::Decoder;
pub use write::encode;

/// How a sample's bytes are laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Version 1, in which each value is aligned to its size.
    Plain,
    /// Version 2, in which none is aligned to more than 4 bytes.
    Packed,
    /// Version 2 of an appendable struct, which starts with its length.
    Delimited,
}

impl Form {
    /// Where a value of `size` bytes starts, if the one before it ends at `end`.
    fn align(self, end: usize, size: usize) -> usize {
        end.next_multiple_of(if self == Self::Plain { size } else { size.min(4) })
    }
}
