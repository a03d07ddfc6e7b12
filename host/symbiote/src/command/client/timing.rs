//! How a query has kept time, for people.

use serde_json::Value;

use super::show::{facts, items, number, text};

/// It is empty for a query that keeps no time.
pub fn of_query(query: &Value) -> String {
    let timing = &query["timing"];
    let violations = timing["violations"].as_object().into_iter().flatten();
    let shed = items(&query["sources"]).filter(|source| number(&source["shed"]) > 0);
    let shed = shed.map(|it| format!("{} of {}", text(&it["shed"]), text(&it["table"])));
    facts([
        ("latency", latency(&timing["latency"]).unwrap_or_default()),
        ("violations", listed(violations.map(|(kind, count)| format!("{count} {kind}")))),
        ("shed rows", listed(shed)),
        ("missed deadline", rows(&timing["late_rows"])),
        ("batches", rows(&timing["batch_rows"])),
        ("bottleneck", pace(&timing["pace"]).unwrap_or_default()),
    ])
}

fn latency(latency: &Value) -> Option<String> {
    let [p50, p99, max] = ["p50_ms", "p99_ms", "max_ms"].map(|it| latency[it].as_f64());
    let rows = rows(&latency["rows"]);
    Some(format!(
        "p50 {:.2} ms, p99 {:.2} ms, max {:.2} ms, of {rows} (measured)",
        p50?, p99?, max?
    ))
}

fn pace(pace: &Value) -> Option<String> {
    let (period, rows) = (pace["period_ms"].as_f64()?, pace["in_flight"].as_f64()?);
    let name = text(&pace["bottleneck"]);
    Some(format!("{name}: {period:.3} ms a row, and {rows:.1} rows in flight (measured)"))
}

fn rows(count: &Value) -> String {
    match count.as_u64() {
        None => String::new(),
        Some(1) => "1 row".into(),
        Some(count) => format!("{count} rows"),
    }
}

fn listed(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}
