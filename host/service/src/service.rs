//! The service: its streams and queries, by name.
#![allow(unused_variables)]

use crate::*;

/// A running service. Clones share it, and it closes when the last is dropped.
#[derive(Clone)]
pub struct Service(Limits);

impl Service {
    /// Locks the folder, and resumes every query that was running.
    pub fn open(config: Config) -> Result<Self> {
        todo!()
    }
    /// How much it takes on.
    pub fn limits(&self) -> Limits {
        self.0
    }
    /// Declares a script's streams and starts its query. If it is refused, nothing has changed.
    pub fn submit(&self, submission: &Submission) -> Result<Submitted> {
        todo!()
    }
    /// What a script would do. It changes nothing.
    pub fn explain(&self, submission: &Submission) -> Result<Explanation> {
        todo!()
    }
    /// Every query, in order of their names.
    pub fn queries(&self) -> Vec<QueryStatus> {
        todo!()
    }
    /// One query.
    pub fn query(&self, name: &str) -> Result<QueryDetails> {
        todo!()
    }
    /// Stops a query with a checkpoint, unless it is not running.
    pub fn stop(&self, name: &str) -> Result<QueryStatus> {
        todo!()
    }
    /// Starts a stopped or failed query from its checkpoint. A running one moves, if that is asked.
    pub fn start(&self, name: &str, restart: &Restart) -> Result<QueryStatus> {
        todo!()
    }
    /// Stops a query, and deletes its checkpoints and results. The files that it wrote stay.
    pub fn drop_query(&self, name: &str) -> Result<()> {
        todo!()
    }
    /// Every stream, in order of their names.
    pub fn streams(&self) -> Vec<StreamStatus> {
        todo!()
    }
    /// One stream.
    pub fn stream(&self, name: &str) -> Result<StreamStatus> {
        todo!()
    }
    /// Deletes a stream that no query reads.
    pub fn drop_stream(&self, name: &str) -> Result<()> {
        todo!()
    }
    /// Every device.
    pub fn devices(&self) -> Vec<DeviceStatus> {
        todo!()
    }
    /// A way into a stream.
    pub fn pusher(&self, stream: &str) -> Result<Pusher> {
        todo!()
    }
    /// Reads a query's results.
    pub fn subscribe(&self, query: &str, from: Start, sees: Visibility) -> Result<Subscription> {
        todo!()
    }
    /// Reads a stream's rows.
    pub fn subscribe_to_stream(&self, stream: &str, from: Start) -> Result<Subscription> {
        todo!()
    }
    /// Whether it has been closed, or is closing.
    pub fn is_closed(&self) -> bool {
        todo!()
    }
    /// Stops all queries with a checkpoint, to resume when the folder is next opened. It fails if
    /// some have not stopped within [`Config::patience`].
    pub fn close(&self) -> Result<()> {
        todo!()
    }
}
