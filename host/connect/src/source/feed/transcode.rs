//! Turns text of another encoding into UTF-8.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding};

use super::bytes::Bytes;

/// Stands for bytes that the encoding does not allow. It is not UTF-8, so that its row is
/// malformed, where the usual replacement character would pass for text.
const DAMAGE: u8 = 0xFF;

pub struct Transcoder {
    bytes: BufReader<Bytes>,
    /// There is none after the end.
    decoder: Option<Decoder>,
}

impl Transcoder {
    pub fn new(bytes: Bytes, encoding: &'static Encoding) -> Self {
        let decoder = Some(encoding.new_decoder_without_bom_handling());
        Self { bytes: BufReader::with_capacity(32 << 10, bytes), decoder }
    }
}

/// All of a text at once.
pub fn whole(mut source: &[u8], encoding: &'static Encoding) -> Vec<u8> {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let (mut text, mut buffer) = (Vec::new(), [0; 1024]);
    loop {
        let (result, read, written) =
            decoder.decode_to_utf8_without_replacement(source, &mut buffer, true);
        source = &source[read..];
        text.extend_from_slice(&buffer[..written]);
        match result {
            DecoderResult::Malformed(..) => text.push(DAMAGE),
            DecoderResult::InputEmpty => return text,
            DecoderResult::OutputFull => {}
        }
    }
}

impl Read for Transcoder {
    /// The buffer must have room for several characters.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = buffer.len() - 1;
        while let Some(decoder) = &mut self.decoder {
            let source = self.bytes.fill_buf()?;
            let is_last = source.is_empty();
            let (result, read, mut written) =
                decoder.decode_to_utf8_without_replacement(source, &mut buffer[..room], is_last);
            self.bytes.consume(read);
            match result {
                DecoderResult::Malformed(..) => {
                    buffer[written] = DAMAGE;
                    written += 1;
                }
                DecoderResult::InputEmpty if is_last => self.decoder = None,
                DecoderResult::InputEmpty | DecoderResult::OutputFull => {}
            }
            if written > 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}
