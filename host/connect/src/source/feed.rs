//! The text of an input, through a buffer of fixed size.

use symbiote_model::Result;

use super::decoder::{Edge, MAX_RECORD_BYTES, Window};
use super::encoding;
use super::input::Input;

/// Bytes in one read: few enough to be still in cache when they are parsed.
const CHUNK_BYTES: usize = 128 << 10;

pub struct Feed {
    input: Input,
    buffer: Box<[u8]>,
    start: usize,
    end: usize,
    /// The offset in the input of the buffer's first byte.
    base: u64,
    /// Whether the input stands elsewhere than at the buffer's end.
    must_seek: bool,
    is_text: bool,
    has_ended: bool,
}

impl Feed {
    pub fn new(input: &Input) -> Self {
        Self {
            input: input.clone(),
            buffer: vec![0; MAX_RECORD_BYTES + CHUNK_BYTES].into(),
            start: 0,
            end: 0,
            base: 0,
            must_seek: false,
            is_text: false,
            has_ended: false,
        }
    }

    /// Whether the last byte of the input is in the buffer.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The offset in the input of the first unread byte.
    pub fn offset(&self) -> u64 {
        self.base + self.start as u64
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
        match self.input.read(&mut self.buffer[self.end..][..CHUNK_BYTES])? {
            None => return Ok(false),
            Some(0) => self.has_ended = true,
            Some(bytes) => self.end += bytes,
        }
        let unread = &self.buffer[..self.end];
        if !self.is_text && (self.has_ended || !encoding::is_undecided(unread)) {
            self.start = encoding::text_start(unread).map_err(|fault| self.input.error(&fault))?;
            self.is_text = true;
        }
        Ok(true)
    }
}
