//! A query's fragments, as the server directs and shows them.

use std::collections::BTreeMap;
use std::sync::PoisonError;
use std::time::{Duration, Instant};

use symbiote_connect::Overseer;
use symbiote_fragment::{Cut, Link};
use symbiote_model::SERVER;

use super::{Life, Parts, Query};
use crate::link::Network;
use crate::node::{Flow, FragmentReport, Order, node_of};
use crate::{
    ColumnStatus, Error, ErrorKind, FragmentStatus, LinkState, LinkStatus, QueryState, Result, lock,
};

/// How long a query whose links have ended waits for its fragments' last counts.
const LAST_COUNTS: Duration = Duration::from_secs(2);

/// The latest of each site.
type Reports<'a> = BTreeMap<&'a str, &'a FragmentReport>;

impl Query {
    /// Its cut, if this is the server of a query that uses nodes.
    pub fn cut(&self) -> Option<&Cut> {
        let script = &self.parts.as_ref().ok()?.script;
        script.cut().filter(|_| script.site() == SERVER)
    }

    /// The nodes on which it has fragments.
    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.cut().into_iter().flat_map(|cut| &cut.fragments).filter_map(|it| node_of(&it.site))
    }

    /// Takes what a node says of its fragment, and gives what that node is to do, if anything.
    pub fn direct(&self, node: &str, heard: Option<&FragmentReport>) -> Option<Order> {
        let cut = self.cut().filter(|cut| cut.fragment(node).is_some())?;
        let mut life = lock(&self.life);
        let state = Some(life.document.state).filter(|it| *it != QueryState::Finished)?;
        let Life { document, journal, .. } = &mut *life;
        let spread = document.spread.as_mut()?;
        let heard = heard.filter(|it| it.query_id == spread.id);
        if let Some(mut heard) = heard.cloned() {
            if let Some(reading) = heard.reading.take() {
                journal.histories.entry(node.into()).or_default().add(reading);
            }
            heard.replace(spread.reports.entry(node.into()).or_default());
        }
        let notes = spread.reports.get(node).map(FragmentReport::notes);
        let is_known = heard.is_some_and(|it| !it.is_refused);
        let order = Order { notes, runs: state == QueryState::Running, ..spread.order(&self.name) };
        let (Parts { script, network, .. }, own) = (self.parts().ok()?, self.report_of(&life));
        let reports = reports(&life, &own);
        let (ours, flows) = (flows(cut, SERVER, &reports), flows(cut, node, &reports));
        let links: Vec<_> = cut.links.iter().map(|it| link_status(it, &reports, network)).collect();
        life.jam.note(&links, Instant::now());
        drop(life);
        self.heed(&ours);
        let sql = if is_known { String::new() } else { script.shipped_to(node) };
        Some(Order { sql, flows, ..order })
    }

    /// Waits until each node that is heard has tried to start its fragment, and gives a refusal.
    pub fn await_start(&self, network: &Network, deadline: Instant) -> Result<()> {
        let is_live = |node: &&str| network.peer(node).is_some_and(|peer| !peer.is_silent);
        let is_starting = |life: &Life| {
            let is_unheard = |node| current(life, node).is_none();
            life.has_thread && self.nodes().filter(is_live).any(is_unheard)
        };
        self.wait_while(Some(deadline), is_starting);
        // The query's thread is about to find a fragment's failure too.
        self.wait_while(Some(deadline), |life| life.has_thread && self.failure(life).is_some());
        for node in self.nodes().filter(|node| !is_live(node)) {
            self.warn(&format!("node `{node}` is silent, so its fragment starts once it is heard"));
        }
        let life = lock(&self.life);
        let is_refused = |node| current(&life, node).is_some_and(|it| it.is_refused);
        match self.failure(&life).filter(|_| self.nodes().any(is_refused)) {
            Some(error) => Err(Error { kind: ErrorKind::BadQuery, ..error }),
            None => Ok(()),
        }
    }

    /// The failure of a fragment, since the query last started.
    pub(super) fn failure(&self, life: &Life) -> Option<Error> {
        let failed = self.nodes().find_map(|node| {
            let status = &current(life, node)?.status;
            let why = status.error.as_ref().filter(|_| status.state == QueryState::Failed)?;
            Some(Error::new(ErrorKind::Failed, format!("on node `{node}`: {why}")))
        });
        failed.or_else(|| life.jam.failure(Instant::now()))
    }

    /// Once the fragment here has ended, waits for those that write tables of their own, and says
    /// whether they have finished.
    pub(super) fn await_finish(&self) -> bool {
        let Some(cut) = self.cut() else { return true };
        let has_finished = |life: &Life, node: &str| {
            current(life, node).is_some_and(|it| it.status.state == QueryState::Finished)
        };
        let writes = |node: &&str| {
            cut.fragment(node).is_some_and(|it| it.plan.written().any(|table| !table.is_link()))
        };
        let is_done = |life: &Life| self.nodes().filter(writes).all(|it| has_finished(life, it));
        let goes_on = |life: &Life| life.halt.is_none() && self.failure(life).is_none();
        self.wait_while(None, |life| goes_on(life) && !is_done(life));
        if self.report_of(&lock(&self.life)).receiving.values().all(|link| link.has_ended) {
            let is_counted = |life: &Life| self.nodes().all(|node| has_finished(life, node));
            let deadline = Instant::now() + LAST_COUNTS;
            self.wait_while(Some(deadline), |life| goes_on(life) && !is_counted(life));
        }
        is_done(&lock(&self.life))
    }

    /// Waits for news of the query, and looks again each second as a node may have fallen silent.
    pub(super) fn wait_while(&self, deadline: Option<Instant>, holds: impl Fn(&Life) -> bool) {
        let mut life = lock(&self.life);
        while holds(&life) && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            let left = deadline.map(|it| it.saturating_duration_since(Instant::now()));
            let pause = left.unwrap_or(Duration::MAX).min(Duration::from_secs(1));
            life = self.ended.wait_timeout(life, pause).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    pub(super) fn fragments(&self, life: &Life) -> (Vec<FragmentStatus>, Vec<LinkStatus>) {
        let (Some(cut), Ok(parts)) = (self.cut(), &self.parts) else { return Default::default() };
        let own = self.report_of(life);
        let (mut fragments, mut links) = describe(cut, &reports(life, &own), &parts.network);
        if life.document.state == QueryState::Finished {
            let finish =
                |it: &mut FragmentStatus| (it.state, it.is_silent) = (life.document.state, false);
            fragments.iter_mut().for_each(finish);
            let end = |it: &mut LinkStatus| {
                (it.state, it.buffered_bytes, it.is_full) = (LinkState::Ended, 0, false);
            };
            links.iter_mut().for_each(end);
        }
        (fragments, links)
    }
}

