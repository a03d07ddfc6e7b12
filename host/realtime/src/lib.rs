//! The rules by which a query keeps time.
//!
//! But for the clocks, each is a state machine that is told the time.

mod clock;
mod latencies;

pub use clock::SystemClock;
pub use latencies::Latencies;
