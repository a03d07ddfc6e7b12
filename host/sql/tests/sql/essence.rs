//! Which settings make a checkpoint another query's.

use symbiote_sql::{declarations, essence, readable};

use crate::with_tables;

fn is_same(a: &str, b: &str, query: &str) -> bool {
    let [a, b] = [a, b].map(|set| essence(&with_tables(&format!("{set} {query}"))).unwrap());
    a == b
}

#[test]
fn a_bound_may_come_go_or_change() {
    let bounds = "SET 'deadline' = '1s'; SET 'Freshness' = '2s'; SET 'min-rate' = 5;";
    assert!(is_same(bounds, "", "SELECT ts FROM cars"));
    assert!(is_same(bounds, &bounds.replace("s'; ", "ms'; "), "SELECT id FROM cars"));
}

#[test]
fn shedding_may_not_change() {
    let shed = |how| format!("SET 'deadline' = '1s'; SET 'shed' = {how};");
    let by = |column| shed(format!("'priority'; SET 'shed.priority' = '{column}'"));
    for other in [String::new(), shed("'random'".into()), by("id")] {
        assert!(!is_same(&by("lane"), &other, "SELECT ts FROM cars"));
    }
}

#[test]
fn a_freshness_counts_only_if_it_makes_stored_rows_wider() {
    assert!(!is_same(
        "SET 'freshness' = '2s';",
        "",
        "SELECT id FROM BSORT(cars, DESCRIPTOR(id), 3)"
    ));
}

#[test]
fn the_views_of_a_route_can_be_read_but_a_function_or_a_setting_is_no_table() {
    let script = with_tables(
        "SET 'deadline' = '1s'; CREATE FUNCTION f RETURNS TABLE (x INT) LANGUAGE RUST;
         CREATE VIEW m(t TABLE) AS SELECT * FROM f(t);
         CREATE ROUTE FROM m(cars) WHEN x > 1 THEN high ELSE low;",
    );
    let names: Vec<_> = readable(&script, &[]).into_iter().map(|it| it.name).collect();
    assert_eq!(names, ["cars", "tolls", "lanes", "high", "low"]);
    assert_eq!(declarations(&script).unwrap().len(), 3);
}
