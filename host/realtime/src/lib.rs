//! The rules by which a query keeps time.
//!
//! But for the clock, each is a state machine that is told the time, so tests run them on any.

mod batch_size;
mod clock;
mod latencies;
mod monitor;
mod pacing;
mod shedding;

pub use batch_size::BatchSize;
pub use clock::SystemClock;
pub use latencies::{Histogram, Latencies};
pub use monitor::Monitor;
pub use pacing::{Pacer, Ratio, Stage};
pub use shedding::{DroppedWindows, Priorities, Relief, share_to_drop};
