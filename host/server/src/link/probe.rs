//! Measures the latency and the bandwidth from another site to this one, which is how rows go.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::http::Method;
use futures::future::join_all;
use symbiote_service::{NodeState, Probe};
use tokio::time::{Instant, sleep, timeout};

use super::dial::{Dialer, Line};
use crate::shared::Shared;

const ROUND_TRIPS: usize = 3;
const LOAD_BYTES: usize = 128 << 10;
/// Rare enough that probes cost a link some 200 bytes a second.
const PROBE_EVERY: Duration = Duration::from_secs(600);
const RETRY_AFTER: Duration = Duration::from_secs(10);
const PROBE_TIME: Duration = Duration::from_secs(20);
/// How often the list of sites is looked at, for new ones.
pub const LOOK_EVERY: Duration = Duration::from_millis(250);

/// A node's name and its address.
pub type Site = (String, String);

/// Knows when each site is next to be measured.
pub struct Prober {
    dialer: Dialer,
    due: HashMap<Site, Instant>,
}

impl Prober {
    pub fn new(dialer: Dialer) -> Self {
        Self { dialer, due: HashMap::new() }
    }

    /// Measures those of the sites that are new or due. Each probe has its site as its peer.
    pub async fn round(&mut self, sites: Vec<Site>) -> Vec<Probe> {
        self.due.retain(|site, _| sites.contains(site));
        let is_due = |site: &&Site| self.due.get(site).is_none_or(|due| *due <= Instant::now());
        let due: Vec<_> = sites.iter().filter(is_due).collect();
        let measured = join_all(due.iter().map(|site| timeout(PROBE_TIME, self.measure(site))));
        let mut probes = Vec::new();
        for (site, probe) in due.iter().zip(measured.await) {
            let probe = probe.unwrap_or_else(|_| Err(format!("it took over {PROBE_TIME:?}")));
            let pause = if probe.is_ok() { PROBE_EVERY } else { RETRY_AFTER };
            let is_first = self.due.insert((*site).clone(), Instant::now() + pause).is_none();
            match probe {
                Ok(probe) => probes.push(probe),
                Err(why) if is_first => tracing::warn!(node = site.0, why, "cannot probe a node"),
                Err(_) => {}
            }
        }
        probes
    }

    async fn measure(&self, (name, address): &Site) -> Result<Probe, String> {
        let line = &mut self.dialer.dial(&address.parse()?).await?;
        let mut round_trip = Duration::MAX;
        for _ in 0..ROUND_TRIPS {
            round_trip = round_trip.min(fetch(line, 0).await?);
        }
        // On a fast link, noise can make the load seem to take no longer than nothing does.
        let whole = fetch(line, LOAD_BYTES).await?;
        let transfer = whole.saturating_sub(round_trip).max(whole / 10);
        Ok(Probe {
            peer: Some(name.clone()),
            latency_seconds: round_trip.as_secs_f64(),
            bytes_per_second: LOAD_BYTES as f64 / transfer.as_secs_f64(),
        })
    }
}

async fn fetch(line: &mut Line, bytes: usize) -> Result<Duration, String> {
    let began = Instant::now();
    match line.ask(Method::GET, &format!("/v1/probe?bytes={bytes}"), Vec::new()).await? {
        (status, body) if status.is_success() && body.len() == bytes => Ok(began.elapsed()),
        (status, _) => Err(format!("{} answers {status}", line.url)),
    }
}

/// The server's part: it measures each live node, and again when one comes back.
pub async fn probe_nodes(shared: Arc<Shared>, dialer: Dialer) {
    let mut prober = Prober::new(dialer);
    while let Ok(nodes) = shared.call(|service| Ok(service.nodes())).await {
        let live = nodes.into_iter().filter(|node| node.state == NodeState::Live);
        for mut probe in prober.round(live.map(|node| (node.name, node.address)).collect()).await {
            let node = probe.peer.take().unwrap_or_default();
            let note = move |service: &symbiote_service::Service| {
                service.note_probe(&node, probe);
                Ok(())
            };
            let _ = shared.call(note).await;
        }
        sleep(LOOK_EVERY).await;
    }
}
