//! The `symbiote` command. Results go to standard output, and all else to standard error.

mod arguments;
mod devices;
mod failure;
mod files;
mod profile;
mod run;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use symbiote::{Device, Query};

use arguments::{Arguments, Command, Explain};
use failure::Failure;

fn main() -> ExitCode {
    let done = match Arguments::parse().command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Explain(arguments) => explain(&arguments),
        Command::Profile(arguments) => profile::profile(&arguments),
        Command::Devices(arguments) => devices::devices(&arguments),
    };
    done.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn explain(arguments: &Explain) -> Result<(), Failure> {
    let query = Query::from_file(&arguments.query)?;
    let device = Device::open(&arguments.device)?.shared_by(1);
    print(&query.on(&device).offload(arguments::offload_on(&device, arguments.offload)).explain())
}

fn print(text: &str) -> Result<(), Failure> {
    writeln!(io::stdout(), "{}", text.trim_end()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::OutputClosed,
        _ => Failure::Running(format!("cannot write to standard output: {error}")),
    })
}
