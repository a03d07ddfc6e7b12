//! Tests of the planner, through its one entry point.

mod essence;
mod golden;
mod limits;
mod mistakes;
mod normal_form;
mod outline;
mod secrets;

/// The tables that a test's query may read, on one line so that the query starts on the second.
fn with_tables(query: &str) -> String {
    include_str!("tables.sql").replace('\n', " ") + "\n" + query
}

/// The outline of a script's plan, or else its error.
fn answer(script: &str) -> String {
    match symbiote_sql::plan(script) {
        Ok(plan) => {
            normal_form::check(&plan);
            outline::outline(&plan)
        }
        Err(error) => {
            let message = error.render("q.sql");
            let is_whole = message.contains("^\n  help: ");
            assert!(is_whole, "no caret or no suggestion:\n{message}");
            message
        }
    }
}
