//! The `symbiote` command. Results go to standard output, and all else to standard error.

mod arguments;
#[cfg(feature = "server")]
mod client;
#[cfg(feature = "cluster")]
mod cluster;
mod devices;
mod failure;
mod meter;
#[cfg(feature = "server")]
mod node;
mod outputs;
mod profile;
mod run;
#[cfg(feature = "server")]
mod serve;
mod signals;
#[cfg(feature = "server")]
mod token;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use symbiote::Device;

use arguments::{Arguments, Command, Describe, Explain};
use failure::Failure;
use signals::Stop;

fn main() -> ExitCode {
    let stop = Stop::default();
    let done = match Arguments::parse().command {
        Command::Run(arguments) => run::run(&arguments, &stop),
        Command::Explain(arguments) => explain(&arguments),
        Command::Profile(arguments) => profile::profile(&arguments, &stop),
        Command::Describe(arguments) => describe(&arguments),
        Command::Devices(arguments) => devices::devices(&arguments),
        #[cfg(feature = "server")]
        Command::Serve(arguments) => serve::serve(&arguments),
        #[cfg(feature = "server")]
        Command::Node(arguments) => node::node(&arguments),
        #[cfg(feature = "server")]
        Command::Client(command) => client::run(&command),
    };
    let status = done.map_or_else(Failure::report, |()| ExitCode::SUCCESS);
    stop.obey();
    status
}

fn explain(arguments: &Explain) -> Result<(), Failure> {
    let name = arguments.device.as_deref().unwrap_or("cpu");
    #[cfg(feature = "cluster")]
    if let Some(processes) = arguments.processes {
        return print(&cluster::explain(&arguments.script.plan()?, name, processes)?);
    }
    #[cfg(feature = "server")]
    if let Some(done) = client::elsewhere::explain(arguments) {
        return done;
    }
    let query = arguments.script.plan()?;
    query.check_outputs(&[])?;
    #[cfg(feature = "server")]
    if let Some(sites) = query.explain_sites(&arguments.elsewhere.pins()?)? {
        if arguments.device.is_none() {
            return print(&sites);
        }
        print(&format!("{}\n\nIn one process, as `run` has it:", sites.trim_end()))?;
    }
    let device = Device::open(name)?.shared_by(1);
    print(&query.on(&device).offload(arguments::offload_on(&device, arguments.offload)).explain())
}

fn describe(arguments: &Describe) -> Result<(), Failure> {
    print(&symbiote::describe(&arguments.path)?)
}

fn print(text: &str) -> Result<(), Failure> {
    writeln!(io::stdout(), "{}", text.trim_end()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::OutputClosed,
        _ => Failure::Running(format!("cannot write to standard output: {error}")),
    })
}
