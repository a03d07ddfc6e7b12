//! Text that comes whole and in memory: a broker's message, or the body of a request.

mod records;

use std::borrow::Cow;

use encoding_rs::UTF_8;
use symbiote_model::{Error, Format, Result, RowBatch, Table};

use super::csv::CsvDecoder;
use super::decoder::Decoder;
use super::feed::transcode;
use super::json::{self, JsonDecoder};
use super::{Fault, Judge, Report, encoding};
use records::{Numbering, Records};

/// Decodes JSON or CSV into rows of [`Table::scan_schema`], by the rules of files.
///
/// It remembers nothing, so a text reads the same whatever came before it. Each malformed row is
/// reported, and is an error unless the table skips those. The rows before an error stay in the
/// batch.
pub struct Messages {
    table: Table,
    decoder: MessageDecoder,
}

enum MessageDecoder {
    Csv(Box<CsvDecoder>),
    Json(JsonDecoder),
}

impl Messages {
    /// A decoder of [`Format::Csv`] or [`Format::JsonLines`], whatever the table's own format.
    pub fn new(table: &Table, format: Format) -> Result<Self> {
        let decoder = match format {
            Format::Csv => MessageDecoder::Csv(CsvDecoder::headless(table).into()),
            Format::JsonLines => MessageDecoder::Json(JsonDecoder::midway(table)),
            Format::Arrow | Format::Parquet => {
                return Err(Error::Input(format!(
                    "the messages of `{}` cannot be {format:?}\n  \
                     help: set 'format' = 'json' or 'csv'",
                    table.name
                )));
            }
        };
        Ok(Self { table: table.clone(), decoder })
    }

    /// Adds the rows of a message, each with `number` in its last column.
    ///
    /// It is one JSON object, or JSON Lines, or CSV records with the declared columns in their
    /// order and no header. No fault costs more than its row, and errors start with
    /// `origin:number`.
    pub fn message(
        &mut self,
        message: &[u8],
        (origin, number): (&str, u64),
        batch: &mut RowBatch,
        report: &mut Report<'_>,
    ) -> Result<()> {
        let mut judge = Judge { origin, on_error: self.table.on_error, report };
        let (mut text, is_unicode) = as_utf8(message, &self.table);
        let numbering = Numbering::Message(number);
        match &mut self.decoder {
            MessageDecoder::Csv(decoder) => {
                decoder.forget(is_unicode);
                Records::new(&text).decode(&mut **decoder, numbering, batch, &mut judge)
            }
            MessageDecoder::Json(decoder) => {
                decoder.columns().forget(true);
                if json::opens_long_object(&text) {
                    json::join_lines(text.to_mut());
                }
                Records::new(&text).decode(decoder, numbering, batch, &mut judge)
            }
        }
    }

    /// The rows of a body, each with its line in the last column.
    ///
    /// It is read as a file is, so CSV has a header, but that JSON may also be one object on
    /// several lines. Errors start with `origin:line`.
    pub fn body(&self, body: &[u8], origin: &str, report: &mut Report<'_>) -> Result<RowBatch> {
        let mut judge = Judge { origin, on_error: self.table.on_error, report };
        if let (None, Some((what, _))) = (encoding::unicode(body), encoding::kind(body)) {
            return Err(judge.error(1, &Fault::new(format!("the input is {what}, not UTF-8 text"))));
        }
        let (mut text, is_unicode) = as_utf8(body, &self.table);
        let mut batch = RowBatch::new(&self.table.scan_schema());
        match self.decoder {
            MessageDecoder::Csv(_) => {
                let mut decoder = CsvDecoder::new(&self.table);
                if is_unicode {
                    decoder.columns().state_utf8();
                }
                Records::new(&text).decode(
                    &mut decoder,
                    Numbering::Lines,
                    &mut batch,
                    &mut judge,
                )?;
            }
            MessageDecoder::Json(_) => {
                if json::opens_long_object(&text) && json::is_one_value(&text) {
                    json::join_lines(text.to_mut());
                }
                let mut decoder = JsonDecoder::new(&self.table);
                Records::new(&text).decode(
                    &mut decoder,
                    Numbering::Lines,
                    &mut batch,
                    &mut judge,
                )?;
            }
        }
        Ok(batch)
    }
}

/// The text, and whether its first bytes or the table say what encoding it has.
fn as_utf8<'a>(bytes: &'a [u8], table: &Table) -> (Cow<'a, [u8]>, bool) {
    match encoding::unicode(bytes).or(table.spelling.encoding.map(|stated| (stated, 0))) {
        None => (bytes.into(), false),
        Some((encoding, mark)) if encoding == UTF_8 => (bytes[mark..].into(), true),
        Some((encoding, mark)) => (transcode::whole(&bytes[mark..], encoding).into(), true),
    }
}
