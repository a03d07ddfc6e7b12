//! Carries a divided plan's exchanges between processes, on timely dataflow.
//!
//! Each process is one timely worker, on whose thread its engine runs. Each exchange is a dataflow:
//! rows are timely's messages, a worker's watermark is its capability, and the frontier is the
//! watermark of them all.
//!
//! ```text
//! hosts ─▶ meeting ─▶ wire ─▶ network ─▶ channel ─▶ exchange ─▶ the engine's `Peers`
//! who      sockets    losses  timely's   one        routing, credit,
//!                             worker     dataflow   and order
//! ```

mod channel;
mod credit;
mod exchange;
mod hosts;
mod meeting;
mod network;
mod post;
mod socket;
mod wire;
mod worker;

pub use hosts::{Hosts, MOST_PROCESSES};
pub use meeting::{Meeting, Terms};
pub use worker::Worker;
