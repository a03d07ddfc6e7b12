//! `symbiote node`: a service that runs what its server gives it, until a signal comes.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use clap::Args;
use symbiote_model::{SERVER, site_name};
use symbiote_server::{Membership, Server, Settings, Url};
use symbiote_service::NodeConfig;

use crate::arguments::period;
use crate::failure::Failure;
use crate::serve::{self, DEFAULT_ADDRESS, Site};

#[derive(Args)]
pub struct Arguments {
    /// What tables call this node, in their option 'node'
    #[arg(long, value_parser = name)]
    name: String,
    /// The server's address, with https:// if it has TLS. The node waits until it is up
    #[arg(long, value_name = "URL", default_value = DEFAULT_ADDRESS)]
    #[arg(env = "SYMBIOTE_SERVER", hide_env_values = true)]
    server: String,
    /// Its camera: a file, a device such as /dev/video0, or an rtsp:// URL
    #[arg(long, value_name = "SOURCE")]
    camera: Option<String>,
    /// How its camera is watched, as in a video table: frame-rate, frame-size, start-time, lanes,
    /// scale, size-classes or stopped-after. May repeat
    #[arg(long, value_name = "KEY=VALUE", requires = "camera")]
    camera_option: Vec<String>,
    /// The folder that keeps its streams, checkpoints and unsent rows [default: symbiote-node-NAME]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Where the server and other nodes fetch its rows. Any address but loopback needs the token
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:0")]
    #[arg(value_parser = serve::address)]
    listen: SocketAddr,
    /// The address to give them, if they do not reach it where it listens
    #[arg(long, value_name = "URL")]
    advertise: Option<String>,
    /// How long it holds windows open while it cannot be reached, unless a table has a 'timeout'
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = period)]
    timeout: Duration,
    /// Send rows as UDP datagrams, in clear. Lost ones are counted, and not sent again
    #[arg(long)]
    lossy: bool,
    #[command(flatten)]
    site: Site,
}

pub fn node(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { name, camera, timeout, lossy, site, .. } = arguments;
    let mut signals = serve::catch_signals()?;
    let (waiter, (refuse, refusals)) = (signals.handle(), mpsc::channel());
    let membership = Membership {
        server: url("--server", &arguments.server)?,
        advertise: arguments.advertise.as_ref().map(|it| url("--advertise", it)).transpose()?,
        is_lossy: *lossy,
        on_refusal: Arc::new(move |refusal| {
            let _ = refuse.send(refusal);
            waiter.close();
        }),
    };
    let settings = serve::settings(site, arguments.listen)?;
    let server = Server::bind(Settings { membership: Some(membership), ..settings })?;
    let state = arguments.state.clone().unwrap_or_else(|| format!("symbiote-node-{name}").into());
    let mut node = NodeConfig::new(name);
    (node.camera, node.timeout, node.lossy) = (camera.clone(), *timeout, *lossy);
    node.camera_options.clone_from(&arguments.camera_option);
    let service = serve::open(site, &state, |config| config.node = Some(node))?;
    serve::until_signalled(server, &service, &mut signals)?;
    refusals.try_recv().map_or(Ok(()), |refusal| Err(refusal.into()))
}

/// A bad one is not repeated, as it may hold a password.
fn url(flag: &str, text: &str) -> Result<Url, Failure> {
    text.parse()
        .map_err(|help| Failure::Usage(format!("{flag} is not a plain URL\n  help: {help}")))
}

fn name(text: &str) -> Result<String, &'static str> {
    let name = site_name(text).filter(|name| name != SERVER);
    name.ok_or("write up to 64 letters, digits, - and _, and not `server`")
}
