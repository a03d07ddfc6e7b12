//! Finds and tracks vehicles in frames of video. Nothing here does I/O or reads a clock.
//!
//! A [`Detector`] turns a [`Frame`] into regions: it is the vision core, or its software [`Twin`].
//! The [`Tracker`] turns regions into a [`Vehicle`] for each that passes, and [`Event`]s.
//!
//! ```
//! use std::time::Duration;
//! use symbiote_vision::{Frame, Options, Pixel, Tracker, Twin};
//!
//! let (mut twin, mut tracker) = (Twin::default(), Tracker::new(Options::default())?);
//! let road = Frame::new(64, 48, vec![Pixel::grey(100); 64 * 48])?;
//! let rows = tracker.watch(&mut twin, &road, Duration::ZERO)?;
//! assert!(rows.vehicles.is_empty() && tracker.finish().vehicles.is_empty());
//! # Ok::<(), symbiote_vision::Error>(())
//! ```

pub mod background;
mod blobs;
mod bounds;
mod detector;
mod follow;
mod frame;
mod incidents;
mod lanes;
mod options;
mod outline;
pub mod regions;
mod road;
mod rows;
mod snapshot;
mod track;
mod tracker;
mod twin;
mod upkeep;

pub use detector::{Detection, Detector, Region, Settings};
pub use frame::{Frame, Pixel};
pub use options::Options;
pub use rows::{Direction, Event, EventKind, Rows, SizeClass, Vehicle};
pub use snapshot::{Interest, LaneView, Snapshot, TrackView};
pub use tracker::Tracker;
pub use twin::Twin;

/// Why a frame could not be watched.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The frame's size is past the limits, or is not that of its pixels.
    #[error("{0}")]
    Frame(String),
    /// An option is out of range.
    #[error("{0}")]
    Options(String),
    /// The device that detects has failed.
    #[error("the vision core failed: {0}")]
    Device(String),
}
