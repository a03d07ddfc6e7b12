//! Runs a query as one worker of a cluster: take what has come, read a batch, and keep in touch.

use std::ops::ControlFlow;

use symbiote_model::{Error, Result, Stored};

use super::Engine;
use crate::graph::Exits;
use crate::inlet::Inlet;
use crate::pipeline::Reach;
use crate::schedule::Action;
use crate::team::{Note, Pause, Standing, Team};

impl<'a> Engine<'a> {
    pub(super) fn team(&mut self) -> &mut Team<'a> {
        self.exits.team()
    }

    pub(super) fn follows(&self) -> bool {
        self.exits.team.as_ref().is_some_and(|team| !team.leads())
    }

    /// As [`Engine::run_while`]. Only the leader ends the outputs, and knows whether all is well.
    pub(super) fn run_together(
        &mut self,
        goes_on: &mut dyn FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<()> {
        let drained = self.drain_together(goes_on);
        if self.follows() {
            // The leader is to have its last counts and rejected rows, even after a failure.
            let announced = self.announce();
            return drained
                .and(announced)
                .and_then(|()| self.await_note(|it| matches!(it, Note::End).then_some(())));
        }
        let heard = self.heed();
        self.end(drained.and_then(|it| heard.map(|_| it)))
            .map(|()| self.team().tell_all(&Note::End))
    }

    /// Works until the leader has called the last pause. Says whether that was for a stop.
    fn drain_together(
        &mut self,
        goes_on: &mut dyn FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        loop {
            self.work()?;
            if goes_on(self).is_break() {
                self.team().halt.get_or_insert(Error::Stopped);
            }
            let called = match self.heed()? {
                Some(Note::Pause(pause)) => Some(pause),
                _ => self.due_pause(),
            };
            let Some(pause) = called else { continue };
            self.pause(pause)?;
            if pause.is_last {
                self.warn_of_stop();
                return match self.halt().filter(|_| !self.follows()) {
                    Some(Error::Stopped) => Ok(ControlFlow::Break(())),
                    Some(failure) if !self.has_ended() => Err(failure),
                    _ => Ok(ControlFlow::Continue(())),
                };
            }
        }
    }

    /// Takes what the others have sent, and then reads a batch or waits.
    fn work(&mut self) -> Result<()> {
        if self.team().has_been_quiet() {
            self.announce()?;
            self.team().pump()?;
        }
        self.pipeline.graph.receive(&mut self.exits)?;
        let (position, action) = (self.pipeline.schedule.position(), self.pipeline.schedule.next());
        let (source, is_live) = match action {
            Action::Read(source) => (source, self.pipeline.inlets[source].is_live()),
            Action::Wait { sources, .. } => return self.idle(&sources),
            Action::Stop => return self.idle(&[]),
        };
        if !self.team().may_read(is_live) {
            return self.idle(&[]);
        }
        let given = self.team().peers.traffic().given;
        match self.read(source, self.settings.batch_rows) {
            // The operators are sound, so the rows before the bad one still get their results.
            Err(failure @ Error::Input(_)) => {
                self.team().halt = Some(self.team().peers.located(failure))
            }
            read => {
                let (rows, bytes) = (read?, self.team().peers.traffic().given - given);
                if rows > 0 {
                    self.team().has_read(position, bytes);
                }
            }
        }
        Ok(())
    }

    /// Sleeps until one of these sources or another worker has something.
    fn idle(&mut self, sources: &[usize]) -> Result<()> {
        // Hastening makes a superbox take rows out of step, which costs the fabric its memory.
        if self.team().is_live { self.hasten() } else { self.flush() }?;
        self.team().is_idle = true;
        self.team().hold_back();
        self.announce()?;
        self.team().pump()?;
        if self.team().take_news() || self.due_pause().is_some() {
            self.pipeline.schedule.retry_dry();
            return Ok(());
        }
        self.sleep(sources, None)
    }

    /// Tells the others how this worker stands, after the rows that it has rejected.
    pub(super) fn announce(&mut self) -> Result<()> {
        let rejects = self.exits.ledger.take_rejects()?;
        if !rejects.is_empty() {
            self.team().tell(0, &Note::Rejects(Stored(rejects)));
        }
        let standing = Standing {
            position: self.pipeline.schedule.position(),
            is_idle: self.team().is_idle,
            wants_checkpoint: self.pipeline.inlets.iter().any(Inlet::wants_checkpoint),
            halt: self.team().halt.clone(),
            reaches: self.pipeline.reaches(),
            summaries: self.exits.ledger.summaries(),
        };
        self.team().announce(standing);
        Ok(())
    }

    /// Deals with the notes that have come, up to the first that calls for more than noting.
    pub(super) fn heed(&mut self) -> Result<Option<Note>> {
        while let Some((from, note)) = self.team().hear()? {
            match note {
                Note::Standing(standing) => self.note_standing(from, standing),
                Note::Rejects(lines) => self.exits.ledger.add_rejects(&lines.0)?,
                Note::Part(part) => self.team().parts[from] = Some(part),
                order => return Ok(Some(order)),
            }
        }
        Ok(None)
    }

    pub(super) fn await_note<T>(&mut self, wanted: impl Fn(Note) -> Option<T>) -> Result<T> {
        loop {
            match self.heed()? {
                Some(note) => return wanted(note).ok_or_else(out_of_turn),
                None => self.team().wait()?,
            }
        }
    }

    fn note_standing(&mut self, from: usize, standing: Standing) {
        let Exits { team: Some(team), ledger, .. } = &mut self.exits else { return };
        if team.standings[from].as_ref().is_none_or(|last| standing.has_read_since(last)) {
            self.checkpointer.iter_mut().for_each(|it| it.cadence.changed());
        }
        team.standings[from] = Some(standing);
        let sources = 0..team.readers.len();
        let reach = |source| Reach::of_all(team.others().map(|it| it.reaches[source]));
        self.pipeline.hear_of_others(sources.map(reach).collect());
        if team.leads() {
            ledger.hear_of_others(team.others().map(|it| &*it.summaries));
        }
    }

    /// A stop is no failure, but the leader's user has not asked for it.
    fn warn_of_stop(&mut self) {
        let Exits { team: Some(team), ledger, .. } = &mut self.exits else { return };
        let is_stopped = |it: &Standing| matches!(it.halt, Some(Error::Stopped));
        let first = team.standings.iter().position(|it| it.as_ref().is_some_and(is_stopped));
        if let Some(process) = first.filter(|_| team.leads() && team.halt.is_none()) {
            ledger.warn(&format!("process {process} was told to stop, so the query stops"));
        }
    }

    /// The pause that the leader calls now, if any.
    fn due_pause(&self) -> Option<Pause> {
        let team = self.exits.team.as_ref().filter(|team| team.leads())?;
        let (halt, checkpointer) = (self.halt(), self.checkpointer.as_ref());
        if self.has_ended() || halt.is_some() {
            let is_sound = self.has_ended() || matches!(halt, Some(Error::Stopped));
            return Some(Pause { saves: is_sound && checkpointer.is_some(), is_last: true });
        }
        let is_wanted = self.pipeline.inlets.iter().any(Inlet::wants_checkpoint)
            || team.others().any(|other| other.wants_checkpoint);
        let is_due = checkpointer?.cadence.left().is_some_and(|left| left.is_zero());
        (is_due || is_wanted).then_some(Pause { saves: true, is_last: false })
    }

    /// Why some worker reads no more. A failure counts before a stop.
    pub(super) fn halt(&self) -> Option<Error> {
        let team = self.exits.team.as_ref()?;
        let halts = team.halt.iter().chain(team.others().flat_map(|other| &other.halt));
        halts.min_by_key(|halt| matches!(halt, Error::Stopped)).cloned()
    }
}

fn out_of_turn() -> Error {
    Error::Cluster("process 0 has sent a note out of turn".into())
}
