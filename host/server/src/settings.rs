//! What the operator of a server decides.

use std::net::SocketAddr;
use std::time::Duration;

use crate::{Membership, Tls, Token, Trust};

/// Where a server listens, and whom it lets in.
#[derive(Clone)]
pub struct Settings {
    /// With port 0, the system picks one.
    pub listen: SocketAddr,
    /// What every client must show. Only a loopback address can do without.
    pub token: Option<Token>,
    /// With this, the port speaks only TLS.
    pub tls: Option<Tls>,
    /// Whose certificates it believes when it dials another site.
    pub trust: Trust,
    /// With this, it is a node of another server.
    pub membership: Option<Membership>,
    /// The web origins, beside the server's own, whose pages may call it.
    pub origins: Vec<String>,
    /// How many clients it takes on.
    pub limits: Limits,
}

/// How many clients a server takes on. With the service's limit on a push, they bound its memory.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Open connections.
    pub connections: usize,
    /// Readers of results, over HTTP and Flight together.
    pub subscribers: usize,
    /// Pushes under way: HTTP requests, and Flight calls for as long as they are open.
    pub pushes: usize,
    /// The wait for a TLS handshake, for a request's headers, or for more of its body.
    pub read_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: 1024,
            subscribers: 256,
            pushes: 64,
            read_timeout: Duration::from_secs(30),
        }
    }
}
