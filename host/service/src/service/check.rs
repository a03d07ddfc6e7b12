//! Judges a script as it is typed.

use super::review::Reviewed;
use super::{Catalog, Core, Service};
use crate::{Check, Result, Submission};

impl Service {
    /// What a script can read, and why it would be refused. It opens no file and asks no node.
    pub fn check(&self, submission: &Submission) -> Result<Check> {
        let catalog = self.0.open_catalog()?;
        let known: Vec<_> = catalog.tables().into_iter().map(|it| it.table).collect();
        let has_query = self.0.try_out(submission, &catalog);
        Ok(Check::new(symbiote_sql::readable(&submission.sql, &known), has_query))
    }
}

impl Core {
    /// The steps of a submission that come before it looks for its files. Says if it has a query.
    fn try_out(&self, submission: &Submission, catalog: &Catalog) -> Result<bool> {
        let Reviewed { streams, script } = self.review(submission, None, catalog)?;
        self.admit_streams(&streams, catalog)?;
        let admitted = script.map(|script| self.admit_query(submission, script, catalog));
        Ok(admitted.transpose()?.is_some())
    }
}
