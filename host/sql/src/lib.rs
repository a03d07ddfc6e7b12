//! SQL text to a logical plan.
//!
//! A script passes through four stages:
//!
//! 1. `syntax` parses it, adding Flink's streaming clauses to sqlparser's grammar.
//! 2. `bind` resolves names and types, and builds a tree of relations with views expanded.
//! 3. `optimize` pushes conditions down, and finds each join's keys and time bounds.
//! 4. `emit` prunes columns, places watermarks, and writes the plan.
//!
//! ```
//! let error = symbiote_sql::plan(
//!     "CREATE TABLE cars (speed INT) WITH ('path' = 'cars.csv');\n\
//!      SELECT sped FROM cars;",
//! )
//! .unwrap_err();
//! assert_eq!(
//!     error.render("fast.sql"),
//!     "\
//! error: fast.sql:2:8: unknown column `sped`
//!   2 | SELECT sped FROM cars;
//!     |        ^^^^
//!   help: did you mean `speed`?"
//! );
//! ```

mod bind;
mod declaration;
mod emit;
mod error;
mod essence;
mod event_time;
mod limits;
mod name;
mod optimize;
mod place;
mod readable;
mod relation;
mod secrets;
mod simplify;
mod syntax;
mod typing;
mod wording;

use std::sync::Arc;
use std::{panic, thread};

use symbiote_model::Table;
use symbiote_model::plan::Plan;

use bind::Settings;
pub use bind::camera_options;
pub use declaration::Declaration;
pub use error::QueryError;
pub use name::written_name;
pub use place::Place;
pub use readable::Readable;
pub use secrets::redacted;
use syntax::Script;

/// The columns that a plan's scans give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scans {
    /// Only those that the query reads.
    Narrow,
    /// All that are declared, so that a late row can be recorded whole.
    Whole,
}

/// Plans a script: any number of `SET`, `CREATE` and `INSERT INTO`, then at most one `SELECT`.
///
/// It reads no file. Whatever the text, the answer is a plan or an error, and it comes quickly.
pub fn plan(text: &str) -> Result<Plan, QueryError> {
    plan_with(text, Scans::Narrow)
}

/// As [`plan`], with scans of either kind.
pub fn plan_with(text: &str, scans: Scans) -> Result<Plan, QueryError> {
    parsed(text, |_, script| match script.has_query() {
        true => emit::emit(&optimized(script, &[])?, &Settings::of(script)?, scans),
        false => Err(script.no_query()),
    })
}

/// As [`plan`], for a script that may name the `known` tables without declaring them.
///
/// A script that only declares is checked, and has no plan.
pub fn plan_among(text: &str, known: &[Arc<Table>]) -> Result<Option<Plan>, QueryError> {
    parsed(text, |_, script| {
        let (statements, settings) = (optimized(script, known)?, Settings::of(script)?);
        script.has_query().then(|| emit::emit(&statements, &settings, Scans::Narrow)).transpose()
    })
}

/// The tables that a script declares, used or not. It does not touch the file system.
pub fn declarations(text: &str) -> Result<Vec<Declaration>, QueryError> {
    parsed(text, declaration::all)
}

/// What a script could read among the `known` tables. Whatever in it is wrong is passed over.
pub fn readable(text: &str, known: &[Arc<Table>]) -> Vec<Readable> {
    readable::all(text, known)
}

/// One `CREATE TABLE` under another name, with some options set and all else as it was written.
pub fn restated(text: &str, name: &str, options: &[(&str, &str)]) -> Result<String, QueryError> {
    parsed(text, |text, script| declaration::restated(text, script, name, options))
}

/// What of a script decides its answer: no comment, layout, credential, broker's address or
/// bound on the wall clock.
pub fn essence(text: &str) -> Result<String, QueryError> {
    parsed(text, |_, script| Ok(essence::of(script)))
}

fn parsed<T: Send>(
    text: &str,
    work: impl FnOnce(&str, &Script) -> error::Result<T> + Send,
) -> Result<T, QueryError> {
    on_own_stack(text, |bare| work(bare, &syntax::parse(bare)?)).map_err(|it| it.quoting(text))
}

/// Works on a script without its byte order mark.
fn on_own_stack<T: Send>(
    text: &str,
    work: impl FnOnce(&str) -> error::Result<T> + Send,
) -> error::Result<T> {
    // sqlparser's trees are as deep as a chain of operators is long, and dropping one recurses.
    // A stack of our own makes the limits hold on whichever thread the caller is.
    thread::scope(|scope| {
        let planner = thread::Builder::new().stack_size(limits::STACK_BYTES);
        match planner.spawn_scoped(scope, || work(without_mark(text))) {
            Ok(planner) => planner.join().unwrap_or_else(|p| panic::resume_unwind(p)),
            Err(cause) => Err(QueryError::unplaced(format!("cannot start the planner: {cause}"))),
        }
    })
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn optimized(script: &Script, known: &[Arc<Table>]) -> error::Result<Vec<bind::Statement>> {
    let budget = limits::Budget::new();
    let mut statements = bind::bind(script, known, &budget).map_err(|it| script.widen(it))?;
    for statement in &mut statements {
        optimize::optimize(&mut statement.relation, &budget)?;
    }
    Ok(statements)
}
