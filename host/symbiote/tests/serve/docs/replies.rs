//! The tables of fields and metrics, against what a server gives.

use std::collections::BTreeSet;

use serde_json::Value;

use super::page::Page;
use super::session::fields;
use crate::served::Served;
use crate::{CARS, FASTEST, ROWS};

/// A server whose query has a deadline, and has given a result.
fn busy_server() -> Served {
    let server = Served::new("--device sim");
    server.submit("fastest", &format!("SET 'deadline' = '1s'; {CARS} {FASTEST}"));
    server.push("cars", ROWS);
    server.get("/v1/queries/fastest/results?limit=1").rows();
    server
}

/// The words that these pages have in backticks.
fn names_on(paths: &[&str]) -> BTreeSet<String> {
    let pages: Vec<_> = paths.iter().map(|path| Page::read(path)).collect();
    let is_outside = |it: char| !it.is_alphanumeric() && !"_-".contains(it);
    let words = pages.iter().flat_map(Page::spans).flat_map(|span| span.split(is_outside));
    words.map(str::to_owned).collect()
}

#[test]
fn every_field_of_a_reply_is_in_the_manual() {
    let server = busy_server();
    let routes = ["limits", "devices", "queries", "queries/fastest", "streams", "streams/cars"];
    let mut replies = routes.map(|route| server.get(&format!("/v1/{route}")).json()).to_vec();
    replies.push(server.post("/v1/explain", FASTEST).json());
    let (paths, known) =
        (fields(&Value::Array(replies)), names_on(&["docs/http.md", "docs/command.md"]));
    assert!(paths.contains("graph.operators.counts.rows_in"), "{paths:?}");
    // The overflows are listed with the limits that they count.
    let paths = paths.iter().filter(|path| !path.contains("overflows."));
    let missing: Vec<_> =
        paths.filter(|path| !known.contains(path.rsplit('.').next().unwrap())).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn every_metric_is_in_the_manual() {
    let (metrics, known) = (busy_server().get("/metrics").rows(), names_on(&["docs/service.md"]));
    let families = metrics.lines().filter_map(|line| line.strip_prefix("# TYPE symbiote_"));
    let names: Vec<_> = families.map(|it| it.replace(" counter", "_total")).collect();
    assert!(names.iter().any(|name| name == "query_rows_out_total"), "{names:?}");
    let names = names.iter().filter_map(|name| name.split(' ').next());
    let missing: Vec<_> = names.filter(|name| !known.contains(*name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
