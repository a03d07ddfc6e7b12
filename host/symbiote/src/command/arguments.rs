//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use symbiote::{Device, Query};
use symbiote_engine::Size;

/// Streaming SQL that moves filters, joins and window aggregates onto an FPGA
#[derive(Parser)]
#[command(name = "symbiote", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a query, and print its results
    Run(Run),
    /// Show where each operator runs, and why
    Explain(Explain),
    /// Run a query in hardware and in software, or in several placements on nodes, and compare them
    Profile(Box<Profile>),
    /// Print a CREATE TABLE that reads a file
    Describe(Describe),
    /// List the devices that can be found, and what each holds
    Devices(Devices),
    /// Keep streams and queries running, and serve them over HTTP and Arrow Flight
    #[cfg(feature = "server")]
    Serve(Box<crate::serve::Arguments>),
    /// Run the parts of a server's queries that belong near a camera or another source
    #[cfg(feature = "server")]
    Node(Box<crate::node::Arguments>),
    #[cfg(feature = "server")]
    #[command(flatten)]
    Client(crate::client::Command),
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Script {
    /// The file that holds the query
    #[arg(value_name = "QUERY.sql")]
    pub query: Option<PathBuf>,
    /// The query itself, in place of a file
    #[arg(short, long, value_name = "SQL", allow_hyphen_values = true)]
    pub execute: Option<String>,
}

impl Script {
    pub fn plan(&self) -> symbiote::Result<Query> {
        match &self.query {
            Some(file) => Query::from_file(file),
            None => Query::new(self.execute.as_deref().unwrap_or_default()),
        }
    }
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub script: Script,
    /// Where to run: cpu, sim, sim:large, udp:HOST:PORT or vfio:ADDRESS
    #[arg(long, default_value = "cpu")]
    pub device: String,
    /// Which operators go to the device [default: cost on a board, otherwise all]
    #[arg(long, value_enum)]
    pub offload: Option<Offload>,
    /// The threads that share the work
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub threads: usize,
    /// How to print results [default: table on a terminal, otherwise csv]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Write counts of rows and cycles to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// Write each late or malformed row to this file, with its reason
    #[arg(long, value_name = "FILE")]
    pub rejects: Option<PathBuf>,
    /// The most rows in a batch
    #[arg(long, value_name = "N", default_value_t = symbiote_engine::DEFAULT_BATCH_ROWS)]
    pub batch_rows: usize,
    /// Fail if the operators' state takes more memory than this, such as 512MiB or 8GB
    #[arg(long, value_name = "SIZE", default_value_t = Size(symbiote_engine::DEFAULT_MAX_STATE_BYTES))]
    pub max_state: Size,
    /// Write a VCD waveform of the simulated device to this file
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Keep checkpoints in this folder, and resume from the newest one there
    #[arg(long, value_name = "DIR")]
    pub state: Option<PathBuf>,
    /// The time between checkpoints, such as 200ms or 5s
    #[arg(long, value_name = "TIME", requires = "state", value_parser = period)]
    pub checkpoint_every: Option<Duration>,
    #[cfg(feature = "cluster")]
    #[command(flatten)]
    pub members: Members,
}

impl Run {
    /// Whether it may be one process of a cluster.
    pub fn has_peers(&self) -> bool {
        #[cfg(feature = "cluster")]
        return self.members.processes.is_some() || self.members.hosts.is_some();
        #[cfg(not(feature = "cluster"))]
        false
    }
}

