//! What a source asks of a text format.

mod columns;
mod lessons;
mod target;

use symbiote_model::{RowWriter, Stored};

use super::Fault;
use super::csv::Plain;
pub use columns::{Columns, Doubt};
pub use lessons::Lessons;
pub use target::Target;

/// The most bytes in a record, its line ending included.
pub const MAX_RECORD_BYTES: usize = 1 << 20;

/// Turns records into rows, one at a time.
pub trait Decoder: Clone + Send {
    /// Decodes the record at the start of a window, which is not empty.
    fn decode(&mut self, window: Window<'_>, row: &mut RowWriter<'_>) -> Step;

    /// The columns that it fills.
    fn columns(&mut self) -> &mut Columns;

    /// What it knows beside the [`Lessons`] of its columns, once it is past the input's opening.
    fn save(&self) -> Option<Stored>;

    /// Takes back what was saved, before any record.
    fn restore(&mut self, saved: &Stored) -> symbiote_model::Result<()>;

    /// The faster way to decode most rows, if there is one by now.
    fn plain(&mut self) -> Option<&mut Plain> {
        None
    }

    /// Checks that the input may end here, or says which line is to blame.
    fn finish(&self) -> Result<(), (u64, Fault)> {
        Ok(())
    }

    /// Declared columns that no row so far has named, if there were rows.
    fn absent_columns(&self) -> Vec<&str> {
        Vec::new()
    }
}

/// Unread bytes, no more than a record may have.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub bytes: &'a [u8],
    pub edge: Edge,
}

/// Why a window ends where it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    /// No more has been read yet.
    Unread,
    /// The input ends.
    End,
    /// A record may be no longer.
    Limit,
}

impl Window<'_> {
    /// The step for a record that does not end in this window.
    pub fn overrun(self) -> Step {
        match self.edge {
            Edge::Limit => Step::Broken(0, Fault::too_long()),
            Edge::Unread | Edge::End => Step::Incomplete,
        }
    }
}

/// What a record takes up, its line ending included.
#[derive(Clone, Copy)]
pub struct Extent {
    pub bytes: usize,
    pub lines: u64,
}

/// What a record turns out to be.
pub enum Step {
    /// A row, now filled in.
    Row(Extent),
    /// A header, or a wholly empty row.
    NoRow(Extent),
    /// A row that does not fit the table, or not as far as is known yet.
    Malformed(Extent, Fault),
    /// A record with no end to trust. Reading resumes on the line after the one with this offset.
    Broken(usize, Fault),
    /// Something after which no row can be read, and the line that is to blame.
    Fatal(u64, Fault),
    /// It takes more bytes to tell.
    Incomplete,
}
