//! The two ends of a link between sites, without the network between them.
//!
//! ```text
//! sender's query ─▶ channel (a log) ─▶ LinkReader ┄ Transport ┄▶ Inbox ─▶ receiver's query
//! ```
//!
//! Only what the sender's checkpoint covers can be read, and the receiver keeps its offset in its
//! own checkpoint. So a cut link, or a crash at either end, loses and repeats nothing. A query that
//! keeps time cannot wait for checkpoints, and has a [`PromptSender`] instead.

mod channel;
mod inbox;
mod meter;
mod network;
mod prompt;
mod receiver;
mod sender;

use serde::{Deserialize, Serialize};
use symbiote_model::RowBatch;

pub use channel::{Channel, Ear, LinkReader};
pub use inbox::{Inbox, made_anew};
pub use meter::{Feedback, Meter};
pub use network::Network;
pub use prompt::PromptSender;
pub use receiver::{Receiver, Route};
pub use sender::Sender;

/// What a link carries.
#[derive(Debug)]
pub enum Entry {
    /// Some rows. Each has an offset of its own, so they may be sent in parts.
    Rows(RowBatch),
    /// No later row has an earlier time than this, in nanoseconds since 1970.
    Watermark(i64),
    /// Nothing follows.
    End,
}

/// How soon a query's links pass things on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tempo {
    /// Rows go once the sender's checkpoint covers them, and nothing comes back.
    Checkpointed,
    /// Rows go at once, with their ages, and [`Feedback`] comes back now and then.
    Prompt,
    /// That comes back at once too, as a source waits for it.
    Paced,
}

/// What a receiver asks of a sender.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkTicket {
    /// The query's name.
    pub query: String,
    /// What tells the query from any other that has had that name.
    pub query_id: String,
    /// The link's number in the query.
    pub link: u32,
    /// The offset of the next entry that the receiver needs.
    pub offset: u64,
    /// The channel to which that offset belongs, once the receiver has read from one.
    pub channel: Option<String>,
}

/// Brings the entries of other sites' channels.
pub trait Transport: Send + Sync {
    /// Starts to fill an inbox, and returns at once. It connects again until the inbox is closed.
    fn receive(&self, inbox: Inbox);
}

impl Entry {
    /// How many offsets it takes.
    pub fn span(&self) -> u64 {
        match self {
            Self::Rows(batch) => batch.len() as u64,
            Self::Watermark(_) | Self::End => 1,
        }
    }
}
