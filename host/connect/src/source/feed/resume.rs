//! Takes a feed to where another stood: by a seek, or else by reading up to there.

use serde::{Deserialize, Serialize};
use symbiote_model::Result;

use super::Feed;
use crate::fingerprint::unresumable;

/// Where a feed stands in its text.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Spot {
    offset: u64,
    is_dropping: bool,
}

impl Feed {
    /// Where it stands, and the bytes of the input on which that rests, unless it is on its way.
    ///
    /// If it has skipped rows that are still to be given, `held` is their offset.
    pub fn spot(&self, held: Option<u64>) -> Option<(Spot, u64)> {
        let spot = Spot { offset: held.unwrap_or(self.offset()), is_dropping: self.is_dropping };
        let bytes = if self.is_verbatim() { spot.offset } else { self.input.position()? };
        self.goal.is_none().then_some((spot, bytes))
    }

    /// Makes a new feed show nothing before a spot. Its refills take it there.
    pub fn resume(&mut self, spot: Spot) {
        self.goal = Some(spot);
    }

    /// Whether a refill may bring nothing that is wanted.
    pub fn is_skipping(&self) -> bool {
        self.is_dropping || self.goal.is_some()
    }

    /// Passes over what lies before the goal, once the layers are known.
    pub(super) fn approach(&mut self, Spot { offset, mut is_dropping }: Spot) -> Result<()> {
        if self.is_verbatim() {
            is_dropping = is_dropping || self.lacked_line_ending(offset)?;
            self.skip_to(offset);
        } else {
            self.start = (self.end as u64).min(offset - self.base) as usize;
        }
        if self.offset() == offset {
            (self.goal, self.is_dropping) = (None, is_dropping);
        } else if self.has_ended {
            return Err(unresumable(self.input.origin(), "is shorter than at the checkpoint"));
        }
        Ok(())
    }

    /// Whether the file ended at an offset with no line ending, and has since been given one.
    fn lacked_line_ending(&self, offset: u64) -> Result<bool> {
        let mut bytes = [0; 2];
        let read = self.input.read_at(&mut bytes, offset.saturating_sub(1)).unwrap_or(0);
        match bytes[..read] {
            [] | [_] | [b'\n' | b'\r', _] => Ok(false),
            [_, b'\n' | b'\r'] => Ok(true),
            _ => Err(unresumable(self.input.origin(), "has more on its last line than was read")),
        }
    }
}
