//! Why the service refuses, or cannot do, what it is asked.

use std::fmt;

use serde::Serialize;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its text says where, what, and what to do, and holds no credential.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What kind of thing went wrong.
    pub kind: ErrorKind,
    /// The text, which may take several lines.
    pub message: String,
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
    /// It is past one of the [`Limits`](crate::Limits).
    Limit,
    /// The service is closing, or a query is slow to start or stop. A later try may succeed.
    Unavailable,
    /// The rows that were asked for are no longer kept.
    Gone,
    /// The query whose results were asked for has failed.
    Failed,
    /// The service's folder cannot be read or written, or is damaged.
    Storage,
}

impl Error {
    /// An error of this kind and text.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
