//! A query's thread, from its start to its end.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use symbiote_connect::Overseer;
use symbiote_engine::{Engine, Outputs, Recovery, Settings, Surroundings, Watch};
use symbiote_model::plan::Plan;

use super::failure::{defect, interrupted};
use super::feeds::Feeds;
use super::gauge::Gauger;
use super::journal::RejectWriter;
use super::observer::Observer;
use super::results::{self, ResultSink};
use super::scheduler::Usher;
use super::spread::SENDING_CADENCE;
use super::{CHECKPOINTS, Document, Halt, Parts, Query};
use crate::folder::Folder;
use crate::graph::Setting;
use crate::policy::Policy;
use crate::stream::Hold;
use crate::{Device, Error, ErrorKind, Offload, QueryState, Result, Tempo, lock};

/// As much as a program's main thread has, on which the planner's limits count.
const STACK_BYTES: usize = 8 << 20;

/// What a query is given for one run.
pub struct Launch {
    pub device_name: String,
    pub device: Arc<dyn Device>,
    pub offload: Offload,
    pub policy: Arc<Policy>,
    pub state_bytes: u64,
    pub checkpoint_every: Duration,
    /// These keep the rows of its streams until it has opened them.
    pub holds: Vec<Hold>,
    /// The folder stays locked for as long as any thread may write to it.
    pub _folder: Arc<Folder>,
}

struct Run<'a> {
    query: &'a Arc<Query>,
    launch: Launch,
    /// Whoever waits for the start, until that has been answered.
    answer: Option<Sender<Result<()>>>,
}

pub fn spawn(query: Arc<Query>, launch: Launch, answer: Sender<Result<()>>) -> Result<()> {
    let thread = thread::Builder::new().name(query.name.clone()).stack_size(STACK_BYTES);
    let spawned = thread.spawn(move || {
        let mut run = Run { query: &query, launch, answer: Some(answer) };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| run.run()));
        run.end(outcome.unwrap_or_else(|panic| Err(defect(&*panic))));
    });
    let refused = |why| Error::new(ErrorKind::Unavailable, format!("cannot start a thread: {why}"));
    spawned.map(drop).map_err(refused)
}

