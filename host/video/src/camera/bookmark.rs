//! Where the reading of a video stands.
//!
//! The background lives in the detector, and is not saved. So a file is watched again from its
//! start, and the rows that were given are passed over. A camera just goes on.

use serde::{Deserialize, Serialize};
use symbiote_model::{Error, Watermark};

use crate::rows::Sighting;

/// It is a part of the checkpoint's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    /// The length of the file, or zero for a camera.
    pub length: u64,
    /// The rows of both kinds that were given.
    pub rows: u64,
    /// Of their times, ids, lanes, and directions or kinds.
    pub checksum: u32,
    pub greatest_id: u64,
    /// The latest of their times, and of the watermarks.
    pub reached: i64,
    pub has_ended: bool,
}

impl Bookmark {
    pub fn start(length: u64) -> Self {
        let reached = Watermark::START.time();
        Self { length, rows: 0, checksum: 0, greatest_id: 0, reached, has_ended: false }
    }

    pub fn pass(&mut self, sighting: &Sighting) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        let (lane, word) = sighting.gist();
        hasher.update(&lane.to_le_bytes());
        hasher.update(word.as_bytes());
        hasher.update(&sighting.time.to_le_bytes());
        hasher.update(&sighting.id.to_le_bytes());
        (self.rows, self.checksum) = (self.rows + 1, hasher.finalize());
        self.greatest_id = self.greatest_id.max(sighting.id);
        self.reached = self.reached.max(sighting.time);
    }
}

pub fn unresumable(origin: &str, fate: &str) -> Error {
    Error::Checkpoint(format!(
        "cannot resume: {origin} {fate}\n  \
         help: put the file back as it was, or remove the query's state to start again"
    ))
}

#[cfg(test)]
mod tests {
    use symbiote_model::Stored;

    use super::*;

    #[test]
    fn it_is_stored_as_checkpoints_have_it() {
        let bookmark = Bookmark {
            length: 300,
            rows: 4,
            checksum: 7,
            greatest_id: 5,
            reached: 9,
            has_ended: true,
        };
        assert_eq!(Stored(vec![172, 2, 4, 7, 5, 18, 1]).read::<Bookmark>().unwrap(), bookmark);
    }
}
