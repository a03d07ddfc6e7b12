//! The service over HTTP and Arrow Flight, on one port.
//!
//! ```text
//! connection ─▶ guard ─┬▶ http   ─┬▶ pushes, and calls that manage queries ─▶ service
//!                      └▶ flight ─┴◀ feed ◀──────────────────────────────────────┘
//! ```
//!
//! The service's calls block, so each runs on a thread that is lent for that call alone. A client
//! that is slow to send or to read holds a place under a [limit](Limits), and no thread.

mod connection;
mod console;
mod error;
mod feed;
mod flight;
mod guard;
mod http;
mod json;
mod linger;
mod link;
mod metrics;
mod problem;
mod server;
mod settings;
mod shared;
mod tls;
mod token;

pub use error::Error;
pub use http::{LOG_HEADER, OFFSET_HEADER};
pub use link::{Membership, Url};
pub use server::Server;
pub use settings::{Limits, Settings};
pub use tls::{Tls, Trust, cryptography};
pub use token::Token;
