//! Streams and queries that keep running inside your program, and survive its restart.
//!
//! Push Arrow record batches into a [`Service`], and subscribe to the batches of its results.
//!
//! ```
//! use symbiote::Service;
//! use symbiote::service::arrow_array::{Int32Array, RecordBatch};
//!
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! let service = Service::builder("state").open()?;
//! service.declare("CREATE TABLE cars (speed INT) WITH ('connector' = 'stream')")?;
//! service.submit("fast", "SELECT speed FROM cars WHERE speed > 60")?;
//!
//! let speeds = std::sync::Arc::new(Int32Array::from(vec![52, 71, 48]));
//! service.push("cars", &RecordBatch::try_from_iter([("speed", speeds as _)])?)?;
//!
//! let fast = service.subscribe("fast")?.next().expect("the query never ends")?;
//! assert_eq!(**fast.column(0), Int32Array::from(vec![71]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod device;
mod error;
mod options;
mod profiler;
mod status;
mod subscription;

use std::fmt;
use std::path::PathBuf;

use arrow_array::RecordBatch;
use symbiote_service::{Push, Restart, Submission, Visibility};

pub use builder::Builder;
pub use error::{Error, ErrorKind, Result};
pub use options::{Start, SubmitOptions, SubscribeOptions};
pub use status::{QueryState, QueryStatus, Receipt, SourceStatus, StreamStatus};
pub use subscription::{Next, Subscription};
pub use {arrow_array, arrow_schema};

/// Streams and queries, kept in one folder. Each query runs on a thread of its own.
///
/// Clones share the service, and it closes when the last is dropped. Names match in any case.
///
/// Beside the errors that each method names, it may fail with [`ErrorKind::Unavailable`] once the
/// service is closed, and with [`ErrorKind::Storage`] if the folder cannot be used.
#[derive(Clone)]
pub struct Service(symbiote_service::Service);

impl Service {
    /// A service in this folder, to be given its options and opened.
    pub fn builder(folder: impl Into<PathBuf>) -> Builder {
        Builder::new(folder.into())
    }

    /// Declares the streams of a script that has no query. Those that are there already stay.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Query`] if the script is wrong or has a query, [`ErrorKind::Conflict`] if a
    /// stream of that name is declared otherwise, and [`ErrorKind::Limit`] past a limit of the
    /// [`Builder`].
    pub fn declare(&self, sql: &str) -> Result<()> {
        self.0.declare(sql).map(drop).map_err(Error::new)
    }

    /// Declares a script's streams, and starts its query. If it is refused, nothing has changed.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Query`] if the script is wrong or cannot start, [`ErrorKind::Input`] for a bad
    /// name, [`ErrorKind::Conflict`] for one that is taken, [`ErrorKind::Forbidden`] for a file,
    /// broker or camera that is not allowed, and [`ErrorKind::Limit`] past a limit of the
    /// [`Builder`].
    pub fn submit(&self, name: &str, sql: &str) -> Result<()> {
        self.submit_with(name, sql, &SubmitOptions::default())
    }

    /// As [`submit`](Self::submit), on a chosen device or from a chosen row.
    ///
    /// # Errors
    ///
    /// Those of [`submit`](Self::submit), and [`ErrorKind::NotFound`] for an unknown device.
    pub fn submit_with(&self, name: &str, sql: &str, options: &SubmitOptions) -> Result<()> {
        let submission = Submission { name: Some(name.into()), ..options.submission(sql) };
        self.0.submit(&submission).map(drop).map_err(Error::new)
    }

    /// Every query, in order of their names.
    pub fn queries(&self) -> Vec<QueryStatus> {
        let details = self.0.queries().into_iter().filter_map(|it| self.0.query(&it.name).ok());
        details.map(QueryStatus::new).collect()
    }

    /// One query.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] if there is no such query.
    pub fn query(&self, name: &str) -> Result<QueryStatus> {
        self.0.query(name).map(QueryStatus::new).map_err(Error::new)
    }

