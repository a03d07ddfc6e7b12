//! The graph of a plan, as the console gets it.

use serde_json::{Value, json};

use crate::proxy::{Proxy, Weather};
use crate::served::{Folder, Served};
use crate::{NOTES, eventually, notes};

/// Those of a reply that have this kind.
fn operators<'a>(reply: &'a Value, kind: &str) -> Vec<&'a Value> {
    let all = reply["graph"]["operators"].as_array().unwrap();
    all.iter().filter(|it| it["kind"] == kind).collect()
}

#[cfg(feature = "sim")]
#[test]
fn a_join_is_a_superbox_with_two_legs_until_it_moves_to_the_cpu() {
    use crate::{CARS, ROWS};

    let server = Served::new("--device sim");
    let sql = format!(
        "{CARS} {} SELECT c.speed / 2 FROM cars c JOIN vans v ON c.speed = v.speed
           AND v.seen BETWEEN c.seen AND c.seen + INTERVAL '1' SECOND
         WHERE c.speed > 50 AND v.seen > TIMESTAMP '2024-03-01 08:00:20'",
        CARS.replace("cars", "vans")
    );
    let explained = server.post("/v1/explain", &sql).json();
    let [split, join, merge, map] =
        ["split-choose", "join", "merge", "map"].map(|kind| operators(&explained, kind)[0]);
    let ids =
        |kind| json!(operators(&explained, kind).iter().map(|it| &it["id"]).collect::<Vec<_>>());
    assert_eq!([&split["inputs"], &join["inputs"]], [&ids("watermark"), &ids("filter")]);
    assert_eq!([&merge["inputs"], &map["inputs"]], [&ids("join"), &ids("merge")]);
    for core in operators(&explained, "filter").into_iter().chain([join]) {
        assert_eq!([&core["place"], &core["superbox"]], [&json!("fabric"), &split["superbox"]]);
        assert!(explained["plan"].as_str().unwrap().contains(core["text"].as_str().unwrap()));
        assert!(core["pin"].is_u64() && core["counts"].is_null());
    }
    assert!(split["notes"][1].as_str().unwrap().starts_with("ships right: "));
    assert!(join["notes"][0].as_str().unwrap().ends_with(" join rows"));
    assert!(map["reasons"][1].as_str().unwrap().starts_with("It is on the host: the cores"));

    server.submit("q", &sql);
    ["cars", "vans"].iter().for_each(|stream| drop(server.push(stream, ROWS)));
    let counts = |reply: &Value, kind| operators(reply, kind)[0]["counts"].clone();
    let rows =
        |reply: &Value, kind| ["rows_in", "rows_out"].map(|it| counts(reply, kind)[it].clone());
    eventually("the rows have passed", || rows(&server.query("q"), "split-choose") == [6, 6]);
    let running = server.query("q");
    let passed = ["filter", "join", "merge", "result"].map(|kind| rows(&running, kind));
    assert_eq!(passed, [[6, 4], [4, 1], [1, 1], [1, 1]]);
    let (core, merge) = (counts(&running, "join"), counts(&running, "merge"));
    assert!(core["busy_cycles"].as_u64() > Some(0) && core["busy_seconds"].is_null());
    assert!(merge["waited_seconds"].as_f64() > Some(0.0) && merge["busy_cycles"].is_null());

    server.post("/v1/queries/q/start?device=cpu", "").json();
    let moved = server.query("q");
    let join_now = operators(&moved, "join")[0];
    assert_eq!([&join_now["device"], &join_now["place"]], ["cpu", "host"]);
    assert!(join_now["pin"] == join["pin"] && operators(&moved, "merge").is_empty());
    assert_eq!(rows(&moved, "join"), [0, 0]);
}

#[test]
fn a_full_link_is_the_bottleneck_until_it_drains() {
    let (server, rows) = (Served::new(""), Proxy::new());
    rows.set(Weather::Cut);
    let flags = format!("--server {} --advertise {} --buffer 64KiB", server.address, rows.address);
    let north = Folder::new().node(&format!("--name north {flags}"));
    rows.lead_to(&north.address);
    eventually("north is heard", || server.get("/v1/nodes/north").status == 200);
    let table = NOTES.replace("'stream'", "'stream', 'node' = 'north'");
    server.submit("q", &format!("{table} SELECT * FROM notes"));
    (0..3).for_each(|_| drop(north.push("notes", &notes(0..1500, 100))));

    eventually("the link is named", || {
        let bottleneck = &server.query("q")["graph"]["bottleneck"];
        let reason = bottleneck["reason"].as_str().unwrap_or_default();
        bottleneck["operator"] == "send-1" && reason.starts_with("link 1 is full")
    });
    assert!(operators(&server.query("q"), "send")[0]["counts"]["queued_rows"].as_u64() > Some(0));
    let own = north.query("q");
    assert_eq!(own["graph"]["operators"].as_array().unwrap().last().unwrap()["id"], "send-1");

    rows.set(Weather::Clear);
    eventually("all is quiet", || {
        let query = server.query("q");
        let counts = &operators(&query, "send")[0]["counts"];
        json!([counts["rows_out"], counts["queued_rows"], query["graph"]["bottleneck"]])
            == json!([4500, 0, null])
    });
}

#[cfg(feature = "sim")]
#[test]
fn a_map_after_a_join_says_that_its_core_drops_pairs() {
    let sql = format!(
        "{} {} SELECT c.speed + v.speed FROM cars c JOIN vans v
           ON v.seen BETWEEN c.seen AND c.seen + INTERVAL '1' SECOND AND v.speed < c.speed * 2",
        crate::CARS,
        crate::CARS.replace("cars", "vans")
    );
    let explained = Served::new("--device sim").post("/v1/explain", &sql).json();
    let says_so = |kind| operators(&explained, kind)[0]["notes"].to_string().contains("dropped");
    assert_eq!(["join", "map"].map(says_so), [false, true]);
}
