//! The options that say how a table's values are written.

use sqlparser::ast::Ident;
use symbiote_model::{DateOrder, DecimalMark, Encoding, EpochUnit, Spelling};

use super::options::Options;
use crate::bind::literal::zone;
use crate::error::{QueryError, Result};

pub const OPTIONS: &[&str] = &[
    "timezone",
    "epoch-unit",
    "date-order",
    "decimal",
    "null",
    "delimiter",
    "encoding",
    "csv.null-literal",
    "csv.field-delimiter",
];

pub fn bind(options: &Options) -> Result<Spelling> {
    let delimiter_option = options.any(&["delimiter", "csv.field-delimiter"])?;
    Ok(Spelling {
        zone: options.get("timezone").map(|it| zone(&it.value, it.span)).transpose()?,
        epoch_unit: options.choice("epoch-unit", &EpochUnit::NAMED)?,
        date_order: options.choice("date-order", &DateOrder::NAMED)?,
        decimal_mark: options.get("decimal").map(decimal_mark).transpose()?,
        null: options.any(&["null", "csv.null-literal"])?.map(|null| null.value.clone()),
        delimiter: delimiter_option.map(delimiter).transpose()?,
        encoding: options.get("encoding").map(encoding).transpose()?,
    })
}

fn decimal_mark(Ident { value, span, .. }: &Ident) -> Result<DecimalMark> {
    let named = DecimalMark::NAMED.into_iter().find(|(name, _)| name == value);
    named.map(|(_, mark)| mark).ok_or_else(|| {
        QueryError::new(*span, format!("`{value}` is not a decimal mark")).help("write '.' or ','")
    })
}

fn delimiter(Ident { value, span, .. }: &Ident) -> Result<u8> {
    match *value.as_bytes() {
        [b'\\', b't'] | [b't', b'a', b'b'] => Ok(b'\t'),
        [byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(QueryError::new(*span, format!("`{value}` cannot separate fields")).help(
            "write one ASCII character that is no letter, digit or quote, or '\\t' for a tab",
        )),
    }
}

fn encoding(Ident { value, span, .. }: &Ident) -> Result<&'static Encoding> {
    // Python and Java spell some names with another dash than the WHATWG does.
    let labels = [value.clone(), value.replace('-', ""), value.replace('_', "-")];
    let known = labels.iter().find_map(|it| Encoding::for_label_no_replacement(it.as_bytes()));
    known.ok_or_else(|| {
        QueryError::new(*span, format!("unknown encoding `{value}`"))
            .help("write a name such as 'utf-8', 'utf-16le', 'windows-1250' or 'shift_jis'")
    })
}
