//! Load shedding in the filter core, against the software operator, under cuts that keep changing.

use std::sync::Arc;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use symbiote_abi::Size;
use symbiote_model::plan::{Cut, Op, Plan};
use symbiote_model::{Result, RowBatch, Schema, Watermark};
use symbiote_offload::{Accelerator, CoreKind, Usage};
use symbiote_sim::Simulator;

use crate::flow::{Event, Flow};

const MILLISECOND: i64 = 1_000_000;
const ROUNDS: i64 = 24;
/// A table's batch of each round has one row for each of its milliseconds.
const ROUND_ROWS: i64 = 50;
const ROWS: u64 = (ROUNDS * ROUND_ROWS) as u64;

const RANDOM: &str = "SET 'shed' = 'random';";
const PRIORITY: &str = "SET 'shed' = 'priority'; SET 'shed.priority' = 'p';";
const WINDOWS: &str = "FROM TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '0.1' SECOND)";
const BY_KEY: &str = "GROUP BY window_start, window_end, k";
/// More than the core keeps in one pass.
const MANY_CALLS: &str = "SUM(v), MIN(v), MAX(v), SUM(k), MAX(p)";

fn plan(settings: &str, select: &str) -> Plan {
    let table = |name| {
        format!(
            "CREATE TABLE {name} (ts TIMESTAMP, k INT, v BIGINT, p INT, WATERMARK FOR ts AS ts)
             WITH ('path' = '{name}.csv');"
        )
    };
    let script =
        format!("SET 'deadline' = '1s'; {settings} {} {} {select}", table("a"), table("b"));
    symbiote_sql::plan(&script).unwrap_or_else(|error| panic!("{error}"))
}

fn fabric(simulator: Simulator) -> Accelerator {
    Accelerator::open(Box::new(simulator)).unwrap().shared_by(1)
}

fn of_size(size: Size) -> Accelerator {
    fabric(Simulator::new(size).unwrap())
}

/// Only rows whose priority is NULL have a `v` whose square overflows.
fn batch(schema: &Schema, round: i64, random: &mut ChaCha8Rng) -> Event {
    let mut batch = RowBatch::new(schema);
    for time in round * ROUND_ROWS..(round + 1) * ROUND_ROWS {
        let (mut row, has_priority) = (batch.push(), random.random_ratio(7, 8));
        for (index, column) in schema.columns().iter().enumerate() {
            match (&*column.name, has_priority) {
                ("ts", _) => row.set_int(index, time * MILLISECOND),
                ("v", false) => row.set_int(index, 1 << 40),
                ("p", false) => row.set_null(index),
                _ => row.set_int(index, random.random_range(-4..6)),
            }
        }
    }
    Event::Rows(Arc::new(batch))
}

type Cuts<'a> = &'a dyn Fn(i64, &mut ChaCha8Rng) -> Cut;

/// Watermarks lag by some rounds, so that rows wait in split-choose while the cut changes.
fn run(plan: &Plan, device: Option<&Accelerator>, cuts: Cuts) -> Result<Flow> {
    let (mut flow, mut random) = (Flow::new(plan, device), ChaCha8Rng::seed_from_u64(10));
    let scans: Vec<_> = plan.nodes.iter().filter(|node| matches!(node.op, Op::Scan(_))).collect();
    for round in 0..ROUNDS {
        for (scan, node) in scans.iter().enumerate() {
            flow.cut(scan, cuts(round, &mut random))?;
            flow.give(scan, batch(&node.schema, round, &mut random))?;
            let lagging = Watermark::at((round - 2) * ROUND_ROWS * MILLISECOND);
            flow.give(scan, Event::Watermark(lagging))?;
        }
        if round % 7 == 6 {
            flow.settle()?;
        }
    }
    (0..scans.len()).try_for_each(|scan| flow.give(scan, Event::Watermark(Watermark::END)))?;
    flow.settle()?;
    flow.results.sort_unstable();
    Ok(flow)
}

/// No cut leaves anything to chance, so both must shed the very same rows, in one pass.
fn assert_alike(plan: &Plan, device: &Accelerator, cuts: Cuts) -> Usage {
    let [software, offloaded] = [None, Some(device)].map(|it| run(plan, it, cuts).unwrap());
    let (explained, shed) = (&offloaded.explained, software.rows_shed());
    assert_eq!(explained.matches("split-choose").count(), 1, "{explained}");
    assert!(!software.results.is_empty() && shed.iter().all(|rows| (1..ROWS).contains(rows)));
    assert!(offloaded.results == software.results, "the device's rows differ:\n{explained}");
    assert_eq!(offloaded.rows_shed(), shed, "{explained}");

    let usage = offloaded.meter.read();
    let (line, rows) = (&usage.operators[0], ROWS * shed.len() as u64);
    assert_eq!((line.kind, usage.rows_shed), (CoreKind::Shed, shed.iter().sum()));
    assert_eq!((line.rows_in, line.rows_out + usage.rows_shed, line.rows_spilled), (rows, rows, 0));
    usage
}

