//! Where rows leave a query: its result, and the file or topic of each `INSERT INTO`.

mod echo;
mod recovery;

pub use recovery::Mark;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbiote_connect::{FileSink, Sink};
use symbiote_crew::Crew;
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{Error, Location, Result, RowBatch, Stored, Table};
use symbiote_offload::{Site, Stage};

use crate::Settings;
use echo::Echo;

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
        let writes = |stage: &Stage| match &stage.site {
            Site::Host { node, .. } => matches!(node.op, Op::Write(_)),
            Site::Device(_) => false,
        };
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
        let batch = &self.unrepeated(outlet, batch);
        // One that had ended before the query went back has had every row.
        if batch.is_empty() || self.outlets[outlet].state == State::Ended {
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
