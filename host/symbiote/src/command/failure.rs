//! What the command says when something is wrong, and the status with which it exits.

use std::io::{self, Write};
use std::process::ExitCode;

use symbiote::{Error, ErrorKind};

pub enum Failure {
    /// A bad query or command line.
    Usage(String),
    /// A failure while running.
    Running(String),
    /// The reader of the results has all that it wants, as `head` has.
    OutputClosed,
    /// A signal has stopped the run, or the leader of its cluster reports. Either says enough.
    Stopped,
}

impl Failure {
    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::OutputClosed => return ExitCode::SUCCESS,
            Self::Stopped => return ExitCode::FAILURE,
            Self::Running(message) => (1, message),
            Self::Usage(message) => (2, message),
        };
        say("error", &message);
        ExitCode::from(status)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Query | ErrorKind::Usage => Self::Usage(error.to_string()),
            ErrorKind::OutputClosed => Self::OutputClosed,
            ErrorKind::Stopped => Self::Stopped,
            _ => Self::Running(error.to_string()),
        }
    }
}

#[cfg(feature = "server")]
impl From<symbiote_server::Error> for Failure {
    fn from(error: symbiote_server::Error) -> Self {
        match error {
            symbiote_server::Error::Usage(message) => Self::Usage(message),
            symbiote_server::Error::Machine(message) => Self::Running(message),
        }
    }
}

pub fn warn(message: &str) {
    say("warning", message);
}

fn say(level: &str, message: &str) {
    // If standard error is closed there is nobody to tell, and `eprintln!` would panic.
    let _ = writeln!(io::stderr(), "{level}: {message}");
}
