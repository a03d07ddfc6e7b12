//! The bytes of a file or a pipe, through a buffer of fixed size.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::retry_on_intr;
use symbiote_model::{Error, Location, Result};

use super::decoder::{Edge, MAX_RECORD_BYTES, Window};
use super::encoding;

/// Bytes in one read: few enough to be still in cache when they are parsed.
const CHUNK_BYTES: usize = 128 << 10;

pub struct Feed {
    origin: String,
    file: File,
    is_live: bool,
    buffer: Box<[u8]>,
    start: usize,
    end: usize,
    is_text: bool,
    has_ended: bool,
}

impl Feed {
    pub fn open(location: &Location) -> Result<Self> {
        let (origin, descriptor) = match location {
            Location::Stdin => ("<stdin>".into(), io::stdin().as_fd().try_clone_to_owned()),
            Location::File(path) => {
                // Without NONBLOCK, opening a named pipe would wait for its writer.
                let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK;
                let opened = rustix::fs::open(path, flags, Mode::empty());
                (path.display().to_string(), opened.map_err(io::Error::from))
            }
        };
        let file = File::from(descriptor.map_err(|error| unreadable(&origin, &error))?);
        let metadata = file.metadata();
        let metadata = metadata.map_err(|error| unreadable(&origin, &error))?;
        Ok(Self {
            origin,
            file,
            is_live: !metadata.is_file(),
            buffer: vec![0; MAX_RECORD_BYTES + CHUNK_BYTES].into(),
            start: 0,
            end: 0,
            is_text: false,
            has_ended: false,
        })
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// Whether the last byte of the input is in the buffer.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The unread text.
    #[inline]
    pub fn window(&self) -> Window<'_> {
        let unread = &self.buffer[self.start..self.end];
        let (bytes, edge) = match unread.len() {
            _ if !self.is_text => (&[][..], Edge::Unread),
            ..=MAX_RECORD_BYTES if self.has_ended => (unread, Edge::End),
            ..=MAX_RECORD_BYTES => (unread, Edge::Unread),
            _ => (&unread[..MAX_RECORD_BYTES], Edge::Limit),
        };
        Window { bytes, edge }
    }

    #[inline]
    pub fn consume(&mut self, bytes: usize) {
        self.start += bytes;
    }

    /// Reads past a window whose edge is [`Edge::Unread`]. Gives false if that would wait.
    pub fn refill(&mut self) -> Result<bool> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        match self.read_chunk() {
            Ok(0) => self.has_ended = true,
            Ok(bytes) => self.end += bytes,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(true),
            Err(error) => return Err(unreadable(&self.origin, &error)),
        }
        let unread = &self.buffer[..self.end];
        if !self.is_text && (self.has_ended || !encoding::is_undecided(unread)) {
            self.start = encoding::text_start(unread)
                .map_err(|fault| Error::Input(format!("{}: {fault}", self.origin)))?;
            self.is_text = true;
        }
        Ok(true)
    }

    fn read_chunk(&mut self) -> io::Result<usize> {
        // Standard input is shared with other processes, so it must stay in blocking mode.
        if self.is_live && !any_ready([&*self], Some(&Timespec::default()))? {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.file.read(&mut self.buffer[self.end..][..CHUNK_BYTES])
    }

    pub fn wait_for_any<'a>(
        feeds: impl IntoIterator<Item = &'a Self>,
        timeout: Option<Duration>,
    ) -> Result<bool> {
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        any_ready(feeds, timeout.as_ref())
            .map_err(|error| Error::Input(format!("cannot wait for input: {error}")))
    }
}

fn any_ready<'a>(
    feeds: impl IntoIterator<Item = &'a Feed>,
    timeout: Option<&Timespec>,
) -> io::Result<bool> {
    let readable = |feed: &'a Feed| PollFd::new(&feed.file, PollFlags::IN);
    let mut descriptors: Vec<_> = feeds.into_iter().map(readable).collect();
    Ok(retry_on_intr(|| poll(&mut descriptors, timeout))? > 0)
}

fn unreadable(origin: &str, error: &io::Error) -> Error {
    let help = match error.kind() {
        ErrorKind::NotFound => "\n  help: a table's path is relative to the working directory",
        _ => "",
    };
    Error::Input(format!("cannot read {origin}: {error}{help}"))
}
