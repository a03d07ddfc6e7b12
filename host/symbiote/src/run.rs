//! One run of a query: its options, and the ways to take its results.

mod batches;
mod choices;
#[cfg(feature = "cluster")]
mod cluster;
mod natives;
mod pour;
mod recovery;

pub(crate) use batches::Batches;
pub use choices::{Format, Offload};
pub(crate) use pour::check_batch_rows;

use std::fmt;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use symbiote_connect::{LineSink, TableSink, columnar};
use symbiote_engine::Settings;
use symbiote_model::{Format as Stored, RowBatch};

use crate::blocks::Registry;
use crate::{Device, Error, ErrorKind, Progress, Query, Result, Statistics, Value};

/// A run that has yet to start. [`Query::on`] makes one.
///
/// [`write`](Self::write), [`for_each`](Self::for_each) and [`collect`](Self::collect) each run
/// the query from the calling thread, and return when it has given all its rows. The files of
/// `INSERT INTO` get their names only then, and only if nothing has failed.
///
/// ```
/// use symbiote::{Device, Format, Query};
///
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// std::fs::write("cars.csv", "speed\n52\n8O\n71\n")?;
/// let query = Query::new(
///     "CREATE TABLE cars (speed INT)
///      WITH ('connector' = 'file', 'path' = 'cars.csv', 'on-error' = 'skip');
///      SELECT speed FROM cars WHERE speed > 60;",
/// )?;
/// let mut output = Vec::new();
/// let statistics = query
///     .on(&Device::cpu())
///     .on_warning(|warning| eprintln!("warning: {warning}"))
///     .write(Format::JsonLines, &mut output)?;
///
/// assert_eq!(output, b"{\"speed\":71}\n");
/// assert_eq!(statistics.sources["cars"].malformed, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "nothing runs until `write`, `for_each` or `collect` is called"]
pub struct Run<'a> {
    query: &'a Query,
    device: &'a Device,
    settings: Settings,
    offload: Offload,
    rejects: Option<Box<dyn Write + Send + 'a>>,
    rejects_file: Option<PathBuf>,
    state: Option<PathBuf>,
    checkpoint_every: Duration,
    natives: Registry<'a>,
    #[cfg(feature = "cluster")]
    cluster: Option<crate::Cluster>,
    warn: Box<dyn FnMut(&str) + Send + 'a>,
    goes_on: Box<dyn FnMut(Progress) -> ControlFlow<()> + Send + 'a>,
}

/// All that a finished query gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Results {
    /// The rows, each with a value for each of [`Query::columns`].
    pub rows: Vec<Vec<Value>>,
    /// What was read, and what the device did.
    pub statistics: Statistics,
}

impl<'a> Run<'a> {
    pub(crate) fn new(query: &'a Query, device: &'a Device) -> Self {
        Self {
            query,
            device,
            settings: Settings {
                writes_files: true,
                vision: device.vision(),
                ..Settings::default()
            },
            offload: Offload::All,
            rejects: None,
            rejects_file: None,
            state: None,
            checkpoint_every: symbiote_engine::DEFAULT_CHECKPOINT_INTERVAL,
            natives: Registry::default(),
            #[cfg(feature = "cluster")]
            cluster: None,
            warn: Box::new(|_| ()),
            goes_on: Box::new(|_| ControlFlow::Continue(())),
        }
    }

    /// Sets the most rows in a batch, from 1 to 1,048,576. It never changes the answer.
    pub fn batch_rows(mut self, rows: usize) -> Self {
        self.settings.batch_rows = rows;
        self
    }

