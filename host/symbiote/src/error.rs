//! Why a query did not run, or did not finish.

use std::fmt;

use crate::Statistics;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its text says where, what, and what to do, and may take several lines.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    statistics: Option<Box<Statistics>>,
}

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The query cannot be read, is wrong, or is not supported.
    Query,
    /// A device or an option is unknown, out of range, or not in this build.
    Usage,
    /// A source cannot be read, or holds a malformed row.
    Input,
    /// An expression or a sum has no value: overflow, division by zero, a bad cast.
    Evaluation,
    /// Results, a sink or rejected rows cannot be written.
    Output,
    /// Whoever reads the results has stopped reading.
    OutputClosed,
    /// The device failed.
    Device,
    /// The operating system refuses what the run needs, such as its threads.
    Machine,
    /// The query holds more state than [`Run::max_state`](crate::Run::max_state) allows.
    Limit,
    /// [`Run::on_progress`](crate::Run::on_progress) has stopped the query before its end.
    Stopped,
    /// A checkpoint cannot be written, or cannot be resumed from.
    Checkpoint,
    /// Another process of the cluster cannot be reached, or runs something else.
    Cluster,
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What the query had done by then, if it had started.
    pub fn statistics(&self) -> Option<&Statistics> {
        self.statistics.as_deref()
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), statistics: None }
    }

    pub(crate) fn usage(what: impl fmt::Display, help: &str) -> Self {
        Self::new(ErrorKind::Usage, format!("{what}\n  help: {help}"))
    }

    /// Not a `From`, which would make the inner type a part of the public interface.
    pub(crate) fn running(error: symbiote_model::Error) -> Self {
        use symbiote_model::Error as Inner;
        let kind = match error {
            Inner::Evaluation(_) => ErrorKind::Evaluation,
            Inner::Input(_) => ErrorKind::Input,
            Inner::Output(_) => ErrorKind::Output,
            Inner::OutputClosed => ErrorKind::OutputClosed,
            Inner::Machine(_) => ErrorKind::Machine,
            Inner::Limit(_) => ErrorKind::Limit,
            Inner::Stopped => ErrorKind::Stopped,
            Inner::Checkpoint(_) => ErrorKind::Checkpoint,
            Inner::Cluster(_) => ErrorKind::Cluster,
            Inner::Device(_) => ErrorKind::Device,
        };
        Self::new(kind, error.to_string())
    }

    pub(crate) fn after(mut self, statistics: Option<Statistics>) -> Self {
        self.statistics = statistics.map(Box::new);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
