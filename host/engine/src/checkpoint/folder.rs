//! The folder of one query's checkpoints. It keeps the last two, each whole or not at all.
//!
//! A checkpoint is the file `checkpoint-N`: the magic, a CRC-32 of all that follows, the version,
//! and then the [`Checkpoint`] in postcard's format. Those numbers are 32 bits, little-endian.

use std::fs::{self, DirBuilder, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, flock};
use serde::{Deserialize, Serialize};
use symbiote_model::{Error, Result, Stored};

use super::Checkpoint;

const MAGIC: &[u8; 8] = b"SYMBCKPT";
/// Version 2 only adds a form of bookmark, so version 1 reads as it is.
const VERSION: u32 = 2;
const PREFIX: &str = "checkpoint-";
const UNFINISHED: &str = "unfinished-checkpoint";

pub struct Folder {
    path: PathBuf,
    /// It is locked while it is open.
    handle: File,
    identity: String,
    /// The numbers of the files, in order.
    numbers: Vec<u64>,
    /// The last that is known to be sound.
    sound: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct Body<C> {
    identity: String,
    checkpoint: C,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |why| unusable(path, why);
        if path.exists() && !path.is_dir() {
            return Err(failed(io::Error::other("it is not a folder")));
        }
        DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(failed)?;
        let handle = File::open(path).map_err(failed)?;
        match flock(&handle, FlockOperation::NonBlockingLockExclusive).map_err(io::Error::from) {
            Err(why) if why.kind() == ErrorKind::WouldBlock => {
                return Err(Error::Checkpoint(format!(
                    "{} is in use by another run\n  help: stop that one, or name another folder",
                    path.display()
                )));
            }
            locked => locked.map_err(failed)?,
        }
        File::open(path.join("..")).and_then(|parent| parent.sync_all()).map_err(failed)?;
        let number =
            |entry: fs::DirEntry| entry.file_name().to_str()?.strip_prefix(PREFIX)?.parse().ok();
        let entries = path.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut numbers: Vec<_> = entries.map_err(failed)?.into_iter().filter_map(number).collect();
        numbers.sort_unstable();
        let identity = format!("{:016x}", RandomState::new().hash_one(path));
        Ok(Self { path: path.into(), handle, identity, numbers, sound: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same in every run that resumes from this folder.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// The newest sound checkpoint. There is none if the query has yet to read a row.
    pub fn newest(&mut self, warn: &mut dyn FnMut(&str)) -> Result<Option<Checkpoint>> {
        for &number in self.numbers.iter().rev() {
            let fate = match fs::read(self.file(number)) {
                Err(why) => format!("cannot be read: {why}"),
                Ok(bytes) => match self.decode(number, &bytes)? {
                    None => "is torn or corrupt".into(),
                    Some(Body { identity, checkpoint }) => {
                        (self.identity, self.sound) = (identity, Some(number));
                        return Ok(Some(checkpoint));
                    }
                },
            };
            warn(&format!("{} {fate}, so it is not used", self.file(number).display()));
        }
        // The first checkpoint is taken before any row, so starting anew is the same.
        if matches!(self.numbers[..], [] | [0]) {
            return Ok(None);
        }
        Err(Error::Checkpoint(format!(
            "every checkpoint in {} is unusable\n  \
             help: restore the folder from a copy, or remove it to start anew",
            self.path.display()
        )))
    }

    /// The checkpoint that this run took or resumed from last, if any.
    pub fn last(&self) -> Result<Option<Checkpoint>> {
        let Some(number) = self.sound else { return Ok(None) };
        let corrupt = || Error::Checkpoint(format!("{} is corrupt", self.file(number).display()));
        let bytes = fs::read(self.file(number)).map_err(|why| unusable(&self.path, why))?;
        Ok(Some(self.decode(number, &bytes)?.ok_or_else(corrupt)?.checkpoint))
    }

    /// Adds a checkpoint, which is durable on return. Gives its size.
    pub fn add(&mut self, checkpoint: &Checkpoint) -> Result<u64> {
        let Stored(body) = Stored::of(&Body { identity: self.identity.clone(), checkpoint });
        // With none sound, the query starts anew, and so do the numbers.
        let number = self.sound.and(self.numbers.last()).map_or(0, |last| last + 1);
        let bytes = self.write(number, &body).map_err(|why| unusable(&self.path, why))?;
        let kept: Vec<_> = self.sound.replace(number).into_iter().chain([number]).collect();
        for old in std::mem::replace(&mut self.numbers, kept) {
            if !self.numbers.contains(&old) {
                // One that stays is only ever used if both of those are corrupt.
                let _ = fs::remove_file(self.file(old));
            }
        }
        Ok(bytes)
    }

    fn write(&self, number: u64, body: &[u8]) -> io::Result<u64> {
        let (version, mut crc) = (VERSION.to_le_bytes(), crc32fast::Hasher::new());
        [&version, body].into_iter().for_each(|part| crc.update(part));
        let header = [&MAGIC[..], &crc.finalize().to_le_bytes(), &version].concat();
        let mut file = File::create(self.path.join(UNFINISHED))?;
        file.write_all(&header).and_then(|()| file.write_all(body))?;
        file.sync_all()?;
        fs::rename(self.path.join(UNFINISHED), self.file(number))?;
        self.handle.sync_all().map(|()| (header.len() + body.len()) as u64)
    }

    /// Gives `None` for a file that is torn or corrupt.
    fn decode(&self, number: u64, bytes: &[u8]) -> Result<Option<Body<Checkpoint>>> {
        let checked = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
        let checked =
            checked.filter(|(crc, rest)| u32::from_le_bytes(**crc) == crc32fast::hash(rest));
        let Some((version, body)) = checked.and_then(|(_, rest)| rest.split_first_chunk()) else {
            return Ok(None);
        };
        match u32::from_le_bytes(*version) {
            1..=VERSION => Stored(body.into()).read().map(Some),
            version => Err(Error::Checkpoint(format!(
                "{} has version {version} of the format, and this release knows only up to {VERSION}\n  \
                 help: resume it with the release that wrote it, or a later one",
                self.file(number).display()
            ))),
        }
    }

    fn file(&self, number: u64) -> PathBuf {
        self.path.join(format!("{PREFIX}{number}"))
    }
}

fn unusable(folder: &Path, why: io::Error) -> Error {
    Error::Checkpoint(format!("cannot keep checkpoints in {}: {why}", folder.display()))
}
