//! `symbiote serve`: opens the service, serves it until a signal comes, and closes it.

mod arguments;

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use symbiote::service::{self, ErrorKind};
use symbiote::{Device, Service};
use symbiote_server::{Server, Settings, Tls, Trust};
use symbiote_service::{Config, Service as Core};

use crate::failure::Failure;
use arguments::Log;
pub use arguments::{Arguments, DEFAULT_ADDRESS, Site, address};

pub fn serve(arguments: &Arguments) -> Result<(), Failure> {
    // The port comes first, so that a mistake in the settings leaves no folder behind.
    let server = Server::bind(settings(&arguments.site, arguments.listen)?)?;
    let mut signals = catch_signals()?;
    let service = open(&arguments.site, &arguments.state, |config| {
        (config.silence, config.limits.nodes) = (arguments.silence, arguments.max_nodes);
    })?;
    until_signalled(server, &service, &mut signals)
}

pub fn until_signalled(
    server: Server,
    service: &Core,
    signals: &mut Signals,
) -> Result<(), Failure> {
    server.serve(service.clone(), || {
        let signal = signals.forever().next();
        tracing::info!(signal, "stopping");
    });
    service.close().map_err(|error| Failure::Running(error.to_string()))?;
    tracing::info!("stopped");
    Ok(())
}

pub fn settings(site: &Site, listen: SocketAddr) -> Result<Settings, Failure> {
    let tls = site.tls_cert.as_deref().zip(site.tls_key.as_deref());
    Ok(Settings {
        listen,
        token: site.token.read()?,
        tls: tls.map(|(chain, key)| Tls::read(chain, key)).transpose()?,
        trust: Trust::read(site.ca.as_deref())?,
        membership: None,
        origins: site.allow_origin.clone(),
        limits: site.limits.of_server(),
    })
}

/// Starts the log, and opens the service.
pub fn open(site: &Site, state: &Path, adjust: impl FnOnce(&mut Config)) -> Result<Core, Failure> {
    start_log(site.log);
    // Each connection and each query takes a few, and the soft limit is often only 1,024.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "cannot raise the limit on open files");
    }
    let mut builder = Service::builder(state);
    for name in &site.device {
        builder = builder.device(&Device::open(name)?);
    }
    let config = builder.config();
    config.allowed_folders.clone_from(&site.allow_folder);
    let secrets = [&site.token.token_file, &site.tls_cert, &site.tls_key, &site.ca];
    secrets.into_iter().flatten().for_each(|file| config.protect_file(file));
    config.allowed_brokers.clone_from(&site.allow_broker);
    config.allowed_cameras.clone_from(&site.allow_camera);
    config.checkpoint_every = site.checkpoint_every;
    config.limits = site.limits.of_service();
    adjust(config);
    builder.open().map(Service::into_core).map_err(|error: service::Error| match error.kind() {
        ErrorKind::Input | ErrorKind::NotFound => Failure::Usage(error.to_string()),
        _ => Failure::Running(error.to_string()),
    })
}

pub fn catch_signals() -> Result<Signals, Failure> {
    // Caught, this one makes a write past `ulimit -f` fail as on a full disk.
    signal_hook::flag::register(SIGXFSZ, Arc::default())
        .and_then(|_| Signals::new([SIGINT, SIGTERM]))
        .map_err(|why| Failure::Running(format!("cannot catch signals: {why}")))
}

fn start_log(chosen: Option<Log>) {
    // If standard error is closed there is nobody to tell, and the attempt would panic.
    let log = tracing_subscriber::fmt().with_writer(io::stderr).log_internal_errors(false);
    match chosen.unwrap_or(if io::stderr().is_terminal() { Log::Text } else { Log::Json }) {
        Log::Text => log.with_target(false).init(),
        Log::Json => log.with_target(false).json().flatten_event(true).init(),
    }
}
