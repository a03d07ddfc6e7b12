//! What a file is to a query, so that nothing that the query needs or gives is overwritten.

use std::path::Path;

use symbiote_connect::{is_read_by, is_same_file, located};

use crate::{Error, Query, Result};

impl Query {
    /// Refuses files that the caller means to write, each beside its name for messages, if one is
    /// the query's script, an input, one of its sinks, or another of these. Every run checks the
    /// sinks themselves.
    ///
    /// It is for the command, whose flags name such files.
    #[doc(hidden)]
    pub fn check_outputs(&self, outputs: &[(&str, &Path)]) -> Result<()> {
        let sinks =
            self.plan.written().filter_map(|table| Some((&*table.name, table.location.path()?)));
        // Once it was there, such a file would hide every file that its name matches.
        let has_star = |(_, path): &(_, &Path)| path.to_string_lossy().contains('*');
        if let Some((name, path)) = sinks.clone().find(has_star) {
            let what = format!("cannot write `{name}` to {}, which is a glob", path.display());
            return Err(Error::usage(what, "name one file"));
        }
        let outputs: Vec<_> = sinks.chain(outputs.iter().copied()).collect();
        for (index, &(name, path)) in outputs.iter().enumerate() {
            let role = if self.plan.scanned().any(|table| is_read_by(table, path)) {
                "an input"
            } else if self.script.as_deref().is_some_and(|script| is_same_file(script, path)) {
                "the query"
            } else if outputs[..index].iter().any(|(_, other)| is_same_file(other, path)) {
                "another output"
            } else {
                continue;
            };
            let what = format!("`{name}` would overwrite {}, which is {role}", path.display());
            return Err(Error::usage(what, "name another file"));
        }
        Ok(())
    }

    /// Refuses a folder for checkpoints if the query would read those as rows.
    pub(crate) fn check_state(&self, folder: &Path) -> Result<()> {
        match self
            .plan
            .scanned()
            .find(|table| is_read_by(table, &located(folder).join("checkpoint-0")))
        {
            Some(table) => Err(Error::usage(
                format!("`{}` would read the checkpoints in {}", table.name, folder.display()),
                "keep the state in another folder",
            )),
            None => Ok(()),
        }
    }
}
