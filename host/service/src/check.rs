//! What an editor is told of a script.

use serde::Serialize;
use symbiote_sql::Readable;

use crate::error::Subject;
use crate::{ColumnStatus, Error, ErrorKind, Result};

/// What a script can read, and why it would be refused.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    tables: Vec<Names>,
    error: Option<Mistake>,
    /// Whether it is sound, and makes streams but no query.
    only_declares: bool,
}

#[derive(Clone, Debug, Serialize)]
struct Names {
    name: String,
    columns: Vec<ColumnStatus>,
}

#[derive(Clone, Debug, Serialize)]
struct Mistake {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    place: Option<Place>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Place {
    line: u64,
    column: u64,
    end_line: u64,
    end_column: u64,
}

impl Check {
    pub(crate) fn new(readable: Vec<Readable>, has_query: Result<bool>) -> Self {
        let only_declares = has_query == Ok(false);
        let error = has_query.err().map(|refusal| Mistake::new(&refusal, &readable));
        let names = |Readable { name, schema, .. }| Names {
            name,
            columns: ColumnStatus::all(Some(&schema)),
        };
        Self { tables: readable.into_iter().map(names).collect(), error, only_declares }
    }
}

impl Mistake {
    fn new(Error { kind, message, subject }: &Error, readable: &[Readable]) -> Self {
        let parted = message.rsplit_once("\n  help: ");
        let (what, help) = parted.map_or((&**message, None), |(what, help)| (what, Some(help)));
        let (what, help, place) = match subject {
            Some(Subject::Text(error)) => (error.cause(), error.suggestion(), error.place()),
            Some(Subject::Table(name)) => {
                (what, help, readable.iter().find(|it| it.name == *name).and_then(|it| it.place))
            }
            None => (what, help, None),
        };
        let place = place.map(|symbiote_sql::Place { start, end }| Place {
            line: start.0,
            column: start.1,
            end_line: end.0,
            end_column: end.1,
        });
        Self { kind: *kind, message: what.into(), help: help.map(String::from), place }
    }
}
