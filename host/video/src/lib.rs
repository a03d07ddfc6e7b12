//! Video as rows.
//!
//! ```text
//! ffmpeg, which samples ─▶ frame buffer ─▶ detector and tracker ─▶ Camera ─▶ VideoSource
//! ```
//!
//! Each arrow but the last joins two threads, and holds a bounded number of frames. A file waits
//! for its reader. A camera cannot, so it drops its oldest frames and counts them.

mod buffer;
mod camera;
mod facts;
mod feed;
mod ffmpeg;
mod matroska;
mod rows;
mod source;
mod still;
mod vision;
mod watcher;

pub use camera::{Camera, Sightings};
pub use facts::{Facts, Gauge};
pub use rows::Projection;
pub use source::VideoSource;
pub use still::{Still, Viewfinder};
pub use vision::{Core, Counters, Vision};

use std::thread::{self, JoinHandle};

use symbiote_model::{Error, Result, lock};

fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>> {
    let spawned = thread::Builder::new().name(name.into()).spawn(work);
    spawned.map_err(|why| Error::Machine(format!("cannot start a thread: {why}")))
}
