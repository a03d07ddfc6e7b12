//! A file or a pipe, read without ever waiting.

mod follow;

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::retry_on_intr;
use symbiote_model::{Error, Location, Result};

use super::Fault;
use crate::{Bell, Fingerprint};
use follow::Follower;

/// How often a followed file is looked at, for a file is always ready to `poll`.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(20);

/// An open input. Clones share it, and its position.
#[derive(Clone)]
pub struct Input {
    origin: Arc<str>,
    file: Arc<File>,
    is_live: bool,
    /// The length of a file that was opened by name, and so is read from its start.
    length: Option<u64>,
    follower: Option<Arc<Follower>>,
}

impl Input {
    pub fn open(location: &Location) -> Result<Self> {
        let origin = location.origin();
        let descriptor = match location {
            Location::Video(_) => Err(io::Error::other("it is a video")),
            Location::Stdin => io::stdin().as_fd().try_clone_to_owned(),
            Location::File(path) => {
                // Without NONBLOCK, opening a named pipe would wait for its writer.
                let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK;
                rustix::fs::open(path, flags, Mode::empty()).map_err(io::Error::from)
            }
            Location::Stream(_)
            | Location::Topic(_)
            | Location::Link(_)
            | Location::Generator(_)
            | Location::Rust
            | Location::Violations => Err(io::Error::other("it is no file")),
        };
        let file = File::from(descriptor.map_err(|error| unreadable(&origin, &error))?);
        let metadata = file.metadata().map_err(|error| unreadable(&origin, &error))?;
        Ok(Self {
            origin: origin.into(),
            file: Arc::new(file),
            is_live: !metadata.is_file(),
            length: (metadata.is_file() && *location != Location::Stdin).then_some(metadata.len()),
            follower: None,
        })
    }

    /// The same input, with the end of a file as only a pause. A pipe still ends with its writer.
    pub fn followed(self, location: &Location) -> Self {
        match (location, self.length) {
            (Location::File(path), Some(_)) => {
                let follower = Some(Arc::new(Follower::new(path)));
                Self { is_live: true, length: None, follower, ..self }
            }
            _ => self,
        }
    }

    /// Whether [`Input::read_at`] can look at any part of it.
    pub fn can_look_ahead(&self) -> bool {
        self.length.is_some() || self.is_followed()
    }

    pub fn is_followed(&self) -> bool {
        self.follower.is_some()
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// How long the input was when it was opened, if it can be read in any order.
    pub fn length(&self) -> Option<u64> {
        self.length
    }

    /// Reads some bytes, which are none at the end. Gives `None` if that would wait.
    pub fn read(&self, buffer: &mut [u8]) -> Result<Option<usize>> {
        let unreadable = |error| unreadable(&self.origin, &error);
        if let Some(follower) = &self.follower {
            return follower.read(&self.file, buffer).map_err(|fault| self.error(&fault));
        }
        // Standard input is shared with other processes, so it must stay in blocking mode.
        if self.is_live
            && !any_ready([self.file.as_fd()], Some(&Timespec::default())).map_err(unreadable)?
        {
            return Ok(None);
        }
        loop {
            match (&*self.file).read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                read => return read.map(Some).map_err(unreadable),
            }
        }
    }

    /// The offset at which the next read starts.
    pub fn position(&self) -> Option<u64> {
        match &self.follower {
            Some(follower) => Some(follower.position()),
            None => (&*self.file).stream_position().ok(),
        }
    }

    /// Makes the next read start at an offset.
    pub fn seek(&self, offset: u64) -> Result<()> {
        let sought = match &self.follower {
            Some(follower) => follower.seek(&self.file, offset),
            None => (&*self.file).seek(SeekFrom::Start(offset)).map(drop),
        };
        sought.map_err(|error| unreadable(&self.origin, &error))
    }

    /// That of its first bytes, if it is a file that still has those that were read.
    pub fn fingerprint(&self, bytes: u64) -> Option<Fingerprint> {
        let fingerprint = self.can_look_ahead().then(|| Fingerprint::of(&self.file, bytes))?.ok();
        fingerprint.filter(|_| self.follower.iter().all(|it| it.is_intact(&self.file)))
    }

    /// Refuses a file that does not start with the bytes of a fingerprint.
    pub fn check(&self, fingerprint: Fingerprint) -> Result<()> {
        fingerprint.check(&self.file, &self.origin)
    }

    /// Reads some bytes from an offset, and leaves the position alone.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.file.read_at(buffer, offset)
    }

    /// The error for a fault of the whole input.
    pub fn error(&self, fault: &Fault) -> Error {
        Error::Input(format!("{}: {fault}", self.origin))
    }

    pub fn wait_for_any<'a>(
        inputs: impl IntoIterator<Item = &'a Self>,
        bells: &[&Bell],
        timeout: Option<Duration>,
    ) -> Result<bool> {
        let (files, pipes): (Vec<_>, Vec<_>) = inputs.into_iter().partition(|it| it.is_followed());
        let has_news = |input: &&Self| input.follower.iter().any(|it| it.has_news(&input.file));
        let descriptors =
            pipes.iter().map(|it| it.file.as_fd()).chain(bells.iter().map(AsFd::as_fd));
        let start = Instant::now();
        while !files.iter().any(has_news) {
            let left = timeout.map(|timeout| timeout.saturating_sub(start.elapsed()));
            let interval = (!files.is_empty()).then_some(FOLLOW_INTERVAL);
            let nap = left.into_iter().chain(interval).min();
            let is_ready =
                any_ready(descriptors.clone(), nap.and_then(|it| it.try_into().ok()).as_ref())
                    .map_err(|error| Error::Input(format!("cannot wait for input: {error}")))?;
            if is_ready || nap == left {
                return Ok(is_ready);
            }
        }
        Ok(true)
    }
}

fn any_ready<'a>(
    inputs: impl IntoIterator<Item = BorrowedFd<'a>>,
    timeout: Option<&Timespec>,
) -> io::Result<bool> {
    let readable = |input| PollFd::from_borrowed_fd(input, PollFlags::IN);
    let mut descriptors: Vec<_> = inputs.into_iter().map(readable).collect();
    Ok(retry_on_intr(|| poll(&mut descriptors, timeout))? > 0)
}

fn unreadable(origin: &str, error: &io::Error) -> Error {
    let help = match error.kind() {
        ErrorKind::NotFound => "\n  help: a table's path is relative to the working directory",
        _ => "",
    };
    Error::Input(format!("cannot read {origin}: {error}{help}"))
}
