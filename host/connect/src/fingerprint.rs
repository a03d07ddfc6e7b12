//! Tells a file that has only grown from one that was cut short or replaced.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use symbiote_model::{Error, Result};

/// The bytes that are looked at, at either end.
const SAMPLE_BYTES: usize = 4096;

/// The length of a file's first part, and a checksum of that part's two ends.
///
/// It holds nothing of where or when the file was made, so a copy has the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    length: u64,
    checksum: u32,
}

impl Fingerprint {
    pub(crate) fn of(file: &File, length: u64) -> io::Result<Self> {
        let (mut sample, mut hasher) = ([0; SAMPLE_BYTES], crc32fast::Hasher::new());
        let sample = &mut sample[..length.min(SAMPLE_BYTES as u64) as usize];
        for offset in [0, length - sample.len() as u64] {
            file.read_exact_at(sample, offset)?;
            hasher.update(sample);
        }
        Ok(Self { length, checksum: hasher.finalize() })
    }

    /// The bytes that it covers.
    pub fn length(self) -> u64 {
        self.length
    }

    /// Refuses a file that no longer starts with these bytes. One that is gone passes.
    pub fn check_if_present(self, path: &Path) -> Result<()> {
        let file = path.is_file().then(|| File::open(path).ok()).flatten();
        file.map_or(Ok(()), |file| self.check(&file, &path.display().to_string()))
    }

    pub(crate) fn check(self, file: &File, origin: &str) -> Result<()> {
        match Self::of(file, self.length) {
            Ok(now) if now == self => Ok(()),
            Ok(_) => Err(unresumable(origin, "was changed or replaced after the checkpoint")),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Err(unresumable(
                origin,
                &format!("is shorter than the {} bytes that it had at the checkpoint", self.length),
            )),
            Err(error) => Err(unresumable(origin, &format!("cannot be read: {error}"))),
        }
    }
}

/// The error for a file that is not what a checkpoint knows.
pub(crate) fn unresumable(origin: &str, fate: &str) -> Error {
    Error::Checkpoint(format!(
        "cannot resume: {origin} {fate}\n  \
         help: put the file back as it was, or remove the query's state to start again"
    ))
}