#[cfg(feature = "cluster")]
#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub struct Members {
    /// Share the query among so many processes on this machine. `--device` may then name one for
    /// each, with commas between
    #[arg(long, value_name = "N")]
    pub processes: Option<usize>,
    /// Join the cluster in this file, which has a line HOST:PORT for each process. Its network must
    /// be a trusted one
    #[arg(long, value_name = "FILE", requires = "process")]
    pub hosts: Option<PathBuf>,
    /// Which of those this is, from 0. Process 0 gives the results, and keeps the state
    #[arg(long, value_name = "I", requires = "hosts")]
    pub process: Option<usize>,
    /// The leader whose `--processes` has started it, and which reports for it
    #[arg(long, value_name = "PID", hide = true, requires = "hosts")]
    pub child_of: Option<u32>,
}

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    pub script: Script,
    /// The device to plan for: cpu, sim, sim:large, udp:HOST:PORT or vfio:ADDRESS [default: cpu]
    #[arg(long)]
    pub device: Option<String>,
    /// Which operators go to the device [default: cost on a board, otherwise all]
    #[arg(long, value_enum)]
    pub offload: Option<Offload>,
    /// Show the plan for a cluster of so many processes
    #[cfg(feature = "cluster")]
    #[arg(long, value_name = "N")]
    pub processes: Option<usize>,
    #[cfg(feature = "server")]
    #[command(flatten)]
    pub elsewhere: crate::client::elsewhere::Elsewhere,
}

// `profile` itself asks for a missing script, which `--html` may have taken for its own file.
#[derive(Args)]
#[command(mut_group("Script", |it| it.required(false)))]
#[command(override_usage = "symbiote profile [OPTIONS] <QUERY.sql|--execute <SQL>>")]
pub struct Profile {
    #[command(flatten)]
    pub script: Script,
    /// The device to compare with the CPU: sim or sim:large [default: sim]
    #[arg(long)]
    pub device: Option<String>,
    /// Which operators go to the device [default: all]
    #[arg(long, value_enum)]
    pub offload: Option<Offload>,
    /// The rows that arrive each second while latency is taken, such as 500, 10k or 2.5M
    #[arg(long, value_name = "N", default_value = "10k", value_parser = symbiote::ProfileOptions::amount)]
    pub rate: f64,
    /// The link to model: gbe, 10gbe, pcie2x4, pcie3x8, paper, or figures such as 4GB/s or
    /// 500MB/s,20us [default: the board's own]
    #[arg(long)]
    pub link: Option<String>,
    /// Make rows wait until this many have arrived
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub batch_rows: usize,
    /// Take only the first rows of each table: Verilator runs some 70,000 cycles a second
    #[arg(long, value_name = "N")]
    pub rows: Option<u64>,
    /// The rows whose latency is taken [default: 1000, or more at a high rate]
    #[arg(long, value_name = "N")]
    pub latency_rows: Option<usize>,
    /// Print the figures as JSON
    #[arg(long)]
    pub json: bool,
    /// Write a web page with charts to this file, or with no file print it
    #[arg(long, value_name = "FILE")]
    pub html: Option<Option<PathBuf>>,
    /// Fail if the fabric takes more simulated cycles than this for each row read
    #[arg(long, value_name = "N", value_parser = symbiote::ProfileOptions::amount)]
    pub max_cycles_per_row: Option<f64>,
    #[cfg(feature = "server")]
    #[command(flatten)]
    pub trials: crate::client::elsewhere::Trials,
}

#[derive(Args)]
pub struct Describe {
    /// A file, a folder, or a glob in quotes
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
}

#[derive(Args)]
pub struct Devices {
    /// Try only these, such as udp:HOST:PORT, and fail if one does not work
    #[arg(value_name = "DEVICE")]
    pub names: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Offload {
    /// Whatever fits
    All,
    /// Whatever a cost model expects to be faster there
    Cost,
}

impl From<Offload> for symbiote::Offload {
    fn from(offload: Offload) -> Self {
        match offload {
            Offload::All => Self::All,
            Offload::Cost => Self::Cost,
        }
    }
}

/// A simulator is there to be exercised, and a board to be fast.
pub fn offload_on(device: &Device, chosen: Option<Offload>) -> symbiote::Offload {
    chosen.unwrap_or(if device.is_board() { Offload::Cost } else { Offload::All }).into()
}

/// A length of time that is more than none.
pub fn period(text: &str) -> Result<Duration, &'static str> {
    let period = humantime::parse_duration(text).ok().filter(|period| !period.is_zero());
    period.ok_or("write a positive time with its unit, such as 200ms, 5s or 1m")
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Jsonl,
    Arrow,
    Parquet,
}
