//! The stages of a query, and the ways out of it.

mod exchange;
mod fanout;
mod flow;
mod state;
mod station;

use std::sync::Arc;

use symbiote_connect::Bell;
use symbiote_model::plan::Op;
use symbiote_model::{Downstream, Effort, Operator, Result};
use symbiote_offload::{Site, Stage};

use crate::Watch;
use crate::gate::Gate;
use crate::inlet::Access;
use crate::ledger::Ledger;
use crate::natives::{self, Native};
use crate::outlets::Outlets;
use crate::partitioned::Partitioned;
use crate::scales::Scales;
use crate::team::Team;
use crate::timing::Cause;
use fanout::{Fanout, enter};
use state::Keeper;
use station::Station;

/// A join holds a whole batch beside its window, until the watermark that follows. With so many rows
/// it stays in the cache, and runs up to twice as fast as with 4,096.
const JOINED_ROWS: usize = 512;

pub struct Graph {
    /// The most rows to read at a time.
    pub most_rows: usize,
    /// Each comes after those that it reads, so a call borrows only the vertices after its own.
    vertices: Vec<Vertex>,
    /// For each source, the vertex of its scan.
    scans: Vec<usize>,
    /// For each source, the vertex of its gate, if the query waits on its time.
    gates: Vec<Option<usize>>,
    /// The vertices that have state.
    keepers: Vec<Keeper>,
    /// It is made with the first station.
    bell: Option<Bell>,
}

/// The ways out of a graph.
pub struct Exits<'a> {
    pub outlets: Outlets<'a>,
    pub ledger: Ledger<'a>,
    pub scales: Scales,
    pub watch: Option<&'a mut dyn Watch>,
    /// The last stage whose work has failed. Those that called it have failed with it.
    pub failed: Option<usize>,
    pub cause: Cause,
    pub team: Option<Team<'a>>,
}

impl<'a> Exits<'a> {
    pub fn team(&mut self) -> &mut Team<'a> {
        self.team.as_mut().expect("only a worker of a cluster asks")
    }
}

/// What a stage has done.
#[derive(Clone, Copy, Debug, Default)]
pub struct StageCounts {
    /// The rows that it has given.
    pub rows_out: u64,
    /// What its operator has met. A superbox tells as `held` the rows that are on their way.
    pub effort: Effort,
}

struct Vertex {
    work: Work,
    /// Where its rows leave the graph, if they do.
    outlet: Option<usize>,
    /// Whether its operator gathers rounds of input for several threads.
    is_partitioned: bool,
    readers: Vec<Edge>,
    rows_out: u64,
}

enum Work {
    Scan,
    /// It hands its input to its outlet.
    Write,
    Gate(Gate),
    Exchange,
    Operator(Box<dyn Operator>),
    Station(Station),
}

#[derive(Clone, Copy)]
struct Edge {
    /// The vertices that lie between the writer and the reader.
    skip: usize,
    /// Which of the reader's inputs this is.
    input: usize,
}

impl Graph {
    /// Starts the stages. Sources are numbered in the order of their scans.
    pub fn new(stages: Vec<Stage>, access: Access, outlets: &Outlets) -> Result<Self> {
        let ((vertices, scans, gates, bell), keepers) = (Default::default(), Keeper::all(&stages));
        let batch_rows = access.settings.batch_rows;
        let joins = |it: &Stage| matches!(&it.site, Site::Host { node, .. } if matches!(node.op, Op::Join(_)));
        let most_rows =
            batch_rows.min(if stages.iter().any(joins) { JOINED_ROWS } else { usize::MAX });
        let mut graph = Self { most_rows, vertices, scans, gates, keepers, bell };
        // For each stage, the source from which its first input descends.
        let mut origins = Vec::new();
        for (index, Stage { inputs, site, .. }) in stages.into_iter().enumerate() {
            for (input, &writer) in inputs.iter().enumerate() {
                let skip = index - writer - 1;
                graph.vertices[writer].readers.push(Edge { skip, input });
            }
            let source = inputs.first().map_or(graph.scans.len(), |&at| origins[at]);
            origins.push(source);
            let shared = match (&site, access.crew) {
                (Site::Host { node, .. }, Some(crew)) => Partitioned::start(node, batch_rows, crew),
                _ => None,
            };
            let is_partitioned = shared.is_some();
            let work = match shared {
                Some(operator) => Work::Operator(operator),
                None => Work::new(site, source, access, &mut graph.bell)?,
            };
            match work {
                Work::Scan => {
                    graph.scans.push(index);
                    graph.gates.push(None);
                }
                Work::Gate(_) => graph.gates[source] = Some(index),
                Work::Write | Work::Exchange | Work::Operator(_) | Work::Station(_) => {}
            }
            let (outlet, readers) = (outlets.of_stage(index), Vec::new());
            graph.vertices.push(Vertex { work, outlet, is_partitioned, readers, rows_out: 0 });
        }
        Ok(graph)
    }

