//! Sources, sinks and formats: where rows come from, and where they go.

mod durable;
mod files;
mod fingerprint;
mod generator;
mod live;
mod rejects;
mod sink;
mod source;
mod spill;
mod staged;

pub use durable::DurableFile;
pub use files::{Glob, is_read_by, is_same_file, located};
pub use fingerprint::Fingerprint;
pub use generator::generator;
pub use live::{Bell, LiveSource, Tidings};
pub use rejects::{Reject, Rejects};
pub use sink::{FileSink, LineSink, Overseer, Printer, Sink, TableSink, columnar};
#[cfg(feature = "arrow")]
pub use sink::{arrow_schema, to_record_batch};
pub use source::{
    Disorder, Fault, JumpLimit, Malformed, Messages, Poll, Remarked, Report, Setting, Source,
    Survey,
};
#[cfg(feature = "arrow")]
pub use source::{IpcDecoder, from_record_batch};
pub use spill::{Run, Spill};
pub use staged::StagedFile;

/// What to say of a format whose cargo feature is off.
fn lacks(format: symbiote_model::Format) -> String {
    let feature = format!("{format:?}").to_lowercase();
    format!(
        "{format:?} is not in this build\n  \
         help: build or install Symbiote with `--features {feature}`"
    )
}
