//! A node's side of the talk with its server: it reports, and does as the reply says.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::http::{Method, StatusCode};
use serde_json::Value;
use symbiote_service::{Probe, Reply};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::dial::{Backoff, Dialer, Line, MOST_REPLY_BYTES};
use super::probe::{LOOK_EVERY, Prober};
use super::{Deltas, Url};
use crate::Error;
use crate::shared::Shared;

const REPORT_EVERY: Duration = Duration::from_millis(200);
const REPLY_TIME: Duration = Duration::from_secs(30);

/// What makes a site a node.
#[derive(Clone)]
pub struct Membership {
    /// Where it reports.
    pub server: Url,
    /// Where others reach it, if not where it listens.
    pub advertise: Option<Url>,
    /// Whether it sends rows as datagrams.
    pub is_lossy: bool,
    /// Hears that the server will not have the node. No more reports follow.
    pub on_refusal: Arc<dyn Fn(Error) + Send + Sync>,
}

pub struct Reporter {
    pub shared: Arc<Shared>,
    pub dialer: Dialer,
    pub membership: Membership,
    pub listening: SocketAddr,
    pub has_tls: bool,
}

enum Setback {
    /// The node's settings are wrong.
    Refused(String),
    Passing(String),
}

impl Reporter {
    /// Fragments can be slow to start and probes to end, so neither holds up a report.
    pub async fn run(self) {
        let (replies, probes) = (watch::Sender::new(None), watch::Sender::new(Vec::new()));
        tokio::select! {
            why = self.report(&replies, &probes) => (self.membership.on_refusal)(Error::Usage(why)),
            () = self.obey(replies.subscribe()) => {}
            () = self.probe(&replies, &probes) => {}
            () = self.shared.stopping.cancelled() => {}
        }
    }

    /// Ends only if the first answer is a refusal. A node that has work outlasts any later one.
    async fn report(
        &self,
        replies: &watch::Sender<Option<Reply>>,
        probes: &watch::Sender<Vec<Probe>>,
    ) -> String {
        let server = self.membership.server.to_string();
        let (mut line, mut backoff) = (None, Backoff::default());
        let (mut is_heard, mut last_told) = (false, None);
        loop {
            let probes = probes.borrow().clone();
            let reply = timeout(REPLY_TIME, self.exchange(&mut line, probes)).await;
            match reply.unwrap_or_else(|_| Err(format!("no reply in {REPLY_TIME:?}").into())) {
                Ok(reply) => {
                    if !is_heard {
                        tracing::info!(server, "registered");
                    }
                    (is_heard, last_told, backoff) = (true, None, Backoff::default());
                    replies.send_replace(Some(reply));
                    sleep(REPORT_EVERY).await;
                }
                Err(Setback::Refused(why)) if replies.borrow().is_none() => {
                    return format!("the server at {server} refuses this node: {why}");
                }
                Err(Setback::Refused(why) | Setback::Passing(why)) => {
                    if last_told.as_ref() != Some(&why) {
                        tracing::warn!(server, why, "waiting for the server");
                    }
                    (is_heard, last_told, line) = (false, Some(why), None);
                    backoff.pause().await;
                }
            }
        }
    }

    async fn exchange(
        &self,
        line: &mut Option<(Line, Deltas)>,
        probes: Vec<Probe>,
    ) -> Result<Reply, Setback> {
        let (line, deltas) = match line {
            Some(line) => line,
            None => {
                line.insert((self.dialer.dial(&self.membership.server).await?, Deltas::default()))
            }
        };
        let report = self.shared.call(|service| service.report()).await;
        let mut report = report.map_err(|problem| problem.to_string())?;
        (report.address, report.probes) = (self.address(line).to_string(), probes);
        let report = serde_json::to_vec(&report).expect("every key is a string");
        let report = deltas.pack(report).map_err(|why| why.to_string())?;
        let (status, body) = line.ask(Method::POST, "/v1/nodes", report).await?;
        if status.is_success() {
            let unread = |why| format!("its reply cannot be read: {why}");
            let reply = deltas.unpack(&body, MOST_REPLY_BYTES);
            let reply = reply.and_then(|it| Ok(serde_json::from_slice(it)?));
            return reply.map_err(unread).map_err(Setback::Refused);
        }
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        let why = body["error"]["message"].as_str().map_or(status.to_string(), String::from);
        let may_pass = [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS];
        Err(match status.is_server_error() || may_pass.contains(&status) {
            true => Setback::Passing(why),
            false => Setback::Refused(why),
        })
    }

    /// A node that listens on all its addresses gives the one from which it reaches the server.
    fn address(&self, line: &Line) -> Url {
        let mut address = self.listening;
        if address.ip().is_unspecified() {
            address.set_ip(line.local);
        }
        let mut url = self.membership.advertise.clone().unwrap_or(Url::of(address, false));
        url.has_tls |= self.has_tls;
        url
    }

    async fn obey(&self, mut replies: watch::Receiver<Option<Reply>>) {
        let mut last_told = None;
        while replies.changed().await.is_ok() {
            let Some(reply) = replies.borrow_and_update().clone() else { continue };
            let done = self.shared.call(move |service| service.obey(&reply)).await;
            let why = done.err().map(|problem| problem.to_string());
            if why.is_some() && why != last_told {
                tracing::error!(why, "cannot do as the server says");
            }
            last_told = why;
        }
    }

    async fn probe(
        &self,
        replies: &watch::Sender<Option<Reply>>,
        probes: &watch::Sender<Vec<Probe>>,
    ) {
        let mut prober = Prober::new(self.dialer.clone());
        loop {
            let peers = replies.borrow().as_ref().map(|it| it.peers.clone()).unwrap_or_default();
            let live = peers.into_iter().filter(|peer| !peer.is_silent);
            for probe in prober.round(live.map(|peer| (peer.name, peer.address)).collect()).await {
                probes.send_modify(|probes| {
                    probes.retain(|old| old.peer != probe.peer);
                    probes.push(probe);
                });
            }
            sleep(LOOK_EVERY).await;
        }
    }
}

impl From<String> for Setback {
    fn from(why: String) -> Self {
        Self::Passing(why)
    }
}
