//! Why a service refuses, or cannot do, what it is asked.

use std::fmt;

/// The result of anything in this module that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its text says where, what, and what to do, and may take several lines.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The script is wrong, or its query cannot start.
    Query,
    /// Pushed rows, a name or an option are wrong.
    Input,
    /// No query, stream or device has that name.
    NotFound,
    /// It clashes with a query, a stream or another service.
    Conflict,
    /// The script reaches a file or a broker that is not allowed.
    Forbidden,
    /// It is past one of the service's limits.
    Limit,
    /// The service is closed, or a query is slow to start or stop.
    Unavailable,
    /// The rows that were asked for are no longer kept.
    Gone,
    /// The query whose results were asked for has failed.
    Failed,
    /// The service's folder cannot be read or written, or is damaged.
    Storage,
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Not a `From`, which would make the inner type a part of the public interface.
    pub(super) fn new(error: symbiote_service::Error) -> Self {
        use symbiote_service::ErrorKind as Inner;
        let kind = match error.kind {
            Inner::BadQuery => ErrorKind::Query,
            Inner::BadInput => ErrorKind::Input,
            Inner::NotFound => ErrorKind::NotFound,
            Inner::Conflict => ErrorKind::Conflict,
            Inner::Forbidden => ErrorKind::Forbidden,
            Inner::TooLarge | Inner::Limit => ErrorKind::Limit,
            Inner::Unavailable => ErrorKind::Unavailable,
            Inner::Gone => ErrorKind::Gone,
            Inner::Failed | Inner::Internal => ErrorKind::Failed,
            Inner::Storage => ErrorKind::Storage,
        };
        Self { kind, message: error.message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
