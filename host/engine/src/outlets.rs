//! Where rows leave a query: its result, and the file or topic of each `INSERT INTO`.

mod echo;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_connect::{FileSink, Sink};
use symbiote_crew::Crew;
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{Error, Location, Result, RowBatch, Stored, Table};
use symbiote_offload::{Site, Stage};

use crate::Settings;
use echo::Echo;

/// The results since the last checkpoint that make the next one due, while a device may yet fail.
const DUE_BYTES: usize = 32 << 20;
/// One burst of more is not remembered, and until the next checkpoint a failure is then an error.
const MOST_REMEMBERED_BYTES: usize = 256 << 20;

pub struct Outlets<'a> {
    /// It takes the rows of every outlet that has no sink of its own.
    results: &'a mut dyn Sink,
    outlets: Vec<Outlet>,
    takes_checkpoints: bool,
    /// The bytes given since the last checkpoint, if a device's failure would lead back to that.
    remembered: Option<usize>,
}

struct Outlet {
    stage: usize,
    /// The table that it writes, unless it is the result.
    table: Option<String>,
    target: Target,
    rows: u64,
    state: State,
    echo: Echo,
}

enum Target {
    Results,
    File(Box<FileSink>),
    Topic(Box<dyn Sink>),
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    /// It has had all its rows.
    Ended,
    /// Its reader has gone. The query goes on for the sake of the others.
    Closed,
}

/// Where an outlet stood at a checkpoint.
#[derive(Serialize, Deserialize)]
pub struct Mark {
    sink: Stored,
    rows: u64,
    pub has_ended: bool,
}

/// The folder of a query's checkpoints, and the marks of the one from which it resumes.
type Past<'a> = (&'a Path, Option<&'a [Mark]>);

impl<'a> Outlets<'a> {
    /// Starts the sinks, if they are to be written, so that a bad path is found before the work.
    pub fn new(
        plan: &Plan,
        results: &'a mut dyn Sink,
        settings: &Settings,
        past: Option<Past>,
    ) -> Result<Self> {
        let is_endless = plan.scanned().any(|table| table.never_ends());
        let mut outlets = Vec::new();
        for (index, node) in plan.nodes.iter().enumerate() {
            let table = match &node.op {
                Op::Write(table) => Some(table),
                _ if index + 1 == plan.nodes.len() => None,
                _ => continue,
            };
            let marks = past.and_then(|(_, marks)| marks);
            let mark =
                marks.map(|it| it.get(outlets.len()).ok_or_else(Stored::misfit)).transpose()?;
            let folder = past.map(|(folder, _)| folder.join(format!("sink-{}", outlets.len())));
            let sink_mark = mark.map(|mark| &mark.sink);
            let target = match table.filter(|_| settings.writes_files) {
                Some(table) => Target::open(table, is_endless, folder.as_deref(), sink_mark)?,
                None if past.is_some() => results.rewind(sink_mark).map(|()| Target::Results)?,
                None => Target::Results,
            };
            let has_ended = mark.is_some_and(|mark| mark.has_ended);
            outlets.push(Outlet {
                stage: index,
                table: table.map(|table| table.name.clone()),
                target,
                rows: mark.map_or(0, |mark| mark.rows),
                state: if has_ended { State::Ended } else { State::Open },
                echo: Echo::default(),
            });
        }
        Ok(Self { results, outlets, takes_checkpoints: past.is_some(), remembered: None })
    }

    /// Finds the stage of each outlet.
    pub fn attach(&mut self, stages: &[Stage]) {
        let writes = |stage: &Stage| matches!(&stage.site, Site::Host { node, .. } if matches!(node.op, Op::Write(_)));
        let last = stages.len() - 1;
        let ends = (0..stages.len()).filter(|&index| writes(&stages[index]) || index == last);
        self.outlets.iter_mut().zip(ends).for_each(|(outlet, stage)| outlet.stage = stage);
        let is_offloaded = stages.iter().any(|stage| matches!(stage.site, Site::Device(_)));
        self.remembered = (self.takes_checkpoints && is_offloaded).then_some(0);
    }

    pub fn of_stage(&self, stage: usize) -> Option<usize> {
        self.outlets.iter().position(|outlet| outlet.stage == stage)
    }

    pub fn share_with(&mut self, crew: &Crew) {
        self.results.share_with(crew);
        let sinks = self.outlets.iter_mut().filter_map(|outlet| outlet.target.sink());
        sinks.for_each(|sink| sink.share_with(crew));
    }

    pub fn rows(&mut self, outlet: usize, batch: &Arc<RowBatch>) -> Result<()> {
        let Outlet { echo, state, .. } = &mut self.outlets[outlet];
        let new = echo.awaits().then(|| Arc::new(echo.cancel(batch)));
        let batch = new.as_ref().unwrap_or(batch);
        if let Some(bytes) = &mut self.remembered {
            *bytes += batch.bytes();
            if *bytes <= MOST_REMEMBERED_BYTES {
                echo.remember(batch);
            }
        }
        // One that had ended before the query went back has had every row.
        if batch.is_empty() || *state == State::Ended {
            return Ok(());
        }
        self.call(outlet, |sink| sink.rows(batch))?;
        let Outlet { rows, state, .. } = &mut self.outlets[outlet];
        if *state != State::Closed {
            *rows += batch.len() as u64;
        }
        Ok(())
    }

