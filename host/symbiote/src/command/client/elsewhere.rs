//! When `explain` and `profile` are for a server and its nodes, and not for this process.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use symbiote::Pin;

use super::arguments::{Connection, Placement, pins};
use super::remote::Route;
use super::{ask, placements, read, show};
use crate::arguments::{Explain, Profile, Script, period};
use crate::failure::Failure;
use crate::serve::DEFAULT_ADDRESS;
use crate::signals::Stop;
use crate::token::TokenSource;

/// The flags of `profile` that only a simulated device can follow.
const OF_DEVICES: [&str; 7] =
    ["rate", "link", "batch_rows", "rows", "latency_rows", "html", "max_cycles_per_row"];

#[derive(Args)]
#[command(next_help_heading = "Server and nodes")]
pub struct Elsewhere {
    /// Ask this server [default: SYMBIOTE_SERVER, if the script names a node or there is a pin]
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// Put an operator, by its number or its kind, on a node or on `server`. May repeat, and for
    /// `profile` each is one placement, with commas between its pins
    #[arg(long, value_name = "OPERATOR=NODE", value_parser = pins)]
    pin: Vec<String>,
    #[command(flatten)]
    token: TokenSource,
    /// Trust the certificates in this PEM file, in place of the public authorities
    #[arg(long, value_name = "FILE", env = "SYMBIOTE_CA")]
    ca: Option<PathBuf>,
}

#[derive(Args)]
#[command(mut_arg("server", |it| it.conflicts_with_all(OF_DEVICES)))]
#[command(mut_arg("pin", |it| it.conflicts_with_all(OF_DEVICES)))]
pub struct Trials {
    #[command(flatten)]
    elsewhere: Elsewhere,
    /// The longest that each placement runs
    #[arg(long = "for", value_name = "TIME", default_value = "30s", value_parser = period)]
    longest: Duration,
}

impl Elsewhere {
    pub fn pins(&self) -> Result<Vec<Pin>, Failure> {
        let pins = self.pin.iter().flat_map(|pins| pins.split(',')).map(str::parse::<Pin>);
        pins.map(|pin| pin.map_err(|error| Failure::Usage(error.to_string()))).collect()
    }

    fn connection(
        &self,
        script: &Script,
        last_resort: Option<&str>,
        json: bool,
    ) -> Option<Connection> {
        let usual = || env::var("SYMBIOTE_SERVER").ok().or(last_resort.map(String::from));
        let is_spread = || !self.pin.is_empty() || names_a_node(script);
        let server = self.server.clone().or_else(|| usual().filter(|_| is_spread()))?;
        Some(Connection { server, token: self.token.clone(), ca: self.ca.clone(), json })
    }
}

/// A pipe is not looked into, as it cannot be read twice.
fn names_a_node(script: &Script) -> bool {
    let sql = script.query.as_ref().is_none_or(|file| file.is_file()).then(|| read(script).ok());
    let declared = sql.flatten().and_then(|sql| symbiote_sql::declarations(&sql).ok());
    declared.is_some_and(|all| all.iter().any(|it| it.table.node.is_some()))
}

/// Gives nothing if the command is for this process.
pub fn explain(arguments: &Explain) -> Option<Result<(), Failure>> {
    let Explain { script, device, offload, elsewhere, .. } = arguments;
    let placement = Placement { device: device.clone(), offload: *offload };
    let route = placement.added_to(Route::of("explain")).pinned(&elsewhere.pin);
    let connection = elsewhere.connection(script, None, false)?;
    Some(ask(&connection, show::plan, |to| to.post(&route, read(script)?.as_bytes())))
}

/// The same.
pub fn profile(arguments: &Profile, stop: &Stop) -> Option<Result<(), Failure>> {
    let Profile { script, device, offload, json, trials, .. } = arguments;
    let is_for_a_device = arguments.html.is_some() || arguments.max_cycles_per_row.is_some();
    let last_resort = (!trials.elsewhere.pin.is_empty()).then_some(DEFAULT_ADDRESS);
    let connection =
        trials.elsewhere.connection(script, last_resort, *json).filter(|_| !is_for_a_device)?;
    let placement = Placement { device: device.clone(), offload: *offload };
    Some(read(script).and_then(|sql| {
        let contest = placements::Contest { sql, placement, longest: trials.longest, stop };
        contest.hold(&connection, &trials.elsewhere.pin)
    }))
}
