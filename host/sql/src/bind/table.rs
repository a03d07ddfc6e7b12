//! What `CREATE TABLE` means: its columns, its watermark and its options.

use std::path::Path;
use std::sync::Arc;

use sqlparser::ast::{self, BinaryOperator, Ident, Spanned};
use symbiote_model::{
    Column, DataType, EventTime, Expr, Format, Interval, Location, OnError, Schema, Table,
};

use super::scope::Scope;
use super::{data_type, declared_twice, same_name};
use crate::error::{QueryError, Result};
use crate::limits::{self, Budget};
use crate::relation::{Field, Relation, Source, check_width};
use crate::syntax::{CreateTable, TableOption, WatermarkClause};

const OPTIONS: [&str; 5] = ["connector", "path", "format", "on-error", "slack"];

#[derive(Clone, Copy)]
enum Connector {
    File,
    Stdin,
}

const CONNECTORS: [(&str, Connector); 3] = [
    ("file", Connector::File),
    ("filesystem", Connector::File),
    ("stdin", Connector::Stdin),
];
const FORMATS: [(&str, Format); 3] = [
    ("csv", Format::Csv),
    ("json", Format::JsonLines),
    ("jsonl", Format::JsonLines),
];
const ON_ERROR: [(&str, OnError); 2] = [("fail", OnError::Fail), ("skip", OnError::Skip)];

/// A scan of the declared table.
pub fn bind(create: &CreateTable, budget: &Budget) -> Result<Relation> {
    let fields = fields(create)?;
    let watermark = create.watermark.as_ref();
    let event_time = watermark
        .map(|clause| event_time(clause, &fields, budget))
        .transpose()?;
    let options = Options::new(create)?;
    let location = options.location()?;
    let table = Arc::new(Table {
        name: create.name.value.clone(),
        schema: Schema::new(
            fields
                .iter()
                .map(|field| Column::new(&field.name, field.expr.data_type)),
        ),
        format: options
            .choice("format", &FORMATS)?
            .unwrap_or(format_by_extension(&location)),
        location,
        event_time,
        on_error: options
            .choice("on-error", &ON_ERROR)?
            .unwrap_or(OnError::Fail),
    });
    let slack = options.slack()?;
    Relation::new(Source::Scan { table, slack }, fields, create.name.span)
}

fn fields(create: &CreateTable) -> Result<Vec<Field>> {
    check_width(create.columns.len(), create.name.span)?;
    let mut fields: Vec<Field> = Vec::new();
    for column in &create.columns {
        if fields
            .iter()
            .any(|field| same_name(&field.name, &column.name.value))
        {
            return Err(declared_twice(&column.name));
        }
        let data_type = data_type::bind(&column.data_type, column.type_span)?;
        fields.push(Field::new(
            &column.name.value,
            Expr::column(fields.len(), data_type),
        ));
    }
    if fields.is_empty() {
        let error = QueryError::new(create.name.span, "the table has no columns");
        return Err(error.help("declare each as a name and a type, as in `speed INT`"));
    }
    Ok(fields)
}

fn event_time(clause: &WatermarkClause, fields: &[Field], budget: &Budget) -> Result<EventTime> {
    let mut scope = Scope::new(fields, "WATERMARK", budget);
    let column = scope.resolve(None, &clause.column)?;
    let Field {
        name, expr: time, ..
    } = &fields[column];
    if time.data_type != DataType::Timestamp {
        let message = format!("the event time `{name}` is {}", time.data_type);
        return Err(QueryError::new(clause.column.span, message).help("declare it as TIMESTAMP"));
    }
    let (base, delay) = match super::expr::unnest(&clause.expr) {
        ast::Expr::BinaryOp {
            left,
            op: BinaryOperator::Minus,
            right,
        } => (&**left, scope.length(right, "the watermark's delay")?),
        whole => (whole, Interval(0)),
    };
    if scope.expr(base)? != *time || delay.0 < 0 {
        let message = "a watermark must be its column, less a delay that is not negative";
        return Err(QueryError::new(clause.expr.span(), message)
            .help(format!("write `{name}` or `{name} - INTERVAL '5' SECOND`")));
    }
    Ok(EventTime { column, delay })
}

fn format_by_extension(location: &Location) -> Format {
    let is_json = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        ["json", "jsonl", "ndjson"]
            .iter()
            .any(|json| extension.eq_ignore_ascii_case(json))
    };
    match location {
        Location::File(path) if is_json(path) => Format::JsonLines,
        _ => Format::Csv,
    }
}

/// A table's options, each of which is known and given once.
struct Options<'a>(&'a CreateTable);

impl<'a> Options<'a> {
    fn new(create: &'a CreateTable) -> Result<Self> {
        let options = Self(create);
        // Another connector's options would all be unknown, which says less than this does.
        options.choice("connector", &CONNECTORS)?;
        for (index, TableOption { key, .. }) in create.options.iter().enumerate() {
            if !OPTIONS.iter().any(|known| same_name(known, &key.value)) {
                return Err(QueryError::unknown(key.span, "option", &key.value, OPTIONS));
            }
            if create.options[..index]
                .iter()
                .any(|other| same_name(&other.key.value, &key.value))
            {
                let message = format!("the option `{}` is given twice", key.value);
                return Err(QueryError::new(key.span, message).help("remove one of them"));
            }
        }
        Ok(options)
    }

    fn get(&self, key: &str) -> Option<&'a Ident> {
        let mut options = self.0.options.iter();
        Some(
            &options
                .find(|option| same_name(&option.key.value, key))?
                .value,
        )
    }

    fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(Ident { value, span, .. }) = self.get(key) else {
            return Ok(None);
        };
        match choices.iter().find(|(name, _)| same_name(name, value)) {
            Some((_, choice)) => Ok(Some(*choice)),
            None => Err(QueryError::unknown(
                *span,
                key,
                value,
                choices.iter().map(|(name, _)| *name),
            )),
        }
    }

    fn location(&self) -> Result<Location> {
        match (self.choice("connector", &CONNECTORS)?, self.get("path")) {
            (_, Some(path)) if path.value == "-" => Ok(Location::Stdin),
            (Some(Connector::Stdin), None) => Ok(Location::Stdin),
            (Some(Connector::Stdin), Some(path)) => {
                let error = QueryError::new(path.span, "standard input has no path");
                Err(error.help("remove 'path', or set 'connector' = 'file'"))
            }
            (_, Some(Ident { value, .. })) if !value.is_empty() => Ok(Location::File(
                value.strip_prefix("file://").unwrap_or(value).into(),
            )),
            _ => {
                let Ident { value, span, .. } = &self.0.name;
                Err(
                    QueryError::new(*span, format!("table `{value}` has no 'path'"))
                        .help("add WITH ('path' = 'rows.csv'), or WITH ('connector' = 'stdin')"),
                )
            }
        }
    }

    fn slack(&self) -> Result<usize> {
        let Some(Ident { value, span, .. }) = self.get("slack") else {
            return Ok(0);
        };
        if self.0.watermark.is_none() {
            let error =
                QueryError::new(*span, "'slack' sorts by event time, but the table has none");
            return Err(error.help("add a WATERMARK clause, or sort with BSORT"));
        }
        limits::sorted_rows(value.trim().parse().ok(), "'slack'", *span)
    }
}
