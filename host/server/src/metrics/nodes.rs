//! The series of nodes and links.

use std::fmt;

use symbiote_model::SERVER;
use symbiote_service::{LinkState, NodeState, NodeStatus, QueryStatus};

use super::Page;

pub fn nodes(page: &mut Page<'_>, nodes: &[NodeStatus]) -> fmt::Result {
    let all: Vec<_> = nodes.iter().map(|it| (vec![("node", &*it.name)], it)).collect();
    page.gauge("node_live", "1 unless it is silent", &all, |it| {
        Some(u64::from(it.state == NodeState::Live))
    })?;
    page.gauge("node_heard_seconds", "Time since its report", &all, |it| it.heard_seconds_ago)?;

    let cameras = all.iter().map(|(labels, it)| Some((labels.clone(), it.facts.camera.as_ref()?)));
    let cameras: Vec<_> = cameras.flatten().collect();
    page.counter("camera_frames", "Frames seen", &cameras, |it| it.frames)?;
    page.counter("camera_dropped_frames", "Frames dropped", &cameras, |it| it.dropped_frames)?;
    page.counter("camera_vehicles", "Vehicles found", &cameras, |it| it.vehicles)?;

    let probes = nodes.iter().flat_map(|node| node.probes.iter().map(move |it| (node, it)));
    let probes: Vec<_> = probes
        .map(|(node, it)| (vec![("node", &*node.name), ("peer", site(&it.peer))], it))
        .collect();
    page.gauge("node_latency_seconds", "There and back", &probes, |it| Some(it.latency_seconds))?;
    page.gauge("node_bytes_per_second", "Bandwidth", &probes, |it| Some(it.bytes_per_second))
}

pub fn links(page: &mut Page<'_>, queries: &[QueryStatus]) -> fmt::Result {
    let links = queries.iter().flat_map(|query| query.links.iter().map(move |it| (query, it)));
    let links: Vec<_> = links.map(|(query, it)| (&*query.name, it.id.to_string(), it)).collect();
    let all: Vec<_> = (links.iter())
        .map(|(query, id, it)| {
            let (from, to) = (site(&it.from), site(&it.to));
            (vec![("query", *query), ("link", &**id), ("from", from), ("to", to)], *it)
        })
        .collect();
    page.gauge("link_up", "1 if it is up or has ended", &all, |it| {
        Some(u64::from(matches!(it.state, LinkState::Up | LinkState::Ended)))
    })?;
    page.counter("link_rows", "Rows received", &all, |it| it.rows_received)?;
    page.counter("link_bytes", "Bytes received", &all, |it| it.bytes_received)?;
    page.counter("link_gaps", "Runs of lost rows", &all, |it| it.gaps)?;
    page.counter("link_lost_rows", "Rows lost", &all, |it| it.lost)?;
    page.gauge("link_buffered_bytes", "What its sender keeps", &all, |it| Some(it.buffered_bytes))
}

fn site(node: &Option<String>) -> &str {
    node.as_deref().unwrap_or(SERVER)
}
