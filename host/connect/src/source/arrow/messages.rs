//! Cuts an input into the messages of Arrow IPC, as their bytes arrive.
//!
//! A file is a stream between a signature and a footer, so it is read as one. arrow-rs has a
//! decoder of streams, but that takes no projection, and sets no limit on a message.

use arrow_buffer::{Buffer, MutableBuffer};
use arrow_ipc::root_as_message;
use symbiote_model::Result;

use super::contents::Contents;
use super::stream::corrupt;
use crate::source::input::Input;
use crate::source::{Fault, encoding};

/// The most bytes of one message, before and after it is decompressed.
pub const MAX_MESSAGE_BYTES: usize = 1 << 30;

const SIGNATURE: [u8; 8] = *b"ARROW1\0\0";
const CONTINUATION: [u8; 4] = [0xFF; 4];

/// A buffer grows as bytes come, and never far on the word of a length alone.
const GROWTH_BYTES: usize = 4 << 20;

pub struct Messages {
    input: Input,
    pub contents: Contents,
    /// The part that is awaited, its length, and how much of it has come.
    part: Part,
    length: usize,
    filled: usize,
    prefix: MutableBuffer,
    metadata: MutableBuffer,
    body: MutableBuffer,
    /// The body that was given last.
    lent: Option<Buffer>,
    has_begun: bool,
    /// A file must have its end, where a stream may just stop.
    is_file: bool,
    /// Whether a stream has marked its end.
    is_closed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Prefix,
    Metadata,
    Body,
    Ended,
}

pub enum Arrival<'a> {
    Message { metadata: &'a [u8], body: Buffer },
    Pending,
    End,
}

impl Messages {
    pub fn new(input: &Input) -> Result<Self> {
        Ok(Self {
            input: input.clone(),
            contents: Contents::new(input)?,
            part: Part::Prefix,
            length: SIGNATURE.len(),
            filled: 0,
            prefix: MutableBuffer::new(0),
            metadata: MutableBuffer::new(0),
            body: MutableBuffer::new(0),
            lent: None,
            has_begun: false,
            is_file: false,
            is_closed: false,
        })
    }

    pub fn next(&mut self) -> Result<Arrival<'_>> {
        if let Some(Ok(body)) = self.lent.take().map(Buffer::into_mutable) {
            self.body = body;
        }
        while self.part != Part::Ended {
            if self.filled < self.length {
                match self.read()? {
                    None => return Ok(Arrival::Pending),
                    Some(0) => self.stop().map_err(|fault| self.input.error(&fault))?,
                    Some(bytes) => self.filled += bytes,
                }
                continue;
            }
            let (done, length) = (self.part, self.length);
            (self.part, self.length) =
                self.following().map_err(|fault| self.input.error(&fault))?;
            self.filled = 0;
            if done == Part::Body {
                let body = Buffer::from(std::mem::take(&mut self.body));
                let body = self.lent.insert(body).slice_with_length(0, length);
                return Ok(Arrival::Message { metadata: &self.metadata, body });
            }
        }
        Ok(Arrival::End)
    }

    fn read(&mut self) -> Result<Option<usize>> {
        let buffer = match self.part {
            Part::Metadata => &mut self.metadata,
            Part::Body => &mut self.body,
            Part::Prefix | Part::Ended => &mut self.prefix,
        };
        let end = self.length.min(self.filled + GROWTH_BYTES);
        buffer.resize(buffer.len().max(end), 0);
        self.contents.read(&mut buffer[self.filled..end])
    }

    /// The part that follows the one that has just come whole, and its length.
    fn following(&mut self) -> Result<(Part, usize), Fault> {
        let (part, length) = match self.part {
            Part::Prefix => return self.after_prefix(),
            Part::Metadata => {
                self.metadata.truncate(self.length);
                (Part::Body, root_as_message(&self.metadata).map_err(corrupt)?.bodyLength())
            }
            Part::Body | Part::Ended => (Part::Prefix, SIGNATURE.len() as i64),
        };
        Ok((part, within_limit(length)?))
    }

    fn after_prefix(&mut self) -> Result<(Part, usize), Fault> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        match self.prefix.as_chunks::<4>().0 {
            _ if self.is_closed => Err(goes_on()),
            [CONTINUATION, [0, 0, 0, 0]] if self.is_file => Ok((Part::Ended, 0)),
            [CONTINUATION, [0, 0, 0, 0]] => {
                self.is_closed = true;
                Ok((Part::Prefix, SIGNATURE.len()))
            }
            &[CONTINUATION, length] => {
                Ok((Part::Metadata, within_limit(i32::from_le_bytes(length).into())?))
            }
            _ if is_first && self.prefix[..] == SIGNATURE => {
                self.is_file = true;
                Ok((Part::Prefix, SIGNATURE.len()))
            }
            // Writers pad the signature, to align what follows it.
            [[0, 0, 0, 0], [0, 0, 0, 0]] if self.is_file && self.metadata.is_empty() => {
                Ok((Part::Prefix, SIGNATURE.len()))
            }
            _ if is_first => Err(not_arrow(&self.prefix)),
            _ => Err(corrupt("a message does not start where it should")),
        }
    }

    /// Takes the end of the input.
    fn stop(&mut self) -> Result<(), Fault> {
        match (self.has_begun, self.part, self.filled) {
            (false, _, 0) => return Err(Fault::new("the input is empty")),
            (false, _, filled) => return Err(not_arrow(&self.prefix[..filled])),
            (true, Part::Prefix, 0) if !self.is_file => self.part = Part::Ended,
            _ if self.is_closed => return Err(goes_on()),
            _ => {
                return Err(
                    Fault::new("the Arrow data is cut short").help("write or copy it again")
                );
            }
        }
        Ok(())
    }
}

fn within_limit(bytes: i64) -> Result<usize, Fault> {
    within(bytes, MAX_MESSAGE_BYTES)
}

pub fn within(bytes: i64, most: usize) -> Result<usize, Fault> {
    let limit = || match most {
        _ if most.trailing_zeros() >= 30 => format!("{} GiB", most >> 30),
        _ if most.trailing_zeros() >= 20 => format!("{} MiB", most >> 20),
        _ => format!("{most} bytes"),
    };
    match usize::try_from(bytes) {
        Ok(bytes) if bytes <= most => Ok(bytes),
        Ok(_) => Err(Fault::new(format!("a record batch is longer than the limit of {}", limit()))
            .help("write shorter record batches, such as of 65,536 rows")),
        Err(_) => Err(corrupt("a length is negative")),
    }
}

fn goes_on() -> Fault {
    Fault::new("more bytes follow the end of the Arrow stream")
        .help("write all record batches to one stream")
}

fn not_arrow(start: &[u8]) -> Fault {
    match encoding::kind(start) {
        Some((what, help)) => Fault::new(format!("the input is {what}, not Arrow IPC")).help(help),
        None => Fault::new("the input is not Arrow IPC of version 0.15 or later")
            .help("if it is text, set 'format' = 'csv' or 'json'"),
    }
}
