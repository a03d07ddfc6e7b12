//! CSV with a header, as in RFC 4180. A bare empty field is NULL, and a quoted one is text.

mod dialect;
mod form;
mod header;
mod plain;
mod preamble;
mod runaway;
mod scan;
pub mod sniff;
mod split;

use symbiote_model::{RowWriter, Schema, Stored, Table};

use super::Fault;
use super::decoder::{Columns, Decoder, Extent, Step, Window};
use dialect::Dialect;
use header::Header;
pub use plain::Plain;
use preamble::Preamble;
use split::{Quoting, Record};

#[derive(Clone)]
pub struct CsvDecoder {
    columns: Columns,
    preamble: Preamble,
    header: Option<Header>,
    schema: Schema,
    plain: Option<Plain>,
    record: Record,
}

impl CsvDecoder {
    pub fn new(table: &Table) -> Self {
        Self {
            columns: Columns::new(table),
            preamble: Preamble::new(table.spelling.delimiter),
            header: None,
            schema: table.scan_schema(),
            plain: None,
            record: Record::default(),
        }
    }

    /// A decoder of records that have the declared columns in their order, and no header.
    pub fn headless(table: &Table) -> Self {
        let separator = table.spelling.delimiter.unwrap_or(b',');
        let header = Header::implied(&table.schema, Dialect { separator, is_spaced: false });
        Self { header: Some(header), ..Self::new(table) }
    }

    /// As [`Columns::forget`].
    pub fn forget(&mut self, is_unicode: bool) {
        self.columns.forget(is_unicode);
        self.header.iter_mut().for_each(Header::forget);
    }

    #[cold]
    fn seek_header(&mut self, window: Window<'_>) -> Step {
        let (step, header) = self.preamble.take(window, &self.columns.targets);
        if let (Step::NoRow(extent), Some(_)) = (&step, &header) {
            let line = &window.bytes[..extent.bytes];
            if !line.is_ascii() && str::from_utf8(line).is_ok() {
                self.columns.state_utf8();
            }
        }
        self.header = header;
        step
    }
}

impl Decoder for CsvDecoder {
    fn decode(&mut self, window: Window<'_>, row: &mut RowWriter<'_>) -> Step {
        let Self { header: Some(header), record, columns, .. } = self else {
            return self.seek_header(window);
        };
        let split = record.split(window, header.dialect);
        let is_one_line = matches!(split, Ok(Extent { lines: 1, .. }));
        if !is_one_line && runaway::is_evident(window, header, &columns.targets) {
            return runaway::step();
        }
        let extent = match split {
            Ok(extent) if record.is_wholly_empty(window.bytes, header.width) => {
                return Step::NoRow(extent);
            }
            Ok(extent) => extent,
            Err(step) => return step,
        };
        match fill(row, window.bytes, record, header, columns) {
            Ok(()) => Step::Row(extent),
            Err(_) if record.has_only_empty_fields() => Step::NoRow(extent),
            // Files that are joined end to end repeat it.
            Err(_) if header.is_repeated_in(record, window.bytes) => Step::NoRow(extent),
            Err(fault) if !is_one_line && runaway::is_likely(window, header, &fault) => {
                runaway::step()
            }
            Err(fault) => Step::Malformed(extent, fault),
        }
    }

    fn columns(&mut self) -> &mut Columns {
        &mut self.columns
    }

    fn save(&self) -> Option<Stored> {
        self.header.as_ref().map(Stored::of)
    }

    fn restore(&mut self, saved: &Stored) -> symbiote_model::Result<()> {
        let header = Some(saved.read::<Header>()?).filter(|it| it.fits(&self.columns.targets));
        self.header = Some(header.ok_or_else(Stored::misfit)?);
        self.columns.has_news = true;
        Ok(())
    }

    fn plain(&mut self) -> Option<&mut Plain> {
        if std::mem::take(&mut self.columns.has_news) {
            let header = self.header.as_ref();
            self.plain = header.and_then(|it| Plain::new(&self.schema, it, &self.columns.targets));
        }
        self.plain.as_mut()
    }

    fn finish(&self) -> Result<(), (u64, Fault)> {
        if self.header.is_some() { Ok(()) } else { Err(self.preamble.failure()) }
    }
}

#[inline]
fn fill(
    row: &mut RowWriter<'_>,
    bytes: &[u8],
    Record { fields, unescaped }: &mut Record,
    header: &mut Header,
    columns: &mut Columns,
) -> Result<(), Fault> {
    let is_first = header.usual_width().is_none();
    header.admit(fields)?;
    columns.has_news |= is_first;
    for (column, &position) in header.positions.iter().enumerate() {
        let (target, field) = (&columns.targets[column], &fields[position]);
        let value = field.value(bytes, unescaped);
        if target.is_null_in_csv(value, field.quoting != Quoting::Bare) {
            target.set_null(row)?;
        } else {
            columns.set(column, value, row)?;
        }
    }
    Ok(())
}
