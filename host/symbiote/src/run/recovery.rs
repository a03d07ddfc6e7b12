//! The options of a run that takes checkpoints.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use symbiote_engine::Recovery;
use symbiote_model::{Location, Table};

use crate::query::is_pipe;
use crate::{Error, Format, Result, Run};

impl Run<'_> {
    /// Keeps checkpoints in a folder, and resumes from the last that is there.
    ///
    /// A run that is stopped or killed can then be run again, on any device, and the files of its
    /// `INSERT INTO` get each row once. Other results come again from the last checkpoint on, which
    /// a stop takes too. If the device fails, the run goes on in software.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use symbiote::{Device, ErrorKind, Query, Value};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&folder)?;
    /// std::fs::write("cars.csv", "speed\n52\n71\n48\n")?;
    /// let query = Query::new(
    ///     "CREATE TABLE cars (speed INT) WITH ('path' = 'cars.csv');
    ///      SELECT SUM(speed) FROM cars;",
    /// )?;
    /// let cpu = Device::cpu();
    /// let run = || query.on(&cpu).batch_rows(1).state("state");
    ///
    /// let stopped = run().on_progress(|_| ControlFlow::Break(())).collect();
    /// assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Stopped);
    /// assert_eq!(run().collect()?.rows, [[Value::Integer(171)]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn state(mut self, folder: impl Into<PathBuf>) -> Self {
        self.state = Some(folder.into());
        self
    }

    /// Sets the time between checkpoints, which is a second unless this is called.
    pub fn checkpoint_every(mut self, interval: Duration) -> Self {
        self.checkpoint_every = interval;
        self
    }

    /// As [`rejects`](Self::rejects), for a run with a [`state`](Self::state): each row is in the
    /// file once, however often the run resumes.
    pub fn rejects_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.rejects_file = Some(file.into());
        self
    }

    pub(super) fn recovery(&mut self) -> Result<Option<Recovery>> {
        let Some(folder) = self.state.clone() else {
            let refusal = || Error::usage("`rejects_file` needs a `state`", "use `rejects`");
            self.warn_of_unseen_files();
            return self.rejects_file.as_ref().map_or(Ok(None), |_| Err(refusal()));
        };
        if let Some(table) = self.query.plan.scanned().find(|table| is_pipe(table)) {
            return Err(Error::usage(
                format!("`{}` is a pipe, which a checkpoint could not read again", table.name),
                "write its rows to a file and set 'follow' = 'true', or push them to the service",
            ));
        }
        self.query.check_state(&folder)?;
        Ok(Some(Recovery {
            folder,
            every: self.checkpoint_every,
            script: self.query.essence()?,
            rejects: self.rejects_file.clone(),
        }))
    }

    /// Refuses a format that is whole only at its end, for results that a checkpoint would pass.
    pub(super) fn check_format(&self, format: Format) -> Result<()> {
        if self.state.is_none() || !matches!(format, Format::Arrow | Format::Parquet) {
            return Ok(());
        }
        Err(Error::usage(
            format!("results in {format:?} would be lost in a crash, whatever the checkpoints"),
            "write them to a file with INSERT INTO, or choose another format",
        ))
    }

    fn warn_of_unseen_files(&mut self) {
        let is_topic = |table: &Arc<Table>| matches!(table.location, Location::Topic(_));
        let is_file = |path: &&Path| path.is_file() || !path.exists();
        if let Some(file) = self.query.sinks().find(is_file)
            && self.query.plan.scanned().any(is_topic)
        {
            (self.warn)(&format!(
                "{} is written only when the query is stopped, and a crash loses its rows\n  \
                 help: with `--state` it grows as they come, and loses none",
                file.display()
            ));
        }
    }
}
