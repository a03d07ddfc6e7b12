//! The sources and operators of a query: all that is built anew when it leaves a failed device.

mod timeout;

pub use timeout::Reach;

use std::sync::Arc;

use symbiote_connect::Poll;
use symbiote_fragment::States;
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{Downstream, Location, Result, Table, Watermark};

use crate::checkpoint::SourceState;
use crate::graph::{Exits, Graph};
use crate::horizon::Horizon;
use crate::inlet::{Access, Inlet, Portion};
use crate::schedule::Schedule;

pub struct Pipeline {
    /// The sources, numbered as in the schedule, the graph and the ledger.
    pub inlets: Vec<Inlet>,
    pub schedule: Schedule,
    pub graph: Graph,
    /// The last that each source has sent.
    pub watermarks: Vec<Option<i64>>,
    /// One for each source that can time out while the query waits on it.
    horizons: Vec<Option<Horizon>>,
    /// How far each source has come on the other workers of a cluster.
    elsewhere: Vec<Reach>,
}

/// Opens a plan's sources, where a checkpoint left them if there is one.
///
/// A worker of a cluster has a portion of each. With none, all of every table is read.
pub fn open_inlets(
    plan: &Plan,
    access: Access,
    portions: &[Portion],
    from: Option<&[SourceState]>,
) -> Result<Vec<Inlet>> {
    let open = |(source, table): (usize, &Arc<Table>)| {
        let (bookmark, portion) = (from.map(|it| &it[source].bookmark), portions.get(source));
        Inlet::open(
            table,
            waits_on(plan, table),
            access,
            portion.unwrap_or(&Portion::All),
            bookmark,
        )
    };
    plan.scanned().enumerate().map(open).collect()
}

/// Whether a plan waits on a table's time.
pub fn waits_on(plan: &Plan, table: &Arc<Table>) -> bool {
    plan.nodes.iter().any(|node| matches!(&node.op, Op::Watermark(it) if it == table))
}

impl Pipeline {
    pub fn new(plan: &Plan, inlets: Vec<Inlet>, mut graph: Graph) -> Self {
        let mut schedule = Schedule::new(inlets.iter().map(Inlet::is_live));
        schedule.put_first(|source| inlets[source].table().reading.is_first);
        schedule.never_await(|source| {
            let table = inlets[source].table();
            // It tells neither how far it has come, nor ever that it has ended.
            let is_timeless = table.is_link() && table.event_time.is_none() && table.never_ends();
            table.reading.is_circular || is_timeless || table.location == Location::Violations
        });
        schedule.has_grace = plan.timing.deadline.is_none()
            && !inlets.iter().any(|inlet| inlet.table().reading.is_paced);
        let horizon = |(source, inlet): (usize, &Inlet)| {
            let Table { event_time, reading, .. } = **inlet.table();
            let may_rest = event_time.and(reading.timeout).is_some() || inlet.is_shared_topic();
            graph.gate(source).filter(|_| may_rest).map(|_| Horizon::of(plan, source))
        };
        let horizons = inlets.iter().enumerate().map(horizon).collect();
        let (watermarks, elsewhere) = (vec![None; inlets.len()], vec![Reach::NONE; inlets.len()]);
        Self { watermarks, inlets, schedule, graph, horizons, elsewhere }
    }

    /// Makes it one of several workers, which have yet to say how far they have come.
    pub fn join_others(&mut self) {
        // Their news would end every wait before the grace did.
        self.schedule.has_grace = false;
        self.elsewhere.fill(Reach::START);
    }

    /// Gives the operators their state, and then tells them how far each source had come.
    pub fn restore(
        &mut self,
        operators: States,
        sources: &[SourceState],
        exits: &mut Exits,
    ) -> Result<()> {
        self.graph.restore(operators, exits)?;
        for (source, SourceState { clock, .. }) in sources.iter().enumerate() {
            if let Some((gate, clock)) = self.graph.gate(source).zip(clock.as_ref()) {
                gate.clock = clock.clone();
            }
            self.announce(source, exits)?;
        }
        self.announce_ends(exits)
    }

    /// Tells the operators of each source that had ended before this run, or that is read elsewhere.
    pub fn announce_ends(&mut self, exits: &mut Exits) -> Result<()> {
        let ended =
            Vec::from_iter((0..self.inlets.len()).filter(|&it| self.inlets[it].has_ended()));
        ended.into_iter().try_for_each(|source| self.end(source, exits))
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
            self.schedule.retry_dry();
            return Ok(true);
        }
        let has_moved = self.follow(source);
        let has_moved = self.heed_silence(source, is_pending) || has_moved;
        if has_moved {
            // A source that has timed out follows this one.
            self.schedule.retry_dry();
        }
        self.announce(source, exits).map(|()| has_moved || !is_pending)
    }

    /// Moves the gate of a source of messages as far as that has come. Says whether it has moved.
    fn follow(&mut self, source: usize) -> bool {
        let (inlet, Some(gate)) = (&self.inlets[source], self.graph.gate(source)) else {
            return false;
        };
        match inlet.promise() {
            // The next read finds the end.
            Some(promise) => promise != Watermark::END && gate.skip_to(promise),
            None => inlet.awaited_partitions().is_some_and(|it| gate.reach_least_of(it)),
        }
    }

    /// Tells everyone how far a source has come.
    fn announce(&mut self, source: usize, exits: &mut Exits) -> Result<()> {
        let Some(gate) = self.graph.gate(source) else { return Ok(()) };
        // Violations stay at the front, or the overload that they tell of would keep them waiting.
        if self.inlets[source].table().location != Location::Violations {
            self.schedule.moved(source, gate.time());
        }
        self.watermarks[source] = gate.time().map(|_| gate.watermark().time());
        self.graph.send_watermark(source, exits)
    }

    fn end(&mut self, source: usize, exits: &mut Exits) -> Result<()> {
        self.schedule.ended(source);
        self.graph.scan(source, exits).watermark(Watermark::END)
    }
}
