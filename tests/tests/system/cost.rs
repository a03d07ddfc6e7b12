//! What `Offload::Cost` chooses. The model reads no clock, so these do not depend on the machine.

use symbiote::{Device, Offload, Query};
use symbiote_abi::Size;
use symbiote_tests::device;

use crate::{Stream, assert_exact};

/// No index helps with a bound on one side, so software tests every pair in the window.
const ONE_SIDED: &str = "SELECT a.v, b.v FROM t a JOIN t b
    ON b.ts BETWEEN a.ts AND a.ts + INTERVAL '0.4' SECOND AND b.k - a.k >= 398";

/// The kinds of operator that ran on the device, and the warnings.
fn choice(query: &Query, device: &Device) -> (Vec<&'static str>, Vec<String>) {
    let mut warnings = Vec::new();
    let run = query.on(device).offload(Offload::Cost).on_warning(|it| warnings.push(it.to_owned()));
    let used = assert_exact(query, run.collect().unwrap());
    (used.operators.iter().map(|operator| operator.kind).collect(), warnings)
}

#[test]
fn a_cheap_filter_stays_in_software_and_says_so() {
    let (stream, device) = (Stream::new(1000, 10), device(Size::Small));
    let query = stream.query("SELECT v FROM t WHERE k > 2");
    let (offloaded, warnings) = choice(&query, &device);
    assert!(offloaded.is_empty() && warnings[0].contains("software is as fast or faster"));
    let plan = query.on(&device).offload(Offload::Cost).explain();
    for part in ["on the host: software is faster", "the first 1,000 rows", "all that fits"] {
        assert!(plan.contains(part), "{plan}");
    }
    assert!(query.on(&device).explain().contains("split-choose"));
}

#[test]
fn a_join_that_software_must_scan_goes_to_the_device() {
    let stream = Stream::new(1500, 400);
    assert_eq!(choice(&stream.query(ONE_SIDED), &device(Size::Small)), (vec!["join"], Vec::new()));
}

#[test]
fn the_same_join_stays_in_software_where_the_data_leaves_its_window_nearly_empty() {
    let stream = Stream::new(1500, 400);
    let query = stream.query(&ONE_SIDED.replace("'0.4'", "'0.001'").replace("398", "1"));
    assert!(choice(&query, &device(Size::Small)).0.is_empty());
}

#[test]
fn a_boundary_leaves_out_what_only_adds_traffic() {
    let stream = Stream::new(1500, 400);
    let query = stream.query(&format!("{ONE_SIDED} UNION ALL SELECT v, k FROM t WHERE v >= 0"));
    let device = device(Size::Small);
    assert_eq!(choice(&query, &device).0, ["join"]);
    assert!(query.on(&device).explain().contains("the best part"));
}

#[test]
fn without_a_sample_the_counts_are_assumed_and_a_double_gets_a_suggestion() {
    let query = Query::new(
        "CREATE TABLE t (a INT, b DOUBLE) WITH ('connector' = 'stdin');
         SELECT a FROM t WHERE a > 1 AND b > 1",
    );
    let plan = query.unwrap().on(&device(Size::Small)).explain();
    assert!(plan.contains("assumed counts") && plan.contains("a DECIMAL of up to 18"), "{plan}");
}
