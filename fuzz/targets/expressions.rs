//! Expressions, computed on rows of extreme values. The columns are those of docs/functions.md.
#![no_main]

use symbiote::Query;
use symbiote_fuzz::answer;

const TABLE: &str = concat!(
    "CREATE TABLE extremes (name VARCHAR, url VARCHAR, json VARCHAR, n BIGINT, ",
    "price DECIMAL(38, 2), x DOUBLE, t TIMESTAMP) WITH ('path' = '",
    env!("CARGO_MANIFEST_DIR"),
    "/targets/extremes.csv')"
);

libfuzzer_sys::fuzz_target!(|expression: &str| {
    // Another statement could declare a table, and so read or write any file.
    if !expression.contains(';')
        && let Ok(query) = Query::new(&format!("{TABLE}; SELECT ({expression}) FROM extremes"))
    {
        assert_eq!(answer(&query, 1024), answer(&query, 1));
    }
});
