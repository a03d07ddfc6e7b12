//! A server's replies, for people. A field that a server lacks shows as empty.

use serde_json::Value;
use symbiote_engine::Size;

use super::{nodes, timing};

pub fn submitted(reply: &Value) -> String {
    let streams =
        items(&reply["streams"]).map(|it| format!("stream {} is ready", text(&it["name"])));
    let query = Some(&reply["query"]).filter(|query| query.is_object()).map(state);
    streams.chain(query).collect::<Vec<_>>().join("\n")
}

pub fn plan(reply: &Value) -> String {
    text(&reply["plan"])
}

pub fn state(query: &Value) -> String {
    let [name, state, device, error] =
        ["name", "state", "device", "error"].map(|it| text(&query[it]));
    match &*state {
        "running" => format!("query {name} is running on {device}"),
        "failed" => format!("query {name} has failed: {error}"),
        _ => format!("query {name} has {state}"),
    }
}

pub fn bound(binding: &Value) -> String {
    let [name, node, source] = ["name", "node", "source"].map(|it| text(&binding[it]));
    format!("{name} is bound to {source} of node {node}")
}

pub fn dropped(reply: &Value) -> String {
    format!("dropped {}", text(&reply["dropped"]))
}

pub fn pushed(totals: &Value) -> String {
    let rows = number(&totals["rows"]);
    let pushed = format!("pushed {rows} {}", if rows == 1 { "row" } else { "rows" });
    match number(&totals["malformed"]) {
        0 => pushed,
        malformed => format!("{pushed}, and skipped {malformed} malformed"),
    }
}

pub fn list(all: &Value) -> String {
    let headings = ["query", "state", "device", "rows in", "late", "backlog", "rows out"];
    let queries = table(headings, &all["queries"], |query| {
        let [name, state, device, rows_out] =
            ["name", "state", "device", "rows_out"].map(|it| text(&query[it]));
        let sum = |field| items(&query["sources"]).map(|it| number(&it[field])).sum::<u64>();
        let [rows, late, backlog] = ["rows", "late", "backlog"].map(|it| sum(it).to_string());
        [name, state, device, rows, late, backlog, rows_out]
    });
    let streams =
        table(["stream", "rows", "malformed", "disk", "read by"], &all["streams"], |it| {
            let [name, rows, malformed] =
                ["name", "next_offset", "malformed"].map(|key| text(&it[key]));
            [name, rows, malformed, size(&it["bytes"]), joined(&it["queries"], ", ", text)]
        });
    let bindings = table(["binding", "node", "source", "read by"], &all["bindings"], |it| {
        let [name, node, source] = ["name", "node", "source"].map(|key| text(&it[key]));
        let source = if it["error"].is_null() { source } else { "damaged".into() };
        [name, node, source, joined(&it["queries"], ", ", text)]
    });
    let devices = fields(["device", "queries"], ["name", "queries"], &all["devices"]);
    paragraphs([
        if queries.is_empty() { "no queries".to_owned() } else { queries },
        streams,
        bindings,
        devices,
        nodes::brief(&all["nodes"]),
    ])
}

pub fn query(query: &Value) -> String {
    let facts = facts([
        ("failover", text(&query["failover"])),
        ("columns", columns(query)),
        ("results", kept(&query["results"])),
        ("checkpoints", text(&query["checkpoints"]["count"])),
        ("device cycles", text(&query["usage"]["cycles"])),
    ]);
    let counts = ["table", "rows", "late", "malformed", "backlog"];
    let sources =
        fields(["source", "rows", "late", "malformed", "backlog"], counts, &query["sources"]);
    let sinks = fields(["sink", "rows"], ["table", "rows"], &query["sinks"]);
    let warnings = joined(&query["warnings"], "\n", |it| format!("warning: {}", text(it)));
    let rejects = joined(&query["rejects"], "\n", |row| {
        let [kind, file, line, reason] =
            ["kind", "file", "line", "reason"].map(|it| text(&row[it]));
        format!("{kind}: {file}:{line}: {reason}")
    });
    let [sql, plan] = ["sql", "plan"].map(|it| text(&query[it]));
    let (fragments, links) = (nodes::fragments(&query["fragments"]), nodes::links(&query["links"]));
    paragraphs([
        state(query),
        facts,
        timing::of_query(query),
        sources,
        sinks,
        fragments,
        links,
        sql,
        plan,
        warnings,
        rejects,
    ])
}

pub fn stream(stream: &Value) -> String {
    let facts = facts([
        ("stream", text(&stream["name"])),
        ("error", text(&stream["error"])),
        ("columns", columns(stream)),
        ("rows", kept(stream)),
        ("malformed", text(&stream["malformed"])),
        ("read by", joined(&stream["queries"], ", ", text)),
    ]);
    paragraphs([facts, text(&stream["sql"])])
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn columns(owner: &Value) -> String {
    joined(&owner["columns"], ", ", |it| format!("{} {}", text(&it["name"]), text(&it["type"])))
}

fn kept(log: &Value) -> String {
    let [first, next, committed] =
        ["first_offset", "next_offset", "committed_offset"].map(|it| number(&log[it]));
    format!("offsets {first} to {next}, committed to {committed}, in {}", size(&log["bytes"]))
}

pub fn size(bytes: &Value) -> String {
    Size(number(bytes)).to_string()
}

pub fn joined(list: &Value, separator: &str, show: impl Fn(&Value) -> String) -> String {
    items(list).map(show).collect::<Vec<_>>().join(separator)
}

pub fn paragraphs<const N: usize>(texts: [String; N]) -> String {
    let said = texts.iter().map(|text| text.trim_end()).filter(|text| !text.is_empty());
    said.collect::<Vec<_>>().join("\n\n")
}

pub fn facts<const N: usize>(facts: [(&str, String); N]) -> String {
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    aligned(&known.map(|(name, value)| [name.to_owned(), value]).collect::<Vec<_>>())
}

fn fields<const N: usize>(headings: [&str; N], keys: [&str; N], list: &Value) -> String {
    table(headings, list, |item| keys.map(|key| text(&item[key])))
}

/// An empty list has no headings either.
pub fn table<const N: usize>(
    headings: [&str; N],
    list: &Value,
    row: impl Fn(&Value) -> [String; N],
) -> String {
    let rows: Vec<_> =
        [headings.map(String::from)].into_iter().chain(items(list).map(row)).collect();
    if rows.len() == 1 { String::new() } else { aligned(&rows) }
}

fn aligned<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:<width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
