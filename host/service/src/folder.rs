//! The service's folder: its lock, its version, and how streams and queries come and go in it.
//!
//! Each has a folder of its own, so that damage to one touches no other. `docs/storage.md` has the
//! layout.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use serde::de::IgnoredAny;

use crate::{Error, ErrorKind, Result, disk, name};

const MARKER: &str = "service";
const PENDING: &str = "pending";
const TRASH: &str = "trash";

/// What a folder below the service's is for.
#[derive(Clone, Copy)]
pub enum Kind {
    Stream,
    Binding,
    Query,
}

/// A folder that this process has locked, until this is dropped.
pub struct Folder {
    root: PathBuf,
    lock: File,
    discarded: AtomicU64,
}

/// New streams and a new query, which go again unless this is committed, even after a crash.
pub struct Creation<'a>(&'a Folder);

impl Kind {
    fn folder(self) -> &'static Path {
        Path::new(match self {
            Self::Stream => "streams",
            Self::Binding => "bindings",
            Self::Query => "queries",
        })
    }
}

impl Folder {
    /// Makes it if need be, and clears away what a crash has left half done.
    pub fn open(path: &Path) -> Result<Self> {
        disk::make_folder(path)?;
        let root = path.canonicalize().map_err(Error::at(path))?;
        let folder = Self { lock: locked(&root)?, root, discarded: AtomicU64::new(0) };
        folder.claim()?;
        folder.empty_trash();
        let kinds = [Kind::Stream, Kind::Binding, Kind::Query].map(Kind::folder);
        for part in kinds.into_iter().chain([Path::new(TRASH)]) {
            disk::make_folder(&folder.root.join(part))?;
        }
        folder.undo_creation()?;
        Ok(folder)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder of a stream, a binding or a query.
    pub fn path(&self, kind: Kind, name: &str) -> PathBuf {
        self.root.join(kind.folder()).join(name::key(name))
    }

    /// The streams, bindings or queries that it holds.
    pub fn names(&self, kind: Kind) -> Result<Vec<String>> {
        let paths = disk::list(&self.root.join(kind.folder()))?;
        let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
        Ok(names.filter(|it| name::is_sound(it)).map(String::from).collect())
    }

    /// Makes empty folders for some streams and queries. There is one creation at a time.
    pub fn create(&self, entries: &[(Kind, &str)]) -> Result<Creation<'_>> {
        self.undo_creation()?;
        let paths: Vec<_> =
            entries.iter().map(|(kind, it)| kind.folder().join(name::key(it))).collect();
        let creation = Creation(self);
        disk::save(&self.root.join(PENDING), &paths)?;
        paths.iter().try_for_each(|path| disk::make_folder(&self.root.join(path)))?;
        Ok(creation)
    }

    /// Deletes a stream's or a query's folder, in one step as far as a crash can tell.
    pub fn discard(&self, path: &Path) -> Result<()> {
        let number = self.discarded.fetch_add(1, Ordering::Relaxed);
        let trash = self.root.join(TRASH).join(number.to_string());
        match fs::rename(path, &trash) {
            Err(why) if why.kind() == io::ErrorKind::NotFound && !path.exists() => return Ok(()),
            renamed => renamed.map_err(Error::at(path))?,
        }
        disk::sync_name(path)?;
        remove(&trash);
        Ok(())
    }

    /// Checks the version, or marks an empty folder as a service's.
    fn claim(&self) -> Result<()> {
        let marker = self.root.join(MARKER);
        let is_harmless = |path: &PathBuf| {
            path.ends_with("lost+found") || *path == marker.with_extension(disk::UNFINISHED)
        };
        if marker.exists() {
            disk::load::<IgnoredAny>(&marker)?;
        } else if disk::list(&self.root)?.iter().all(is_harmless) {
            disk::save(&marker, &serde_json::Map::new())?;
        } else {
            let what = format!("{} has files, and is no service's folder", self.root.display());
            return Err(Error::with_help(ErrorKind::Storage, what, "name a new or empty folder"));
        }
        let private = Permissions::from_mode(disk::PRIVATE_FOLDER);
        fs::set_permissions(&self.root, private).map_err(Error::at(&self.root))
    }

    fn empty_trash(&self) {
        let trash = self.root.join(TRASH);
        if trash.exists() {
            remove(&trash);
        }
    }

    fn undo_creation(&self) -> Result<()> {
        let pending = self.root.join(PENDING);
        if !pending.exists() {
            return Ok(());
        }
        let paths: Vec<PathBuf> = disk::load(&pending)?;
        paths.iter().try_for_each(|path| self.discard(&self.root.join(path)))?;
        self.end_creation()
    }

    fn end_creation(&self) -> Result<()> {
        let pending = self.root.join(PENDING);
        fs::remove_file(&pending).map_err(Error::at(&pending))?;
        disk::sync_name(&pending)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Closing would not do if the program has just forked.
        let _ = flock(&self.lock, FlockOperation::Unlock);
    }
}

impl Creation<'_> {
    pub fn commit(self) -> Result<()> {
        self.0.end_creation()
    }
}

impl Drop for Creation<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.0.undo_creation() {
            tracing::warn!(%error, "cannot clear away a refused script yet");
        }
    }
}

fn locked(root: &Path) -> Result<File> {
    let file = File::open(root).map_err(Error::at(root))?;
    match flock(&file, FlockOperation::NonBlockingLockExclusive) {
        Ok(()) => Ok(file),
        Err(Errno::WOULDBLOCK) => {
            let what = format!("another service is using {}", root.display());
            Err(Error::with_help(ErrorKind::Conflict, what, "stop it, or name another folder"))
        }
        Err(why) => Err(Error::at(root)(why.into())),
    }
}

/// What cannot be deleted now is tried again at the next opening.
fn remove(trash: &Path) {
    if let Err(error) = fs::remove_dir_all(trash) {
        tracing::warn!(path = %trash.display(), %error, "cannot empty the trash");
    }
}
