//! SQL text to a plan or a message, after the tables of the planner's tests. Nothing is run.
#![no_main]

const TABLES: &str = include_str!("../../host/sql/tests/sql/tables.sql");

libfuzzer_sys::fuzz_target!(|script: &str| {
    if let Err(error) = symbiote_sql::plan(&format!("{TABLES}{script}")) {
        assert!(error.render("q.sql").starts_with("error: q.sql:"));
    }
});
