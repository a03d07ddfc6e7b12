//! `symbiote serve`: opens the service, serves it until a signal comes, and closes it.

mod arguments;

use std::io::{self, IsTerminal};
use std::sync::Arc;

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use symbiote::service::{self, ErrorKind};
use symbiote::{Device, Service};
use symbiote_server::{Server, Settings, Tls};

use crate::failure::Failure;
use arguments::Log;
pub use arguments::{Arguments, DEFAULT_ADDRESS};

pub fn serve(arguments: &Arguments) -> Result<(), Failure> {
    // The port comes first, so that a mistake in the settings leaves no folder behind.
    let server = Server::bind(settings(arguments)?)?;
    let mut signals =
        catch_signals().map_err(|why| Failure::Running(format!("cannot catch signals: {why}")))?;
    start_log(arguments.log);
    // Each connection and each query takes a few, and the soft limit is often only 1,024.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "cannot raise the limit on open files");
    }
    let service = open(arguments)?.into_core();
    server.serve(service.clone(), || {
        let signal = signals.forever().next();
        tracing::info!(signal, "stopping");
    });
    service.close().map_err(|error| Failure::Running(error.to_string()))?;
    tracing::info!("stopped");
    Ok(())
}

fn settings(arguments: &Arguments) -> Result<Settings, Failure> {
    let tls = arguments.tls_cert.as_deref().zip(arguments.tls_key.as_deref());
    Ok(Settings {
        listen: arguments.listen,
        token: arguments.token.read()?,
        tls: tls.map(|(chain, key)| Tls::read(chain, key)).transpose()?,
        origins: arguments.allow_origin.clone(),
        limits: arguments.limits.of_server(),
    })
}

fn open(arguments: &Arguments) -> Result<Service, Failure> {
    let mut builder = Service::builder(&arguments.state);
    for name in &arguments.device {
        builder = builder.device(&Device::open(name)?);
    }
    let config = builder.config();
    config.allowed_folders.clone_from(&arguments.allow_folder);
    let secrets = [&arguments.token.token_file, &arguments.tls_cert, &arguments.tls_key];
    secrets.into_iter().flatten().for_each(|file| config.protect_file(file));
    config.allowed_brokers.clone_from(&arguments.allow_broker);
    config.checkpoint_every = arguments.checkpoint_every;
    config.limits = arguments.limits.of_service();
    builder.open().map_err(|error: service::Error| match error.kind() {
        ErrorKind::Input | ErrorKind::NotFound => Failure::Usage(error.to_string()),
        _ => Failure::Running(error.to_string()),
    })
}

fn catch_signals() -> io::Result<Signals> {
    // Caught, this one makes a write past `ulimit -f` fail as on a full disk.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    Signals::new([SIGINT, SIGTERM])
}

fn start_log(chosen: Option<Log>) {
    // If standard error is closed there is nobody to tell, and the attempt would panic.
    let log = tracing_subscriber::fmt().with_writer(io::stderr).log_internal_errors(false);
    match chosen.unwrap_or(if io::stderr().is_terminal() { Log::Text } else { Log::Json }) {
        Log::Text => log.with_target(false).init(),
        Log::Json => log.with_target(false).json().flatten_event(true).init(),
    }
}
