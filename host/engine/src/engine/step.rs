//! One step of a query: read a batch and push it through, or wait.

use std::time::Duration;

use symbiote_connect::Poll;
use symbiote_model::Result;

use super::Engine;
use crate::inlet::Inlet;
use crate::schedule::Action;

/// The longest wait for input, after which the caller may stop the query.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

impl Engine<'_> {
    /// Reads a batch of up to `rows` and pushes it through, or waits for input.
    ///
    /// Gives the rows that it pushed, or `None` once no more are needed or there are none.
    pub fn step(&mut self, rows: usize) -> Result<Option<usize>> {
        if self.pipeline.graph.collect(&mut self.exits)? {
            self.hasten()?;
            self.keeper.review(&mut self.pipeline, &mut self.exits, false);
        }
        let read = match self.pipeline.schedule.next() {
            _ if self.has_ended() => return Ok(None),
            Action::Read(source) => self.read(source, rows)?,
            Action::Wait { sources, timeout } => self.wait(&sources, timeout).map(|()| 0)?,
            Action::Stop => return Ok(None),
        };
        self.keeper.review(&mut self.pipeline, &mut self.exits, false);
        Ok(Some(read))
    }

    /// Gives out every result that the rows read so far allow.
    pub fn settle(&mut self) -> Result<()> {
        self.pipeline.graph.settle(&mut self.exits)?;
        self.flush()
    }

    /// The same, but for those that blocks on other threads are still working on.
    pub(super) fn hasten(&mut self) -> Result<()> {
        self.pipeline.graph.hasten(&mut self.exits)?;
        self.flush()
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.exits.outlets.each(|sink| sink.flush())?;
        self.exits.ledger.flush()
    }

    pub(super) fn read(&mut self, source: usize, rows: usize) -> Result<usize> {
        let rows = rows.clamp(1, self.pipeline.graph.most_rows);
        let Some(rows) = self.keeper.allowance(source, rows, &mut self.pipeline, &self.exits)
        else {
            self.pipeline.schedule.ran_dry(source);
            return Ok(0);
        };
        let asked = self.keeper.timeline.now();
        let poll = match self.pipeline.read(source, rows, &mut self.exits) {
            Ok(poll) => poll,
            Err(failure) => {
                // What the rows before a bad one give must not depend on what is still in flight.
                self.settle()?;
                return if self.has_ended() { Ok(0) } else { Err(failure) };
            }
        };
        let Poll::Rows(batch) = &poll else {
            self.keeper.found_dry(source);
            // Its watermark may move, and shedding counts on the results of that being out.
            let hastens = self.keeper.shedding.is_some();
            return self.push(source, poll, hastens).and_then(|()| self.oblige(source)).map(|()| 0);
        };
        let Self { keeper, pipeline, exits, .. } = self;
        let passage = keeper.admit(source, batch, (rows, asked), pipeline, exits);
        let (read, steered) = (batch.len(), keeper.shed(&passage, batch, pipeline, exits));
        // More may well have come by now, but the engine has the time to give these first.
        let inlet = &pipeline.inlets[source];
        let is_short = (inlet.is_live() || inlet.video().is_some()) && (1..rows).contains(&read);
        let hastens = is_short || keeper.is_urgent(source);
        exits.outlets.stir(source);
        let pushed = steered.and_then(|()| self.push(source, poll, hastens));
        self.keeper.release(passage, &self.pipeline.graph, &mut self.exits);
        pushed.and_then(|()| self.oblige(source)).map(|()| read)
    }

    fn push(&mut self, source: usize, poll: Poll, hastens: bool) -> Result<()> {
        if self.pipeline.push(source, poll, &mut self.exits)? {
            self.checkpointer.iter_mut().for_each(|checkpointer| checkpointer.cadence.changed());
        }
        if hastens {
            self.hasten()?;
        }
        self.exits.outlets.each(|sink| sink.advance())
    }

    fn oblige(&mut self, source: usize) -> Result<()> {
        if self.pipeline.inlets[source].wants_checkpoint() {
            self.checkpoint_on_request(source)?;
        }
        Ok(())
    }

    fn wait(&mut self, sources: &[usize], timeout: Option<Duration>) -> Result<()> {
        self.hasten()?;
        if self.has_ended() { Ok(()) } else { self.sleep(sources, timeout) }
    }

    /// Sleeps until one of these sources has input, is due or may time out, or until a station or
    /// another worker has news.
    pub(super) fn sleep(&mut self, sources: &[usize], timeout: Option<Duration>) -> Result<()> {
        let (keeper, pipeline, now) = (&self.keeper, &self.pipeline, self.keeper.timeline.now());
        let heeded = sources.iter().copied().filter(|&source| keeper.hold(source).is_none());
        let inlets = heeded.clone().map(|source| &pipeline.inlets[source]);
        let due = |inlet: &Inlet| match inlet.table().reading.is_paced {
            true => inlet.due(),
            false => Some(inlet.due()? + keeper.linger()),
        };
        let moments =
            sources.iter().filter_map(|&it| keeper.hold(it)).chain(inlets.clone().filter_map(due));
        let alarms =
            moments.map(|at| at.since(now)).chain(inlets.clone().filter_map(Inlet::patience));
        let limits = timeout.into_iter().chain(self.until_checkpoint());
        let limits = limits.chain(keeper.next_review().map(|at| at.since(now)));
        let longest = limits.fold(LONGEST_WAIT, Duration::min);
        let alarm = alarms.min().filter(|alarm| *alarm <= longest);
        let bell = self.exits.team.as_ref().map(|team| team.peers.bell()).or(pipeline.graph.bell());
        let listen = |time| Inlet::wait_for_any(inlets.clone(), bell, time);
        // What is there already has come at some time since the source ran dry, and not just now.
        if self.plan.timing.deadline.is_some() && listen(Duration::ZERO)? {
            self.pipeline.schedule.waited(true);
            return Ok(());
        }
        let has_input = keeper.timeline.wait(alarm.unwrap_or(longest), &listen)?;

        let heeded: Vec<_> = heeded.collect();
        heeded.into_iter().for_each(|source| self.keeper.found_dry(source));
        // A link may have told of another pace meanwhile.
        let is_held = sources.iter().any(|&source| self.keeper.hold(source).is_some());
        self.pipeline.schedule.waited(has_input || alarm.is_some() || is_held);
        Ok(())
    }
}
