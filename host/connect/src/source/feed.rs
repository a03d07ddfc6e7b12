//! The text of an input, unpacked and decoded, through a buffer of fixed size.

pub(super) mod bytes;
mod resume;
pub(super) mod transcode;

use std::io::{Cursor, ErrorKind, Read};
use std::ops::ControlFlow;

use encoding_rs::{Encoding, UTF_8};
use symbiote_model::{Compression, Result};

use super::decoder::{Edge, MAX_RECORD_BYTES, Step, Window};
use super::input::Input;
use super::{Fault, encoding, line};
use bytes::Bytes;
pub use resume::Spot;
use transcode::Transcoder;

/// Bytes in one read: few enough to be still in cache when they are parsed.
const CHUNK_BYTES: usize = 128 << 10;

pub struct Feed {
    input: Input,
    bytes: Bytes,
    layers: Layers,
    buffer: Box<[u8]>,
    start: usize,
    end: usize,
    /// The offset in the text of the buffer's first byte.
    base: u64,
    /// Whether the input stands elsewhere than at the buffer's end.
    must_seek: bool,
    /// Whether the rest of the line at hand is unwanted.
    is_dropping: bool,
    /// The spot of a bookmark that it has not yet reached.
    goal: Option<Spot>,
    has_ended: bool,
}

/// What lies between an input and its text.
#[derive(Clone, Copy, Default)]
struct Layers {
    compression: Option<Compression>,
    /// The encoding, if the table states it or the first bytes show it.
    encoding: Option<&'static Encoding>,
    /// Whether the first bytes have been looked at, so that there are no more.
    are_known: bool,
}

impl Feed {
    pub fn new(input: &Input, encoding: Option<&'static Encoding>) -> Self {
        Self {
            input: input.clone(),
            bytes: bytes::of(input),
            layers: Layers { encoding, ..Layers::default() },
            buffer: vec![0; MAX_RECORD_BYTES + CHUNK_BYTES].into(),
            start: 0,
            end: 0,
            base: 0,
            must_seek: false,
            is_dropping: false,
            goal: None,
            has_ended: false,
        }
    }

    /// Another feed that goes on from the first unread byte, unless the input is a pipe.
    pub fn fork(&self) -> Option<Self> {
        let mut fork = Self::new(&self.input, self.layers.encoding);
        if self.can_skip() {
            (fork.layers, fork.base) = (self.layers, self.offset());
        }
        fork.bytes = bytes::from_offset(&self.input, fork.base)?;
        while fork.offset() < self.offset() {
            (!fork.has_ended && fork.refill().ok()?).then_some(())?;
            if fork.layers.are_known {
                fork.start = fork.end.min((self.offset() - fork.base) as usize);
            }
        }
        Some(fork)
    }

    /// Whether the last byte of the input is in the buffer.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Whether the text is UTF-8 by a byte-order mark, an option, or having been decoded.
    pub fn is_unicode(&self) -> bool {
        self.layers.encoding.is_some()
    }

    /// Whether it stands at the start of a record, and offsets in the text are those in the input.
    pub fn can_skip(&self) -> bool {
        !self.is_skipping() && self.is_verbatim()
    }

    fn is_verbatim(&self) -> bool {
        let Layers { compression, encoding, .. } = self.layers;
        compression.is_none() && encoding.is_none_or(|it| it == UTF_8)
    }

    /// The offset in the text of the first unread byte.
    pub fn offset(&self) -> u64 {
        self.base + self.start as u64
    }

    /// How far into its file it has come, from 0 to 1, if that can be known.
    pub fn share_read(&self) -> Option<f64> {
        let read = if self.is_verbatim() { self.offset() } else { self.input.position()? };
        Some((read as f64 / self.input.length()?.max(1) as f64).min(1.0))
    }

