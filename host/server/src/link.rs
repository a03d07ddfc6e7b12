//! What passes between a server and its nodes: reports, rows and probes.
//!
//! ```text
//! node ── report ──▶ server          receiver ── DoGet from an offset ──▶ sender
//!      ◀── reply ──                           ◀── parcels, datagrams ───
//! ```
//!
//! A prompt link is a `DoExchange` instead, whose other half carries the receiver's feedback.
//!
//! Every site dials in the same way, with the same token. The service decides what to run and
//! where to go on, so all here may be cut at any moment and tried again.

mod age;
mod datagram;
mod delta;
mod dial;
mod feedback;
mod parcel;
mod probe;
mod question;
mod receive;
mod reorder;
mod report;
mod send;
mod url;

use serde::{Deserialize, Serialize};
use symbiote_service::LinkTicket;

pub use delta::Deltas;
pub use dial::Dialer;
pub use probe::probe_nodes;
pub use receive::Receivers;
pub use report::{Membership, Reporter};
pub use send::send;
pub use url::Url;

/// The header of a `DoExchange` that has the ticket.
pub const TICKET_HEADER: &str = "symbiote-link-bin";

/// A receiver's ticket.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    link: LinkTicket,
    /// Where it takes datagrams, if the link is lossy.
    udp: Option<datagram::Session>,
}

impl Request {
    /// The request in a ticket, unless that is a subscriber's.
    pub fn of_ticket(ticket: &[u8]) -> Option<Self> {
        serde_json::from_slice(ticket).ok()
    }
}
