//! Nodes, fragments and links, for people.

use serde_json::Value;
use symbiote_model::SERVER;

use super::show::{items, joined, number, paragraphs, size, table, text};

/// A line for each node.
pub fn brief(nodes: &Value) -> String {
    table(["node", "state", "address", "device", "camera", "queries"], nodes, |node| {
        let [name, address, device] = ["name", "address", "device"].map(|it| text(&node[it]));
        let queries = joined(&node["queries"], ", ", text);
        [name, state(node), address, device, text(&node["camera"]["source"]), queries]
    })
}

pub fn all(reply: &Value) -> String {
    let nodes = &reply["nodes"];
    if items(nodes).next().is_none() {
        return "no nodes".into();
    }
    let resources = table(["node", "streams", "buffer", "timeout", "free"], nodes, |node| {
        let (streams, buffer) = (joined(&node["streams"], ", ", text), size(&node["buffer_bytes"]));
        let timeout = format!("{} s", node["timeout_seconds"].as_f64().unwrap_or_default());
        [text(&node["name"]), streams, buffer, timeout, free(&node["free"])]
    });
    let errors = items(nodes).filter(|node| node["camera"]["error"].is_string()).map(|node| {
        format!(
            "the camera of {} has failed: {}\n",
            text(&node["name"]),
            text(&node["camera"]["error"])
        )
    });
    paragraphs([brief(nodes), cameras(nodes), errors.collect(), resources, probes(nodes)])
}

fn state(node: &Value) -> String {
    match (text(&node["state"]), node["heard_seconds_ago"].as_f64()) {
        (state, Some(ago)) if state == "silent" => format!("silent for {ago:.0} s"),
        (state, _) if node["lossy"] == true => format!("{state}, lossy"),
        (state, _) => state,
    }
}

fn free(resources: &Value) -> String {
    let one = |(name, amount): (&String, &Value)| match name.strip_suffix("_bytes") {
        Some(name) => format!("{} of {name}", size(amount)),
        None => format!("{amount} {}", name.replace('_', " ")),
    };
    resources.as_object().into_iter().flatten().map(one).collect::<Vec<_>>().join(", ")
}

fn cameras(nodes: &Value) -> String {
    let seeing = items(nodes).filter(|node| node["camera"].is_object()).cloned().collect();
    let headings =
        ["camera of", "state", "picture", "frames", "dropped", "vehicles", "events", "detector"];
    table(headings, &seeing, |node| {
        let camera = &node["camera"];
        let [state, frames, dropped, vehicles, events, detector] =
            ["state", "frames", "dropped_frames", "vehicles", "events", "detector"]
                .map(|it| text(&camera[it]));
        let rate = (camera["frame_rate"].as_f64().unwrap_or_default() * 100.0).round() / 100.0;
        let picture = format!("{}x{} at {rate}/s", camera["width"], camera["height"]);
        [text(&node["name"]), state, picture, frames, dropped, vehicles, events, detector]
    })
}

fn probes(nodes: &Value) -> String {
    let of_node = |node: &Value| {
        let pair = |probe: &Value| Value::from(vec![node["name"].clone(), probe.clone()]);
        items(&node["probes"]).map(pair).collect::<Vec<_>>()
    };
    let headings = ["between", "round trip, measured", "bandwidth, measured"];
    table(headings, &items(nodes).flat_map(of_node).collect(), |pair| {
        let [latency, rate] =
            ["latency_seconds", "bytes_per_second"].map(|it| pair[1][it].as_f64().unwrap_or(0.0));
        let between = format!("{} and {}", text(&pair[0]), site(&pair[1]["peer"]));
        [between, format!("{:.2} ms", latency * 1e3), format!("{}/s", size(&(rate as u64).into()))]
    })
}

pub fn fragments(fragments: &Value) -> String {
    let headings = ["fragment at", "state", "device", "rows in", "late", "malformed"];
    let counts = table(headings, fragments, |it| {
        let sum = |field| items(&it["sources"]).map(|it| number(&it[field])).sum::<u64>();
        let [rows, late, malformed] = ["rows", "late", "malformed"].map(|it| sum(it).to_string());
        let state = if it["is_silent"] == true { "silent".into() } else { text(&it["state"]) };
        [site(&it["node"]), state, text(&it["device"]), rows, late, malformed]
    });
    // The server's own are the query's.
    let remarks = items(fragments).filter(|it| it["node"].is_string()).flat_map(|it| {
        let remark =
            move |said: &Value| format!("warning: {}: {}\n", site(&it["node"]), text(said));
        items(&it["warnings"]).map(remark)
    });
    paragraphs([counts, remarks.collect()])
}

pub fn links(links: &Value) -> String {
    let headings = ["link", "over", "state", "rows", "bytes, measured", "buffered", "lost"];
    table(headings, links, |link| {
        let name = format!("{}: {}", link["id"], ends(link));
        let [transport, state, rows, bytes] =
            ["transport", "state", "rows_received", "bytes_received"].map(|it| text(&link[it]));
        let full = if link["is_full"] == true { ", full" } else { "" };
        let lost = match number(&link["gaps"]) {
            0 => "0".to_owned(),
            gaps => format!("{} in {gaps} gaps", link["lost"]),
        };
        [name, transport, state, rows, bytes, size(&link["buffered_bytes"]) + full, lost]
    })
}

pub fn ends(link: &Value) -> String {
    format!("{} to {}", site(&link["from"]), site(&link["to"]))
}

fn site(node: &Value) -> String {
    node.as_str().unwrap_or(SERVER).to_owned()
}
