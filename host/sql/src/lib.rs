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
mod emit;
mod error;
mod event_time;
mod limits;
mod name;
mod optimize;
mod relation;
mod secrets;
mod simplify;
mod syntax;
mod typing;

use std::{panic, thread};

use symbiote_model::plan::Plan;

pub use error::QueryError;
pub use name::written_name;
pub use secrets::redacted;

/// The columns that a plan's scans give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scans {
    /// Only those that the query reads.
    Narrow,
    /// All that are declared, so that a late row can be recorded whole.
    Whole,
}

/// Plans a script: any number of `CREATE TABLE`, `CREATE VIEW` and `INSERT INTO`, then at most
/// one `SELECT`.
///
/// It reads no file. Whatever the text, the answer is a plan or an error, and it comes quickly.
pub fn plan(text: &str) -> Result<Plan, QueryError> {
    plan_with(text, Scans::Narrow)
}

/// As [`plan`], with scans of either kind.
pub fn plan_with(text: &str, scans: Scans) -> Result<Plan, QueryError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // sqlparser's trees are as deep as a chain of operators is long, and dropping one recurses.
    // A stack of our own makes the limits hold on whichever thread the caller is.
    let planned = thread::scope(|scope| {
        let planner = thread::Builder::new().stack_size(limits::STACK_BYTES);
        match planner.spawn_scoped(scope, || plan_script(text, scans)) {
            Ok(planner) => planner.join().unwrap_or_else(|p| panic::resume_unwind(p)),
            Err(cause) => Err(QueryError::unplaced(format!("cannot start the planner: {cause}"))),
        }
    });
    planned.map_err(|error| error.quoting(text))
}

fn plan_script(text: &str, scans: Scans) -> error::Result<Plan> {
    let budget = limits::Budget::new();
    let script = syntax::parse(text)?;
    let cover = |error: QueryError| error.widened(|span, opener| script.tokens.cover(span, opener));
    let mut statements = bind::bind(&script, &budget).map_err(cover)?;
    for statement in &mut statements {
        optimize::optimize(&mut statement.relation, &budget)?;
    }
    emit::emit(&statements, scans)
}
