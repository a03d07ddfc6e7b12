//! Fragments over links in memory: partial aggregates, circles, sinks on nodes, and silence.

use std::fs;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use symbiote_abi::Size;
use symbiote_engine::Engine;
use symbiote_fragment::{Cut, Rates, cut};
use symbiote_model::Watermark;
use symbiote_model::nanoseconds::MINUTE;
use symbiote_offload::place;
use symbiote_tests::sites::{Outcome, Sites};
use symbiote_tests::wires::Wires;
use tempfile::TempDir;

const CPU: Sites = Sites { seed: 0, fabric: None };
const MINUTES: &str = "FROM TUMBLE(TABLE road, DESCRIPTOR(t), INTERVAL '1' MINUTE) \
                       GROUP BY window_start, window_end";

/// The tables `north` and `south`, each on the node of its name, and their union `road`.
struct Road {
    folder: TempDir,
    tables: String,
}

impl Road {
    /// Each row is a second and the text of a value.
    fn new(value_type: &str, options: &str, rows: [&[(u32, &str)]; 2]) -> Self {
        let (folder, mut tables) = (tempfile::tempdir().unwrap(), String::new());
        for (name, rows) in ["north", "south"].into_iter().zip(rows) {
            let line = |(at, value): &(u32, &str)| {
                format!("1970-01-01 00:{:02}:{:02},{value}\n", at / 60, at % 60)
            };
            let path = folder.path().join(format!("{name}.csv"));
            fs::write(&path, format!("t,v\n{}", rows.iter().map(line).collect::<String>()))
                .unwrap();
            tables += &format!(
                "CREATE TABLE {name} (t TIMESTAMP, v {value_type}, WATERMARK FOR t AS t)
                 WITH ('path' = '{}', 'node' = '{name}'{options});",
                path.display()
            );
        }
        tables += "CREATE VIEW road AS SELECT * FROM north UNION ALL SELECT * FROM south;";
        Self { folder, tables }
    }

    fn cut(&self, query: &str, pins: &[&str]) -> Cut {
        let pins: Vec<_> = pins.iter().map(|pin| pin.parse().unwrap()).collect();
        cut(&symbiote_sql::plan(&format!("{}{query}", self.tables)).unwrap(), &pins).unwrap()
    }

    /// Checks that an aggregate is split, and gives what one process does. Gives that.
    fn split(&self, query: &str, sites: Sites) -> Result<String, String> {
        let cut = self.cut(query, &[]);
        let explained = cut.explain(&Rates::default()).to_string();
        assert!(explained.contains("by pane"), "{explained}");
        let split = sites.run(&cut).map(|it| it.csv()).map_err(|error| error.to_string());
        let whole = symbiote::Query::new(&format!("{}{query}", self.tables)).unwrap();
        let (mut csv, cpu) = (Vec::new(), symbiote::Device::cpu());
        let whole = whole.on(&cpu).write(symbiote::Format::Csv, &mut csv);
        let whole = whole.map(|_| String::from_utf8(csv).unwrap()).map_err(|it| it.to_string());
        let sorted = |csv: String| {
            let mut lines: Vec<_> = csv.lines().map(str::to_owned).collect();
            lines.sort_unstable();
            lines
        };
        assert_eq!(split.clone().map(sorted), whole.map(sorted), "{query}");
        split
    }
}

fn run_site(cut: &Cut, site: &str, wires: &Wires) -> Outcome {
    CPU.run_one(cut.fragment(site).unwrap(), wires, |_| false).unwrap()
}

#[test]
fn a_split_sum_overflows_only_if_its_final_value_does() {
    let (most, least) = (&*i64::MAX.to_string(), &*(-i64::MAX).to_string());
    let (query, fabric) = (format!("SELECT SUM(v) AS s {MINUTES}"), Sites::fabric(Size::Small));
    for sites in [CPU, Sites { fabric: Some(&fabric), ..CPU }] {
        let road = Road::new("BIGINT", "", [&[(1, most), (2, most)], &[(1, least), (3, "-7")]]);
        assert_eq!(road.split(&query, sites), Ok(format!("s\n{}\n", i64::MAX - 7)));
        let road = Road::new("BIGINT", "", [&[(1, most)], &[(2, "1")]]);
        assert!(road.split(&query, sites).unwrap_err().contains("overflow in `SUM(v)`"));
    }
}

#[test]
fn partials_of_hopping_windows_give_the_same_digits_on_any_device() {
    let north = [(1, "0.10"), (19, "7.77"), (20, ""), (61, "-3.01"), (300, "")];
    let south = [(0, "1.03"), (39, "0.01"), (40, "9.99"), (59, "2.50"), (200, "0.07")];
    let query = "SELECT window_end AS e, COUNT(*) AS n, COUNT(v) AS c, SUM(v) AS s, AVG(v) AS a,
                   MIN(v) AS lo, MAX(v) AS hi
                 FROM HOP(TABLE road, DESCRIPTOR(t), INTERVAL '40' SECOND, INTERVAL '1' MINUTE)
                 GROUP BY window_start, window_end HAVING AVG(v) IS NULL OR AVG(v) > 0";
    let (road, fabric) =
        (Road::new("DECIMAL(6, 2)", "", [&north, &south]), Sites::fabric(Size::Small));
    for sites in [CPU, Sites { fabric: Some(&fabric), ..CPU }] {
        assert!(road.split(query, sites).unwrap().ends_with(",1,0,,,,\n"));
    }
    let placement = place(&road.cut(query, &[]).fragment("north").unwrap().plan, Some(&fabric));
    assert!(placement.to_string().contains("║ aggregate TUMBLE(t, 20 s)"), "{placement}");
}

