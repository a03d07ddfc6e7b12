//! The command lines of the commands that talk to a server.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use super::remote::Route;
use crate::arguments::{Offload, Script};
use crate::serve::DEFAULT_ADDRESS;
use crate::token::TokenSource;

#[derive(Subcommand)]
pub enum Command {
    /// Declare streams and start a query on a server. The file `-` is standard input
    Submit(Submit),
    /// List a server's queries, streams, bindings, devices and nodes
    List(Connection),
    /// Show a server's nodes, with their cameras, resources and measured links
    Nodes(Nodes),
    /// Give a node's camera or stream a name that any later query can read
    Bind(Bind),
    /// Delete a binding that no query reads
    Unbind(Unbind),
    /// Show all that a server knows of a query or a stream
    Inspect(Named),
    /// Stop a server's query, with a checkpoint
    Stop(Stop),
    /// Start a query again from its checkpoint, or move it to another device
    Start(Start),
    /// Delete a server's query or stream
    Drop(Named),
    /// Push CSV or JSON Lines into a server's stream
    Push(Push),
    /// Print a query's results as they come
    Subscribe(Subscribe),
}

#[derive(Args)]
#[command(next_help_heading = "Server")]
pub struct Connection {
    /// The server's address, with https:// if it has TLS
    #[arg(long, value_name = "URL", default_value = DEFAULT_ADDRESS)]
    #[arg(env = "SYMBIOTE_SERVER", hide_env_values = true)]
    pub server: String,
    #[command(flatten)]
    pub token: TokenSource,
    /// Trust the certificates in this PEM file, in place of the public authorities
    #[arg(long, value_name = "FILE", env = "SYMBIOTE_CA")]
    pub ca: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Nodes {
    /// Forget this node, so that another can take its name
    #[arg(long, value_name = "NAME")]
    pub forget: Option<String>,
    #[command(flatten)]
    pub server: Connection,
}

#[derive(Args)]
pub struct Bind {
    /// What queries are to call it
    pub name: String,
    /// The node's name
    pub node: String,
    /// camera, camera-events, or stream:NAME
    #[arg(default_value = "camera")]
    pub source: String,
    #[command(flatten)]
    pub server: Connection,
}

#[derive(Args)]
pub struct Unbind {
    /// The binding's name
    pub name: String,
    #[command(flatten)]
    pub server: Connection,
}

#[derive(Args)]
pub struct Submit {
    #[command(flatten)]
    pub script: Script,
    /// The query's name [default: q1, q2 and so on]
    #[arg(long)]
    pub name: Option<String>,
    #[command(flatten)]
    pub placement: Placement,
    /// Where the query starts in its streams: oldest, now, or an offset [default: oldest]
    #[arg(long, value_name = "PLACE")]
    pub from: Option<String>,
    /// Put an operator, by its number or its kind, on a node or on `server`. May repeat
    #[arg(long, value_name = "OPERATOR=NODE", value_parser = pins)]
    pub pin: Vec<String>,
    /// Only show where each operator would run
    #[arg(long)]
    pub explain: bool,
    #[command(flatten)]
    pub server: Connection,
}

#[derive(Args)]
pub struct Placement {
    /// Which of the server's devices to run on
    #[arg(long)]
    pub device: Option<String>,
    /// Which operators go to the device
    #[arg(long, value_enum)]
    pub offload: Option<Offload>,
}

impl Placement {
    pub fn added_to(&self, route: Route) -> Route {
        route.with("device", self.device.as_ref()).with("offload", self.offload.map(spelled))
    }
}

#[derive(Args)]
pub struct Target {
    /// The query's name
    name: String,
    /// The name is a stream's
    #[arg(long)]
    pub stream: bool,
}

impl Target {
    pub fn route(&self) -> Route {
        if self.stream { Route::stream(&self.name) } else { Route::query(&self.name) }
    }
}

#[derive(Args)]
pub struct Named {
    #[command(flatten)]
    pub target: Target,
    #[command(flatten)]
    pub server: Connection,
}

#[derive(Args)]
pub struct Stop {
    /// The query's name
    pub name: String,
    #[command(flatten)]
    pub server: Connection,
}

#[derive(Args)]
pub struct Start {
    /// The query's name
    pub name: String,
    #[command(flatten)]
    pub placement: Placement,
    #[command(flatten)]
    pub server: Connection,
}

#[derive(Args)]
pub struct Push {
    /// The stream's name
    pub stream: String,
    /// The rows [default: standard input]
    pub file: Option<PathBuf>,
    /// How they are written [default: by the extension, or jsonl if they start with { or [, or csv]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    #[command(flatten)]
    pub server: Connection,
}

#[derive(Args)]
pub struct Subscribe {
    #[command(flatten)]
    pub target: Target,
    /// The first row: oldest, now, or an offset
    #[arg(long, value_name = "PLACE", default_value = "oldest")]
    pub from: String,
    /// Refuse if the offset is not of this log, as after a drop. An error gives both to go on with
    #[arg(long, value_name = "ID")]
    pub log: Option<String>,
    /// Print only rows that a checkpoint covers, which no crash takes back
    #[arg(long)]
    pub committed: bool,
    /// Print what there is now, and end
    #[arg(long)]
    pub no_follow: bool,
    /// End after this many rows
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    /// How to print rows
    #[arg(long, value_enum, default_value = "csv", conflicts_with = "json")]
    pub format: Format,
    #[command(flatten)]
    pub server: Connection,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Csv,
    #[value(alias = "json", alias = "ndjson")]
    Jsonl,
}

/// Pins with commas between them. Only the server knows whether they name anything.
pub fn pins(text: &str) -> Result<String, &'static str> {
    let is_pin =
        |pin: &str| pin.split_once('=').is_some_and(|(a, b)| !a.is_empty() && !b.is_empty());
    let pins = text.split(',').all(is_pin).then(|| text.to_owned());
    pins.ok_or("write OPERATOR=NODE, such as 3=north or filter=server")
}

/// A flag's value, which the server's parameter spells alike.
pub fn spelled(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is skipped").get_name().to_owned()
}
