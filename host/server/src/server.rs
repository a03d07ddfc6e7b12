//! A server's life: it takes its port, serves, and stops.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::middleware::{from_fn_with_state, map_request_with_state};
use symbiote_service::Service;
use tokio::net::TcpListener;
use tokio::runtime::{self, Runtime};
use tokio_util::task::TaskTracker;

use crate::connection::{self, Connections};
use crate::flight::{self, Flight};
use crate::guard::{self, Guard};
use crate::link::{self, Receivers, Reporter};
use crate::shared::Shared;
use crate::{Error, Settings, http, linger};

/// The planner recurses, and its limits on nesting are set for a stack like a main thread's.
const STACK_BYTES: usize = 8 << 20;

/// A port that is taken, and is not served yet.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    runtime: Runtime,
    guard: Guard,
    settings: Settings,
}

impl Server {
    /// Takes the port, unless the settings are not safe.
    pub fn bind(settings: Settings) -> Result<Self, Error> {
        let guard = Guard::new(&settings)?;
        let runtime = runtime::Builder::new_multi_thread()
            .thread_name("server")
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build()
            .map_err(|why| Error::Machine(format!("cannot start the server's threads: {why}")))?;
        let refused = |why: io::Error| {
            let help = "help: choose another address with --listen, or port 0 for any free one";
            Error::Machine(format!("cannot listen on {}: {why}\n  {help}", settings.listen))
        };
        let listener = runtime.block_on(async { connection::listen(settings.listen) });
        let listener = listener.map_err(refused)?;
        let address = listener.local_addr().map_err(refused)?;
        Ok(Self { listener, address, runtime, guard, settings })
    }

    /// Serves until `wait` returns. Requests under way then get a moment to end, and subscriptions
    /// are cut. The service is left open.
    pub fn serve(self, service: Service, wait: impl FnOnce()) {
        let Self { listener, address, runtime, guard, settings } = self;
        let (tls, limits) = (settings.tls.clone(), settings.limits);
        let url = format!("{}://{address}", if tls.is_some() { "https" } else { "http" });
        if tls.is_none() && !guard::is_loopback(address.ip()) {
            tracing::warn!("without --tls-cert, the token and all rows cross the network in clear");
        }
        let open = TaskTracker::new();
        let shared = Arc::new(Shared::new(service.clone(), &settings, open.clone()));
        let stopping = shared.stopping.clone();
        let routes = routes(shared.clone(), guard);
        let connections = Connections { routes, tls, limits, open, stopping: stopping.clone() };
        let accepting = runtime.spawn(Arc::new(connections).accept(listener));
        tracing::info!(%address, url, "listening");
        if settings.membership.is_none() {
            tracing::info!("the console is at {url}/");
        }
        reach_out(&runtime, &service, shared, settings, address);

        wait();
        stopping.cancel();
        // If it has panicked, the queries still want their checkpoints.
        let _ = runtime.block_on(accepting);
        // A push may be waiting for room in its stream, and will until the service closes.
        runtime.shutdown_background();
    }
}

/// Starts all that dials other sites.
fn reach_out(
    runtime: &Runtime,
    service: &Service,
    shared: Arc<Shared>,
    Settings { tls, membership, .. }: Settings,
    listening: SocketAddr,
) {
    let (dialer, has_tls) = (shared.dialer.clone(), tls.is_some());
    let (runtime, server) = (runtime.handle(), membership.as_ref().map(|it| it.server.clone()));
    service.attach(Arc::new(Receivers {
        runtime: runtime.clone(),
        dialer: dialer.clone(),
        server,
    }));
    if shared.is_lossy && has_tls {
        tracing::warn!("with --lossy, rows cross the network in clear in spite of TLS");
    }
    match membership {
        Some(membership) => {
            runtime.spawn(Reporter { shared, dialer, membership, listening, has_tls }.run())
        }
        None => runtime.spawn(link::probe_nodes(shared, dialer)),
    };
}

fn routes(shared: Arc<Shared>, guard: Guard) -> Router {
    let patience = shared.limits.read_timeout;
    http::routes(shared.clone())
        .layer(from_fn_with_state(Flight::new(shared), flight::divert))
        .layer(from_fn_with_state(Arc::new(guard), guard::admit))
        .layer(map_request_with_state(patience, linger::after_refusal))
}
