//! What the engine's errors, and its panics, make of a query.

use std::any::Any;

use symbiote_connect::Overseer;
use symbiote_model::Error as EngineError;

use super::Query;
use crate::{Error, ErrorKind, Result};

/// What an error of the engine makes of a query. One whose sink was given up on has only stopped.
pub fn interrupted(query: &Query, error: EngineError) -> Result<()> {
    match error {
        EngineError::Output(_) | EngineError::Stopped if query.has_given_up() => {
            query.warn(
                "the query has stopped before a sink took all its rows, \
                 so it goes on from its last checkpoint",
            );
            Ok(())
        }
        EngineError::Stopped => Ok(()),
        EngineError::Evaluation(cause) => Err(unevaluable(&cause, &query.places())),
        error => Err(failure(error)),
    }
}

/// Rows that have no result stay in their streams, so starting again does not help.
fn unevaluable(cause: &str, places: &[String]) -> Error {
    if places.is_empty() {
        return Error::new(ErrorKind::BadQuery, cause);
    }
    let what = format!("{cause}\n  note: it happened shortly before {}", places.join(", and "));
    let help = "it fails again at each start; drop it, and submit it mended or from a later offset";
    Error::with_help(ErrorKind::BadQuery, what, help)
}

pub fn failure(error: EngineError) -> Error {
    let kind = match error {
        EngineError::Limit(_) => ErrorKind::Limit,
        EngineError::Checkpoint(_) => ErrorKind::Storage,
        EngineError::Machine(_) | EngineError::Device(_) => ErrorKind::Unavailable,
        _ => ErrorKind::BadQuery,
    };
    Error::new(kind, error.to_string())
}

pub fn defect(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause is given");
    let help = "this is a defect of Symbiote; please report it";
    Error::with_help(ErrorKind::Failed, format!("the query has panicked: {text}"), help)
}
