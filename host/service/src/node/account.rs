//! A query's fragments and links, in words.

use std::fmt::Write;

use symbiote_engine::Size;
use symbiote_fragment::{Cut, Rates, SourceRate};
use symbiote_model::SERVER;

use super::{Registry, is_camera, node_of, site_title};
use crate::{FragmentStatus, LinkStatus};

/// What runs where and why, and what the model expects each link to save.
pub fn planned(cut: &Cut, fragments: &[FragmentStatus], registry: &Registry) -> String {
    let mut explanation = cut.explain(&rates(cut, registry));
    for site in &mut explanation.sites {
        let fragment =
            fragments.iter().find(|it| it.node.as_deref().unwrap_or(SERVER) == site.site);
        site.placement = fragment.map(|it| it.plan.clone()).filter(|plan| !plan.is_empty());
    }
    explanation.to_string()
}

/// A line for each link, of what it has carried.
pub fn measured(links: &[LinkStatus]) -> String {
    let mut text = String::from(if links.is_empty() { "" } else { "\n" });
    for link in links {
        let LinkStatus { id, transport, state, rows_sent, rows_received, gaps, lost, .. } = link;
        let (from, to) = (site_title(link.from.as_deref()), site_title(link.to.as_deref()));
        let sent = Size(link.bytes_received);
        // The bytes of a topic, or of a file that is followed, are not counted.
        let read = match link.source_bytes {
            0 => String::new(),
            bytes => format!(", of {} read at the source", Size(bytes)),
        };
        let _ = write!(
            text,
            "link {id}, from {from} to {to} by {transport}: {state}\n  \
             measured: {rows_received} of {rows_sent} rows received in {sent}{read}; {} buffered",
            Size(link.buffered_bytes)
        );
        if link.is_full {
            text += ", which is the limit, so the sender waits";
        }
        if *gaps > 0 {
            let _ = write!(text, "; {lost} entries lost in {gaps} gaps");
        }
        text.push('\n');
    }
    text
}

/// What each camera has given so far, in a second of its video.
fn rates(cut: &Cut, registry: &Registry) -> Rates {
    let mut rates = Rates::default();
    for fragment in &cut.fragments {
        let node = node_of(&fragment.site).and_then(|node| registry.status(node).ok());
        let camera = node.and_then(|node| node.facts.camera);
        let Some(camera) = camera.filter(|it| it.frames > 0 && it.frame_rate > 0.0) else {
            continue;
        };
        let a_second = |count: u64| {
            (count > 0).then(|| count as f64 * camera.frame_rate / camera.frames as f64)
        };
        for table in fragment.plan.scanned().filter(|table| is_camera(table)) {
            let rows = match table.location.video().map(|video| video.rows) {
                Some(symbiote_model::video::Rows::Events) => camera.events,
                _ => camera.vehicles,
            };
            let (rows_per_second, bytes_per_second) = (a_second(rows), a_second(camera.bytes_read));
            rates
                .tables
                .insert(table.name.clone(), SourceRate { rows_per_second, bytes_per_second });
        }
    }
    rates
}
