//! Rows to samples, with the least byte first.

use symbiote_model::dds::{Dds, Idl};
use symbiote_model::nanoseconds::SECOND;
use symbiote_model::text::print_column;
use symbiote_model::{Row, Storage};

use super::Form;
use crate::link::Refusal;

/// A cause and its cure.
type Misfit = (&'static str, &'static str);

const NULL: Misfit = ("is NULL", "give it a value with COALESCE, or leave out such rows");
const RANGE: Misfit = ("is out of range", "let it travel as a wider type, or leave out such rows");
const NUL: Misfit = ("holds a NUL character", "remove those with REPLACE");

pub fn encode(dds: &Dds, row: Row<'_>) -> Result<Vec<u8>, Refusal> {
    let (form, header) = if dds.is_appendable { (Form::Delimited, 4) } else { (Form::Plain, 0) };
    let mut sample = Sample { bytes: vec![0; header], form };
    for (column, &idl) in dds.fields.iter().enumerate() {
        sample.field(row, column, idl).map_err(|(why, help)| {
            let name = &row.schema().columns()[column].name;
            Refusal::new(format!("`{name}` {why}, and so cannot travel as {}", idl.name()), help)
        })?;
    }
    let mut bytes = sample.bytes;
    let length = ((bytes.len() - header) as u32).to_le_bytes();
    bytes[..header].copy_from_slice(&length[..header]);
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    Ok(bytes)
}

struct Sample {
    bytes: Vec<u8>,
    form: Form,
}

impl Sample {
    fn field(&mut self, row: Row<'_>, column: usize, idl: Idl) -> Result<(), Misfit> {
        if row.is_null(column) {
            return Err(NULL);
        }
        let exact = || match row.schema().data_type(column).storage() {
            Storage::Wide => row.wide(column),
            _ => row.int(column).into(),
        };
        match idl {
            Idl::Boolean => self.unsigned(exact(), 1),
            Idl::Signed(size) => self.signed(exact(), size),
            Idl::Unsigned(size) => self.unsigned(exact(), size),
            Idl::Float => self.unsigned((row.float(column) as f32).to_bits().into(), 4),
            Idl::Double => self.unsigned(row.float(column).to_bits().into(), 8),
            Idl::Time => {
                self.signed(exact().div_euclid(SECOND.into()), 4)?;
                self.unsigned(exact().rem_euclid(SECOND.into()), 4)
            }
            Idl::String => {
                let mut text = String::new();
                print_column(&mut text, row, column);
                self.string(&text)
            }
        }
    }

    fn string(&mut self, text: &str) -> Result<(), Misfit> {
        if text.contains('\0') {
            return Err(NUL);
        }
        self.unsigned(text.len() as i128 + 1, 4)?;
        self.bytes.extend(text.bytes().chain([0]));
        Ok(())
    }

    fn signed(&mut self, value: i128, size: usize) -> Result<(), Misfit> {
        matches!(value >> (8 * size - 1), 0 | -1).then(|| self.put(value, size)).ok_or(RANGE)
    }

    fn unsigned(&mut self, value: i128, size: usize) -> Result<(), Misfit> {
        (value >> (8 * size) == 0).then(|| self.put(value, size)).ok_or(RANGE)
    }

    fn put(&mut self, value: i128, size: usize) {
        self.bytes.resize(self.form.align(self.bytes.len(), size), 0);
        self.bytes.extend_from_slice(&value.to_le_bytes()[..size]);
    }
}