#[test]
fn seeded_split_aggregates_give_what_one_process_does() {
    let (fabric, mut rows_out) = (Sites::fabric(Size::Small), 0);
    for seed in 0..24 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let values = ["", "0", "1", "-3", "17", "100", "-99", "64"];
        // Some rows are late, and some windows are empty.
        let [north, south] = [7, 31].map(|step| {
            let row =
                |n: u32| (n * step + random.random_range(0..12), *values.choose(random).unwrap());
            (0..60).map(row).collect::<Vec<_>>()
        });
        let value_type = ["TINYINT", "BIGINT", "DECIMAL(17, 3)", "DOUBLE"].choose(random).unwrap();
        let (slide, size) = [(60, 60), (20, 60), (40, 100), (7, 15)].choose(random).unwrap();
        let calls =
            ["COUNT(*)", "COUNT(w)", "SUM(v)", "SUM(w)", "AVG(v)", "AVG(w)", "MIN(w)", "MAX(v)"];
        let calls: Vec<_> = calls.choose_multiple(random, 3).copied().collect();
        let (key, having) = (["", ", k"], ["", "HAVING AVG(v) > 0", "HAVING COUNT(*) > 1"]);
        let (key, having) = (key.choose(random).unwrap(), having.choose(random).unwrap());
        let query = format!(
            "CREATE VIEW rich AS SELECT t, v, v + 1 AS w, v > 0 AS k FROM road;
             SELECT window_start{key}, {}
             FROM HOP(TABLE rich, DESCRIPTOR(t),
               INTERVAL '{slide}' SECOND, INTERVAL '{size}' SECOND)
             GROUP BY window_start, window_end{key} {having}",
            calls.join(", ")
        );
        let sites = Sites { seed, fabric: (seed % 4 == 0).then_some(&fabric) };
        let road = Road::new(value_type, "", [&north, &south]);
        rows_out += road.split(&query, sites).unwrap().lines().count();
    }
    assert!(rows_out > 500);
}

#[test]
fn a_file_does_not_wait_for_its_own_rows_to_come_back() {
    let rows: Vec<_> = (0..200).map(|second| (second, "1")).collect();
    let query = "SELECT COUNT(*) AS n FROM TUMBLE(TABLE north, DESCRIPTOR(t), INTERVAL '2' MINUTE)
                 WHERE v > 0 GROUP BY window_start, window_end";
    let road = Road::new("INT", "", [&rows, &[]]);
    let cut = road.cut(query, &["filter=east", "aggregate=north"]);
    assert_eq!(cut.links.iter().filter(|link| link.table.reading.is_circular).count(), 2);
    assert_eq!(CPU.run(&cut).unwrap().csv(), "n\n120\n80\n");
}

#[test]
fn rows_go_straight_to_a_sink_on_a_node() {
    let road = Road::new("INT", "", [&[(1, "2"), (70, "3")], &[(2, "5")]]);
    let path = road.folder.path().join("sums.csv");
    let query = format!(
        "CREATE TABLE sums (s BIGINT) WITH ('path' = '{}', 'node' = 'South');
         INSERT INTO sums SELECT SUM(v) {MINUTES}",
        path.display()
    );
    let cut = road.cut(&query, &[]);
    assert!(cut.fragment("server").is_none() && cut.links.len() == 1);
    CPU.run(&cut).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "s\n7\n3\n");
}

#[test]
fn a_silent_link_holds_windows_only_until_its_timeout() {
    let rows: [&[_]; 2] = [&[(1, "1"), (61, "2")], &[(2, "10"), (62, "20"), (600, "40")]];
    let road = Road::new("INT", ", 'timeout' = '20 ms'", rows);
    let cut = road.cut(&format!("SELECT SUM(v) AS s {MINUTES}"), &[]);
    let wires = Wires::new(&cut);
    run_site(&cut, "north", &wires);
    run_site(&cut, "south", &wires);
    wires.set_cut(2, true);
    let restore = |engine: &Engine| {
        if engine.report().fronts[1].watermark == Some(2 * MINUTE) {
            wires.set_cut(2, false);
        }
        false
    };
    let outcome = CPU.run_one(cut.fragment("server").unwrap(), &wires, restore).unwrap();
    assert_eq!(outcome.csv(), "s\n1\n2\n40\n");
    assert_eq!(outcome.sources["link 2"].late, 2);
}

#[test]
fn a_link_gets_few_watermarks_but_never_seems_silent_while_its_source_is_not() {
    let query = format!("SELECT SUM(v) {MINUTES}");
    let sent = |options, rows: &[_]| {
        let road = Road::new("INT", options, [rows, &[]]);
        let cut = road.cut(&query, &[]);
        let wires = Wires::new(&cut);
        run_site(&cut, "north", &wires);
        let traffic = wires.traffic(1);
        assert_eq!(traffic.watermarks.last(), Some(&Watermark::END));
        (traffic.rows, traffic.watermarks.len())
    };
    let (panes, watermarks) = sent("", &Vec::from_iter((0..3000).map(|second| (second, "1"))));
    assert!(panes == 50 && (50..500).contains(&watermarks), "{panes}, {watermarks}");
    assert_eq!(sent("", &[(5, "1"); 3000]), (1, 2));
    assert!(sent(", 'timeout' = '1 ms'", &[(5, "1"); 3000]).1 > 2);
}
