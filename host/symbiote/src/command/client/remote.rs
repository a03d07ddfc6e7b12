//! A server, as its clients see it.

use std::fmt::Display;
use std::fs;
use std::io::{self, Read};
use std::net::IpAddr;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use symbiote_server::Token;
use ureq::http::{Method, Request, Response, Uri, header};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Body};

use super::arguments::Connection;
use super::show::text;
use crate::failure::Failure;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than the server waits for a query to stop, or for room in a stream.
const REPLY_TIMEOUT: Duration = Duration::from_secs(300);
/// How long a server on this machine is given to open its port, as after `symbiote serve &`.
const STARTUP_TIME: Duration = Duration::from_secs(2);
const STARTUP_PAUSE: Duration = Duration::from_millis(25);

/// The kinds of refusal that say that the command line or the script is wrong.
const USAGE: [&str; 7] =
    ["bad_query", "bad_input", "not_found", "conflict", "forbidden", "unauthorized", "too_large"];

/// A path under `/v1`, and its parameters.
#[derive(Clone)]
pub struct Route(String);

impl Route {
    pub fn of(kind: &str) -> Self {
        Self(format!("/v1/{kind}"))
    }

    pub fn query(name: &str) -> Self {
        Self::of("queries").then(name)
    }

    pub fn stream(name: &str) -> Self {
        Self::of("streams").then(name)
    }

    pub fn then(self, part: &str) -> Self {
        Self(format!("{}/{}", self.0, utf8_percent_encode(part, NON_ALPHANUMERIC)))
    }

    pub fn pinned(self, pins: &[String]) -> Self {
        self.with("pins", (!pins.is_empty()).then(|| pins.join(",")))
    }

    pub fn with(self, name: &str, value: Option<impl Display>) -> Self {
        let Some(value) = value.map(|value| value.to_string()) else { return self };
        let mark = if self.0.contains('?') { '&' } else { '?' };
        Self(format!("{}{mark}{name}={}", self.0, utf8_percent_encode(&value, NON_ALPHANUMERIC)))
    }
}

/// The body of a reply whose status is not a success.
pub struct Refusal(pub Value);

impl Refusal {
    pub fn kind(&self) -> &str {
        self.0["error"]["kind"].as_str().unwrap_or_default()
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let message = text(&refusal.0["error"]["message"]);
        if USAGE.contains(&refusal.kind()) { Self::Usage(message) } else { Self::Running(message) }
    }
}

pub struct Remote {
    agent: Agent,
    url: String,
    token: Option<Token>,
}

