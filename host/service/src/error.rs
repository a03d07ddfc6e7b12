//! Why the service refuses, or cannot do, what it is asked.

use std::path::Path;
use std::{fmt, io};

use serde::Serialize;
use symbiote_model::Table;
use symbiote_sql::QueryError;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its text says where, what, and what to do, and holds no credential.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What kind of thing went wrong.
    pub kind: ErrorKind,
    /// The text, which may take several lines.
    pub message: String,
    pub(crate) subject: Option<Subject>,
}

/// What a refusal is about, so that it can be marked in its script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Text(Box<QueryError>),
    /// The table of this name.
    Table(String),
}

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The script is wrong, or its query cannot start.
    BadQuery,
    /// Pushed rows, a name or an option are wrong.
    BadInput,
    /// No query, stream or device has that name.
    NotFound,
    /// It clashes with a query or a stream that is there.
    Conflict,
    /// It reaches a file or a broker that the operator has not allowed.
    Forbidden,
    /// A push is larger than the [`Limits`](crate::Limits) allow, as it arrives or once decoded.
    TooLarge,
    /// It is past another of those limits.
    Limit,
    /// The service is closing, or a query is slow to start or stop. A later try may succeed.
    Unavailable,
    /// The rows that were asked for are no longer kept.
    Gone,
    /// The query whose results were asked for has failed.
    Failed,
    /// The service's folder cannot be read or written, or is damaged.
    Storage,
    /// Symbiote has a defect, as when two devices give different answers.
    Internal,
}

impl Error {
    /// An error of this kind and text.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), subject: None }
    }

    /// Has an error be about a table of a script.
    pub(crate) fn about(table: &Table) -> impl Fn(Self) -> Self {
        |error| Self { subject: Some(Subject::Table(table.name.clone())), ..error }
    }

    pub(crate) fn with_help(kind: ErrorKind, what: impl fmt::Display, help: &str) -> Self {
        Self::new(kind, format!("{what}\n  help: {help}"))
    }

    pub(crate) fn closed() -> Self {
        Self::new(ErrorKind::Unavailable, "the service is closed")
    }

    pub(crate) fn dropped(title: &str) -> Self {
        Self::new(ErrorKind::NotFound, format!("{title} has been dropped"))
    }

    /// The error for what the system refuses of a file in the service's folder.
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |why| Self::new(ErrorKind::Storage, format!("cannot use {}: {why}", path.display()))
    }

    pub(crate) fn damaged(path: &Path, why: impl fmt::Display) -> Self {
        let what = format!("{} is damaged: {why}", path.display());
        Self::with_help(ErrorKind::Storage, what, "restore it, or drop what it belongs to")
    }

    pub(crate) fn newer(path: &Path, version: u32) -> Self {
        let what = format!("{} has version {version}, which is too new", path.display());
        Self::with_help(ErrorKind::Storage, what, "use the release that wrote it, or a later one")
    }

    /// The same text, as an error of the engine.
    pub(crate) fn into_input(self) -> symbiote_model::Error {
        symbiote_model::Error::Input(self.message)
    }

    pub(crate) fn into_output(self) -> symbiote_model::Error {
        symbiote_model::Error::Output(self.message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
