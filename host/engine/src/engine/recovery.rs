//! Takes checkpoints, and goes back to the last one when the device fails.

use std::time::{Duration, Instant};

use symbiote_model::plan::{Op, Plan, Shed};
use symbiote_model::{Error, Result, Stored};
use symbiote_offload::place;
use symbiote_video::Vision;

use super::Engine;
use crate::Recovery;
use crate::checkpoint::{Cadence, Checkpoint, Folder, Signature, SourceState, seal, unseal};
use crate::graph::{Exits, Graph};
use crate::inlet::{Access, Inlet};
use crate::pipeline::{Pipeline, open_inlets};
use crate::scales::Scales;

/// Rows that the device gave and that have not come again by then never will, as when a timeout
/// cut their window short. Checkpoints wait no longer for them.
const LONGEST_ECHO: Duration = Duration::from_secs(10);

/// What a query with a [`Recovery`] has.
pub struct Checkpointer {
    pub folder: Folder,
    signature: Signature,
    pub cadence: Cadence,
    pub failover: Option<Failover>,
}

pub struct Failover {
    pub cause: String,
    /// The rows that had been read by then.
    rows: u64,
    /// When software had read as many.
    caught_up: Option<Instant>,
}

impl Checkpointer {
    /// Opens the folder, and finds the checkpoint from which to resume.
    pub fn open(
        recovery: &Recovery,
        plan: &Plan,
        records_rejects: bool,
        warn: &mut dyn FnMut(&str),
    ) -> Result<(Self, Option<Checkpoint>)> {
        let mut folder = Folder::open(&recovery.folder)?;
        let signature = Signature::new(&recovery.script, records_rejects);
        let checkpoint = folder.newest(warn)?;
        checkpoint.iter().try_for_each(|it| signature.check(it.signature, &folder))?;
        if checkpoint.as_ref().is_some_and(|it| it.sources.len() != plan.scanned().count()) {
            return Err(Stored::misfit());
        }
        let cadence = Cadence::new(recovery.every);
        Ok((Self { folder, signature, cadence, failover: None }, checkpoint))
    }
}

impl Failover {
    fn has_waited_enough(&mut self, rows_read: u64) -> bool {
        rows_read >= self.rows
            && self.caught_up.get_or_insert_with(Instant::now).elapsed() >= LONGEST_ECHO
    }
}

