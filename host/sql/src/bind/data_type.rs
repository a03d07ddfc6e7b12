//! The spellings of types.

use sqlparser::ast::{self, ExactNumberInfo};
use sqlparser::tokenizer::Span;
use symbiote_model::{Column, DataType};

use super::{declared_twice, same_name};
use crate::error::{QueryError, Result};
use crate::relation::check_width;
use crate::syntax::ColumnClause;

const NAMES: [&str; 10] = [
    "BOOLEAN",
    "TINYINT",
    "SMALLINT",
    "INT",
    "BIGINT",
    "DECIMAL",
    "DOUBLE",
    "VARCHAR",
    "STRING",
    "TIMESTAMP",
];

/// The digits of a `DECIMAL` that states none, as in Flink.
const DEFAULT_PRECISION: u64 = 10;

/// A list of columns, which belongs to the name at `owner`.
pub fn columns(clauses: &[ColumnClause], owner: Span) -> Result<Vec<Column>> {
    check_width(clauses.len(), owner)?;
    let mut columns: Vec<Column> = Vec::new();
    for ColumnClause { name, data_type, type_span } in clauses {
        if columns.iter().any(|column| same_name(&column.name, &name.value)) {
            return Err(declared_twice(name));
        }
        columns.push(Column::new(&name.value, bind(data_type, *type_span)?));
    }
    Ok(columns)
}

pub fn bind(data_type: &ast::DataType, span: Span) -> Result<DataType> {
    use ast::DataType as Sql;
    Ok(match data_type {
        Sql::Boolean | Sql::Bool => DataType::Boolean,
        Sql::TinyInt(_) => DataType::TinyInt,
        Sql::SmallInt(_) => DataType::SmallInt,
        Sql::Int(_) | Sql::Integer(_) => DataType::Int,
        Sql::BigInt(_) => DataType::BigInt,
        Sql::Decimal(digits) | Sql::Dec(digits) | Sql::Numeric(digits) => decimal(digits, span)?,
        Sql::Double(_) | Sql::DoublePrecision | Sql::Float(_) | Sql::Real => DataType::Double,
        Sql::Varchar(_) | Sql::CharacterVarying(_) | Sql::String(_) | Sql::Text => {
            DataType::Varchar
        }
        Sql::Char(_) | Sql::Character(_) => DataType::Varchar,
        Sql::Timestamp(..) => DataType::Timestamp,
        Sql::Custom(name, _) if name.to_string().eq_ignore_ascii_case("TIMESTAMP_LTZ") => {
            DataType::Timestamp
        }
        Sql::Custom(name, _) => {
            return Err(QueryError::unknown(span, "type", &name.to_string(), NAMES));
        }
        Sql::Date | Sql::Datetime(_) => {
            let what = format!("the type {data_type}");
            return Err(QueryError::unsupported(
                span,
                what,
                "use TIMESTAMP, which reads a date as its midnight",
            ));
        }
        _ => {
            let instead = format!("choose from {}", NAMES.join(", "));
            return Err(QueryError::unsupported(span, format!("the type {data_type}"), &instead));
        }
    })
}

fn decimal(digits: &ExactNumberInfo, span: Span) -> Result<DataType> {
    let (precision, scale) = match *digits {
        ExactNumberInfo::None => (DEFAULT_PRECISION, 0),
        ExactNumberInfo::Precision(precision) => (precision, 0),
        ExactNumberInfo::PrecisionAndScale(precision, scale) => (precision, scale),
    };
    match (u8::try_from(precision), u8::try_from(scale)) {
        (Ok(precision @ 1..=DataType::MAX_PRECISION), Ok(scale)) if scale <= precision => {
            Ok(DataType::Decimal { precision, scale })
        }
        _ => Err(QueryError::new(span, format!("there is no DECIMAL({precision}, {scale})"))
            .help("give 1 to 38 digits in all, then how many of them follow the point")),
    }
}
