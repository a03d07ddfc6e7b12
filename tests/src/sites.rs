//! Scatters a script's tables and operators over sites, and runs each fragment on a thread.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use symbiote_abi::Size;
use symbiote_connect::Sink;
use symbiote_engine::{Engine, Outputs, Settings, SourceCounts, Surroundings, fit_to_globs};
use symbiote_fragment::{Cut, Fragment, Pin, Rates, cut};
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{DataType, Error, Result, Row, RowBatch, Schema, Value};
use symbiote_offload::{Accelerator, place};
use symbiote_sim::Simulator;

use crate::wires::Wires;

const SITES: [&str; 4] = ["north", "south", "east", "server"];
const BATCH_ROWS: [usize; 3] = [3, 64, 4096];
const HUNG: Duration = Duration::from_secs(60);

/// One way to scatter a script and to run it.
#[derive(Clone, Copy)]
pub struct Sites<'a> {
    /// It picks the nodes, the pins and the size of a batch.
    pub seed: u64,
    /// The device that all sites share.
    pub fabric: Option<&'a Accelerator>,
}

/// What the fragments have given and read.
#[derive(Default)]
pub struct Outcome {
    header: Vec<String>,
    /// The rows of the result.
    pub rows: Vec<Vec<symbiote::Value>>,
    /// The counts of each table and link.
    pub sources: BTreeMap<String, SourceCounts>,
}

impl Sites<'_> {
    /// A simulated device with room for every site.
    pub fn fabric(size: Size) -> Accelerator {
        let simulator = Simulator::new(size).expect("the size is built");
        Accelerator::open(Box::new(simulator)).expect("it opens").shared_by(SITES.len() as u16)
    }

    /// Cuts a script under random nodes and legal pins. Gives an account of those too.
    pub fn scatter(&self, script: &str) -> (Cut, String) {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let mut parts = script.split("WITH (");
        let mut script = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            script += &format!("WITH ('node' = '{}', {part}", SITES.choose(&mut random).unwrap());
        }
        let plan = symbiote_sql::plan(&script).expect("the script is sound");
        let mut pins = Vec::<Pin>::new();
        for _ in 0..*[0, 0, 2, 8].choose(&mut random).unwrap() {
            let operator = random.random_range(1..=plan.nodes.len());
            let pin = format!("{operator}={}", SITES.choose(&mut random).unwrap());
            pins.push(pin.parse().unwrap());
            if cut(&plan, &pins).is_err() {
                pins.pop();
            }
        }
        let cut = cut(&plan, &pins).expect("the pins are legal");
        cut.fragments.iter().for_each(|fragment| assert_normal_form(&fragment.plan));
        let story = format!("{pins:?}\n{}", cut.explain(&Rates::default()));
        (cut, story)
    }

    /// Runs a cut until every fragment has ended, or one fails.
    pub fn run(&self, cut: &Cut) -> Result<Outcome> {
        let (wires, has_failed) = (&Wires::new(cut), &AtomicBool::new(false));
        let outcomes: Vec<_> = std::thread::scope(|scope| {
            let start = |fragment| {
                scope.spawn(move || {
                    let outcome =
                        self.run_one(fragment, wires, |_| has_failed.load(Ordering::Relaxed));
                    outcome.inspect_err(|_| has_failed.store(true, Ordering::Relaxed))
                })
            };
            let threads: Vec<_> = cut.fragments.iter().map(start).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        let mut all = Outcome::default();
        for outcome in outcomes.into_iter().filter(|it| !matches!(it, Err(Error::Stopped))) {
            let Outcome { header, rows, sources } = outcome?;
            all.header.extend(header);
            all.rows.extend(rows);
            all.sources.extend(sources);
        }
        Ok(all)
    }

    /// Runs a fragment until it ends, or `stops` says so after a batch or a wait.
    pub fn run_one(
        &self,
        fragment: &Fragment,
        wires: &Wires,
        stops: impl Fn(&Engine) -> bool,
    ) -> Result<Outcome> {
        let plan = fit_to_globs(&fragment.plan).expect("its files suit it");
        let header = plan.result().map_or(&[][..], Schema::columns).iter();
        let header = header.map(|column| column.name.clone()).collect();
        let mut outcome = Outcome { header, ..Outcome::default() };
        let batch_rows = BATCH_ROWS[self.seed as usize % BATCH_ROWS.len()];
        let settings = Settings { batch_rows, writes_files: true, ..Settings::default() };
        let outputs = Outputs { sink: &mut outcome, rejects: None, warn: &mut |_| () };
        let around = Surroundings { links: Some(wires), ..Surroundings::default() };
        let mut engine = Engine::start_with(place(&plan, self.fabric), settings, outputs, around)?;
        let start = Instant::now();
        engine.run_while(&mut |engine| {
            assert!(start.elapsed() < HUNG, "{} hangs", fragment.site);
            if stops(engine) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        let sources = engine.report().sources.into_iter().collect();
        drop(engine);
        Ok(Outcome { sources, ..outcome })
    }
}

impl Outcome {
    /// The result as CSV, if no field needs quotes.
    pub fn csv(&self) -> String {
        let field = |value: &symbiote::Value| match value {
            symbiote::Value::Null => String::new(),
            _ => value.to_string(),
        };
        let rows = self.rows.iter().map(|row| row.iter().map(field).collect());
        [self.header.clone()].into_iter().chain(rows).map(|row| row.join(",") + "\n").collect()
    }
}

impl Sink for Outcome {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        let values = |row: Row| (0..row.schema().width()).map(|it| value(row, it)).collect();
        self.rows.extend(batch.rows().map(values));
        Ok(())
    }
}

fn value(row: Row, column: usize) -> symbiote::Value {
    use symbiote::Value::*;
    match (row.value(column), row.schema().data_type(column)) {
        (Value::Null, _) => Null,
        (Value::Float(value), _) => Double(value),
        (Value::Text(text), _) => Text(text),
        (Value::Exact(value), DataType::Boolean) => Boolean(value != 0),
        (Value::Exact(unscaled), DataType::Decimal { scale, .. }) => Decimal { unscaled, scale },
        (Value::Exact(value), DataType::Timestamp) => Timestamp(value as i64),
        (Value::Exact(value), DataType::Interval) => Interval(value as i64),
        (Value::Exact(value), _) => Integer(value as i64),
    }
}

/// Only a source has several readers, and no filter or map follows its like or a map.
fn assert_normal_form(plan: &Plan) {
    let mut readers = vec![0; plan.nodes.len()];
    for node in &plan.nodes {
        for input in &node.inputs {
            let read = &plan.nodes[input.node];
            assert_eq!(input.schema, read.schema);
            let pair = (&read.op, &node.op);
            assert!(!matches!(pair, (Op::Map(_), Op::Map(_) | Op::Filter(_))), "{pair:?}");
            assert!(!matches!(pair, (Op::Filter(_), Op::Filter(_))), "{pair:?}");
            readers[input.node] += 1;
            let is_source = matches!(read.op, Op::Scan(_) | Op::BoundedSort(_) | Op::Watermark(_));
            assert!(is_source || readers[input.node] == 1);
        }
    }
}