impl Run<'_> {
    /// Gives the state in which the query rests, unless it fails.
    fn run(&mut self) -> Result<QueryState> {
        let (query, parts) = (self.query, self.query.parts()?);
        let has_ended = match parts.script.cleared(&self.launch.policy)? {
            Some(plan) => self.run_plan(&plan, parts)?,
            None => self.begin(None).map(|()| true)?,
        };
        lock(&query.life).has_ended_here = has_ended;
        if has_ended && query.await_finish() {
            return finish(parts);
        }
        query.failure(&lock(&query.life)).map_or(Ok(QueryState::Stopped), Err)
    }

    /// Says whether it has given all its rows, and has not been stopped before.
    fn run_plan(&mut self, plan: &Plan, parts: &Parts) -> Result<bool> {
        let query = self.query;
        let Document { starts, outset, .. } = lock(&query.life).document.clone();
        let Launch { device_name, device, offload, .. } = &self.launch;
        let mut warn = |warning: &str| query.warn(warning);
        let placement = device.place(plan, *offload, &mut warn);
        let text = format!("{placement}{}", device.explain_vision(plan));
        let setting = Setting::new(&parts.script, (device_name, &**device), *offload);
        let layout = setting.lay_out(&placement);
        let mut gauger = Gauger::new(query, plan, setting);

        let mut sink = ResultSink::new(parts.results.as_deref());
        let mut rejects = RejectWriter::new(query);
        let outputs = Outputs { sink: &mut sink, rejects: Some(&mut rejects), warn: &mut warn };
        let (arrivals, arrived) = mpsc::channel();
        let feeds = Feeds { query, parts, starts, outset, arrivals, stream_bytes: Arc::default() };
        let usher = Usher { query, parts, claim: parts.cores.claim(plan.timing.deadline) };
        let surroundings = Surroundings {
            streams: Some(&feeds),
            links: Some(&feeds),
            recovery: Some(self.recovery(parts)),
            overseer: Some(query.clone()),
            scheduler: Some(&usher),
            ..Surroundings::default()
        };
        let max_state_bytes = self.launch.state_bytes;
        let vision = self.launch.device.vision();
        let settings =
            Settings { max_state_bytes, writes_files: true, vision, ..Settings::default() };
        let mut engine = match Engine::start_with(placement, settings, outputs, surroundings) {
            Ok(engine) => engine,
            Err(error) => return interrupted(query, error).map(|()| false),
        };
        // The device may have failed already, as the engine restored its state.
        match engine.report().failover {
            Some(cause) => gauger.fail_over(&cause),
            None => gauger.start(layout, text),
        }
        engine.watch(&mut gauger);
        self.begin(Some(&engine))?;
        query.await_receivers(&parts.ends);

        let mut observer = Observer::new(&feeds, arrived);
        let ran = engine.run_while(&mut |engine| observer.after_step(engine));
        observer.publish(&engine, &mut lock(&query.life));
        match ran {
            Ok(()) => Ok(engine.has_ended()),
            Err(error) => interrupted(query, error).map(|()| false),
        }
    }

    fn recovery(&self, parts: &Parts) -> Recovery {
        let sends = !parts.ends.channels.is_empty() && parts.script.tempo() == Tempo::Checkpointed;
        let longest = if sends { SENDING_CADENCE } else { Duration::MAX };
        Recovery {
            folder: self.query.folder.join(CHECKPOINTS),
            every: self.launch.checkpoint_every.min(longest),
            // The folder is this query's alone, and its script never changes.
            script: String::new(),
            rejects: None,
        }
    }

    /// Stores that the query runs, and says so.
    fn begin(&mut self, engine: Option<&Engine>) -> Result<()> {
        self.launch.holds.clear();
        let mut life = lock(&self.query.life);
        life.journal.checkpoints = Default::default();
        let script = &self.query.parts()?.script;
        engine.iter().for_each(|engine| life.note(script, engine.report(), engine.stage_counts()));
        self.query.save(&life.document)?;
        drop(life);
        tracing::info!(query = self.query.name, device = self.launch.device_name, "query started");
        self.answer.take().map(|answer| answer.send(Ok(())));
        Ok(())
    }

    /// A failure to start is not stored, so the next opening tries again what was running.
    fn end(self, outcome: Result<QueryState>) {
        let Self { query, launch, answer } = self;
        match &outcome {
            Ok(QueryState::Finished) => tracing::info!(query = query.name, "query finished"),
            Ok(_) => tracing::info!(query = query.name, "query stopped"),
            Err(error) => tracing::error!(query = query.name, %error, "query failed"),
        }
        let mut life = lock(&query.life);
        // The closing of the service may itself fail a query that is slow to stop.
        let is_suspended = life.halt == Some(Halt::Suspend) && outcome != Ok(QueryState::Finished);
        life.document.state = outcome.clone().unwrap_or(QueryState::Failed);
        life.document.error = outcome.clone().err().map(|error| error.message);
        query.note_ends(&mut life);
        let document = &mut life.document;
        document.committed_offset = query.results().map_or(0, |it| it.status().committed_offset);
        let state = if is_suspended { QueryState::Running } else { document.state };
        if answer.is_none()
            && let Err(error) = query.save(&Document { state, ..document.clone() })
        {
            tracing::error!(query = query.name, %error, "cannot store the query's state");
        }
        query.results().iter().for_each(|it| it.set_ending(results::ending(document)));
        drop(launch);
        life.has_thread = false;
        drop(life);
        query.ended.notify_all();
        answer.map(|answer| answer.send(outcome.map(drop)));
    }
}

/// The results of a finished query are final, whatever its last checkpoint holds.
fn finish(parts: &Parts) -> Result<QueryState> {
    if let Some(results) = &parts.results {
        results.commit(results.sync()?);
    }
    Ok(QueryState::Finished)
}
