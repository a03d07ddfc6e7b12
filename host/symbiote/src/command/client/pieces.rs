//! Cuts an input into pieces of whole rows, each of which a server takes by itself.
//!
//! A piece is all that has come by the time it is asked for. So a file goes in large pieces, and
//! the rows of a slow pipe go at once.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver};
use std::{mem, thread};

use super::arguments::Format;
use super::lines;

const READ_BYTES: usize = 256 << 10;
/// Reads that may wait while a piece is being sent.
const READS_AHEAD: usize = 64;
/// How far down a CSV header may be, as in a file that a query reads.
const MOST_HEADER_LINES: usize = 100;
/// How gzip, zstd, Parquet and Arrow start. None can be cut at its line breaks.
const NOT_TEXT: [&[u8]; 4] = [b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"PAR1\x15", b"ARROW1\0"];

pub struct Piece {
    /// The CSV header, and rows.
    pub body: Vec<u8>,
    pub format: Format,
    /// What to add to a line's number in the body, to get its number in the input.
    pub shift: u64,
}

pub struct Pieces {
    reads: Receiver<io::Result<Vec<u8>>>,
    has_ended: bool,
    held: Vec<u8>,
    format: Option<Format>,
    /// All up to the end of the CSV header, once that has come. For JSON Lines it is empty.
    header: Option<Vec<u8>>,
    columns: Vec<String>,
    most_bytes: usize,
    most_rows: usize,
    lines_given: u64,
}

impl Pieces {
    pub fn new(
        mut input: impl Read + Send + 'static,
        format: Option<Format>,
        columns: Vec<String>,
        most_bytes: usize,
    ) -> io::Result<Self> {
        let (sender, reads) = mpsc::sync_channel(READS_AHEAD);
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; READ_BYTES];
            loop {
                let read = input.read(&mut buffer).map(|length| buffer[..length].to_vec());
                if read.as_ref().is_ok_and(Vec::is_empty) || sender.send(read).is_err() {
                    return;
                }
            }
        })?;
        let (held, header) = (Vec::new(), None);
        Ok(Self {
            reads,
            has_ended: false,
            held,
            format,
            header,
            columns,
            most_bytes,
            most_rows: usize::MAX,
            lines_given: 0,
        })
    }

    /// Waits for at least one whole row, unless the input ends.
    pub fn next(&mut self) -> io::Result<Option<Piece>> {
        loop {
            while self.held.len() < self.most_bytes
                && let Ok(read) = self.reads.try_recv()
            {
                self.held.extend(read?);
            }
            if let Some(piece) = self.cut()? {
                return Ok(Some(piece));
            }
            if self.has_ended {
                return Ok(None);
            }
            match self.reads.recv() {
                Ok(read) => self.held.extend(read?),
                Err(_) => self.has_ended = true,
            }
        }
    }

    /// Takes back the last piece, and gives half as many rows at a time from now on. Returns
    /// false if the piece cannot be cut.
    pub fn halve(&mut self, piece: &Piece) -> bool {
        let Some(header) = &self.header else { return false };
        let rows = &piece.body[header.len()..];
        let cuts = lines::row_ends(rows, piece.format).filter(|&end| end < rows.len()).count();
        if cuts > 0 {
            self.held.splice(..0, rows.iter().copied());
            (self.most_rows, self.lines_given) = (cuts.div_ceil(2), piece.shift);
        }
        cuts > 0
    }

    fn cut(&mut self) -> io::Result<Option<Piece>> {
        let Some(format) = self.format.or_else(|| guess(&self.held)) else { return Ok(None) };
        self.format = Some(format);
        if self.header.is_none() {
            if is_utf16(&self.held) {
                return self.uncut(format);
            }
            self.header = self.header_end(format)?.map(|end| self.held.drain(..end).collect());
        }
        let Some(header) = &self.header else { return Ok(None) };
        let room = self.most_bytes.saturating_sub(header.len());
        let fitting = &self.held[..room.min(self.held.len())];
        let whole = lines::row_ends(fitting, format).last();
        let end = match self.held.len() > room {
            // A quote that is never closed must not hold back all that follows it.
            true => whole.or(lines::row_ends(fitting, Format::Jsonl).last()),
            false if self.has_ended => Some(fitting.len()).filter(|&end| end > 0),
            false => whole,
        };
        let Some(end) = end else {
            return if self.held.len() > room { Err(self.too_long(header)) } else { Ok(None) };
        };
        let end = lines::row_ends(&fitting[..end], format).nth(self.most_rows - 1).unwrap_or(end);
        let piece =
            Piece { body: [header, &fitting[..end]].concat(), format, shift: self.lines_given };
        self.lines_given += lines::count(&fitting[..end]);
        self.held.drain(..end);
        Ok(Some(piece))
    }

    /// Only the server decodes text, so UTF-16 goes in one piece.
    fn uncut(&mut self, format: Format) -> io::Result<Option<Piece>> {
        if self.held.len() > self.most_bytes {
            let what = format!("it is UTF-16, and over {} bytes", self.most_bytes);
            let help = "pipe it through `iconv -f UTF-16 -t UTF-8`";
            return Err(io::Error::other(format!("{what}\n  help: {help}")));
        }
        Ok(self.has_ended.then(|| Piece { body: mem::take(&mut self.held), format, shift: 0 }))
    }

    /// The header is the first line that names every column. If none does, the server will say so.
    fn header_end(&self, format: Format) -> io::Result<Option<usize>> {
        if NOT_TEXT.iter().any(|magic| self.held.starts_with(magic)) {
            return Err(io::Error::other(
                "it is not plain text\n  help: pipe it through `zcat` or `symbiote run`",
            ));
        }
        if format == Format::Jsonl {
            return Ok(Some(0));
        }
        let ends: Vec<_> =
            lines::row_ends(&self.held, Format::Jsonl).take(MOST_HEADER_LINES).collect();
        let names_all = |&(start, end): &(usize, usize)| {
            let line = String::from_utf8_lossy(&self.held[start..end]).to_lowercase();
            self.columns.iter().all(|column| line.contains(&column.to_lowercase()))
        };
        let found = [0].into_iter().chain(ends.clone()).zip(ends.clone()).find(names_all);
        let is_hopeless =
            self.has_ended || ends.len() == MOST_HEADER_LINES || self.held.len() >= self.most_bytes;
        Ok(found.map(|(_, end)| end).or(is_hopeless.then_some(0)))
    }

    fn too_long(&self, header: &[u8]) -> io::Error {
        let (line, most) = (lines::count(header) + self.lines_given + 1, self.most_bytes);
        io::Error::other(format!("line {line} does not fit in a push of {most} bytes"))
    }
}

/// By its byte-order mark, or the zero half of its first character.
fn is_utf16(start: &[u8]) -> bool {
    matches!(start, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, _, ..] | [_, 0, ..])
}

/// Nothing can be told from white space alone.
fn guess(start: &[u8]) -> Option<Format> {
    let is_filler = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, 0 | 0xFE | 0xFF);
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    let first = text.iter().find(|byte| !is_filler(byte))?;
    Some(if matches!(first, b'{' | b'[') { Format::Jsonl } else { Format::Csv })
}
