//! Opens HTTP/2 connections to other sites, and notices when one has died.

use std::error::Error;
use std::net::IpAddr;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::http::{HeaderValue, Method, Request, Response, StatusCode, header};
use futures::FutureExt;
use futures::future::BoxFuture;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http2::{Builder, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::rustls::pki_types::ServerName;
use tonic::body::Body;
use tonic::codegen::Service;

use super::Url;
use crate::{Token, Trust};

const CONNECT_TIME: Duration = Duration::from_secs(5);
/// A connection that has brought nothing for this long is pinged.
const PING_AFTER: Duration = Duration::from_secs(2);
const PING_TIME: Duration = Duration::from_secs(3);
/// A reply to a report holds the scripts of the node's queries.
pub const MOST_REPLY_BYTES: usize = 64 << 20;

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Dialer {
    pub token: Option<Token>,
    pub trust: Trust,
}

/// A connection, on which each request shows the token. It closes once it is dropped.
#[derive(Clone)]
pub struct Line {
    sender: SendRequest<Body>,
    authorization: Option<HeaderValue>,
    pub url: Url,
    /// This machine's address on it.
    pub local: IpAddr,
}

impl Dialer {
    pub async fn dial(&self, url: &Url) -> Result<Line, String> {
        let line = timeout(CONNECT_TIME, self.connect(url)).await;
        let line = line.unwrap_or_else(|_| Err(format!("no answer in {CONNECT_TIME:?}")));
        line.map_err(|why| match why.contains("certificate") {
            true => format!("cannot trust {url}: {why}; give its authority with --ca"),
            false => format!("cannot reach {url}: {why}"),
        })
    }

    async fn connect(&self, url: &Url) -> Result<Line, String> {
        let socket = TcpStream::connect((url.host(), url.port())).await.map_err(cause)?;
        let local = socket.set_nodelay(true).and(socket.local_addr()).map_err(cause)?.ip();
        let sender = if url.has_tls {
            let name = ServerName::try_from(url.host().to_owned()).map_err(cause)?;
            greet(self.trust.0.connect(name, socket).await.map_err(cause)?).await?
        } else {
            greet(socket).await?
        };
        let authorization = self.token.as_ref().and_then(|it| it.authorization().try_into().ok());
        Ok(Line { sender, authorization, url: url.clone(), local })
    }
}

async fn greet<S>(socket: S) -> Result<SendRequest<Body>, String>
where
    S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
{
    let mut builder = Builder::new(TokioExecutor::new());
    builder
        .timer(TokioTimer::new())
        .keep_alive_interval(PING_AFTER)
        .keep_alive_timeout(PING_TIME)
        .keep_alive_while_idle(true);
    let (sender, connection) = builder.handshake(TokioIo::new(socket)).await.map_err(cause)?;
    tokio::spawn(connection);
    Ok(sender)
}

impl Line {
    /// One request, and the whole of its reply.
    pub async fn ask(
        &mut self,
        method: Method,
        path: &str,
        body: Vec<u8>,
    ) -> Result<(StatusCode, Bytes), String> {
        let mut request = Request::new(Body::new(Full::new(Bytes::from(body))));
        (*request.method_mut(), *request.uri_mut()) = (method, self.url.at(path));
        let url = self.url.clone();
        let broken = |why: String| format!("no reply from {url}: {why}");
        let (head, body) = self.call(request).await.map_err(cause).map_err(broken)?.into_parts();
        let body = Limited::new(body, MOST_REPLY_BYTES).collect().await;
        Ok((head.status, body.map_err(|why| broken(why.to_string()))?.to_bytes()))
    }
}

impl Service<Request<Body>> for Line {
    type Response = Response<Incoming>;
    type Error = hyper::Error;
    type Future = BoxFuture<'static, hyper::Result<Self::Response>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<hyper::Result<()>> {
        self.sender.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        if let Some(authorization) = &self.authorization {
            request.headers_mut().insert(header::AUTHORIZATION, authorization.clone());
        }
        self.sender.send_request(request).boxed()
    }
}

/// What lies at the bottom of an error, as the layers above it say only that they failed.
pub fn cause(error: impl Error) -> String {
    let causes = std::iter::successors(error.source(), |&it| it.source());
    causes.last().map_or_else(|| error.to_string(), ToString::to_string)
}

/// The pauses between attempts, each twice the last.
#[derive(Default)]
pub struct Backoff(Duration);

impl Backoff {
    pub async fn pause(&mut self) {
        self.0 = (self.0 * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        tokio::time::sleep(self.0).await;
    }
}