    /// The unread text.
    #[inline]
    pub fn window(&self) -> Window<'_> {
        let unread = &self.buffer[self.start..self.end];
        let (bytes, edge) = match unread.len() {
            _ if !self.layers.are_known || self.is_dropping => (&[][..], Edge::Unread),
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

    /// Drops the text through the line that holds an offset of the window, however long it is.
    pub fn drop_line(&mut self, at: usize) {
        self.start += at;
        let edge = if self.has_ended { Edge::End } else { Edge::Unread };
        let rest = Window { bytes: &self.buffer[self.start..self.end], edge };
        let end = line::end(rest, 0);
        self.start += end.unwrap_or_else(|| line::first(rest.bytes).len());
        self.is_dropping = end.is_none();
    }

    /// Goes on from an offset of a file, up to which others have read it.
    pub fn skip_to(&mut self, offset: u64) {
        (self.base, self.start, self.end) = (offset, 0, 0);
        (self.must_seek, self.has_ended) = (true, false);
    }

    /// Reads past a window whose edge is [`Edge::Unread`]. Gives false if that would wait.
    pub fn refill(&mut self) -> Result<bool> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.base, self.start, self.end) = (self.offset(), 0, self.end - self.start);
        if std::mem::take(&mut self.must_seek) {
            self.input.seek(self.base)?;
        }
        match self.bytes.read(&mut self.buffer[self.end..][..CHUNK_BYTES]) {
            Ok(0) => self.has_ended = true,
            Ok(bytes) => self.end += bytes,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
            Err(error) => return Err(bytes::explain(error, &self.input)),
        }
        let is_undecided = !self.has_ended && encoding::is_undecided(&self.buffer[..self.end]);
        if !self.layers.are_known && !is_undecided {
            self.peel().map_err(|fault| self.input.error(&fault))?;
        }
        if let Some(goal) = self.goal.filter(|_| self.layers.are_known) {
            self.approach(goal)?;
        }
        if self.is_dropping {
            self.drop_line(0);
        }
        Ok(true)
    }

    /// Shows each record to a decoder, with its offset, until either has had enough or the input
    /// has nothing ready. It passes over faults, but for a fatal one, which it gives with its line.
    pub fn skim(
        &mut self,
        mut decode: impl FnMut(u64, Window<'_>) -> ControlFlow<(), Step>,
    ) -> Result<Option<(u64, Fault)>> {
        loop {
            let window = self.window();
            let step = match window.bytes {
                [] => Some(Step::Incomplete),
                _ => decode(self.offset(), window).continue_value(),
            };
            match step {
                Some(Step::Row(it) | Step::NoRow(it) | Step::Malformed(it, _)) => {
                    self.consume(it.bytes)
                }
                Some(Step::Broken(at, _)) => self.drop_line(at),
                Some(Step::Fatal(line, fault)) => return Ok(Some((line, fault))),
                Some(Step::Incomplete) if !self.has_ended && self.refill()? => {}
                Some(Step::Incomplete) | None => return Ok(None),
            }
        }
    }

    /// Takes off the layer that the first bytes show.
    fn peel(&mut self) -> Result<(), Fault> {
        let first = &self.buffer[..self.end];
        if let (None, Some(found)) = (self.layers.compression, encoding::compression(first)) {
            self.layers.compression = Some(found);
            self.bytes = bytes::unpacked(self.take_back(), found)?;
            return Ok(());
        }
        match (encoding::unicode(first), encoding::kind(first)) {
            (Some((shown, mark)), _) => (self.layers.encoding, self.start) = (Some(shown), mark),
            (None, Some((what, help))) => {
                return Err(Fault::new(format!("the input is {what}, not UTF-8 text")).help(help));
            }
            (None, None) => {}
        }
        if let Some(other) = self.layers.encoding.filter(|&it| it != UTF_8) {
            self.bytes = Box::new(Transcoder::new(self.take_back(), other));
        }
        self.layers.are_known = true;
        Ok(())
    }

    /// All the unread bytes, for a layer to read.
    fn take_back(&mut self) -> Bytes {
        let held = Cursor::new(self.buffer[self.start..self.end].to_vec());
        (self.start, self.end, self.has_ended) = (0, 0, false);
        Box::new(held.chain(std::mem::replace(&mut self.bytes, Box::new(std::io::empty()))))
    }
}
