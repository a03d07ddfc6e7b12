//! Sources, sinks and formats: where rows come from, and where they go.

mod rejects;
mod sink;
mod source;

pub use rejects::{Reject, Rejects};
pub use sink::{LineSink, Sink, TableSink};
pub use source::{Fault, Malformed, Poll, Source};
