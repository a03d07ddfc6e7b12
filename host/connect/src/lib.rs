//! Sources, sinks and formats: where rows come from, and where they go.

mod rejects;
mod sink;
mod source;

pub use rejects::{Reject, Rejects};
pub use sink::{LineSink, Sink, TableSink};
pub use source::{Fault, Malformed, Poll, Source, stored_columns};

/// What to say of a format whose cargo feature is off.
fn lacks(format: symbiote_model::Format) -> String {
    let feature = format!("{format:?}").to_lowercase();
    format!(
        "{format:?} is not in this build\n  \
         help: build or install Symbiote with `--features {feature}`"
    )
}
