//! DDS, through RustDDS. That carries bytes, and the CDR in them is read and written here, as a
//! table's struct is known only when its query starts.

mod cdr;
mod inbox;
mod member;
mod payload;
mod reader;
mod sink;
mod source;
mod writer;

pub use sink::Sink;
pub use source::Source;
