//! Scripts up to and past each limit. None may panic, overflow a stack, or take long.

use std::time::{Duration, Instant};

use crate::{answer, with_tables};

/// Ample for a debug build on a busy machine, and far too short for exponential work.
const PATIENCE: Duration = Duration::from_secs(20);

#[track_caller]
fn timed(query: &str) -> String {
    let start = Instant::now();
    let answer = answer(&with_tables(query));
    assert!(start.elapsed() < PATIENCE, "took {:?}", start.elapsed());
    answer
}

#[track_caller]
fn planned(query: &str) {
    let answer = timed(query);
    assert!(!answer.starts_with("error"), "{answer}");
}

#[track_caller]
fn refused(query: &str, reason: &str) {
    let answer = timed(query);
    assert!(answer.starts_with("error"), "it has a plan");
    assert!(answer.len() < 3_000, "the message floods the screen");
    assert!(answer.contains(reason), "{answer}");
}

fn select(expr: &str) -> String {
    format!("SELECT {expr} FROM cars")
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + core + &close.repeat(depth)
}

fn chain(item: &str, separator: &str, length: usize) -> String {
    vec![item; length].join(separator)
}

/// Views that each read the one before, which `body` calls `$`.
fn stacked_views(body: &str, count: usize) -> String {
    let view = |n: usize| {
        let body = body.replace('$', &format!("v{n}"));
        format!("CREATE VIEW v{} AS {body};\n", n + 1)
    };
    let views: String = (0..count).map(view).collect();
    format!("CREATE VIEW v0 AS SELECT ts, id FROM cars;\n{views}SELECT id FROM v{count}")
}

#[test]
fn a_script_has_a_greatest_length() {
    refused(&" ".repeat(1 << 20), "more than 1048576 bytes");
    refused(&select(&chain("1", ",", 13_000)), "more than 25000 tokens");
}

#[test]
fn a_name_has_a_greatest_length() {
    planned(&select(&format!("id AS {}", "n".repeat(255))));
    refused(&select(&"n".repeat(256)), "more than 255 bytes");
}

#[test]
fn a_long_literal_is_not_quoted_in_full() {
    let literal = format!("TIMESTAMP '{}'", "é".repeat(400_000));
    refused(&select(&literal), "the TIMESTAMP 'éé");
}

#[test]
fn nesting_is_allowed_up_to_its_limit() {
    planned(&select(&nest("(", "id", ")", 64)));
    planned(&select(&nest("CAST(", "id", " AS INT)", 64)));
    planned(&select(&nest("CASE WHEN towing THEN ", "id", " END", 64)));
    planned(&nest("SELECT id FROM (", &select("id"), ")", 64));
}

#[test]
fn deeper_nesting_is_refused() {
    let reason = "nested too deeply";
    refused(&select(&nest("(", "id", ")", 65)), reason);
    refused(&nest("SELECT id FROM (", &select("id"), ")", 65), reason);
    refused(&select(&nest("NOT ", "towing", "", 20_000)), reason);
    refused(&select(&nest("- ", "id", "", 20_000)), reason);
    refused(&select(&nest("TABLE ", "id", "", 20_000)), reason);
    refused(&select(&nest("INTERVAL ", "1", "", 20_000)), reason);
    refused(&select(&nest("CASE WHEN towing THEN ", "id", " END", 4_000)), reason);
}

#[test]
fn a_deeply_nested_type_is_refused() {
    let cast = |data_type: String| select(&format!("CAST(id AS {data_type})"));
    refused(&cast(nest("ARRAY<", "INT", " >", 8_000)), "error");
    refused(&cast(nest("", "INT", "[]", 12_000)), "error");
}

#[test]
fn a_fault_deep_in_a_nest_does_not_make_the_parser_backtrack_for_ever() {
    for open in ["(", "ABS(", "CAST(", "CEIL(", "POSITION(", "(SELECT "] {
        refused(&select(&nest(open, "id id id", ")", 60)), "error");
    }
    for open in ["(", "(SELECT * FROM ", "((SELECT * FROM "] {
        let from = nest(open, "cars a b", ")", 30);
        refused(&format!("SELECT * FROM {from}"), "error");
    }
}

#[test]
fn a_chain_of_operators_has_a_greatest_length() {
    planned(&select(&chain("id", " + ", 200)));
    refused(&select(&chain("id", " + ", 201)), "more than 200 levels");
    refused(&select(&chain("id", " + ", 12_000)), "more than 200 levels");
    refused(&select(&nest("", "id", " IS NULL", 12_000)), "more than 200 levels");
}