    /// Sets the threads that work, from 1 to 256, the caller's among them. Results still come on
    /// the caller's. It changes only their order, and windows stay in order of their end.
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads;
        self
    }

    /// Sets the bytes that the state of all operators may take, which are 2 GiB unless this is
    /// called. A run that needs more fails with [`ErrorKind::Limit`].
    pub fn max_state(mut self, bytes: u64) -> Self {
        self.settings.max_state_bytes = bytes;
        self
    }

    /// Sets which operators go to the device. It is [`Offload::All`] unless this is called.
    pub fn offload(mut self, offload: Offload) -> Self {
        self.offload = offload;
        self
    }

    /// Where each operator would run and why, and on a device what the cost model expects of it.
    ///
    /// For that it runs the first rows of the query's files in software. It never reads a pipe.
    pub fn explain(self) -> String {
        let explain = |plan| self.device.explain(&plan, self.offload);
        self.plan_for(self.keeps_rejects()).map_or_else(|refusal| refusal.to_string(), explain)
    }

    /// Writes each late or malformed row, with its place and reason, as a line of JSON.
    pub fn rejects(mut self, writer: impl Write + Send + 'a) -> Self {
        self.rejects = Some(Box::new(writer));
        self
    }

    /// Calls `warn` with each warning, such as of late rows. Without it, warnings are dropped.
    pub fn on_warning(mut self, warn: impl FnMut(&str) + Send + 'a) -> Self {
        self.warn = Box::new(warn);
        self
    }

    /// Calls `goes_on` after each batch, and ten times a second while waiting for input.
    ///
    /// A break stops the run. A query that follows a file or reads a topic then succeeds, with the
    /// rows so far. Any other fails with [`ErrorKind::Stopped`].
    pub fn on_progress(
        mut self,
        goes_on: impl FnMut(Progress) -> ControlFlow<()> + Send + 'a,
    ) -> Self {
        self.goes_on = Box::new(goes_on);
        self
    }

    /// Runs the query, and writes its results as they come.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`] for options that are out of range or clash, and
    /// [`ErrorKind::OutputClosed`] if the writer is a broken pipe. Any other [`ErrorKind`] may end
    /// a run, and [`Error::statistics`] then tells how far it came.
    pub fn write(self, format: Format, writer: impl Write) -> Result<Statistics> {
        let Some(schema) = self.query.plan.result() else {
            return self.for_each(|_| ControlFlow::Continue(()));
        };
        self.check_format(format)?;
        let stored = |format, writer| columnar(format, schema, writer).map_err(Error::running);
        match format {
            Format::Table => self.pour(&mut TableSink::new(schema, writer)),
            Format::Csv => self.pour(&mut LineSink::csv(schema, writer)),
            Format::JsonLines => self.pour(&mut LineSink::json(schema, writer)),
            Format::Arrow => self.pour(&mut *stored(Stored::Arrow, writer)?),
            Format::Parquet => self.pour(&mut *stored(Stored::Parquet, writer)?),
        }
    }

    /// Runs the query, and calls `each` with every row as it comes. A break ends the run early,
    /// once its sinks are whole.
    ///
    /// # Errors
    ///
    /// Those of [`write`](Self::write). A break is no error.
    pub fn for_each(self, mut each: impl FnMut(&[Value]) -> ControlFlow<()>) -> Result<Statistics> {
        let mut values = Vec::new();
        let ran = self.pour(&mut Batches(|batch: &Arc<RowBatch>| {
            batch.rows().try_for_each(|row| {
                values.clear();
                values.extend(Value::all_of(row));
                each(&values)
            })
        }));
        ran.or_else(|error| match (error.kind(), error.statistics()) {
            (ErrorKind::OutputClosed, Some(statistics)) => Ok(statistics.clone()),
            _ => Err(error),
        })
    }

    /// Runs the query, and keeps all its results in memory.
    ///
    /// # Errors
    ///
    /// Those of [`write`](Self::write). The rows so far are then lost.
    pub fn collect(self) -> Result<Results> {
        let mut rows = Vec::new();
        let statistics = self.for_each(|row| {
            rows.push(row.to_vec());
            ControlFlow::Continue(())
        })?;
        Ok(Results { rows, statistics })
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("query", self.query)
            .field("device", self.device)
            .field("batch_rows", &self.settings.batch_rows)
            .field("threads", &self.settings.threads)
            .field("offload", &self.offload)
            .finish_non_exhaustive()
    }
}
