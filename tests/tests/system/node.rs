//! Queries on a camera node's fabric, which has a filter/map and no other core.

use symbiote::Device;
use symbiote_sim::Simulator;

use crate::{Stream, count_by_key, operator, pair_by_key, run_exactly};

fn node(gap_percent: u8, stall_percent: u8) -> Device {
    let mut simulator = Simulator::node_filter();
    simulator.disturb(8, gap_percent, stall_percent);
    Device::from_driver(Box::new(simulator)).unwrap()
}

#[test]
fn a_node_filters_and_maps_in_its_fabric() {
    let stream = Stream::new(2000, 50);
    let query = stream.query("SELECT ts, v * 3 + k FROM t WHERE k < 10");
    for device in [node(0, 0), node(40, 60)] {
        let used = run_exactly(&query, &device);
        let filter = operator(&used, "filter");
        assert_eq!((filter.rows_in, filter.rows_out), (2000, 400));
        assert_eq!(operator(&used, "map").rows_out, 400);
    }
}

#[test]
fn a_node_keeps_other_operators_on_the_host_and_says_why() {
    let (stream, device) = (Stream::new(2000, 50), node(0, 0));
    let others = [
        count_by_key(1),
        pair_by_key(0.1),
        "SELECT k FROM t UNION ALL SELECT v FROM t".into(),
        "SELECT * FROM BSORT(TABLE t, DESCRIPTOR(k), 4)".into(),
    ];
    for sql in others {
        let sql = sql.replace("TABLE t", "TABLE few").replace("FROM t", "FROM few");
        let query = stream.query(&format!("CREATE VIEW few AS SELECT * FROM t WHERE k < 9; {sql}"));
        let plan = query.explain(&device);
        assert!(plan.contains("on the host: the vision core has the device's area"), "{plan}");
        let used = run_exactly(&query, &device);
        assert!(used.operators.iter().all(|it| it.kind == "filter" || it.kind == "map"), "{plan}");
        assert_eq!(operator(&used, "filter").rows_in, 2000);
    }
}