#[test]
fn long_lists_of_conditions_are_planned() {
    let numbers: Vec<_> = (0..5_000).map(|n| n.to_string()).collect();
    let filter = |condition: String| format!("SELECT id FROM cars WHERE {condition}");
    planned(&filter(format!("id IN ({})", numbers.join(","))));
    planned(&filter(format!("id = {}", numbers.join(" OR id = "))));
    planned(&filter(format!("id <> {}", numbers.join(" AND id <> "))));
}

#[test]
fn what_doubles_as_it_is_written_out_is_refused() {
    refused(&select(&nest("ABS(", "id", ")", 60)), "terms");
    refused(&select(&nest("NULLIF(", "id", ", 1)", 60)), "terms");
    refused(&select(&format!("GREATEST({})", chain("id", ",", 10_000))), "terms");
    refused(&stacked_views("SELECT id + id AS id FROM $", 60), "terms");
    let union = "SELECT id FROM $ UNION ALL SELECT id FROM $";
    refused(&stacked_views(union, 60), "more than 256 operators");
}

#[test]
fn views_that_add_nothing_stack_freely() {
    planned(&stacked_views("SELECT id FROM $", 2_000));
    let deepening = stacked_views("SELECT id + 1 AS id FROM $", 1_000);
    refused(&deepening, "more than 200 levels");
}

#[test]
fn a_row_has_a_greatest_width() {
    planned(&select(&chain("id", ",", 1_000)));
    refused(&select(&chain("id", ",", 1_001)), "more than 1000 columns");
    refused(&select(&chain("*", ",", 12_000)), "more than 1000 columns");
}

#[test]
fn a_query_has_a_greatest_number_of_operators() {
    let unions = |count| chain("SELECT id FROM cars", " UNION ALL ", count);
    planned(&unions(128));
    refused(&unions(129), "more than 256 operators");
    refused(&unions(4_000), "more than 256 operators");
    let join = "SELECT a.ts, a.id FROM $ a JOIN tolls b ON a.ts = b.ts";
    planned(&stacked_views(join, 127));
    refused(&stacked_views(join, 128), "more than 256 operators");
}

/// Views with a parameter that each call the one before, which `body` calls `$`.
fn stacked_calls(body: &str, count: usize) -> String {
    let view = |n: usize| {
        format!("CREATE VIEW m{}(t TABLE) AS {};\n", n + 1, body.replace('$', &format!("m{n}")))
    };
    let views: String = (0..count - 1).map(view).collect();
    format!(
        "CREATE VIEW m0(t TABLE) AS SELECT id FROM t;\n{views}SELECT * FROM m{}(cars)",
        count - 1
    )
}

#[test]
fn calls_of_views_have_a_greatest_depth_and_size() {
    let deep = nest("SELECT id FROM (", "SELECT id FROM $(t)", ")", 62);
    planned(&stacked_calls(&deep, 16));
    let parameters: Vec<_> = (0..65).map(|n| format!("p{n} INT")).collect();
    let wide = format!("CREATE VIEW v({}) AS {}; {1}", parameters.join(", "), select("id"));
    refused(&wide, "more than 64 parameters");
    refused(&stacked_calls("SELECT id FROM $(t)", 17), "more than 16 calls");
    refused(&stacked_calls("SELECT id FROM $($($($(t))))", 16), "terms");
}

#[test]
fn a_fusion_has_a_greatest_number_of_inputs() {
    let fuse = |count| {
        let inputs: Vec<_> = (0..count).map(|n| format!("t{n} => tolls")).collect();
        format!("SELECT ts FROM FUSE({})", inputs.join(", "))
    };
    planned(&fuse(64));
    refused(&fuse(65), "more than 64 inputs");
}

#[test]
fn a_route_whose_conditions_pile_up_is_refused() {
    let route = |count| {
        let branches: String = (0..count).map(|n| format!(" WHEN id = {n} THEN r{n}")).collect();
        format!("CREATE ROUTE FROM cars{branches} ELSE other; SELECT id FROM other")
    };
    planned(&route(200));
    refused(&route(3_000), "terms");
}

#[test]
fn a_long_chain_of_blocks_has_no_sort() {
    let function = "CREATE FUNCTION f RETURNS TABLE (id INT) LANGUAGE RUST;";
    let plan = timed(&format!("{function} {}", stacked_views("SELECT * FROM f(TABLE $)", 100)));
    assert_eq!((plan.matches(" block f").count(), plan.lines().count()), (100, 102));
}