impl Remote {
    pub fn new(connection: &Connection) -> Result<Self, Failure> {
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(symbiote_server::cryptography())
            .root_certs(connection.ca.as_deref().map_or(Ok(RootCerts::WebPki), authorities)?);
        // The token goes to the server that was named, and to no proxy or other host.
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(REPLY_TIMEOUT))
            .tls_config(tls.build());
        let (url, token) = (url(&connection.server)?, connection.token.read()?);
        Ok(Self { agent: config.build().into(), url, token })
    }

    pub fn get(&self, route: &Route) -> Result<Value, Failure> {
        self.json(self.send(Method::GET, route, b"")?)
    }

    pub fn post(&self, route: &Route, body: &[u8]) -> Result<Value, Failure> {
        self.json(self.send(Method::POST, route, body)?)
    }

    /// A post whose refusal the caller may be able to get round.
    pub fn offer(&self, route: &Route, body: &[u8]) -> Result<Result<Value, Refusal>, Failure> {
        match self.exchange(Method::POST, route, body)? {
            Ok(reply) => self.json(reply).map(Ok),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    pub fn delete(&self, route: &Route) -> Result<Value, Failure> {
        self.json(self.send(Method::DELETE, route, b"")?)
    }

    /// A refusal is a failure, with the server's own words.
    fn send(&self, method: Method, to: &Route, body: &[u8]) -> Result<Response<Body>, Failure> {
        Ok(self.exchange(method, to, body)??)
    }

    pub fn exchange(
        &self,
        method: Method,
        to: &Route,
        body: &[u8],
    ) -> Result<Result<Response<Body>, Refusal>, Failure> {
        let began = Instant::now();
        let reply = loop {
            match self.attempt(&method, to, body) {
                // Nothing was sent, so nothing is done twice.
                Err(ureq::Error::Io(error))
                    if error.kind() == io::ErrorKind::ConnectionRefused
                        && is_loopback(&self.url)
                        && began.elapsed() < STARTUP_TIME =>
                {
                    thread::sleep(STARTUP_PAUSE);
                }
                reply => break reply.map_err(|error| self.unanswered(error))?,
            }
        };
        if reply.status().is_success() {
            return Ok(Ok(reply));
        }
        let refusal = self.json(reply)?;
        let is_ours = ["kind", "message"].iter().all(|field| refusal["error"][field].is_string());
        if is_ours { Ok(Err(Refusal(refusal))) } else { Err(self.stranger()) }
    }

    fn attempt(
        &self,
        method: &Method,
        to: &Route,
        body: &[u8],
    ) -> Result<Response<Body>, ureq::Error> {
        let mut request = Request::builder().method(method).uri(format!("{}{}", self.url, to.0));
        if let Some(token) = &self.token {
            request = request.header(header::AUTHORIZATION, token.authorization());
        }
        let request = request.body(body)?;
        if body.is_empty() { self.agent.run(request.map(drop)) } else { self.agent.run(request) }
    }

    pub fn json(&self, reply: Response<Body>) -> Result<Value, Failure> {
        let mut body = Vec::new();
        let read = reply.into_body().into_reader().read_to_end(&mut body);
        read.map_err(|error| self.unanswered(error.into()))?;
        serde_json::from_slice(&body).map_err(|_| self.stranger())
    }

    pub fn stranger(&self) -> Failure {
        let help = "help: check the address in --server or SYMBIOTE_SERVER";
        Failure::Running(format!("{} does not answer as Symbiote does\n  {help}", self.url))
    }

    fn unanswered(&self, error: ureq::Error) -> Failure {
        let why = match &error {
            ureq::Error::Io(error) => error.to_string(),
            other => other.to_string(),
        };
        let help = if why.contains("certificate") {
            "give the certificate of its authority with --ca, and call it by a name that it has"
        } else if why.contains("refused") || matches!(error, ureq::Error::HostNotFound) {
            "start one with `symbiote serve`, or name another with --server or SYMBIOTE_SERVER"
        } else {
            "check that it runs, and write https:// if it has TLS and http:// if not"
        };
        Failure::Running(format!("no server answers at {}: {why}\n  help: {help}", self.url))
    }
}

fn url(server: &str) -> Result<String, Failure> {
    let url = if server.contains("://") { server.to_owned() } else { format!("http://{server}") };
    let is_http = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https"));
    if url.parse().is_ok_and(is_http) && !url.contains(['@', '?', '#']) {
        return Ok(url.trim_end_matches('/').to_owned());
    }
    // It is not repeated, as it may hold a password.
    let help = "help: write one such as http://127.0.0.1:7420 or https://example.org:7420";
    Err(Failure::Usage(format!("the server's address is not a plain URL\n  {help}")))
}

fn is_loopback(url: &str) -> bool {
    let Ok(uri) = url.parse::<Uri>() else { return false };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn authorities(file: &Path) -> Result<RootCerts, Failure> {
    let unusable = |why: &dyn Display| {
        Failure::Usage(format!("cannot read a certificate from {}: {why}", file.display()))
    };
    let pem = fs::read(file).map_err(|why| unusable(&why))?;
    let certificates = parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    match &certificates.collect::<Vec<_>>()[..] {
        [] => Err(unusable(&"it holds none")),
        all => Ok(RootCerts::new_with_certs(all)),
    }
}