    /// Stops a query with a checkpoint. It stays stopped when the service is next opened.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] if there is no such query, and [`ErrorKind::Unavailable`] if it is
    /// slow to stop.
    pub fn stop(&self, name: &str) -> Result<()> {
        self.0.stop(name).map(drop).map_err(Error::new)
    }

    /// Starts a stopped or failed query from its last checkpoint.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] if there is no such query, [`ErrorKind::Conflict`] if it has
    /// finished, and [`ErrorKind::Query`] if it cannot start.
    /// After [`ErrorKind::Unavailable`] for a slow start, it is still trying.
    pub fn start(&self, name: &str) -> Result<()> {
        self.0.start(name, &Restart::default()).map(drop).map_err(Error::new)
    }

    /// The same on another device. A running query moves there, with all its state.
    ///
    /// # Errors
    ///
    /// Those of [`start`](Self::start), and [`ErrorKind::NotFound`] for an unknown device.
    pub fn start_on(&self, name: &str, device: &str) -> Result<()> {
        let restart = Restart { device: Some(device.into()), offload: None };
        self.0.start(name, &restart).map(drop).map_err(Error::new)
    }

    /// Stops a query, and deletes its checkpoints and results. The files that it wrote stay.
    ///
    /// # Errors
    ///
    /// Those of [`stop`](Self::stop).
    pub fn drop_query(&self, name: &str) -> Result<()> {
        self.0.drop_query(name).map_err(Error::new)
    }

    /// Every stream, in order of their names.
    pub fn streams(&self) -> Vec<StreamStatus> {
        self.0.streams().into_iter().map(StreamStatus::new).collect()
    }

    /// Deletes a stream that no query reads.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] if there is no such stream, and [`ErrorKind::Conflict`] if a query
    /// reads it.
    pub fn drop_stream(&self, name: &str) -> Result<()> {
        self.0.drop_stream(name).map_err(Error::new)
    }

    /// Adds rows to a stream, and returns once they are durable. Columns match by name.
    ///
    /// A row with a value that does not fit is skipped and counted, unless the stream has
    /// `'on-error' = 'fail'`, which refuses the batch. A full stream waits for slow queries.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] if there is no such stream, [`ErrorKind::Input`] if the batch does
    /// not fit it, and [`ErrorKind::Limit`] if it is larger than [`Builder::max_push`] allows.
    pub fn push(&self, stream: &str, batch: &RecordBatch) -> Result<Receipt> {
        let receipt = self.0.pusher(stream).and_then(|pusher| pusher.push(Push::Arrow(batch)));
        receipt.map(Receipt::new).map_err(Error::new)
    }

    /// Reads a query's results, from the oldest that is kept.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] if there is no such query. A query that only inserts has no results,
    /// and is refused too.
    pub fn subscribe(&self, query: &str) -> Result<Subscription> {
        self.subscribe_with(query, &SubscribeOptions::default())
    }

    /// As [`subscribe`](Self::subscribe), from a chosen row, or so that no row comes twice.
    ///
    /// # Errors
    ///
    /// Those of [`subscribe`](Self::subscribe); [`ErrorKind::Gone`] for a row that is no longer
    /// kept, and [`ErrorKind::Input`] for one past the next to come.
    pub fn subscribe_with(&self, query: &str, options: &SubscribeOptions) -> Result<Subscription> {
        let sees = if options.committed { Visibility::Committed } else { Visibility::Immediate };
        let subscription = self.0.subscribe(query, options.from.inner(), sees);
        subscription.map(Subscription::new).map_err(Error::new)
    }

    /// Stops all queries with a checkpoint, to resume when the folder is next opened.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unavailable`] if a query is slow to stop.
    pub fn close(&self) -> Result<()> {
        self.0.close().map_err(Error::new)
    }

    /// The core, for `symbiote serve`. It may change in any release.
    #[doc(hidden)]
    pub fn into_core(self) -> symbiote_service::Service {
        self.0
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service").finish_non_exhaustive()
    }
}
