//! What takes the rows of one outlet.

use std::sync::Arc;

use symbiote_connect::{FileSink, Overseer, Sink};
use symbiote_model::{Location, Result, Table};

use crate::links::Sender;
use crate::natives::{self, Natives};

pub enum Target {
    Results,
    File(Box<FileSink>),
    /// A topic, or the program's own sink.
    Messages(Box<dyn Sink>),
    Link(Sender),
}

impl Target {
    /// Opens a sink, and changes no file. One that `is_durable` is only tried, to be opened later.
    pub fn open(
        table: &Arc<Table>,
        is_durable: bool,
        overseer: &Option<Arc<dyn Overseer>>,
        natives: Option<&dyn Natives>,
    ) -> Result<Self> {
        Ok(match &table.location {
            Location::Topic(topic) => {
                Self::Messages(symbiote_brokers::sink(table, topic, overseer.clone())?)
            }
            Location::Rust => Self::Messages(natives::required(natives, &table.name)?.sink(table)?),
            // Trying a pipe would end it for its reader.
            Location::File(path)
                if is_durable && path.exists() && !path.is_file() && !path.is_dir() =>
            {
                Self::Results
            }
            _ => Self::File(FileSink::create(table)?.into()),
        })
    }

    pub fn sink(&mut self) -> Option<&mut dyn Sink> {
        match self {
            Self::Results => None,
            Self::File(file) => Some(&mut **file),
            Self::Messages(sink) => Some(&mut **sink),
            Self::Link(sender) => Some(sender),
        }
    }
}
