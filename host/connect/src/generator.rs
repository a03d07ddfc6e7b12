//! The source of a table whose rows are made up.

use std::sync::Arc;

use symbiote_model::generator::Generator;
use symbiote_model::{Clock, Result, Stored, Table};

use crate::LiveSource;

/// Opens a generator, after a bookmark if there is one.
pub fn generator(
    _table: &Arc<Table>,
    _generator: &Generator,
    _clock: Arc<dyn Clock>,
    _bookmark: Option<&Stored>,
) -> Result<Box<dyn LiveSource>> {
    todo!()
}
