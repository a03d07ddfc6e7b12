//! What the host needs from a device: two word streams.

use symbiote_abi::Word;

/// A failure of a device or of its link.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct DeviceError(pub String);

/// A fabric at the end of some link. The link carries words, and knows nothing of their meaning.
pub trait Device: Send {
    /// Resets the fabric, and drops every word that is on its way in either direction.
    fn reset(&mut self) -> Result<(), DeviceError>;

    /// Sends a first part of `input`, appends to `output` what the fabric gives meanwhile, and
    /// says how many words were sent.
    ///
    /// A call gives a bounded number of words, and moves at least one. With no `input`, it waits
    /// for output. A fabric that moves nothing within the link's time limit is an error.
    fn exchange(&mut self, input: &[Word], output: &mut Vec<Word>) -> Result<usize, DeviceError>;
}
