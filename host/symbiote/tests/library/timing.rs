//! Bounds, and shedding on the machine's own clock, where only the counts can be pinned.

use symbiote::{Device, Query, Value};

use crate::devices;

#[test]
fn every_row_is_processed_or_counted_as_shed() {
    for shed in ["'random'", "'priority'; SET 'shed.priority' = 'rank'", "'windows'"] {
        // No machine takes these rows as they come.
        let query = Query::new(&format!(
            "SET 'deadline' = '1ms'; SET 'shed' = {shed};
             CREATE TABLE g (t TIMESTAMP, rank TINYINT, WATERMARK FOR t AS t) WITH ('connector' = 'generator',
                 'rows-per-second' = '1000000000', 'number-of-rows' = '20000');
             SELECT COUNT(*) FROM TUMBLE(TABLE g, DESCRIPTOR(t), INTERVAL '0.000001' SECOND)
             GROUP BY window_start, window_end"
        ));
        for device in devices() {
            let results = query.as_ref().unwrap().on(&device).collect().unwrap();
            let count = |row: &Vec<Value>| row[0].to_string().parse::<u64>().unwrap();
            let source = &results.statistics.sources["g"];
            assert_eq!(results.rows.iter().map(count).sum::<u64>() + source.shed, 20_000);
            assert!(source.rows == 20_000 && source.shed > 0, "{source:?}");
        }
    }
}

#[test]
fn explain_ends_with_the_bounds_that_are_set() {
    let explained = |settings: &str| {
        let table = "CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH ('path' = 't.csv')";
        Query::new(&format!("{settings} {table}; SELECT ts FROM t"))
            .unwrap()
            .explain(&Device::cpu())
    };
    let all = "SET 'deadline' = '10ms'; SET 'freshness' = '2s'; SET 'min-rate' = '30/min';";
    let bounds = "     bounds  deadline 10 ms, freshness 2 s, min-rate 0.5/s\n";
    assert_eq!(explained(all), explained("") + bounds);
}
