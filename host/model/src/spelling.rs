//! How a table's values are written, as far as its options say.

use crate::Zone;

/// What the options say of an input's spelling. What they leave open, the input must show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spelling {
    /// The zone of times that have no offset, and of the days that windows follow.
    pub zone: Option<Zone>,
}