fn reports<'a>(life: &'a Life, own: &'a FragmentReport) -> Reports<'a> {
    let heard = life.document.spread.iter().flat_map(|spread| &spread.reports);
    heard.map(|(site, report)| (&**site, report)).chain([(SERVER, own)]).collect()
}

/// A node's report, if it is of the query's latest start.
fn current<'a>(life: &'a Life, node: &str) -> Option<&'a FragmentReport> {
    let spread = life.document.spread.as_ref()?;
    spread.reports.get(node).filter(|report| report.attempt == spread.attempt)
}

/// The links that have an end at a site.
fn flows(cut: &Cut, site: &str, reports: &Reports) -> Vec<Flow> {
    let flow = |Link { id, from, to, .. }: &Link| {
        let link = *id as u32;
        let sending = reports.get(from.as_str()).and_then(|it| it.sending.get(&link));
        let receiving = reports.get(to.as_str()).and_then(|it| it.receiving.get(&link));
        let is_abandoned = reports.get(to.as_str()).is_some_and(|it| it.has_ended);
        let acknowledged = receiving.map_or(0, |it| it.acknowledged);
        Flow {
            link,
            is_abandoned,
            channel: receiving.and_then(|it| it.channel.clone()),
            acknowledged: if is_abandoned { u64::MAX } else { acknowledged },
            is_pressed: sending.is_some_and(|it| it.is_pressed),
        }
    };
    cut.links.iter().filter(|link| link.from == site || link.to == site).map(flow).collect()
}

/// Each fragment and link of a cut, with what has been reported of it.
pub fn describe(
    cut: &Cut,
    reports: &Reports,
    network: &Network,
) -> (Vec<FragmentStatus>, Vec<LinkStatus>) {
    let fragment = |site: &String| {
        let node = node_of(site).and_then(|node| network.registry.status(node).ok());
        let unheard = || FragmentStatus {
            state: QueryState::Stopped,
            device: node.iter().map(|it| &*it.facts.device).collect(),
            ..FragmentStatus::default()
        };
        let status = reports.get(site.as_str()).map_or_else(unheard, |it| it.status.clone());
        let (node, is_silent) = (node_of(site).map(String::from), is_silent(site, network));
        FragmentStatus { node, is_silent, ..status }
    };
    let fragments = cut.fragments.iter().map(|it| fragment(&it.site)).collect();
    (fragments, cut.links.iter().map(|link| link_status(link, reports, network)).collect())
}

fn link_status(link: &Link, reports: &Reports, network: &Network) -> LinkStatus {
    let (id, sender) = (link.id as u32, reports.get(&*link.from));
    let sending = sender.and_then(|it| it.sending.get(&id)).cloned().unwrap_or_default();
    let receiving = reports.get(&*link.to).and_then(|it| it.receiving.get(&id));
    let receiving = receiving.cloned().unwrap_or_default();
    let (from, to) = (node_of(&link.from), node_of(&link.to));
    let is_lossy = from.and_then(|node| network.peer(node)).is_some_and(|peer| peer.is_lossy);
    let state = match receiving.is_up {
        _ if receiving.has_ended => LinkState::Ended,
        _ if is_silent(&link.from, network) || is_silent(&link.to, network) => LinkState::Silent,
        true => LinkState::Up,
        false => LinkState::Down,
    };
    let probe = |node: Option<&str>, peer: Option<&str>| {
        let probes = network.registry.status(node?).ok()?.probes;
        probes.into_iter().find(|it| it.peer.as_deref().map(crate::name::key).as_deref() == peer)
    };
    LinkStatus {
        id,
        from: from.map(String::from),
        to: to.map(String::from),
        transport: if is_lossy { "udp" } else { "flight" }.into(),
        columns: ColumnStatus::all(Some(&link.table.schema)),
        state,
        rows_sent: sending.rows,
        rows_received: receiving.rows,
        bytes_received: receiving.bytes,
        source_bytes: sender.map_or(0, |it| it.source_bytes),
        buffered_bytes: sending.buffered_bytes,
        is_full: sending.is_full,
        gaps: receiving.gaps,
        lost: receiving.lost,
        probe: probe(to, from).or_else(|| probe(from, to)),
    }
}

fn is_silent(site: &str, network: &Network) -> bool {
    node_of(site).is_some_and(|node| network.peer(node).is_none_or(|peer| peer.is_silent))
}
