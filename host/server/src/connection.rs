//! Accepts connections, and speaks HTTP/1.1 or HTTP/2 on each, as its first bytes ask.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::http::Extensions;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::link::Deltas;
use crate::problem::{Kind, Problem};
use crate::{Limits, Tls};

/// How many connections past the limit are told so. Any more are only closed.
const MOST_SURPLUS: usize = 64;
/// How long a connection that is being closed may take to end its replies.
const GRACE: Duration = Duration::from_secs(2);
/// The pause after a failure to accept, which is mostly a want of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

const MOST_HEADER_BYTES: u32 = 64 << 10;
/// What may wait in memory for one reply's reader.
const SEND_BUFFER_BYTES: usize = 128 << 10;
/// Large enough that a pusher goes on sending while its last batch is synced.
const WINDOW_BYTES: u32 = 4 << 20;
const FRAME_BYTES: u32 = 1 << 20;
const MOST_CALLS: u32 = 128;
const PING_EVERY: Duration = Duration::from_secs(60);

/// The other end of a connection.
pub struct Caller {
    pub address: SocketAddr,
    /// The limit on connections, if this one came past it.
    beyond: Option<usize>,
    is_trusted: AtomicBool,
    /// The last report and its reply, if it is a node.
    pub reports: Mutex<Deltas>,
}

impl Caller {
    pub fn of(request: &Extensions) -> &Arc<Self> {
        request.get::<Arc<Self>>().expect("a connection names its caller")
    }

    pub fn check(&self) -> Result<(), Problem> {
        let Some(most) = self.beyond else { return Ok(()) };
        let what = format!("the server has its limit of {most} connections");
        Err(Kind::Busy.because(what, "try again, or raise --max-connections"))
    }

    /// Lets the connection stay. One that never passes the guard only takes up a place.
    pub fn trust(&self) {
        self.is_trusted.store(true, Ordering::Relaxed);
    }
}

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    // Accepted sockets inherit these.
    socket.set_keepalive(true)?;
    socket.set_nodelay(true)?;
    socket.bind(address)?;
    socket.listen(1024)
}

/// What all connections share.
pub struct Connections {
    pub routes: Router,
    pub tls: Option<Tls>,
    pub limits: Limits,
    pub open: TaskTracker,
    pub stopping: CancellationToken,
}

impl Connections {
    /// Returns once the server is stopping and every connection has closed.
    pub async fn accept(self: Arc<Self>, listener: TcpListener) {
        while let Some(accepted) = self.stopping.run_until_cancelled(listener.accept()).await {
            match accepted {
                Ok((socket, address)) => self.take(socket, address),
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(ACCEPT_PAUSE).await;
                }
            }
        }
        drop(listener);
        self.open.close();
        self.open.wait().await;
    }

    fn take(self: &Arc<Self>, socket: TcpStream, address: SocketAddr) {
        let (open, most) = (self.open.len(), self.limits.connections);
        if open < most.saturating_add(MOST_SURPLUS) {
            let beyond = (open >= most).then_some(most);
            let (is_trusted, reports) = Default::default();
            let caller = Caller { address, beyond, is_trusted, reports };
            self.open.spawn(self.clone().greet(socket, Arc::new(caller)));
        }
    }

    async fn greet(self: Arc<Self>, socket: TcpStream, caller: Arc<Caller>) {
        let Some(Tls(acceptor)) = &self.tls else { return self.converse(socket, caller).await };
        let handshake = timeout(self.patience(&caller), acceptor.accept(socket));
        match self.stopping.run_until_cancelled(handshake).await {
            Some(Ok(Ok(socket))) => self.converse(socket, caller).await,
            Some(Ok(Err(error))) => {
                tracing::warn!(peer = %caller.address, %error, "TLS handshake failed");
            }
            Some(Err(_)) | None => {}
        }
    }

    async fn converse<S>(&self, socket: S, caller: Arc<Caller>)
    where
        S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let routes = TowerToHyperService::new(self.routes.clone());
        let service = service_fn(|mut request: hyper::Request<_>| {
            request.extensions_mut().insert(caller.clone());
            routes.call(request)
        });
        let protocols = self.protocols(&caller);
        let mut connection = pin!(protocols.serve_connection(TokioIo::new(socket), service));
        let stays_a_stranger = async {
            sleep(self.patience(&caller)).await;
            if caller.is_trusted.load(Ordering::Relaxed) {
                std::future::pending().await
            }
        };
        tokio::select! {
            _ = &mut connection => return,
            () = stays_a_stranger => {}
            () = self.stopping.cancelled() => {}
        }
        connection.as_mut().graceful_shutdown();
        let _ = timeout(GRACE, connection).await;
    }

    fn patience(&self, caller: &Caller) -> Duration {
        if caller.beyond.is_some() { GRACE } else { self.limits.read_timeout }
    }

    fn protocols(&self, caller: &Caller) -> Builder<TokioExecutor> {
        let mut builder = Builder::new(TokioExecutor::new());
        builder
            .http1()
            .timer(TokioTimer::new())
            .header_read_timeout(self.limits.read_timeout)
            .keep_alive(caller.beyond.is_none())
            .max_buf_size(SEND_BUFFER_BYTES);
        builder
            .http2()
            .timer(TokioTimer::new())
            .keep_alive_interval(PING_EVERY)
            .keep_alive_timeout(PING_EVERY)
            .initial_stream_window_size(WINDOW_BYTES)
            .initial_connection_window_size(4 * WINDOW_BYTES)
            .max_frame_size(FRAME_BYTES)
            .max_concurrent_streams(MOST_CALLS)
            .max_header_list_size(MOST_HEADER_BYTES)
            .max_send_buf_size(SEND_BUFFER_BYTES);
        builder
    }
}
