//! A file that outlives its process, and can be taken back to a mark.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use symbiote_model::{Error, Result, Stored};

use crate::Fingerprint;
use crate::fingerprint::unresumable;
use crate::staged::{self, Destination, named};

/// A file that is only added to, and that a later run cuts back to a mark of
/// [`DurableFile::secure`].
///
/// Any earlier mark will do, whenever the process was killed, and even after a commit. A device or
/// a pipe is just written to. It has no buffer, and its errors name the path.
pub struct DurableFile {
    path: PathBuf,
    file: File,
    home: Home,
    length: u64,
    /// The last mark, unless it has changed since or has had none.
    mark: Option<Fingerprint>,
    /// Whether its folder may not yet have its name on the disk.
    is_name_new: bool,
    has_failed: bool,
}

/// Where the file is. A target is the path with its links followed.
enum Home {
    Device,
    InPlace {
        target: PathBuf,
    },
    /// It is under a hidden name beside the target.
    Aside {
        target: PathBuf,
    },
    /// It is whole and has its name, which it loses if it changes.
    Committed {
        target: PathBuf,
    },
}

impl DurableFile {
    /// Starts a file, or goes on from a mark. It has a hidden name until [`DurableFile::commit`].
    pub fn staged(path: &Path, mark: Option<&Stored>) -> Result<Self> {
        Self::open(path, mark, |target, is_new| match hidden(&target).exists() || is_new {
            true => Home::Aside { target },
            false => Home::Committed { target },
        })
    }

    /// Starts a file that others may read as it grows, or goes on from a mark.
    pub fn in_place(path: &Path, mark: Option<&Stored>) -> Result<Self> {
        Self::open(path, mark, |target, _| Home::InPlace { target })
    }

    fn open(path: &Path, mark: Option<&Stored>, home: fn(PathBuf, bool) -> Home) -> Result<Self> {
        let mark: Fingerprint = mark.map(Stored::read).transpose()?.unwrap_or_default();
        let (length, origin) = (mark.length(), path.display().to_string());
        let failed = |error| unwritable(named(path, error));
        let (file, home) = match staged::destination(path).map_err(failed)? {
            Destination::Device(file) => (file, Home::Device),
            Destination::File { target, earlier } => {
                let home = home(target, length == 0);
                let file = home.open(length == 0).map_err(|error| match error.kind() {
                    ErrorKind::NotFound if length > 0 => unresumable(&origin, "is gone"),
                    _ => failed(staged::explain(error)),
                })?;
                mark.check(&file, &origin)?;
                if let (Home::Aside { .. }, Some(earlier)) = (&home, earlier) {
                    file.set_permissions(earlier).map_err(failed)?;
                }
                (file, home)
            }
        };
        let path = path.into();
        let mut opened =
            Self { path, file, home, length, mark: None, is_name_new: true, has_failed: false };
        opened.take_back().map_err(failed)?;
        Ok(opened)
    }

    /// Whether it has no bytes, not even from an earlier run.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Whether its bytes are seen only once it is committed.
    pub fn is_staged(&self) -> bool {
        matches!(self.home, Home::Aside { .. } | Home::Committed { .. })
    }

    /// Makes sure that the disk has it all, and gives a mark from which to go on.
    pub fn secure(&mut self) -> Result<Stored> {
        self.sync().map(|mark| Stored::of(&mark)).map_err(unwritable)
    }

    /// Syncs it and gives it its name. Gives that name, if it was staged.
    pub fn commit(&mut self) -> Result<Option<PathBuf>> {
        self.sync().map_err(unwritable)?;
        let (Home::Aside { target } | Home::Committed { target }) = &self.home else {
            return Ok(None);
        };
        let target = target.clone();
        let moved = self.move_to(Home::Committed { target: target.clone() });
        self.judge(moved).and_then(|()| self.sync()).map_err(unwritable)?;
        Ok(Some(target))
    }

    /// The name that it has until it is committed, if that is a hidden one.
    pub fn hidden_name(&self) -> Option<PathBuf> {
        self.home.path().filter(|_| matches!(self.home, Home::Aside { .. }))
    }

    pub(crate) fn sync(&mut self) -> io::Result<Fingerprint> {
        if self.has_failed {
            return Err(named(&self.path, io::Error::other("a part of it is missing")));
        }
        let synced = self.reach_disk();
        self.judge(synced)
    }

    fn reach_disk(&mut self) -> io::Result<Fingerprint> {
        let Some(path) = self.home.path() else { return Fingerprint::of(&self.file, 0) };
        if std::mem::take(&mut self.is_name_new) {
            staged::sync_folder_of(&path)?;
        }
        if let Some(mark) = self.mark {
            return Ok(mark);
        }
        self.file.sync_data()?;
        if self.file.metadata()?.len() != self.length {
            return Err(io::Error::other("another program has changed it"));
        }
        Ok(*self.mark.insert(Fingerprint::of(&self.file, self.length)?))
    }

    fn take_back(&mut self) -> io::Result<()> {
        if !matches!(self.home, Home::Device) && self.file.metadata()?.len() > self.length {
            self.set_aside()?;
            self.file.set_len(self.length)?;
        }
        Ok(())
    }

    /// Takes the name from a committed file that is about to change.
    fn set_aside(&mut self) -> io::Result<()> {
        let Home::Committed { target } = &self.home else { return Ok(()) };
        self.move_to(Home::Aside { target: target.clone() })
    }

    fn move_to(&mut self, home: Home) -> io::Result<()> {
        if let Some((from, to)) = self.home.path().zip(home.path()) {
            fs::rename(from, to)?;
        }
        (self.home, self.is_name_new) = (home, true);
        Ok(())
    }

    fn judge<T>(&mut self, outcome: io::Result<T>) -> io::Result<T> {
        self.has_failed |= outcome.as_ref().is_err_and(|it| it.kind() != ErrorKind::Interrupted);
        outcome.map_err(|error| named(&self.path, error))
    }
}

impl Write for DurableFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.set_aside().and_then(|()| self.file.write(bytes));
        let written = self.judge(written)?;
        (self.length, self.mark) = (self.length + written as u64, None);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Home {
    fn path(&self) -> Option<PathBuf> {
        match self {
            Self::Device => None,
            Self::InPlace { target } | Self::Committed { target } => Some(target.clone()),
            Self::Aside { target } => Some(hidden(target)),
        }
    }

    fn open(&self, creates: bool) -> io::Result<File> {
        let path = self.path().unwrap_or_default();
        OpenOptions::new().read(true).append(true).create(creates).open(path)
    }
}

/// A name beside a file that no glob takes for input, and that is the same in every run.
fn hidden(target: &Path) -> PathBuf {
    let mut name = OsString::from(".symbiote-");
    name.push(target.file_name().unwrap_or_default());
    target.with_file_name(name)
}

fn unwritable(error: io::Error) -> Error {
    Error::Output(format!("cannot write {error}"))
}
