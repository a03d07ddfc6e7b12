//! Finds a table's columns among the fields of a schema. Those of a struct have dotted names.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions};
use arrow_schema::{ArrowError, DataType as Arrow, Field, Fields, Schema};
use arrow_select::nullif::nullif;
use symbiote_model::{Column, DataType};

use super::{column, spelling};
use crate::source::decoder::Target;
use crate::source::fault::{excerpt, listed};
use crate::source::{Fault, StoredColumn};

/// The names that lead to a field, from the outermost in.
pub type FieldPath = Vec<String>;

/// The field of each of `targets`, from which it drops those that need no look at any value.
pub fn select(schema: &Schema, targets: &mut Vec<Target>) -> Result<Vec<FieldPath>, Fault> {
    let leaves = leaves(schema.fields());
    let names: Vec<_> = leaves.iter().map(|(path, _)| path.join(".")).collect();
    let (mut paths, last) = (Vec::new(), targets.len() - 1);
    for (index, target) in std::mem::take(targets).into_iter().enumerate() {
        let (path, arrow) = &leaves[find(&names, &target)?];
        let always_fits = column::admit(arrow, &target)?;
        // With no column decoded, a damaged file could claim any number of rows.
        let is_only = index == last && paths.is_empty();
        if target.position.is_some() || target.is_event_time || !always_fits || is_only {
            paths.push(path.clone());
            targets.push(target);
        }
    }
    Ok(paths)
}

/// Each field as a column of the type that holds its values, or else why a table cannot declare it.
pub fn columns(schema: &Schema) -> Vec<StoredColumn> {
    let column = |(path, arrow): (FieldPath, &Arrow)| {
        let name = path.join(".");
        let held = if arrow.is_nested() { "lists or maps".into() } else { arrow.to_string() };
        let omission = || format!("{}: it holds {held}", excerpt(name.as_bytes()));
        nearest(arrow).map(|it| Column::new(name.clone(), it)).ok_or_else(omission)
    };
    leaves(schema.fields()).into_iter().map(column).collect()
}

/// A record batch with a column for each path.
pub fn pick(batch: &RecordBatch, paths: &[FieldPath]) -> Result<RecordBatch, ArrowError> {
    let arrays = paths.iter().map(|path| descend(batch, path)).collect::<Result<Vec<_>, _>>()?;
    let fields = arrays.iter().map(|array| Field::new("", array.data_type().clone(), true));
    let schema = Schema::new(fields.collect::<Fields>());
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    RecordBatch::try_new_with_options(schema.into(), arrays, &options)
}

/// A field's values, which are NULL wherever a struct around it is.
fn descend(batch: &RecordBatch, path: &[String]) -> Result<ArrayRef, ArrowError> {
    let missing = || ArrowError::SchemaError(format!("`{}` is missing", path.join(".")));
    let mut array = batch.column_by_name(&path[0]).ok_or_else(missing)?.clone();
    for name in &path[1..] {
        let outer = array.as_struct_opt().ok_or_else(missing)?;
        let inner = outer.column_by_name(name).ok_or_else(missing)?;
        array = match outer.nulls() {
            Some(valid) => nullif(inner, &(!valid.inner()).into())?,
            None => inner.clone(),
        };
    }
    Ok(array)
}

fn leaves(fields: &Fields) -> Vec<(FieldPath, &Arrow)> {
    let mut all = Vec::new();
    for field in fields {
        let within = match field.data_type() {
            Arrow::Struct(inner) => leaves(inner),
            leaf => vec![(Vec::new(), leaf)],
        };
        for (mut path, arrow) in within {
            path.insert(0, field.name().clone());
            all.push((path, arrow));
        }
    }
    all
}

fn find(names: &[String], target: &Target) -> Result<usize, Fault> {
    let (name, mut matches) = (&target.column.name, target.places_among(names));
    match (matches.next(), matches.next()) {
        (Some(field), None) => Ok(field),
        (None, _) => {
            Err(Fault::new(format!("the schema has no column `{name}`; it has {}", listed(names)))
                .help("columns match by name: declare this one as the schema spells it"))
        }
        _ => Err(Fault::new(format!("the schema names column `{name}` twice"))
            .help("rename one of them")),
    }
}

fn nearest(arrow: &Arrow) -> Option<DataType> {
    Some(match *arrow {
        Arrow::Dictionary(_, ref values) => return nearest(values),
        _ if !spelling::is_known(arrow) => return None,
        Arrow::Boolean => DataType::Boolean,
        Arrow::Int8 => DataType::TinyInt,
        Arrow::Int16 | Arrow::UInt8 => DataType::SmallInt,
        Arrow::Int32 | Arrow::UInt16 => DataType::Int,
        Arrow::Int64 | Arrow::UInt32 => DataType::BigInt,
        Arrow::UInt64 => DataType::Decimal { precision: 20, scale: 0 },
        Arrow::Float32 | Arrow::Float64 => DataType::Double,
        Arrow::Decimal32(precision, scale)
        | Arrow::Decimal64(precision, scale)
        | Arrow::Decimal128(precision, scale) => {
            let scale = scale.unsigned_abs();
            let is_sound = (scale.max(1)..=DataType::MAX_PRECISION).contains(&precision);
            is_sound.then_some(DataType::Decimal { precision, scale })?
        }
        Arrow::Timestamp(..) | Arrow::Date32 | Arrow::Date64 => DataType::Timestamp,
        _ => DataType::Varchar,
    })
}
