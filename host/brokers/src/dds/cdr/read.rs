//! Samples to rows.

use symbiote_connect::Fault;
use symbiote_model::dds::Idl;
use symbiote_model::nanoseconds::SECOND;
use symbiote_model::text::parse_exact;
use symbiote_model::{Column, DataType, RowBatch, RowWriter, Table};

use super::Form;
use crate::dds::payload::Payload;

const SHORT: &str = "runs past the end of the sample";

pub struct Decoder {
    fields: Vec<Field>,
}

struct Field {
    column: Column,
    idl: Idl,
    /// Where it is among the scanned columns. Any other is only checked.
    position: Option<usize>,
    is_event_time: bool,
}

enum Value<'a> {
    Exact(i128),
    Float(f64),
    Text(&'a str),
}

impl Decoder {
    pub fn new(table: &Table, fields: &[Idl]) -> Self {
        let field = |(at, (column, &idl)): (usize, (&Column, _))| Field {
            column: column.clone(),
            idl,
            position: table.position(at),
            is_event_time: table.event_time.is_some_and(|time| time.column == at),
        };
        Self { fields: table.schema.columns().iter().zip(fields).enumerate().map(field).collect() }
    }

    /// Adds the row of a sample, with `line` in its last column, or else adds nothing.
    pub fn decode(&self, payload: &Payload, line: u64, batch: &mut RowBatch) -> Result<(), Fault> {
        let (before, last) = (batch.len(), batch.schema().width() - 1);
        let mut cursor = Cursor::new(payload)?;
        let mut row = batch.push();
        row.set_int(last, line as i64);
        let filled = self.fields.iter().try_for_each(|field| {
            field.read(&mut cursor, &mut row).map_err(|why| {
                Fault::new(format!("field `{}` ({}) {why}", field.column.name, field.idl.name()))
                    .help("declare the fields of the IDL struct, in its order and with its types")
            })
        });
        filled.inspect_err(|_| batch.truncate(before))
    }
}

impl Field {
    fn read(&self, cursor: &mut Cursor, row: &mut RowWriter) -> Result<(), &'static str> {
        // The writer has an earlier version of the struct, to which this field was appended.
        if cursor.form == Form::Delimited && cursor.at == cursor.bytes.len() && !self.is_event_time
        {
            self.position.inspect(|&column| row.set_null(column));
            return Ok(());
        }
        match (self.fit(cursor.value(self.idl)?)?, self.position) {
            (Value::Exact(value), Some(column)) => row.set_exact(column, value),
            (Value::Float(value), Some(column)) => row.set_float(column, value),
            (Value::Text(value), Some(column)) => row.set_text(column, value),
            (_, None) => {}
        }
        Ok(())
    }

    fn fit<'a>(&self, value: Value<'a>) -> Result<Value<'a>, &'static str> {
        let data_type = self.column.data_type;
        match value {
            Value::Text(text) if data_type != DataType::Varchar => {
                let decimal = parse_exact(text, data_type).map(Value::Exact);
                decimal.map_err(|_| "is no decimal that its column holds")
            }
            Value::Exact(value) if data_type.range().is_none_or(|it| !it.contains(&value)) => {
                Err("is out of its column's range")
            }
            value => Ok(value),
        }
    }
}

struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    form: Form,
    is_big_endian: bool,
}

impl<'a> Cursor<'a> {
    fn new(payload: &'a Payload) -> Result<Self, Fault> {
        let (form, is_big_endian) = payload.layout.ok_or_else(|| {
            Fault::new("the sample is not the CDR of a final or appendable struct")
                .help("a @mutable struct cannot be read")
        })?;
        let mut cursor = Self { bytes: &payload.bytes, at: 0, form, is_big_endian };
        if form == Form::Delimited {
            let length = cursor.unsigned(4).ok();
            let whole = length.and_then(|length| cursor.bytes.get(..4 + length as usize));
            cursor.bytes = whole.ok_or_else(|| Fault::new("the sample is shorter than it says"))?;
        }
        Ok(cursor)
    }

    fn value(&mut self, idl: Idl) -> Result<Value<'a>, &'static str> {
        Ok(match idl {
            Idl::Boolean => Value::Exact(self.unsigned(1)?.into()),
            Idl::Signed(size) => Value::Exact(self.signed(size)?.into()),
            Idl::Unsigned(size) => Value::Exact(self.unsigned(size)?.into()),
            Idl::Float => Value::Float(f32::from_bits(self.unsigned(4)? as u32).into()),
            Idl::Double => Value::Float(f64::from_bits(self.unsigned(8)?)),
            Idl::Time => Value::Exact((self.signed(4)? * SECOND + self.unsigned(4)? as i64).into()),
            Idl::String => {
                let length = self.unsigned(4)? as usize;
                let text = self.take(length)?.strip_suffix(&[0]).ok_or("does not end in NUL")?;
                Value::Text(str::from_utf8(text).map_err(|_| "is not UTF-8")?)
            }
        })
    }

    fn signed(&mut self, size: usize) -> Result<i64, &'static str> {
        let spare = 64 - 8 * size;
        Ok((self.unsigned(size)? << spare) as i64 >> spare)
    }

    fn unsigned(&mut self, size: usize) -> Result<u64, &'static str> {
        self.at = self.form.align(self.at, size);
        let (bytes, push) = (self.take(size)?.iter(), |all, &byte| all << 8 | u64::from(byte));
        Ok(if self.is_big_endian { bytes.fold(0, push) } else { bytes.rfold(0, push) })
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], &'static str> {
        let taken = self.bytes.get(self.at..).and_then(|rest| rest.get(..length)).ok_or(SHORT)?;
        self.at += length;
        Ok(taken)
    }
}
