//! A query's thread, from its start to its end.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use symbiote_connect::{LiveSource, Overseer};
use symbiote_engine::{Engine, Outputs, Recovery, Settings, Streams, Surroundings};
use symbiote_model::{Error as EngineError, Stored, Table};

use super::journal::RejectWriter;
use super::results::{self, ResultSink};
use super::{CHECKPOINTS, Document, Halt, Parts, Query};
use crate::folder::Folder;
use crate::policy::Policy;
use crate::stream::{Hold, StreamSource};
use crate::{Device, Error, ErrorKind, Offload, QueryState, Result, lock, name};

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

/// Opens a query's streams for the engine.
struct Feeds<'a> {
    query: &'a Arc<Query>,
    parts: &'a Parts,
    starts: BTreeMap<String, u64>,
    arrivals: Sender<SystemTime>,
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
        let starts = lock(&query.life).document.starts.clone();
        let Launch { device, offload, policy, .. } = &self.launch;
        let mut warn = |warning: &str| query.warn(warning);
        let placement = device.place(&parts.script.cleared(policy)?, *offload, &mut warn);
        let plan = placement.to_string();

        let mut sink = ResultSink::new(parts.results.as_deref());
        let mut rejects = RejectWriter::new(query);
        let outputs = Outputs { sink: &mut sink, rejects: Some(&mut rejects), warn: &mut warn };
        let (arrivals, arrived) = mpsc::channel();
        let feeds = Feeds { query, parts, starts, arrivals };
        let surroundings = Surroundings {
            streams: Some(&feeds),
            links: None,
            recovery: Some(self.recovery()),
            overseer: Some(query.clone()),
        };
        let max_state_bytes = self.launch.state_bytes;
        let settings = Settings { max_state_bytes, writes_files: true, ..Settings::default() };
        let mut engine = match Engine::start_with(placement, settings, outputs, surroundings) {
            Ok(engine) => engine,
            Err(error) => return interrupted(query, error),
        };
        self.begin(&engine, plan)?;

        let ran = engine.run_while(&mut observer(query, &arrived));
        lock(&query.life).note(engine.report());
        match ran {
            Ok(()) if engine.has_ended() => finish(parts),
            Ok(()) => Ok(QueryState::Stopped),
            Err(error) => interrupted(query, error),
        }
    }

    fn recovery(&self) -> Recovery {
        Recovery {
            folder: self.query.folder.join(CHECKPOINTS),
            every: self.launch.checkpoint_every,
            // The folder is this query's alone, and its script never changes.
            script: String::new(),
            rejects: None,
        }
    }

    /// Stores that the query runs, and says so.
    fn begin(&mut self, engine: &Engine, plan: String) -> Result<()> {
        self.launch.holds.clear();
        let mut life = lock(&self.query.life);
        (life.document.plan, life.journal.checkpoints) = (plan, Default::default());
        life.note(engine.report());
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
        let document = &mut life.document;
        document.state = outcome.clone().unwrap_or(QueryState::Failed);
        document.error = outcome.clone().err().map(|error| error.message);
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

/// Publishes the engine's figures after each of its steps, and stops it when that is asked for.
fn observer(
    query: &Query,
    arrived: &Receiver<SystemTime>,
) -> impl FnMut(&Engine) -> ControlFlow<()> {
    let (started, mut last_step) = (SystemTime::now(), Instant::now());
    move |engine| {
        let (report, mut life) = (engine.report(), lock(&query.life));
        let before: u64 = life.document.sources.iter().map(|source| source.rows).sum();
        // A row that is older than this run has not waited for it.
        let waits = arrived.try_iter().map(|at| at.max(started).elapsed().unwrap_or_default());
        waits.for_each(|wait| life.journal.latency.observe(wait));
        if life.document.starts.is_empty() && engine.progress().rows > before {
            life.journal.latency.observe(last_step.elapsed());
        }
        life.note(report);
        last_step = Instant::now();
        if life.halt.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Streams for Feeds<'_> {
    fn open(
        &self,
        table: &Arc<Table>,
        bookmark: Option<&Stored>,
    ) -> symbiote_model::Result<Box<dyn LiveSource>> {
        let key = name::key(&table.name);
        let (stream, start) = (&self.parts.streams[&key], self.starts[&key]);
        let (arrivals, query) = (self.arrivals.clone(), self.query.clone());
        Ok(Box::new(StreamSource::open(stream, table, (start, bookmark), arrivals, query)?))
    }
}

/// What an error of the engine makes of a query. One whose sink was given up on has only stopped.
fn interrupted(query: &Query, error: EngineError) -> Result<QueryState> {
    match error {
        EngineError::Output(_) | EngineError::Stopped if query.has_given_up() => {
            query.warn(
                "the query has stopped before a sink took all its rows, \
                 so it goes on from its last checkpoint",
            );
            Ok(QueryState::Stopped)
        }
        EngineError::Stopped => Ok(QueryState::Stopped),
        EngineError::Evaluation(cause) => Err(unevaluable(&cause, &query.places())),
        error => Err(failure(error)),
    }
}

/// Rows that have no result stay in their streams, so starting again does not help.
fn unevaluable(cause: &str, places: &[String]) -> Error {
    if places.is_empty() {
        return Error::new(ErrorKind::BadQuery, cause);
    }
    let what = format!("{cause}\n  note: it happened shortly before {}", places.join(", and "));
    let help = "it fails again at each start; drop it, and submit it mended or from a later offset";
    Error::with_help(ErrorKind::BadQuery, what, help)
}

fn failure(error: EngineError) -> Error {
    let kind = match error {
        EngineError::Limit(_) => ErrorKind::Limit,
        EngineError::Checkpoint(_) => ErrorKind::Storage,
        EngineError::Machine(_) | EngineError::Device(_) => ErrorKind::Unavailable,
        _ => ErrorKind::BadQuery,
    };
    Error::new(kind, error.to_string())
}

fn defect(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause is given");
    let help = "this is a defect of Symbiote; please report it";
    Error::with_help(ErrorKind::Failed, format!("the query has panicked: {text}"), help)
}
