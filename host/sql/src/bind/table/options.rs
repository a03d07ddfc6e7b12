//! The `WITH` options of a table.

mod connector;
mod fields;
mod generator;
mod reading;
mod topic;
mod video;

use sqlparser::ast::Ident;
use symbiote_model::{Format, Location, OnError, SERVER, Schema, Violation, site_name};

use crate::bind::same_name;
use crate::error::{QueryError, Result};
use crate::secrets::is_secret;
use crate::syntax::{CreateTable, TableOption};
use connector::{CONNECTORS, Connector};
pub use connector::{every_option, is_field_option};
pub use video::camera_options;

const FORMATS: [(&str, Format); 5] = [
    ("csv", Format::Csv),
    ("json", Format::JsonLines),
    ("jsonl", Format::JsonLines),
    ("arrow", Format::Arrow),
    ("parquet", Format::Parquet),
];
const ON_ERROR: [(&str, OnError); 2] = [("fail", OnError::Fail), ("skip", OnError::Skip)];
const SWITCH: [(&str, bool); 2] = [("true", true), ("false", false)];

/// A table's options, each of which its connector takes, and is given once.
pub struct Options<'a> {
    create: &'a CreateTable,
    connector: Connector,
}

impl<'a> Options<'a> {
    pub fn new(create: &'a CreateTable) -> Result<Self> {
        let mut options = Self { create, connector: Connector::File };
        // Another connector's options would all be unknown, which says less than this does.
        options.connector = options.choice("connector", &CONNECTORS)?.unwrap_or(Connector::File);
        options.check().map(|()| options)
    }

    fn check(&self) -> Result<()> {
        let given = &self.create.options;
        for (index, TableOption { key, .. }) in given.iter().enumerate() {
            self.connector.check(key)?;
            if let Some((column, _)) = fields::split(&key.value) {
                self.column(column, key)?;
            }
            if given[..index].iter().any(|other| same_name(&other.key.value, &key.value)) {
                let message = format!("the option `{}` is given twice", key.value);
                return Err(QueryError::new(key.span, message).help("remove one of them"));
            }
        }
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&'a Ident> {
        Some(&self.option(key)?.value)
    }

    fn option(&self, key: &str) -> Option<&'a TableOption> {
        self.create.options.iter().find(|option| same_name(&option.key.value, key))
    }

    /// An option that has several names, such as Flink's and a short one.
    pub fn any(&self, keys: &[&str]) -> Result<Option<&'a Ident>> {
        let mut given = keys.iter().filter_map(|key| Some((key, self.option(key)?)));
        match (given.next(), given.next()) {
            (Some((first, _)), Some((second, TableOption { key, value }))) => {
                let span = if is_secret(second) { key.span } else { value.span };
                let message = format!("'{first}' and '{second}' are the same option");
                Err(QueryError::new(span, message).help("remove one of them"))
            }
            (only, _) => Ok(only.map(|(_, option)| &option.value)),
        }
    }

    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        self.choice_of(&[key], choices)
    }

    fn choice_of<T: Copy>(&self, keys: &[&str], choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(Ident { value, span, .. }) = self.any(keys)? else {
            return Ok(None);
        };
        let names = choices.iter().map(|(name, _)| *name);
        match choices.iter().find(|(name, _)| same_name(name, value)) {
            Some((_, choice)) => Ok(Some(*choice)),
            None => Err(QueryError::unknown(*span, keys[0], value, names)),
        }
    }

    fn parsed<T>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Option<T>,
        what: &str,
        example: &str,
    ) -> Result<Option<T>> {
        let Some(Ident { value, span, .. }) = self.get(key) else { return Ok(None) };
        parse(value.trim()).map(Some).ok_or_else(|| {
            QueryError::new(*span, format!("'{key}' must be {what}"))
                .help(format!("write it as '{example}'"))
        })
    }

    fn lacks(&self, what: &str, help: &str) -> QueryError {
        let Ident { value, span, .. } = &self.create.name;
        QueryError::new(*span, format!("table `{value}` has no {what}")).help(help)
    }

    /// What one of the table's rows is, and every column that it has, if its connector knows.
    pub fn implied_columns(&self) -> Result<Option<(&'static str, Schema)>> {
        Ok(match self.connector {
            Connector::Video => Some(("video", self.video_rows()?.schema())),
            Connector::Violations => Some(("violation", Violation::schema())),
            _ => None,
        })
    }

    pub fn location(&self, schema: &Schema) -> Result<Location> {
        match (self.connector, self.get("path")) {
            (Connector::Generator, _) => Ok(Location::Generator(self.generator(schema)?.into())),
            (Connector::Rust, _) => Ok(Location::Rust),
            (Connector::Violations, _) => Ok(Location::Violations),
            (Connector::Dds, _) => Ok(Location::Topic(self.dds_topic(schema)?.into())),
            (Connector::Stream, _) => {
                Ok(Location::Stream(self.get("stream").unwrap_or(&self.create.name).value.clone()))
            }
            (Connector::Kafka, _) => Ok(Location::Topic(self.kafka_topic()?.into())),
            (Connector::Mqtt, _) => Ok(Location::Topic(self.mqtt_topic()?.into())),
            (Connector::Video, _) => Ok(Location::Video(self.video()?.into())),
            (_, Some(path)) if path.value == "-" => Ok(Location::Stdin),
            (Connector::Stdin, None) => Ok(Location::Stdin),
            (Connector::Stdin, Some(path)) => {
                let error = QueryError::new(path.span, "standard input has no path");
                Err(error.help("remove 'path', or set 'connector' = 'file'"))
            }
            (_, Some(Ident { value, .. })) if !value.is_empty() => {
                Ok(Location::File(value.strip_prefix("file://").unwrap_or(value).into()))
            }
            _ => {
                let help = "add WITH ('path' = 'rows.csv'), or WITH ('connector' = 'stdin')";
                Err(self.lacks("'path'", help))
            }
        }
    }

    pub fn format(&self, location: &Location) -> Result<Format> {
        match (self.choice("format", &FORMATS)?, self.get("format")) {
            (Some(format @ (Format::Arrow | Format::Parquet)), Some(Ident { span, .. }))
                if location.is_messages() =>
            {
                let message = format!("{format:?} is no 'format' for {}", self.connector.noun());
                Err(QueryError::new(*span, message).help("write 'json' or 'csv'"))
            }
            (format, _) => Ok(format.unwrap_or(location.format())),
        }
    }

    pub fn node(&self, location: &Location) -> Result<Option<String>> {
        let Some(Ident { value, span, .. }) = self.get("node") else { return Ok(None) };
        if *location == Location::Stdin {
            let error = QueryError::new(*span, "'node' means nothing for standard input");
            return Err(error.help("remove it, or name a file on that node in 'path'"));
        }
        let name = site_name(value).ok_or_else(|| {
            QueryError::new(*span, "a node cannot have this name")
                .help("use 1 to 64 ASCII letters, digits, `_` and, but for the first, `-`")
        })?;
        Ok(Some(name).filter(|name| name != SERVER))
    }

    pub fn on_error(&self, location: &Location) -> Result<OnError> {
        let default = if location.is_messages() { OnError::Skip } else { OnError::Fail };
        Ok(self.choice("on-error", &ON_ERROR)?.unwrap_or(default))
    }
}