    pub fn end(&mut self, outlet: usize) {
        let state = &mut self.outlets[outlet].state;
        if *state == State::Open {
            *state = State::Ended;
        }
    }

    /// Whether no further input could change what the query gives.
    pub fn are_done(&self) -> bool {
        self.outlets.iter().all(|outlet| outlet.state != State::Open)
    }

    /// Has every sink that still has a reader do something, such as [`Sink::flush`].
    pub fn each(&mut self, action: impl Fn(&mut dyn Sink) -> Result<()>) -> Result<()> {
        (0..self.outlets.len()).try_for_each(|outlet| self.call(outlet, &action))
    }

    /// Ends every file, and only then names them, with `suffix` added. Gives those names.
    pub fn commit(&mut self, suffix: &str) -> Result<Vec<PathBuf>> {
        self.each(|sink| sink.finish())?;
        let commit =
            |outlet: &mut Outlet| match std::mem::replace(&mut outlet.target, Target::Results) {
                Target::File(file) => file.commit(suffix).transpose(),
                Target::Results | Target::Topic(_) => None,
            };
        self.outlets.iter_mut().filter_map(commit).collect()
    }

    /// Makes all rows so far durable, and gives the marks for a checkpoint.
    pub fn secure(&mut self) -> Result<Vec<Mark>> {
        let mut marks = Vec::new();
        for outlet in 0..self.outlets.len() {
            let mut sink = Stored::default();
            self.call(outlet, |it| it.secure().map(|mark| sink = mark))?;
            let Outlet { rows, state, .. } = self.outlets[outlet];
            marks.push(Mark { sink, rows, has_ended: state == State::Ended });
        }
        Ok(marks)
    }

    /// Hears that those marks are durable, so that the query will not go back behind them.
    pub fn checkpointed(&mut self) -> Result<()> {
        self.remembered = self.remembered.map(|_| 0);
        self.outlets.iter_mut().for_each(|outlet| outlet.echo = Echo::default());
        self.each(|sink| {
            sink.checkpointed();
            Ok(())
        })
    }

    /// Whether a checkpoint is due, so that the rows since the last can be forgotten.
    pub fn remember_much(&self) -> bool {
        self.remembered.is_some_and(|bytes| bytes > DUE_BYTES)
    }

    /// Prepares for the rows since the last checkpoint to come again, and says whether it can.
    pub fn go_back(&mut self, has_sums: bool) -> bool {
        let remembers_all = self.remembered.is_some_and(|bytes| bytes <= MOST_REMEMBERED_BYTES);
        if remembers_all {
            self.outlets.iter_mut().for_each(|outlet| outlet.echo.await_given(has_sums));
        }
        remembers_all
    }

    /// Whether some of those rows have yet to come.
    pub fn await_echo(&self) -> bool {
        self.outlets.iter().any(|outlet| outlet.echo.awaits())
    }

    /// The rows of the result.
    pub fn rows_out(&self) -> u64 {
        self.outlets.iter().filter(|outlet| outlet.table.is_none()).map(|it| it.rows).sum()
    }

    /// Each table that is written, and its rows.
    pub fn written(&self) -> Vec<(String, u64)> {
        self.outlets.iter().filter_map(|it| Some((it.table.clone()?, it.rows))).collect()
    }

    fn call(
        &mut self,
        outlet: usize,
        action: impl FnOnce(&mut dyn Sink) -> Result<()>,
    ) -> Result<()> {
        let Outlet { target, state, .. } = &mut self.outlets[outlet];
        let outcome = match target.sink() {
            _ if *state == State::Closed => return Ok(()),
            Some(sink) => action(sink),
            None => action(self.results),
        };
        if matches!(outcome, Err(Error::OutputClosed)) {
            *state = State::Closed;
            if self.outlets.iter().any(|outlet| outlet.state != State::Closed) {
                return Ok(());
            }
        }
        outcome
    }
}

impl Target {
    /// With a `folder` of its own, a file takes back what came after the mark.
    fn open(
        table: &Arc<Table>,
        is_endless: bool,
        folder: Option<&Path>,
        mark: Option<&Stored>,
    ) -> Result<Self> {
        Ok(match (&table.location, folder) {
            (Location::Topic(topic), _) => Self::Topic(symbiote_brokers::sink(table, topic)?),
            (_, Some(folder)) => {
                Self::File(FileSink::durable(table, is_endless, folder, mark)?.into())
            }
            (_, None) => Self::File(FileSink::create(table)?.into()),
        })
    }

    fn sink(&mut self) -> Option<&mut dyn Sink> {
        match self {
            Self::Results => None,
            Self::File(file) => Some(&mut **file),
            Self::Topic(topic) => Some(&mut **topic),
        }
    }
}