fn by_priority(_: i64, random: &mut ChaCha8Rng) -> Cut {
    let chance = Cut::CERTAIN * random.random_range(0..2);
    let cut = Cut { low: i64::MIN, high: random.random_range(-5..4), chance };
    if random.random_ratio(1, 5) { Cut::default() } else { cut }
}

#[test]
fn priorities_are_shed_alike_before_every_core() {
    let join = |kind| {
        format!(
            "SELECT a.ts, a.v, b.v FROM a {kind} b ON a.k = b.k
             AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '0.03' SECOND"
        )
    };
    let selects = [
        "SELECT ts, k + 1 FROM a WHERE k > -2".into(),
        "SELECT ts, v FROM a WHERE k > 0 UNION ALL SELECT ts, v FROM b".into(),
        "SELECT ts FROM BSORT(TABLE a, DESCRIPTOR(k), 3)".into(),
        "SELECT ts, v FROM CHANGES(TABLE a PARTITION BY k, DESCRIPTOR(v), 3)".into(),
        join("JOIN"),
        join("FULL JOIN"),
        format!("SELECT window_start, k, COUNT(*), SUM(v) {WINDOWS} {BY_KEY}"),
        format!("SELECT window_start, k, COUNT(*), {MANY_CALLS} {WINDOWS} {BY_KEY}"),
    ];
    for device in [Size::Tiny, Size::Small].map(of_size) {
        for select in &selects {
            assert_alike(&plan(PRIORITY, select), &device, &by_priority);
        }
    }
}

#[test]
fn a_join_that_has_no_room_sheds_alike() {
    let select = "SELECT a.ts, b.ts FROM a LEFT JOIN b ON a.k = b.k AND a.v = b.v
                  AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '0.2' SECOND";
    let usage = assert_alike(&plan(PRIORITY, select), &of_size(Size::Tiny), &by_priority);
    assert!(usage.overflows.unstored_rows > 0);
}

#[test]
fn what_where_rejects_is_not_counted_as_shed_on_a_camera_node_either() {
    let plan = plan(PRIORITY, "SELECT ts FROM a WHERE k > 0");
    for device in [of_size(Size::Small), fabric(Simulator::node_filter())] {
        let usage = assert_alike(&plan, &device, &by_priority);
        let filter = &usage.operators[1];
        assert_eq!((filter.kind, filter.rows_in), (CoreKind::Filter, ROWS - usage.rows_shed));
        assert!(filter.rows_out < filter.rows_in * 2 / 3, "{filter:?}");
    }
}

#[test]
fn whole_windows_are_shed_alike() {
    let select = format!("SELECT window_start, k, COUNT(*), SUM(v) {WINDOWS} {BY_KEY}");
    let every_third = |round: i64, _: &mut ChaCha8Rng| {
        let start = round / 6 * 300 * MILLISECOND;
        Cut { low: start, high: start + 100 * MILLISECOND, chance: 0 }
    };
    let plan = plan("SET 'shed' = 'windows';", &select);
    assert_eq!(assert_alike(&plan, &of_size(Size::Small), &every_third).rows_shed, ROWS / 3);
}

#[test]
fn a_shed_row_raises_no_error() {
    let (plan, device) = (plan(PRIORITY, "SELECT v * v FROM a"), of_size(Size::Small));
    let nulls = Cut { low: i64::MIN, high: i64::MIN, chance: Cut::CERTAIN };
    assert_eq!(assert_alike(&plan, &device, &|_, _| nulls).overflows.ejected_rows, 0);
    assert!(run(&plan, Some(&device), &|_, _| Cut::default()).is_err());
}

#[test]
fn chance_sheds_its_share_and_every_other_row_comes_out() {
    let quarter = |_, _: &mut ChaCha8Rng| Cut { chance: Cut::CERTAIN / 4, ..Cut::default() };
    let plan = plan(RANDOM, "SELECT ts FROM a");
    let flow = run(&plan, Some(&of_size(Size::Small)), &quarter).unwrap();
    let shed = flow.rows_shed()[0];
    assert!(flow.explained.contains("fabric  ║ shed"), "{}", flow.explained);
    assert!(shed.abs_diff(ROWS / 4) < 60, "{shed}");
    assert_eq!(flow.results.len() as u64 + shed, ROWS);
}

#[test]
fn chance_sheds_both_passes_of_a_row_or_neither() {
    // The fifth call is in the second pass, and `ts` is never NULL.
    let select = format!(
        "SELECT COUNT(*) - COUNT(ts), SUM(v), MIN(v), MAX(v), SUM(k) {WINDOWS} {BY_KEY}
         HAVING COUNT(*) <> COUNT(ts)"
    );
    let half = |_, _: &mut ChaCha8Rng| Cut { chance: Cut::CERTAIN / 2, ..Cut::default() };
    let flow = run(&plan(RANDOM, &select), Some(&of_size(Size::Small)), &half).unwrap();
    assert!(flow.explained.contains("each row is sent twice"), "{}", flow.explained);
    assert!(flow.rows_shed()[0].abs_diff(ROWS / 2) < 70, "{:?}", flow.rows_shed());
    assert_eq!(flow.results, [""; 0]);
}
