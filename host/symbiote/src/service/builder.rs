//! The options of a service.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use symbiote_service::Config;

use super::device::Shared;
use super::profiler::Simulating;
use super::{Error, Result, Service};
use crate::Device;

/// A service that has yet to be opened. [`Service::builder`] makes one.
///
/// ```
/// use symbiote::{Device, Service};
///
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// std::fs::create_dir("data")?;
/// let service = Service::builder("state")
///     .device(&Device::open("cpu")?) // or "sim"
///     .allow_folder("data")
///     .max_state(64 << 20)
///     .open()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "nothing runs until `open` is called"]
pub struct Builder(Config);

impl Builder {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self(Config { profiler: Some(Arc::new(Simulating)), ..Config::new(folder) })
    }

    /// Adds a device. A query that names none goes to that which runs the fewest.
    ///
    /// A query may always name `cpu`.
    pub fn device(mut self, device: &Device) -> Self {
        self.0.devices.push(Arc::new(Shared(device.clone())));
        self
    }

    /// Lets queries read and write the files in a folder and below it. They reach no others.
    pub fn allow_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.allowed_folders.push(folder.into());
        self
    }

    /// Keeps queries from reading or writing a file, such as a key, even in an allowed folder.
    pub fn protect_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.0.protect_file(file);
        self
    }

    /// Lets queries reach the Kafka or MQTT broker at `host:port`. They reach no others.
    pub fn allow_broker(mut self, broker: impl Into<String>) -> Self {
        self.0.allowed_brokers.push(broker.into());
        self
    }

    /// Lets queries watch a camera: `host:port` for RTSP, or a device such as `/dev/video0`.
    pub fn allow_camera(mut self, camera: impl Into<String>) -> Self {
        self.0.allowed_cameras.push(camera.into());
        self
    }

    /// Sets the time between a query's checkpoints, which is a second unless this is called.
    pub fn checkpoint_every(mut self, interval: Duration) -> Self {
        self.0.checkpoint_every = interval;
        self
    }

    /// Sets the most queries, running or not, which are 100 unless this is called.
    pub fn max_queries(mut self, queries: usize) -> Self {
        self.0.limits.queries = queries;
        self
    }

    /// Sets the most streams, which are 100 unless this is called.
    pub fn max_streams(mut self, streams: usize) -> Self {
        self.0.limits.streams = streams;
        self
    }

    /// Sets the bytes of the longest script, which are 256 KiB unless this is called.
    pub fn max_sql(mut self, bytes: usize) -> Self {
        self.0.limits.sql_bytes = bytes;
        self
    }

    /// Sets the bytes of the largest push, which are 16 MiB unless this is called.
    pub fn max_push(mut self, bytes: usize) -> Self {
        self.0.limits.push_bytes = bytes;
        self
    }

    /// Sets the bytes that each query's state may take, which are 256 MiB unless this is called.
    pub fn max_state(mut self, bytes: u64) -> Self {
        self.0.limits.state_bytes = bytes;
        self
    }

    /// Sets the bytes that are kept of each stream, which are 1 GiB unless this is called.
    pub fn stream_retention(mut self, bytes: u64) -> Self {
        self.0.limits.stream_bytes = bytes;
        self
    }

    /// Sets the bytes that are kept of a query's results, which are 64 MiB unless this is called.
    pub fn result_retention(mut self, bytes: u64) -> Self {
        self.0.limits.result_bytes = bytes;
        self
    }

    /// Locks the folder, which it makes if need be, and resumes every query that was running.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Conflict`](super::ErrorKind::Conflict) if another service has the folder.
    pub fn open(self) -> Result<Service> {
        symbiote_service::Service::open(self.0).map(Service).map_err(Error::new)
    }

    /// All options, for `symbiote serve`. They may change in any release.
    #[doc(hidden)]
    pub fn config(&mut self) -> &mut Config {
        &mut self.0
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("folder", &self.0.folder).finish_non_exhaustive()
    }
}
