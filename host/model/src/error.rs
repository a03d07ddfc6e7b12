//! What can go wrong while a query runs.

use serde::{Deserialize, Serialize};

/// A failure while running. Its text says where, what, and what to do.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    /// An expression or a sum has no value: overflow, division by zero, a bad cast.
    #[error("{0}")]
    Evaluation(String),
    /// A source cannot be read, or holds a malformed row.
    #[error("{0}")]
    Input(String),
    /// Results, statistics or rejected rows cannot be written.
    #[error("{0}")]
    Output(String),
    /// Whoever reads the results has stopped reading.
    #[error("the reader of the results has gone")]
    OutputClosed,
    /// The query holds more state than it may.
    #[error("{0}")]
    Limit(String),
    /// The caller has stopped the query.
    #[error("the query was stopped before its end")]
    Stopped,
    /// The operating system refuses what the query needs.
    #[error("{0}")]
    Machine(String),
    /// What a query has stored cannot be written, or cannot be resumed from.
    #[error("{0}")]
    Checkpoint(String),
    /// The device failed.
    #[error("{0}")]
    Device(String),
    /// Another process of the cluster cannot be reached, or runs something else.
    #[error("{0}")]
    Cluster(String),
}

impl Error {
    /// Adds a line to its text, if that is its own.
    pub fn with_note(mut self, note: &str) -> Self {
        use Error::{Checkpoint, Cluster, Device, Evaluation, Input, Limit, Machine, Output};
        if let Evaluation(text) | Input(text) | Output(text) | Limit(text) | Machine(text)
        | Checkpoint(text) | Device(text) | Cluster(text) = &mut self
        {
            *text += &format!("\n  note: {note}");
        }
        self
    }
}

/// The result of a step of a running query.
pub type Result<T, E = Error> = std::result::Result<T, E>;
