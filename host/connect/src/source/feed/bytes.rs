//! An input as a [`Read`], plain or unpacked. Where a pipe is silent, it fails with `WouldBlock`
//! and may be read again.

use std::io::{self, ErrorKind, Read};

use symbiote_model::{Compression, Error};

use crate::source::Fault;
use crate::source::input::Input;

pub type Bytes = Box<dyn Read + Send>;

/// A function that fills buffers.
struct Reading<F>(F);

impl<F: FnMut(&mut [u8]) -> io::Result<usize>> Read for Reading<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0(buffer)
    }
}

pub fn of(input: &Input) -> Bytes {
    let input = input.clone();
    Box::new(Reading(move |buffer: &mut [u8]| {
        input.read(buffer).map_err(io::Error::other)?.ok_or(ErrorKind::WouldBlock.into())
    }))
}

/// A file from an offset on, which leaves its position alone.
pub fn from_offset(input: &Input, mut offset: u64) -> Option<Bytes> {
    let input = input.can_look_ahead().then(|| input.clone())?;
    Some(Box::new(Reading(move |buffer: &mut [u8]| match input.read_at(buffer, offset)? {
        0 if input.is_followed() => Err(ErrorKind::WouldBlock.into()),
        read => {
            offset += read as u64;
            Ok(read)
        }
    })))
}

/// What an archive holds, in any number of members or frames.
pub fn unpacked(archive: Bytes, compression: Compression) -> Result<Bytes, Fault> {
    match compression {
        Compression::Gzip => Ok(Box::new(flate2::read::MultiGzDecoder::new(archive))),
        Compression::Zstd => match zstd::Decoder::new(archive) {
            Ok(decoder) => Ok(Box::new(decoder)),
            Err(error) => Err(Fault::new(format!("cannot start to unpack it: {error}"))),
        },
    }
}

/// The input's own error, or else what is wrong with the archive.
pub fn explain(error: io::Error, input: &Input) -> Error {
    error.downcast().unwrap_or_else(|error| {
        let fault = match error.kind() {
            ErrorKind::UnexpectedEof => Fault::new("the compressed data is cut short"),
            _ => Fault::new(format!("the compressed data is corrupt: {error}")),
        };
        input.error(&fault.help("write or copy it again"))
    })
}
