//! CSV with a header, as in RFC 4180. A bare empty field is NULL, and a quoted one is text.

mod dialect;
mod header;
mod plain;
mod scan;
mod split;

use symbiote_model::{DataType, RowWriter, Schema, Table};

use super::decoder::{Decoder, Extent, Step, Target, Window};
use super::{Fault, line};
use dialect::Dialect;
use header::Header;
pub use plain::Plain;
use split::{Field, Quoting};

pub struct CsvDecoder {
    targets: Vec<Target>,
    dialect: Dialect,
    header: Option<Header>,
    schema: Schema,
    plain: Option<Plain>,
    /// The fields of the record at hand.
    fields: Vec<Field>,
    /// Room for a field whose quotes are doubled.
    unescaped: Vec<u8>,
}

impl CsvDecoder {
    pub fn new(table: &Table) -> Self {
        Self {
            targets: Target::all(table),
            dialect: Dialect::COMMAS,
            header: None,
            schema: table.scan_schema(),
            plain: None,
            fields: Vec::new(),
            unescaped: Vec::new(),
        }
    }

    #[cold]
    fn read_header(&mut self, bytes: &[u8], extent: Extent) -> Step {
        let name = |field: &Field| {
            let name = String::from_utf8_lossy(field.value(bytes, &mut self.unescaped));
            name.trim().to_owned()
        };
        let names: Vec<_> = self.fields.iter().map(name).collect();
        let header = match Header::new(&names, &self.targets) {
            Ok(header) => header,
            Err(fault) => return Step::Fatal(fault),
        };
        let Dialect { separator, is_spaced } = self.dialect;
        let plain = || Plain::new(self.schema.clone(), separator, &header, &self.targets);
        self.plain = (!is_spaced).then(plain);
        self.header = Some(header);
        Step::NoRow(extent)
    }

    /// Whether the record at hand is a blank line, or nothing but separators.
    #[inline]
    fn is_wholly_empty(&self, bytes: &[u8]) -> bool {
        let is_blank = |field: &Field| bytes[field.start..field.end].trim_ascii().is_empty();
        match &self.fields[..] {
            // In a file of one column, spaces are a value.
            [only] if self.header.as_ref().is_none_or(|header| header.width > 1) => {
                only.quoting == Quoting::Bare && is_blank(only)
            }
            fields => fields.iter().all(Field::is_null),
        }
    }
}

impl Decoder for CsvDecoder {
    fn decode(&mut self, window: Window<'_>, row: &mut RowWriter<'_>) -> Step {
        if self.header.is_none() {
            self.dialect = Dialect::of(line::first(window.bytes), &self.targets);
        }
        let extent = match split::record(window, self.dialect, &mut self.fields) {
            Ok(extent) => extent,
            Err(Step::Broken(_, fault)) if self.header.is_none() => {
                return Step::Fatal(header::unreadable(fault, window.bytes));
            }
            Err(step) => return step,
        };
        if self.is_wholly_empty(window.bytes) {
            return Step::NoRow(extent);
        }
        let Some(header) = &self.header else {
            return self.read_header(window.bytes, extent);
        };
        if self.fields.len() != header.width {
            return Step::Malformed(extent, wrong_width(self.fields.len(), header.width));
        }
        for (target, &position) in self.targets.iter().zip(&header.positions) {
            let field = &self.fields[position];
            let value = field.value(window.bytes, &mut self.unescaped);
            let is_null = match target.column.data_type {
                DataType::Varchar => field.is_null(),
                // Writers that quote or pad every field have no other way to write a missing number.
                _ => value.trim_ascii_start().is_empty(),
            };
            let filled = if is_null { target.set_null(row) } else { target.set(row, value) };
            if let Err(fault) = filled {
                return Step::Malformed(extent, fault);
            }
        }
        Step::Row(extent)
    }

    fn plain(&mut self) -> Option<&mut Plain> {
        self.plain.as_mut()
    }

    fn finish(&self) -> Result<(), Fault> {
        match self.header {
            Some(_) => Ok(()),
            None => Err(Fault::new("the input is empty")
                .help("CSV starts with a header line that names the columns")),
        }
    }
}

#[cold]
fn wrong_width(fields: usize, expected: usize) -> Fault {
    let plural = if fields == 1 { "" } else { "s" };
    let fault =
        Fault::new(format!("the row has {fields} field{plural}, but the header has {expected}"));
    if fields > expected {
        return fault.help("put a value that holds the separator in double quotes");
    }
    fault
}
