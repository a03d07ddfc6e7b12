//! Reads a file that grows, and notices when it does anything else.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::source::Fault;

/// Bytes that are read again each time, to notice a file that was emptied and has grown back.
const OVERLAP_BYTES: usize = 256;

pub struct Follower {
    path: PathBuf,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    offset: u64,
    /// The bytes before the offset.
    overlap: Vec<u8>,
}

impl Follower {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), progress: Mutex::default() }
    }

    /// Reads the bytes that have been added, if there are any.
    pub fn read(&self, file: &File, buffer: &mut [u8]) -> Result<Option<usize>, Fault> {
        let unreadable = |error: io::Error| Fault::new(format!("cannot follow the file: {error}"));
        // This is asked first, so that all that was written before the change is read.
        let fate = self.fate(file).map_err(unreadable)?;
        let mut progress = self.progress();
        let read = file.read_at(buffer, progress.offset).map_err(unreadable)?;
        if !progress.is_intact(file).map_err(unreadable)? {
            return Err(lost("truncated or rewritten"));
        }
        progress.advance(&buffer[..read]);
        match (read, fate) {
            (0, Some(fate)) => Err(lost(fate)),
            (0, None) => Ok(None),
            _ => Ok(Some(read)),
        }
    }

    /// The offset at which the next read starts.
    pub fn position(&self) -> u64 {
        self.progress().offset
    }

    pub fn seek(&self, file: &File, offset: u64) -> io::Result<()> {
        let mut overlap = vec![0; offset.min(OVERLAP_BYTES as u64) as usize];
        let start = offset - overlap.len() as u64;
        file.read_exact_at(&mut overlap, start)?;
        *self.progress() = Progress { offset, overlap };
        Ok(())
    }

    /// Whether the file still has the bytes that were read last.
    pub fn is_intact(&self, file: &File) -> bool {
        self.progress().is_intact(file).unwrap_or(false)
    }

    /// Whether a read would give bytes or fail.
    pub fn has_news(&self, file: &File) -> bool {
        let is_read_out = file.metadata().is_ok_and(|it| it.len() == self.progress().offset);
        !is_read_out || !matches!(self.fate(file), Ok(None))
    }

    /// What has become of the file, if the path no longer leads to it and never will.
    fn fate(&self, file: &File) -> io::Result<Option<&'static str>> {
        let open = file.metadata()?;
        Ok(match self.path.metadata() {
            Ok(named) if (named.dev(), named.ino()) != (open.dev(), open.ino()) => Some("replaced"),
            Err(_) if open.nlink() == 0 => Some("removed"),
            _ => None,
        })
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress {
    fn is_intact(&self, file: &File) -> io::Result<bool> {
        let mut now = [0; OVERLAP_BYTES];
        let now = &mut now[..self.overlap.len()];
        let read = file.read_at(now, self.offset - now.len() as u64)?;
        Ok(now[..read] == self.overlap)
    }

    fn advance(&mut self, bytes: &[u8]) {
        self.offset += bytes.len() as u64;
        self.overlap.extend(&bytes[bytes.len().saturating_sub(OVERLAP_BYTES)..]);
        self.overlap.drain(..self.overlap.len().saturating_sub(OVERLAP_BYTES));
    }
}

fn lost(fate: &str) -> Fault {
    Fault::new(format!("the file was {fate} while it was followed"))
        .help("to follow a log across rotations, pipe `tail -n +1 -F` to a table on standard input")
}