    /// Where a source's rows go.
    pub fn scan<'a, 'e>(&'a mut self, source: usize, exits: &'a mut Exits<'e>) -> Fanout<'a, 'e> {
        enter(&mut self.vertices, 0, self.scans[source], exits).1
    }

    /// A source's gate, if the query waits on its time.
    pub fn gate(&mut self, source: usize) -> Option<&mut Gate> {
        match &mut self.vertices[self.gates[source]?].work {
            Work::Gate(gate) => Some(gate),
            _ => None,
        }
    }

    /// Sends on the watermark of a source's gate, if it has one and that has moved.
    pub fn send_watermark(&mut self, source: usize, exits: &mut Exits<'_>) -> Result<()> {
        match self.gates[source].zip(self.gate(source).and_then(Gate::advance)) {
            Some((at, watermark)) => enter(&mut self.vertices, 0, at, exits).1.watermark(watermark),
            None => Ok(()),
        }
    }

    pub fn counts(&self) -> Vec<StageCounts> {
        let counts = |Vertex { work, rows_out, .. }: &Vertex| StageCounts {
            rows_out: *rows_out,
            effort: match work {
                Work::Operator(operator) => operator.effort(),
                _ => Effort::default(),
            },
        };
        self.vertices.iter().map(counts).collect()
    }

    /// Settles every operator, from the sources down.
    pub fn settle(&mut self, exits: &mut Exits<'_>) -> Result<()> {
        (0..self.vertices.len()).try_for_each(|index| self.settle_one(index, exits))
    }

    /// The same, but that it waits for no station.
    pub fn hasten(&mut self, exits: &mut Exits<'_>) -> Result<()> {
        (0..self.vertices.len()).try_for_each(|index| match self.vertices[index].work {
            Work::Station(_) => Ok(()),
            _ => self.settle_one(index, exits),
        })
    }

    /// After a failure, gives what one thread would have given by then, as far as that is sound.
    pub fn salvage(&mut self, exits: &mut Exits<'_>) {
        for index in 0..self.vertices.len() {
            if self.vertices[index].is_partitioned && exits.failed.is_some_and(|it| it < index) {
                // The first failure is the one to report.
                let _ = self.settle_one(index, exits);
            }
        }
    }

    fn settle_one(&mut self, index: usize, exits: &mut Exits<'_>) -> Result<()> {
        match enter(&mut self.vertices, 0, index, exits) {
            (Work::Operator(operator), mut out) => out.watched(0, |out| operator.settle(out)),
            (Work::Station(station), mut out) => out.watched(0, |out| station.pass_on(0, out)),
            _ => Ok(()),
        }
    }
}

impl Work {
    fn new(site: Site, source: usize, access: Access, bell: &mut Option<Bell>) -> Result<Self> {
        let batch_rows = access.settings.batch_rows;
        let node = match site {
            Site::Device(superbox) => return Ok(Self::Operator(superbox.start(batch_rows))),
            Site::Host { node, .. } => node,
        };
        Ok(match &node.op {
            Op::Scan(_) => Self::Scan,
            Op::Write(_) => Self::Write,
            Op::Exchange(_) => Self::Exchange,
            Op::Watermark(table) => Self::Gate(Gate::new(source, table)),
            Op::Block(block) => {
                match natives::required(access.natives, &block.name)?.block(block, &node)? {
                    Native::Inline(operator) => Self::Operator(operator),
                    Native::Aside(operator) => {
                        let bell = bell.insert(bell.clone().map_or_else(Bell::new, Ok)?);
                        let lane = access.timeline.lane(&block.name, bell.clone())?;
                        let timeline = Arc::clone(access.timeline);
                        Self::Station(Station::new(&block.name, operator, lane, timeline))
                    }
                }
            }
            _ => {
                let operator = symbiote_operators::build(&node, batch_rows);
                Self::Operator(operator.expect("every other node has a software operator"))
            }
        })
    }
}
