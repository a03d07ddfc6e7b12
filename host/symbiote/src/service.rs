//! Streams and queries that keep running inside your program, and survive its restart.

mod builder;
mod device;
mod error;

pub use builder::Builder;
pub use error::{Error, ErrorKind, Result};

/// Streams and queries, kept in one folder.
#[derive(Clone)]
pub struct Service(symbiote_service::Service);

impl Service {
    /// A service in this folder, to be given its options and opened.
    pub fn builder(folder: impl Into<std::path::PathBuf>) -> Builder {
        Builder::new(folder.into())
    }

    /// The core, for `symbiote serve`. It may change in any release.
    #[doc(hidden)]
    pub fn into_core(self) -> symbiote_service::Service {
        self.0
    }
}
