//! A query, as those see it who keep its thread waiting or wait for it.

use std::time::Duration;

use symbiote_connect::Overseer;

use super::Query;
use crate::lock;

/// How long a sink may keep a query from stopping, so that a sound one gets its last rows out.
const GRACE: Duration = Duration::from_secs(2);

impl Overseer for Query {
    fn warn(&self, warning: &str) {
        tracing::warn!(query = self.name, "{warning}");
        lock(&self.life).journal.warn(warning);
    }

    fn has_given_up(&self) -> bool {
        lock(&self.life).asked.is_some_and(|at| at.elapsed() >= GRACE)
    }
}
