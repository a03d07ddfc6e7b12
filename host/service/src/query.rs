//! A query, and how its thread is started and stopped.

mod document;
mod failure;
mod feeds;
mod fragments;
mod gauge;
mod graph;
mod jam;
mod journal;
mod observer;
mod overseer;
mod parts;
mod results;
mod run;
mod scheduler;
mod spread;
mod status;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

pub use document::Document;
pub use failure::failure;
pub use fragments::describe;
pub use parts::{Parts, Premises};
pub use run::Launch;
pub use spread::{Ends, Spread};

use crate::folder::Folder;
use crate::log::Log;
use crate::stream::Hold;
use crate::{Error, ErrorKind, Offload, QueryState, Result, lock};
use jam::Jam;
use journal::Journal;

const RESULTS: &str = "results";
const CHECKPOINTS: &str = "checkpoints";

pub struct Query {
    pub name: String,
    folder: PathBuf,
    /// What it needs in order to run, or how that is damaged.
    pub parts: Result<Parts>,
    life: Mutex<Life>,
    /// Tells that its thread has ended, or has news to look at.
    ended: Condvar,
}

struct Life {
    document: Document,
    journal: Journal,
    jam: Jam,
    /// Whether this run has given all its rows here, though other fragments may not have.
    has_ended_here: bool,
    has_thread: bool,
    halt: Option<Halt>,
    /// When this run was first asked to stop.
    asked: Option<Instant>,
    /// Why it is never to start again in this process.
    retirement: Option<Error>,
}

/// Why a running query is asked to stop. The greater wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Halt {
    /// To go on elsewhere or later, so its folder still says that it runs.
    Suspend,
    Stop,
}

impl Query {
    pub fn new(folder: PathBuf, mut document: Document, parts: Result<Parts>) -> Arc<Self> {
        if let Err(error) = &parts {
            (document.state, document.error) = (QueryState::Failed, Some(error.message.clone()));
        }
        let (name, journal) = (document.name.clone(), Journal::default());
        let life = Life {
            document,
            journal,
            jam: Jam::default(),
            has_ended_here: false,
            has_thread: false,
            halt: None,
            asked: None,
            retirement: None,
        };
        Arc::new(Self { name, folder, parts, life: Mutex::new(life), ended: Condvar::new() })
    }

    pub fn parts(&self) -> Result<&Parts> {
        self.parts.as_ref().map_err(Error::clone)
    }

    /// Its state, the name of its device, and what goes to that.
    pub fn standing(&self) -> (QueryState, String, Offload) {
        let Document { state, device, offload, .. } = &lock(&self.life).document;
        (*state, device.clone(), *offload)
    }

    /// Its script, with its credentials.
    pub fn sql(&self) -> String {
        lock(&self.life).document.sql.clone()
    }

    pub fn reads(&self, stream_key: &str) -> bool {
        lock(&self.life).document.starts.contains_key(stream_key)
    }

    pub fn reads_binding(&self, key: &str) -> bool {
        lock(&self.life).document.bindings.contains(key)
    }

    /// Keeps the rows of its streams while it has no reader of its own.
    pub fn hold_streams(self: &Arc<Self>) -> Vec<Hold> {
        let streams = self.parts.iter().flat_map(|parts| parts.streams.values());
        streams.map(|stream| stream.hold_all(Some(self.clone()))).collect()
    }

    /// Starts its thread, which answers once the query runs or has failed to start.
    pub fn launch(self: &Arc<Self>, launch: Launch) -> Result<Receiver<Result<()>>> {
        let (results, mut life) = (&self.parts()?.results, lock(&self.life));
        life.retirement.clone().map_or(Ok(()), Err)?;
        if life.has_thread || life.document.state == QueryState::Finished {
            let (what, help) = match life.has_thread {
                true => ("is running already", "stop it first"),
                false => ("has finished", "drop it, and submit it anew"),
            };
            return Err(Error::with_help(
                ErrorKind::Conflict,
                format!("`{}` {what}", self.name),
                help,
            ));
        }
        let (answer, answered) = mpsc::channel();
        let (device, offload) = (launch.device_name.clone(), launch.offload);
        run::spawn(self.clone(), launch, answer)?;
        (life.has_thread, life.halt, life.asked) = (true, None, None);
        (life.jam, life.has_ended_here) = (Jam::default(), false);
        (life.document.state, life.document.error) = (QueryState::Running, None);
        (life.document.device, life.document.offload) = (device, offload);
        let directed = life.document.spread.iter_mut().filter(|spread| spread.node.is_none());
        directed.for_each(|spread| spread.attempt += 1);
        results.iter().for_each(|results| results.set_ending(None));
        Ok(answered)
    }

    /// Asks it to stop with a checkpoint, and does not wait.
    pub fn ask(&self, halt: Halt) {
        let mut life = lock(&self.life);
        life.halt = life.halt.max(Some(halt));
        life.asked.get_or_insert_with(Instant::now);
        self.ended.notify_all();
    }

    pub fn is_halting(&self) -> bool {
        lock(&self.life).halt.is_some()
    }

    /// Says whether its thread has ended by the deadline.
    pub fn ends_by(&self, deadline: Instant) -> bool {
        let left = deadline.saturating_duration_since(Instant::now());
        let is_halting = |life: &mut Life| life.has_thread && life.halt.is_some();
        let waited = self.ended.wait_timeout_while(lock(&self.life), left, is_halting);
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }

    /// Stores the state in which it rests, so that it is not resumed.
    pub fn stay(&self) -> Result<()> {
        let life = self.resting()?;
        if self.parts.is_ok() { self.save(&life.document) } else { Ok(()) }
    }

    /// Suspends it for good, as the service closes.
    pub fn retire(&self) {
        lock(&self.life).retirement.get_or_insert_with(Error::closed);
        self.ask(Halt::Suspend);
    }

    /// Deletes all that is stored of it.
    pub fn discard(&self, folder: &Folder) -> Result<()> {
        let (mut life, title) = (self.resting()?, format!("query `{}`", self.name));
        self.logs().for_each(|log| log.abandon(&title));
        folder.discard(&self.folder)?;
        life.retirement = Some(Error::dropped(&title));
        Ok(())
    }

    pub fn results(&self) -> Option<&Arc<Log>> {
        self.parts.as_ref().ok()?.results.as_ref()
    }

    /// Those of its results and of its links.
    pub fn logs(&self) -> impl Iterator<Item = &Arc<Log>> {
        let channels = self.parts.iter().flat_map(|parts| parts.ends.channels.values());
        channels.map(|channel| &channel.log).chain(self.results())
    }

    /// Its life, if it has no thread and its folder is still its own.
    fn resting(&self) -> Result<MutexGuard<'_, Life>> {
        let life = lock(&self.life);
        life.retirement.clone().map_or(Ok(()), Err)?;
        if life.has_thread {
            let what = format!("`{}` has been started again meanwhile", self.name);
            return Err(Error::new(ErrorKind::Conflict, what));
        }
        Ok(life)
    }

    fn save(&self, document: &Document) -> Result<()> {
        document.save(&self.folder)
    }
}
