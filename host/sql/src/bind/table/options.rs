//! The `WITH` options of a table.

mod reading;

use sqlparser::ast::Ident;
use symbiote_model::{Format, Location, OnError};

use crate::bind::same_name;
use crate::error::{QueryError, Result};
use crate::syntax::{CreateTable, TableOption};

const OPTIONS: [&str; 9] =
    ["connector", "path", "format", "on-error", "follow", "sort", "slack", "max-jump", "timeout"];

#[derive(Clone, Copy)]
enum Connector {
    File,
    Stdin,
    Stream,
}

const CONNECTORS: [(&str, Connector); 4] = [
    ("file", Connector::File),
    ("filesystem", Connector::File),
    ("stdin", Connector::Stdin),
    ("stream", Connector::Stream),
];
const FORMATS: [(&str, Format); 5] = [
    ("csv", Format::Csv),
    ("json", Format::JsonLines),
    ("jsonl", Format::JsonLines),
    ("arrow", Format::Arrow),
    ("parquet", Format::Parquet),
];
const ON_ERROR: [(&str, OnError); 2] = [("fail", OnError::Fail), ("skip", OnError::Skip)];

/// A table's options, each of which is known and given once.
pub struct Options<'a>(&'a CreateTable);

impl<'a> Options<'a> {
    pub fn new(create: &'a CreateTable) -> Result<Self> {
        let options = Self(create);
        // Another connector's options would all be unknown, which says less than this does.
        options.choice("connector", &CONNECTORS)?;
        for (index, TableOption { key, .. }) in create.options.iter().enumerate() {
            let known = || OPTIONS.iter().chain(super::spelling::OPTIONS).copied();
            if !known().any(|known| same_name(known, &key.value)) {
                return Err(QueryError::unknown(key.span, "option", &key.value, known()));
            }
            if create.options[..index].iter().any(|other| same_name(&other.key.value, &key.value)) {
                let message = format!("the option `{}` is given twice", key.value);
                return Err(QueryError::new(key.span, message).help("remove one of them"));
            }
        }
        Ok(options)
    }

    pub fn get(&self, key: &str) -> Option<&'a Ident> {
        let mut options = self.0.options.iter();
        Some(&options.find(|option| same_name(&option.key.value, key))?.value)
    }

    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(Ident { value, span, .. }) = self.get(key) else {
            return Ok(None);
        };
        match choices.iter().find(|(name, _)| same_name(name, value)) {
            Some((_, choice)) => Ok(Some(*choice)),
            None => {
                Err(QueryError::unknown(*span, key, value, choices.iter().map(|(name, _)| *name)))
            }
        }
    }

    pub fn location(&self) -> Result<Location> {
        match (self.choice("connector", &CONNECTORS)?, self.get("path")) {
            (Some(Connector::Stream), _) => Ok(Location::Stream(self.0.name.value.clone())),
            (_, Some(path)) if path.value == "-" => Ok(Location::Stdin),
            (Some(Connector::Stdin), None) => Ok(Location::Stdin),
            (Some(Connector::Stdin), Some(path)) => {
                let error = QueryError::new(path.span, "standard input has no path");
                Err(error.help("remove 'path', or set 'connector' = 'file'"))
            }
            (_, Some(Ident { value, .. })) if !value.is_empty() => {
                Ok(Location::File(value.strip_prefix("file://").unwrap_or(value).into()))
            }
            _ => {
                let Ident { value, span, .. } = &self.0.name;
                Err(QueryError::new(*span, format!("table `{value}` has no 'path'"))
                    .help("add WITH ('path' = 'rows.csv'), or WITH ('connector' = 'stdin')"))
            }
        }
    }

    pub fn format(&self, location: &Location) -> Result<Format> {
        Ok(self.choice("format", &FORMATS)?.unwrap_or(location.format()))
    }

    pub fn on_error(&self) -> Result<OnError> {
        let default = if self.location()?.is_messages() { OnError::Skip } else { OnError::Fail };
        Ok(self.choice("on-error", &ON_ERROR)?.unwrap_or(default))
    }
}