impl Engine<'_> {
    /// Goes on from a checkpoint, or else takes the first, so that there is always one to go back
    /// to.
    pub(super) fn resume(&mut self, checkpoint: Option<&Checkpoint>) -> Result<()> {
        let Some(checkpoint) = checkpoint else { return self.checkpoint() };
        self.exits.ledger.restore(checkpoint.sources.iter().map(|source| &source.tally));
        self.warn_if_ended(checkpoint);
        self.keeper.resume(&self.exits);
        let states = match &mut self.keeper.shedding {
            None => unseal(&self.plan, &checkpoint.operators)?,
            Some(shedding) => {
                let (operators, sheds): (Stored, Stored) = checkpoint.operators.read()?;
                shedding.restore(&sheds, &mut self.pipeline.graph, &mut self.exits)?;
                unseal(&self.plan, &operators)?
            }
        };
        self.pipeline.restore(states, &checkpoint.sources, &mut self.exits)
    }

    pub(super) fn warn_if_ended(&mut self, checkpoint: &Checkpoint) {
        if checkpoint.outlets.iter().all(|mark| mark.has_ended) {
            self.exits.ledger.warn(
                "the query had ended by its last checkpoint, so it gives no more rows\n  \
                 help: to run it again, remove its state",
            );
        }
    }

    pub(super) fn checkpoint_if_due(&mut self) -> Result<()> {
        let (Exits { outlets, ledger, .. }, checkpointer) = (&self.exits, &mut self.checkpointer);
        let is_due = match checkpointer {
            None => false,
            // A checkpoint would forget the rows that must not be given again.
            Some(Checkpointer { failover: Some(failover), .. }) if outlets.await_echo() => {
                failover.has_waited_enough(ledger.progress().rows)
            }
            Some(_) if self.links.is_some_and(|links| links.wants_checkpoint()) => true,
            Some(it) => it.cadence.left() == Some(Duration::ZERO) || outlets.remember_much(),
        };
        if is_due { self.checkpoint() } else { Ok(()) }
    }

    /// Takes the checkpoint that a source wants, unless software has yet to catch up.
    pub(super) fn checkpoint_on_request(&mut self, source: usize) -> Result<()> {
        let Exits { outlets, team, .. } = &self.exits;
        // In a cluster the leader hears of the wish, and calls a pause.
        if self.checkpointer.is_none() || outlets.await_echo() || team.is_some() {
            return Ok(());
        }
        self.checkpoint()?;
        if self.pipeline.inlets[source].wants_checkpoint() {
            self.pipeline.schedule.retry_dry();
        }
        Ok(())
    }

    /// The time until a checkpoint is due.
    pub(super) fn until_checkpoint(&self) -> Option<Duration> {
        self.checkpointer.as_ref().filter(|_| !self.exits.outlets.await_echo())?.cadence.left()
    }

    /// Takes a checkpoint unless the last one holds everything, or software has yet to catch up.
    pub(super) fn checkpoint_at_stop(&mut self) -> Result<()> {
        let is_catching_up = self.exits.outlets.await_echo() && !self.has_ended();
        match &self.checkpointer {
            Some(checkpointer) if checkpointer.cadence.has_changed() && !is_catching_up => {
                self.checkpoint()
            }
            _ => Ok(()),
        }
    }

    fn checkpoint(&mut self) -> Result<()> {
        if self.checkpointer.is_none() {
            return Ok(());
        }
        let (start, graph) = (Instant::now(), &mut self.pipeline.graph);
        // Saving lets out the last rows, so the sinks come after it.
        let mut operators = seal(&self.plan, graph.save(&mut self.exits)?);
        if let Some(shedding) = &self.keeper.shedding {
            operators = Stored::of(&(operators, shedding.save(graph)));
        }
        let sources = self.source_states()?;
        self.store(operators, sources, start)
    }

    pub(super) fn source_states(&mut self) -> Result<Vec<SourceState>> {
        let Pipeline { inlets, graph, .. } = &mut self.pipeline;
        let state = |(source, inlet): (usize, &mut Inlet)| {
            Ok(SourceState {
                bookmark: inlet.bookmark()?,
                clock: graph.gate(source).map(|gate| gate.clock.clone()),
                tally: self.exits.ledger.tally(source),
            })
        };
        inlets.iter_mut().enumerate().map(state).collect()
    }

    /// Secures the sinks, and writes the checkpoint for which the query has paused since `start`.
    pub(super) fn store(
        &mut self,
        operators: Stored,
        sources: Vec<SourceState>,
        start: Instant,
    ) -> Result<()> {
        let Some(checkpointer) = &mut self.checkpointer else { return Ok(()) };
        let (outlets, rejects) = (self.exits.outlets.secure()?, self.exits.ledger.secure()?);
        let signature = checkpointer.signature;
        let bytes = checkpointer.folder.add(&Checkpoint {
            signature,
            sources,
            operators,
            outlets,
            rejects,
        })?;
        checkpointer.cadence.took(start, bytes);
        self.pipeline.inlets.iter_mut().for_each(Inlet::checkpointed);
        self.exits.outlets.checkpointed()
    }

    /// If the device has failed, goes back to the last checkpoint and starts again in software.
    pub(super) fn survive(&mut self, failure: Error) -> Result<()> {
        let (Error::Device(cause), Some(checkpointer)) = (&failure, &mut self.checkpointer) else {
            return Err(failure);
        };
        let sums = |op: &Op| {
            matches!(op, Op::Aggregate(_) | Op::Totals(_) | Op::Sessions(_) | Op::Over(_))
        };
        let by_chance = |op: &Op| matches!(op, Op::Shed(Shed::Random | Shed::Priority(_)));
        let has = |is: &dyn Fn(&Op) -> bool| self.plan.nodes.iter().any(|node| is(&node.op));
        // Other rows would be shed the second time, so a sum would come again with another value.
        let repeats = !(has(&sums) && has(&by_chance));
        let has_rows = self.pipeline.inlets.iter().all(Inlet::can_go_back);
        if !(repeats && has_rows && self.exits.outlets.go_back(has(&sums))) {
            return Err(failure);
        }
        let cause = cause.lines().next().unwrap_or_default().to_owned();
        self.exits.ledger.warn(&format!("{cause}; the query goes on in software"));
        self.exits.watch.iter_mut().for_each(|watch| watch.fail_over(&cause));
        let rows = self.exits.ledger.progress().rows;
        checkpointer.failover = Some(Failover { cause, rows, caught_up: None });

        let checkpoint = checkpointer.folder.last()?;
        let stages = place(&self.plan, None).stages;
        self.exits.outlets.attach(&stages);
        self.exits.scales = Scales::new(self.settings.max_state_bytes, &stages);
        self.exits.failed = None;
        self.keeper.attach(&self.plan, &stages);
        // A broker takes one connection of a client at a time.
        self.pipeline.inlets.clear();
        self.settings.vision = Vision::TWIN;
        let access = Access {
            settings: &self.settings,
            crew: self.crew.as_ref(),
            streams: self.streams,
            links: self.links,
            samples: None,
            natives: self.natives,
            timeline: &self.keeper.timeline,
            violations: &self.keeper.violations,
            identity: Some(checkpointer.folder.identity()),
        };
        let inlets =
            open_inlets(&self.plan, access, &[], checkpoint.as_ref().map(|it| &*it.sources))?;
        let graph = Graph::new(stages, access, &self.exits.outlets)?;
        self.pipeline = Pipeline::new(&self.plan, inlets, graph);
        self.resume(checkpoint.as_ref())
    }
}
