//! Where a source stands, in a form from which another can go on.
//!
//! A reader that has met an error, or is still on its way to a bookmark, has no spot to name. So a
//! bookmark holds the last spot that it had, and the lines after that which were dealt with.

use serde::{Deserialize, Serialize};
use symbiote_model::{Result, RowBatch, Stored};

use super::{JumpLimit, Source};
use crate::Fingerprint;

#[derive(Default, Serialize, Deserialize)]
pub struct Bookmark {
    /// There is none at the start.
    spot: Option<Spot>,
    /// The line of the last row that was given, and the last line that was reported as malformed.
    given: u64,
    pub reported: u64,
}

#[derive(Serialize, Deserialize)]
struct Spot {
    fingerprint: Fingerprint,
    reader: Stored,
    jump_limit: Option<Stored>,
}

impl Bookmark {
    /// Notes the rows of a batch as given, and takes out those that were given before.
    #[inline]
    pub fn give(&mut self, batch: &mut RowBatch) {
        let line = |index| batch.row(index).int(batch.schema().width() - 1) as u64;
        let Some(last) = batch.len().checked_sub(1).map(line) else { return };
        let known = (0..batch.len()).take_while(|&index| line(index) <= self.given).count();
        if known > 0 {
            batch.take().rows().skip(known).for_each(|row| batch.push_row(row));
        }
        self.given = self.given.max(last);
    }
}

impl Source {
    /// The place after the last row that was read from a file, for [`Source::resume`].
    pub fn bookmark(&mut self) -> Stored {
        self.note_spot();
        Stored::of(&self.bookmark)
    }

    /// That of the part of its file that has been read.
    pub fn fingerprint(&mut self) -> Fingerprint {
        self.note_spot();
        self.bookmark.spot.as_ref().map(|spot| spot.fingerprint).unwrap_or_default()
    }

    /// Makes a source that has read nothing go on from a bookmark of the same table.
    ///
    /// It refuses a file that has done anything but grow.
    pub fn resume(&mut self, bookmark: &Stored) -> Result<()> {
        self.bookmark = bookmark.read()?;
        let Some(spot) = &self.bookmark.spot else { return Ok(()) };
        self.input.check(spot.fingerprint)?;
        match (&mut self.jump_limit, &spot.jump_limit) {
            (Some(limit), Some(saved)) => limit.restore(saved)?,
            (None, None) => {}
            _ => return Err(Stored::misfit()),
        }
        self.reader.resume(&spot.reader)
    }

    fn note_spot(&mut self) {
        // A row that stops the query may be mended, and must then be read again.
        if !self.has_failed
            && let Some((reader, bytes)) = self.reader.spot()
            && let Some(fingerprint) = self.input.fingerprint(bytes)
        {
            let jump_limit = self.jump_limit.as_ref().map(JumpLimit::save);
            self.bookmark.spot = Some(Spot { fingerprint, reader, jump_limit });
        }
    }
}
