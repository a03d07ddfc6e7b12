//! Runs the real engine on a virtual clock, which only the blocks' work and the waits move.

mod bounds;
mod collision;
mod pacing;
mod shedding;
mod timeline;

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_connect::{LiveSource, Sink};
use symbiote_engine::{Engine, Native, Natives, Outputs, Recovery, Report, Settings, Surroundings};
use symbiote_model::plan::{Block, Node};
use symbiote_model::{
    Clock, Downstream, Moment, Operator, Result, RowBatch, Schema, Stored, Table, Watermark,
};
use timeline::{START, VirtualTime};

const MILLISECOND: Duration = Duration::from_millis(1);

/// What a block takes for each row, by its name and the time since the start.
type Costs = Arc<dyn Fn(&str, Duration) -> Duration + Send + Sync>;

/// A script, and the world in which it runs.
struct Scene {
    script: String,
    costs: Costs,
    /// The share by which the time for each batch varies, up and down.
    jitter: f64,
    seed: u64,
    /// Whether each block has a lane of its own.
    has_lanes: bool,
    /// What the sink takes for each batch, and for each row.
    sink_costs: (Duration, Duration),
    /// What every stage takes for each row.
    stage_cost: Duration,
    threads: usize,
    batch_rows: usize,
    recovery: Option<Recovery>,
    time: Arc<VirtualTime>,
    visits: Arc<Mutex<Vec<Visit>>>,
}

/// A block has started on a row.
#[derive(Clone)]
struct Visit {
    block: String,
    /// The row's first column.
    born: Moment,
    at: Moment,
}

struct Outcome {
    /// When each result left, and its columns: text as its length, and a `DOUBLE` as its bits.
    rows: Vec<(Moment, Vec<i64>)>,
    warnings: Vec<String>,
    report: Report,
}

impl Scene {
    fn new(
        script: impl Into<String>,
        costs: impl Fn(&str, Duration) -> Duration + Send + Sync + 'static,
    ) -> Self {
        Self {
            script: script.into(),
            costs: Arc::new(costs),
            jitter: 0.0,
            seed: 0,
            has_lanes: false,
            sink_costs: Default::default(),
            stage_cost: Duration::ZERO,
            threads: 1,
            batch_rows: Settings::default().batch_rows,
            recovery: None,
            time: Arc::default(),
            visits: Arc::default(),
        }
    }

    /// Runs until the query ends, or stops it at this time since the start.
    fn run(&self, until: Duration) -> Outcome {
        let plan =
            symbiote_sql::plan(&self.script).unwrap_or_else(|it| panic!("{}", it.render("q")));
        let (mut sink, mut warnings) = (Recorder { scene: self, rows: Vec::new() }, Vec::new());
        let mut warn = |warning: &str| warnings.push(warning.to_owned());
        let outputs = Outputs { sink: &mut sink, rejects: None, warn: &mut warn };
        let around = Surroundings {
            natives: Some(self),
            timeline: Some(self.time.clone()),
            recovery: self.recovery.clone(),
            ..Surroundings::default()
        };
        let settings =
            Settings { batch_rows: self.batch_rows, threads: self.threads, ..Settings::default() };
        let placement = symbiote_offload::place(&plan, None);
        let mut toll = Toll(self);
        let mut engine = Engine::start_with(placement, settings, outputs, around).unwrap();
        engine.watch(&mut toll);
        let ran = engine.run_while(&mut |_| match self.time.now() < START + until {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        });
        assert!(matches!(ran, Ok(()) | Err(symbiote_model::Error::Stopped)), "{ran:?}");
        let report = engine.report();
        drop(engine);
        Outcome { rows: sink.rows, warnings, report }
    }
}

impl Natives for Scene {
    fn source(&self, _: &Arc<Table>, _: Option<&Stored>) -> Result<Box<dyn LiveSource>> {
        unreachable!("every table is a generator")
    }

    fn sink(&self, _: &Arc<Table>) -> Result<Box<dyn Sink>> {
        unreachable!("no table is written")
    }

    fn block(&self, block: &Block, node: &Node) -> Result<Native> {
        let seed = self.seed * 1000 + node.inputs[0].node as u64;
        let toil = Box::new(Toil {
            plan: block.clone(),
            schema: node.schema.clone(),
            costs: self.costs.clone(),
            jitter: self.jitter,
            random: ChaCha8Rng::seed_from_u64(seed),
            time: self.time.clone(),
            visits: self.has_lanes.then(|| self.visits.clone()),
        });
        Ok(if self.has_lanes { Native::Aside(toil) } else { Native::Inline(toil) })
    }
}

/// A block that takes time, and returns its arguments.
struct Toil {
    plan: Block,
    schema: Schema,
    costs: Costs,
    jitter: f64,
    random: ChaCha8Rng,
    time: Arc<VirtualTime>,
    visits: Option<Arc<Mutex<Vec<Visit>>>>,
}

impl Operator for Toil {
    fn rows(&mut self, _: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        let (Block { name, arguments, carried }, at) = (&self.plan, self.time.now());
        let mut results = RowBatch::new(&self.schema);
        for row in batch.rows() {
            let mut result = results.push();
            let columns = carried.iter().chain(arguments.iter().map(|(column, _)| column));
            columns.enumerate().for_each(|(place, &column)| result.copy(place, row, column));
            if let Some(visits) = &self.visits {
                let born = Moment(row.int(arguments[0].0));
                visits.lock().unwrap().push(Visit { block: name.clone(), born, at });
            }
        }
        let factor = 1.0 + self.jitter * self.random.random_range(-1.0..1.0);
        self.time.spend((self.costs)(name, at.since(START)).mul_f64(factor * batch.len() as f64));
        out.rows(Arc::new(results))
    }

    fn watermark(
        &mut self,
        _: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        out.watermark(watermark)
    }
}

/// Charges each stage for its rows.
struct Toll<'a>(&'a Scene);

impl symbiote_engine::Watch for Toll<'_> {
    fn enter(&mut self, _: usize, rows: usize) {
        self.0.time.spend(self.0.stage_cost * rows as u32);
    }

    fn turn_to(&mut self, _: symbiote_model::Phase) {}

    fn leave(&mut self) {}
}

struct Recorder<'a> {
    scene: &'a Scene,
    rows: Vec<(Moment, Vec<i64>)>,
}

impl Sink for Recorder<'_> {
    fn rows(&mut self, batch: &Arc<RowBatch>) -> Result<()> {
        let (time, (fixed, each)) = (&self.scene.time, self.scene.sink_costs);
        time.spend(fixed + each * batch.len() as u32);
        for row in batch.rows() {
            let cell = |column| match row.value(column) {
                symbiote_model::Value::Text(text) => text.len() as i64,
                _ => row.int(column),
            };
            self.rows.push((time.now(), (0..row.schema().width()).map(cell).collect()));
        }
        Ok(())
    }
}

impl Outcome {
    /// The latency of each result whose first column is when its row was due, least first.
    fn latencies(&self) -> Vec<Duration> {
        let mut all: Vec<_> = self.rows.iter().map(|(at, row)| at.since(Moment(row[0]))).collect();
        all.sort();
        all
    }
}
