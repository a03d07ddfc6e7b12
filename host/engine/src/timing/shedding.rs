//! Steers the sheds of a plan, wherever they have been placed.

use serde::{Deserialize, Serialize};
use symbiote_model::plan::{Cut, Op, Plan, Shed};
use symbiote_model::{Result, RowBatch, Stored, Watermark, Window};
use symbiote_offload::{Site, Stage};
use symbiote_operators::require;
use symbiote_realtime::{DroppedWindows, Priorities};

use crate::graph::{Exits, Graph};
use crate::horizon::origins;
use crate::pipeline::Pipeline;

/// Whole windows are dropped while more than this share of rows would be.
const BEHIND: f64 = 0.25;

pub struct Shedding {
    valves: Vec<Valve>,
    /// The windows of the aggregate, if it sheds whole ones.
    window: Option<Window>,
    state: State,
}

/// What a checkpoint holds.
#[derive(Serialize, Deserialize)]
struct State {
    /// For each source, the rows that earlier runs shed.
    earlier: Vec<u64>,
    windows: DroppedWindows,
}

/// A shed, as an input of a stage.
struct Valve {
    stage: usize,
    input: usize,
    shed: Shed,
    /// The source whose rows it takes, unless it withholds results.
    source: Option<usize>,
    priorities: Priorities,
    /// Whether the filter core does its work.
    is_offloaded: bool,
}

impl Shedding {
    /// There is none for a plan that does not shed.
    pub fn new(plan: &Plan, stages: &[Stage]) -> Option<Self> {
        let (origins, mut valves) = (origins(plan), Vec::new());
        for (stage, Stage { inputs, site, .. }) in stages.iter().enumerate() {
            for (input, &writer) in inputs.iter().enumerate() {
                let Some(shed) = shed_on(site, input) else { continue };
                let source = origins[stages[writer].duties[0].node].first().copied();
                let source = source.filter(|_| !matches!(shed, Shed::Spoilt(_)));
                let (priorities, is_offloaded) =
                    (Priorities::default(), matches!(site, Site::Device(_)));
                valves.push(Valve { stage, input, shed, source, priorities, is_offloaded });
            }
        }
        let window = valves.iter().find_map(|valve| match valve.shed {
            Shed::Windows { window, .. } => Some(window),
            _ => None,
        });
        let state =
            State { earlier: vec![0; plan.scanned().count()], windows: DroppedWindows::default() };
        (!valves.is_empty()).then_some(Self { valves, window, state })
    }

    /// Sets the cuts for a source's next batch, of which a `share` should go, and whether the host
    /// should drop those.
    pub fn steer(
        &mut self,
        source: usize,
        batch: &RowBatch,
        (share, on_host): (f64, bool),
        pipeline: &mut Pipeline,
        exits: &mut Exits,
    ) -> Result<()> {
        if let Some(window) = self.window
            && let Some((latest, watermark)) = self.front(pipeline)
        {
            self.state.windows.steer(window, share > BEHIND, latest, watermark);
        }
        for valve in &mut self.valves {
            let cut = match self.window {
                Some(window) => valve.cut_of_windows(self.state.windows, window),
                None if valve.source == Some(source) => valve.cut_of(batch, share),
                None => continue,
            };
            valve.set(cut, on_host, &mut pipeline.graph, exits)?;
        }
        Ok(())
    }

    /// The rows of a source that have been shed. A row that two sheds drop counts once.
    pub fn rows(&self, source: usize, graph: &Graph) -> u64 {
        let valves = self.valves.iter().filter(|valve| valve.source == Some(source));
        let now = valves.map(|valve| graph.rows_shed(valve.stage, valve.input)).max();
        self.state.earlier[source] + now.unwrap_or_default()
    }

    pub fn save(&self, graph: &Graph) -> Stored {
        let earlier = (0..self.state.earlier.len()).map(|it| self.rows(it, graph)).collect();
        Stored::of(&State { earlier, ..self.state })
    }

    /// Windows that were dropped stay so, even if no more batches come.
    pub fn restore(&mut self, stored: &Stored, graph: &mut Graph, exits: &mut Exits) -> Result<()> {
        let state: State = stored.read()?;
        require(state.earlier.len() == self.state.earlier.len())?;
        self.state = state;
        let Some(window) = self.window else { return Ok(()) };
        let cut = |valve: &Valve| valve.cut_of_windows(self.state.windows, window);
        self.valves.iter().try_for_each(|valve| valve.set(cut(valve), false, graph, exits))
    }

    /// The greatest time that any shed source has come to, and the least of their watermarks.
    fn front(&self, pipeline: &mut Pipeline) -> Option<(i64, i64)> {
        let (mut latest, mut least) = (None, Watermark::END);
        for source in self.valves.iter().filter_map(|valve| valve.source) {
            let has_ended = pipeline.inlets[source].has_ended();
            let gate = pipeline.graph.gate(source)?;
            latest = latest.max(gate.latest()).max(gate.time().map(|_| gate.watermark().time()));
            least = least.min(if has_ended { Watermark::END } else { gate.watermark() });
        }
        Some((latest?, least.time()))
    }
}

fn shed_on(site: &Site, input: usize) -> Option<Shed> {
    match site {
        Site::Device(superbox) => superbox.shed(input),
        Site::Host { node, .. } => match node.op {
            Op::Shed(shed) => Some(shed),
            _ => None,
        },
    }
}

impl Valve {
    fn cut_of_windows(&self, dropped: DroppedWindows, window: Window) -> Cut {
        if matches!(self.shed, Shed::Spoilt(_)) { dropped.spoilt(window) } else { dropped.rows() }
    }

    fn cut_of(&mut self, batch: &RowBatch, share: f64) -> Cut {
        if let Some(column) = self.shed.column() {
            self.priorities.sample(batch.len(), |row| Cut::value_of(batch.row(row), column));
        }
        self.priorities.cut(share)
    }

    fn set(&self, cut: Cut, on_host: bool, graph: &mut Graph, exits: &mut Exits) -> Result<()> {
        let none = Cut::default();
        let cuts = if on_host && self.is_offloaded { [none, cut] } else { [cut, none] };
        graph.cut(self.stage, self.input, cuts, exits)
    }
}
