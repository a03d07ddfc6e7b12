//! A file that gets its name only once it is whole.

use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::files::or_here;

/// Read and write for all, less the umask, as for any new file.
const NEW_MODE: u32 = 0o666;

/// A file that is written aside, and replaces what its path names on [`StagedFile::commit`].
///
/// Dropping it before that leaves nothing behind. A device or a pipe is written in place. Its
/// errors start with the path.
pub struct StagedFile {
    path: PathBuf,
    file: File,
    /// There is none for a file that is written in place.
    stage: Option<Stage>,
    has_failed: bool,
}

struct Stage {
    /// The path with its links followed, so that they stay links.
    target: PathBuf,
    /// Where it can, Linux makes the file with no name, so that not even a killed run leaves one.
    temporary: Option<TempPath>,
}

impl StagedFile {
    /// Starts a file. Whatever has its name stays as it is.
    pub fn create(path: &Path) -> io::Result<Self> {
        Self::new(path, open(path))
    }

    /// Starts a file that others may read as it grows.
    pub fn in_place(path: &Path) -> io::Result<Self> {
        Self::new(path, File::create(path).map(|file| (file, None)))
    }

    fn new(path: &Path, opened: io::Result<(File, Option<Stage>)>) -> io::Result<Self> {
        let (file, stage) = opened.map_err(|error| named(path, error))?;
        Ok(Self { path: path.into(), file, stage, has_failed: false })
    }

    /// Whether its bytes are seen only once it is committed.
    pub fn is_staged(&self) -> bool {
        self.stage.is_some()
    }

    /// Makes sure that the disk has it all. Some file systems tell only now that they are full.
    pub fn sync(&mut self) -> io::Result<()> {
        if self.has_failed {
            return Err(named(&self.path, io::Error::other("a part of it is missing")));
        }
        let synced = if self.is_staged() { self.file.sync_all() } else { Ok(()) };
        self.judge(synced)
    }

    /// Syncs it and gives it its name, with `suffix` added. Gives that name, if it was staged.
    pub fn commit(&mut self, suffix: &str) -> io::Result<Option<PathBuf>> {
        self.sync()?;
        let Some(Stage { mut target, temporary }) = self.stage.take() else { return Ok(None) };
        target.as_mut_os_string().push(suffix);
        let temporary = temporary.map_or_else(|| unnamed::link(&self.file, folder(&target)), Ok);
        let renamed = temporary.and_then(|it| it.persist(&target).map_err(|failed| failed.error));
        renamed.map(|()| Some(target)).map_err(|error| named(&self.path, error))
    }

    fn judge<T>(&mut self, outcome: io::Result<T>) -> io::Result<T> {
        self.has_failed |= outcome.as_ref().is_err_and(|it| it.kind() != ErrorKind::Interrupted);
        outcome.map_err(|error| named(&self.path, error))
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes);
        self.judge(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What a path names.
pub(crate) enum Destination {
    /// Something that can only be written in place, such as a pipe.
    Device(File),
    /// The path with its links followed, and the permissions of the file if there is one.
    File { target: PathBuf, earlier: Option<Permissions> },
}

pub(crate) fn destination(path: &Path) -> io::Result<Destination> {
    let earlier = fs::metadata(path).ok();
    if let Some(earlier) = &earlier {
        if let Some(stream) = standard_stream(earlier) {
            return Ok(Destination::Device(stream));
        }
        // This also refuses a folder, and a file that is read-only.
        let file = OpenOptions::new().append(true).open(path)?;
        if !earlier.is_file() || path.starts_with("/dev/fd") {
            return Ok(Destination::Device(file));
        }
    } else if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(io::Error::other("it names a folder, not a file"));
    }
    let target = if path.is_symlink() { followed(path)? } else { path.into() };
    Ok(Destination::File { target, earlier: earlier.map(|it| it.permissions()) })
}

/// What a link leads to, which need not be there: a durable file is set aside while it changes.
fn followed(link: &Path) -> io::Result<PathBuf> {
    match link.canonicalize() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let next = folder(link).join(link.read_link()?);
            if next.is_symlink() { followed(&next) } else { Ok(next) }
        }
        target => target,
    }
}

/// Says what it means that a file cannot be made.
pub(crate) fn explain(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::NotFound => io::Error::new(error.kind(), "its folder does not exist"),
        _ => error,
    }
}

/// Makes sure that the disk has a file's name.
pub(crate) fn sync_folder_of(file: &Path) -> io::Result<()> {
    File::open(folder(file))?.sync_all()
}

fn open(path: &Path) -> io::Result<(File, Option<Stage>)> {
    let (target, earlier) = match destination(path)? {
        Destination::Device(file) => return Ok((file, None)),
        Destination::File { target, earlier } => (target, earlier),
    };
    let (file, temporary) = match unnamed::create(folder(&target)) {
        Ok(file) => (file, None),
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(explain(error)),
        Err(_) => {
            let named =
                hidden().permissions(Permissions::from_mode(NEW_MODE)).tempfile_in(folder(&target));
            let (file, temporary) = named?.into_parts();
            (file, Some(temporary))
        }
    };
    earlier.map(|earlier| file.set_permissions(earlier)).transpose()?;
    Ok((file, Some(Stage { target, temporary })))
}

/// Standard output or error, if it is this file. Opening it anew would lose its position.
fn standard_stream(file: &Metadata) -> Option<File> {
    let streams = [io::stdout().as_fd(), io::stderr().as_fd()].map(|it| it.try_clone_to_owned());
    let is_it = |other: Metadata| (other.dev(), other.ino()) == (file.dev(), file.ino());
    streams.into_iter().flatten().map(File::from).find(|it| it.metadata().is_ok_and(is_it))
}

fn folder(file: &Path) -> &Path {
    or_here(file.parent().unwrap_or(file))
}

/// Makes names that no glob takes for input.
fn hidden() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".symbiote-");
    builder
}

pub(crate) fn named(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// Files that are in a folder but have no name there yet.
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, linkat};

    use super::*;

    const DESCRIPTORS: &str = "/proc/self/fd";

    pub fn create(folder: &Path) -> io::Result<File> {
        #[cfg(target_os = "linux")]
        if Path::new(DESCRIPTORS).exists() {
            use rustix::fs::{Mode, OFlags};
            let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
            return Ok(rustix::fs::open(folder, flags, Mode::from_raw_mode(NEW_MODE))?.into());
        }
        Err(folder.metadata().err().unwrap_or(ErrorKind::Unsupported.into()))
    }

    /// A link cannot replace a file, so it gets a temporary name first.
    pub fn link(file: &File, folder: &Path) -> io::Result<TempPath> {
        let descriptor = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        let link = |name: &Path| Ok(linkat(CWD, &descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        Ok(hidden().make_in(folder, link)?.into_temp_path())
    }
}
