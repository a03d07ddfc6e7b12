//! The command line of `symbiote serve`.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use symbiote_engine::Size;

use crate::arguments::period;
use crate::token::TokenSource;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7420";

#[derive(Args)]
pub struct Arguments {
    /// The folder that keeps all streams, queries and checkpoints
    #[arg(long, value_name = "DIR", default_value = "symbiote-state")]
    pub state: PathBuf,
    /// Where to listen, for HTTP and Flight alike. Any address but loopback needs a token
    #[arg(long, value_name = "ADDRESS:PORT", default_value = DEFAULT_ADDRESS, value_parser = address)]
    pub listen: SocketAddr,
    /// How long a node may go unheard before it is shown as silent
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = period)]
    pub silence: Duration,
    /// The most nodes, live or silent
    #[arg(long, value_name = "N", default_value_t = service().nodes, value_parser = count)]
    pub max_nodes: usize,
    #[command(flatten)]
    pub site: Site,
}

// The flags that a server and a node have alike.
#[derive(Args)]
pub struct Site {
    /// A device to share among queries: sim, sim:large, udp:HOST:PORT or vfio:ADDRESS. May repeat
    /// [default: cpu]
    #[arg(long)]
    pub device: Vec<String>,
    /// The time between a query's checkpoints
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = period)]
    pub checkpoint_every: Duration,
    /// How to write the log, on standard error [default: text on a terminal, otherwise json]
    #[arg(long, value_enum)]
    pub log: Option<Log>,
    /// Let queries read and write the files in this folder and below it. May repeat
    #[arg(long, value_name = "DIR")]
    pub allow_folder: Vec<PathBuf>,
    /// Let queries reach this Kafka or MQTT broker, or a DDS domain such as dds:0. May repeat
    #[arg(long, value_name = "HOST:PORT")]
    pub allow_broker: Vec<String>,
    /// Let queries watch this RTSP camera, or a device such as /dev/video0. May repeat
    #[arg(long, value_name = "HOST:PORT|DEVICE")]
    pub allow_camera: Vec<String>,
    /// Let the pages of this web origin call the server. May repeat
    #[arg(long, value_name = "ORIGIN")]
    pub allow_origin: Vec<String>,
    #[command(flatten)]
    pub token: TokenSource,
    /// Speak only TLS, with this chain of certificates in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Trust the certificates in this PEM file when dialling other sites, in place of the public
    /// authorities
    #[arg(long, value_name = "FILE", env = "SYMBIOTE_CA")]
    pub ca: Option<PathBuf>,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Queries, running or not
    #[arg(long, value_name = "N", default_value_t = service().queries, value_parser = count)]
    max_queries: usize,
    /// Streams
    #[arg(long, value_name = "N", default_value_t = service().streams, value_parser = count)]
    max_streams: usize,
    /// Bindings
    #[arg(long, value_name = "N", default_value_t = service().bindings, value_parser = count)]
    max_bindings: usize,
    /// The length of a script
    #[arg(long, value_name = "SIZE", default_value_t = Size(service().sql_bytes as u64))]
    max_sql: Size,
    /// One push: an HTTP body, or a Flight batch
    #[arg(long, value_name = "SIZE", default_value_t = Size(service().push_bytes as u64))]
    max_push: Size,
    /// The memory that one query's state may take
    #[arg(long, value_name = "SIZE", default_value_t = Size(service().state_bytes))]
    max_state: Size,
    /// The disk that one stream takes
    #[arg(long, value_name = "SIZE", default_value_t = Size(service().stream_bytes))]
    stream_retention: Size,
    /// The disk that one query's results take
    #[arg(long, value_name = "SIZE", default_value_t = Size(service().result_bytes))]
    result_retention: Size,
    /// What each link keeps on disk until its receiver has it. Past that, the sender waits
    #[arg(long, value_name = "SIZE", default_value_t = Size(service().buffer_bytes))]
    buffer: Size,
    /// Open connections
    #[arg(long, value_name = "N", default_value_t = server().connections, value_parser = count)]
    max_connections: usize,
    /// Subscribers
    #[arg(long, value_name = "N", default_value_t = server().subscribers, value_parser = count)]
    max_subscribers: usize,
    /// Pushes at once: HTTP requests, and open Flight calls
    #[arg(long, value_name = "N", default_value_t = server().pushes, value_parser = count)]
    max_pushes: usize,
    /// The wait for a TLS handshake, for a request's headers, or for more of its body
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = period)]
    read_timeout: Duration,
}

impl Limits {
    pub fn of_service(&self) -> symbiote_service::Limits {
        symbiote_service::Limits {
            queries: self.max_queries,
            streams: self.max_streams,
            bindings: self.max_bindings,
            sql_bytes: self.max_sql.0 as usize,
            push_bytes: self.max_push.0 as usize,
            state_bytes: self.max_state.0,
            stream_bytes: self.stream_retention.0,
            result_bytes: self.result_retention.0,
            buffer_bytes: self.buffer.0,
            ..Default::default()
        }
    }

    pub fn of_server(&self) -> symbiote_server::Limits {
        symbiote_server::Limits {
            connections: self.max_connections,
            subscribers: self.max_subscribers,
            pushes: self.max_pushes,
            read_timeout: self.read_timeout,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Log {
    Json,
    Text,
}

fn service() -> symbiote_service::Limits {
    symbiote_service::Limits::default()
}

fn server() -> symbiote_server::Limits {
    symbiote_server::Limits::default()
}

/// No name is looked up, so whether an address is loopback does not depend on a resolver.
pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = match text.strip_prefix("localhost:").unwrap_or(text).parse() {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.parse(),
    };
    address.map_err(|_| "write an IP address and a port, such as 127.0.0.1:7420 or [::]:7420")
}

fn count(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("write a whole number above zero")
}
