//! SQL text to a logical plan.

use symbiote_model::plan::Plan;

/// Why a query is refused.
#[derive(Debug)]
pub struct QueryError;
impl QueryError {
    /// The message for a person.
    pub fn render(&self, file_name: &str) -> String {
        file_name.into()
    }
}
impl std::fmt::Display for QueryError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("bad query")
    }
}
impl std::error::Error for QueryError {}

/// Plans a script.
pub fn plan(_text: &str) -> Result<Plan, QueryError> {
    Err(QueryError)
}
