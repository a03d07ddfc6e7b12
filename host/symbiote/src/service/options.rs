//! What may be chosen of a query or a subscription. Change the fields of a default.

use symbiote_service::Submission;

use crate::Offload;

/// The first row to read of a stream, or of a query's results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Start {
    /// The oldest that is kept.
    #[default]
    Oldest,
    /// The next to come.
    Now,
    /// The row that has so many before it. A subscription cannot start past the next to come.
    Offset(u64),
}

/// How a query runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SubmitOptions {
    /// The name of its device. Without one it is that which runs the fewest queries.
    pub device: Option<String>,
    /// Which operators go to the device. The default is [`Offload::All`].
    pub offload: Offload,
    /// Where it starts in each stream that it reads.
    pub from: Start,
}

/// What a subscription gives.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SubscribeOptions {
    /// Where it starts.
    pub from: Start,
    /// Whether rows come only once a checkpoint covers them. Resuming at an offset then gives each
    /// row once. Otherwise they come at once, and may come again after a crash.
    pub committed: bool,
}

impl Start {
    pub(super) fn inner(self) -> symbiote_service::Start {
        match self {
            Self::Oldest => symbiote_service::Start::Oldest,
            Self::Now => symbiote_service::Start::Now,
            Self::Offset(offset) => symbiote_service::Start::Offset(offset),
        }
    }
}

impl Default for SubmitOptions {
    fn default() -> Self {
        Self { device: None, offload: Offload::All, from: Start::Oldest }
    }
}

impl SubmitOptions {
    pub(super) fn submission(&self, sql: &str) -> Submission {
        let offload = match self.offload {
            Offload::All => symbiote_service::Offload::All,
            Offload::Cost => symbiote_service::Offload::Cost,
        };
        let (device, from) = (self.device.clone(), self.from.inner());
        Submission {
            sql: sql.into(),
            device,
            offload: Some(offload),
            from,
            ..Submission::default()
        }
    }
}
