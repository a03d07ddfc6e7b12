//! The sources and operators of a query: all that is built anew when it leaves a failed device.

use std::sync::Arc;
use std::time::Duration;

use symbiote_connect::Poll;
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{Downstream, Result, Table, Watermark};

use crate::checkpoint::{Checkpoint, SourceState};
use crate::graph::{Exits, Graph};
use crate::horizon::Horizon;
use crate::inlet::{Access, Inlet};
use crate::schedule::Schedule;

pub struct Pipeline {
    /// The sources, numbered as in the schedule, the graph and the ledger.
    pub inlets: Vec<Inlet>,
    pub schedule: Schedule,
    pub graph: Graph,
    /// The last that each source has sent.
    pub watermarks: Vec<Option<i64>>,
    /// Each source that can time out while the query waits on it.
    horizons: Vec<(usize, Horizon)>,
}

/// Opens a plan's sources, where a checkpoint left them if there is one.
pub fn open_inlets(plan: &Plan, access: Access, from: Option<&Checkpoint>) -> Result<Vec<Inlet>> {
    let open = |(source, table): (usize, &Arc<Table>)| {
        let waits =
            plan.nodes.iter().any(|node| matches!(&node.op, Op::Watermark(it) if it == table));
        Inlet::open(table, waits, access, from.map(|it| &it.sources[source].bookmark))
    };
    plan.scanned().enumerate().map(open).collect()
}

impl Pipeline {
    pub fn new(plan: &Plan, inlets: Vec<Inlet>, mut graph: Graph) -> Self {
        let mut schedule = Schedule::new(inlets.iter().map(Inlet::is_live));
        schedule.put_first(|source| inlets[source].table().reading.is_first);
        let can_time_out = |&source: &usize| {
            inlets[source].table().reading.timeout.is_some() && graph.gate(source).is_some()
        };
        let sources = (0..inlets.len()).filter(can_time_out);
        let horizons = sources.map(|source| (source, Horizon::of(plan, source))).collect();
        Self { watermarks: vec![None; inlets.len()], inlets, schedule, graph, horizons }
    }

    /// Gives the operators their state, and then tells them how far each source had come.
    pub fn restore(&mut self, checkpoint: &Checkpoint, exits: &mut Exits) -> Result<()> {
        self.graph.restore(&checkpoint.operators, exits)?;
        for (source, SourceState { clock, .. }) in checkpoint.sources.iter().enumerate() {
            if let Some((gate, clock)) = self.graph.gate(source).zip(clock.as_ref()) {
                gate.clock = clock.clone();
            }
            self.announce(source, exits)?;
            if self.inlets[source].has_ended() {
                self.end(source, exits)?;
            }
        }
        Ok(())
    }

    /// Reads a batch of a source. An error comes only after the rows before it.
    pub fn read(&mut self, source: usize, rows: usize, exits: &mut Exits) -> Result<Poll> {
        let inlet = &mut self.inlets[source];
        let mut out = self.graph.scan(source, exits);
        out.watched(0, |out| inlet.read(rows, &mut out.ledger().clerk(source)))
    }

    /// Pushes what a source gave through the operators. Says whether any state has changed.
    pub fn push(&mut self, source: usize, poll: Poll, exits: &mut Exits) -> Result<bool> {
        let is_pending = matches!(poll, Poll::Pending);
        match poll {
            Poll::Rows(batch) => {
                let turn = self.inlets[source].turn();
                self.graph.gate(source).into_iter().for_each(|gate| gate.turn = turn);
                self.graph.scan(source, exits).rows(Arc::new(batch))?;
                self.schedule.gave_rows(source);
            }
            Poll::Pending => self.schedule.ran_dry(source),
            Poll::End => self.end(source, exits)?,
        }
        if self.inlets[source].has_ended() {
            return self.pass_silent_sources(exits).map(|_| true);
        }
        let partitioned = self.graph.gate(source).zip(self.inlets[source].awaited_partitions());
        let has_moved = partitioned.is_some_and(|(gate, awaited)| gate.reach_least_of(awaited));
        self.announce(source, exits)?;
        Ok(self.pass_silent_sources(exits)? || has_moved || !is_pending)
    }

    /// Sleeps until one of these sources has input or may time out, or for `longest`.
    pub fn wait(&mut self, sources: &[usize], longest: Duration) -> Result<()> {
        let inlets = sources.iter().map(|&source| &self.inlets[source]);
        let patience = inlets.clone().filter_map(Inlet::patience).min().filter(|it| *it <= longest);
        let has_input = Inlet::wait_for_any(inlets, patience.unwrap_or(longest))?;
        self.schedule.waited(has_input || patience.is_some());
        Ok(())
    }

    /// Tells everyone how far a source has come.
    fn announce(&mut self, source: usize, exits: &mut Exits) -> Result<()> {
        let Some(gate) = self.graph.gate(source) else { return Ok(()) };
        self.schedule.moved(source, gate.time());
        self.watermarks[source] = gate.time().map(|_| gate.watermark().time());
        self.graph.send_watermark(source, exits)
    }

    fn end(&mut self, source: usize, exits: &mut Exits) -> Result<()> {
        self.schedule.ended(source);
        self.graph.scan(source, exits).watermark(Watermark::END)
    }

    /// Moves on the watermark of each source that has timed out, and says whether any has moved.
    fn pass_silent_sources(&mut self, exits: &mut Exits) -> Result<bool> {
        let mut has_moved = false;
        for index in 0..self.horizons.len() {
            let (source, inlet) = (self.horizons[index].0, &self.inlets[self.horizons[index].0]);
            let is_silent = inlet.has_timed_out() && !inlet.has_ended();
            self.schedule.set_timed_out(source, is_silent);
            if is_silent
                && let Some(target) = self.target(index)
                && self.graph.gate(source).is_some_and(|gate| gate.skip_to(target))
            {
                self.announce(source, exits)?;
                has_moved = true;
            }
        }
        Ok(has_moved)
    }

    /// A silent source follows the others that its rows meet. If those are silent too, or have
    /// ended, it goes just far enough to close what is open.
    fn target(&mut self, horizon: usize) -> Option<Watermark> {
        let (source, horizon) = &self.horizons[horizon];
        let (mut followed, mut latest) = (None, None);
        for &peer in horizon.peers.iter().chain([source]) {
            let Some(gate) = self.graph.gate(peer) else { continue };
            latest = latest.max(gate.latest());
            if !self.inlets[peer].has_timed_out() && !self.inlets[peer].has_ended() {
                followed = Some(gate.watermark().min(followed.unwrap_or(Watermark::END)));
            }
        }
        followed.or_else(|| Some(Watermark::at(horizon.after(latest?))))
    }
}
