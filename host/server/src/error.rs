//! Why a server did not start.

use std::fmt;

/// Its text says what is wrong, and what to do.
#[derive(Debug)]
pub enum Error {
    /// The settings are wrong, or not safe.
    Usage(String),
    /// The operating system refuses what the server needs, such as its port.
    Machine(String),
}

impl Error {
    pub(crate) fn usage(what: impl fmt::Display, help: &str) -> Self {
        Self::Usage(format!("{what}\n  help: {help}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Usage(message) | Self::Machine(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}
