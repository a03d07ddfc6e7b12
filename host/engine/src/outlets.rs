//! Where rows leave a query: its result, and the file or topic of each `INSERT INTO`.

mod echo;
mod recovery;
mod target;
mod timed;

pub use echo::Echo;
pub use recovery::Mark;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbiote_connect::{FileSink, Overseer, Sink};
use symbiote_crew::Crew;
use symbiote_model::plan::{Op, Plan};
use symbiote_model::{Error, Moment, Result, RowBatch, Stored, Table, Watermark};
use symbiote_offload::{Site, Stage};

use crate::inlet::Access;
use crate::links::Sender;
use target::Target;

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
    /// Whether its rows come from violations alone, and so are no results of the query proper.
    is_handler: bool,
    state: State,
    echo: Echo,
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
        Access { settings, links, natives, .. }: Access,
        past: Option<Past>,
        overseer: Option<Arc<dyn Overseer>>,
    ) -> Result<Self> {
        let written = || plan.written().filter(|_| settings.writes_files);
        let tables = plan.written().map(Some).chain(plan.result().map(|_| None));
        let mut outlets: Vec<_> = tables.map(Outlet::new).collect();
        outlets.iter_mut().zip(timed::handlers(plan)).for_each(|(it, is)| it.is_handler = is);
        let marks = past.and_then(|(_, marks)| marks);
        if marks.is_some_and(|marks| marks.len() != outlets.len()) {
            return Err(Stored::misfit());
        }
        outlets.iter_mut().zip(marks.into_iter().flatten()).for_each(|(it, mark)| it.resume(mark));
        let mark = |outlet: usize| marks.map(|marks| &marks[outlet].sink);

        for (index, table) in plan.written().enumerate() {
            if table.is_link() {
                let mut sender = Sender::open(links, plan, table)?;
                past.map(|_| sender.rewind(mark(index))).transpose()?;
                outlets[index].target = Target::Link(sender);
            } else if settings.writes_files {
                outlets[index].target = Target::open(table, past.is_some(), &overseer, natives)?;
            }
        }
        // A durable file may replace its forerunner at once, so every other sink is tried first.
        if let Some((folder, _)) = past {
            let is_endless = plan.scanned().any(|table| table.never_ends());
            for (index, table) in
                written().enumerate().filter(|(_, it)| it.location.path().is_some())
            {
                let folder = folder.join(format!("sink-{index}"));
                let file = FileSink::durable(table, is_endless, &folder, mark(index))?;
                outlets[index].target = Target::File(file.into());
            }
            plan.result().map(|_| results.rewind(mark(outlets.len() - 1))).transpose()?;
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

    pub fn rows(
        &mut self,
        outlet: usize,
        batch: &Arc<RowBatch>,
        arrived: Option<Moment>,
    ) -> Result<()> {
        let batch = &self.unrepeated(outlet, batch);
        // One that had ended before the query went back has had every row.
        if batch.is_empty() || self.outlets[outlet].state == State::Ended {
            return Ok(());
        }
        self.tell_arrival(outlet, arrived);
        self.call(outlet, |sink| sink.rows(batch))?;
        let Outlet { rows, state, .. } = &mut self.outlets[outlet];
        if *state != State::Closed {
            *rows += batch.len() as u64;
        }
        Ok(())
    }

    pub fn watermark(
        &mut self,
        outlet: usize,
        watermark: Watermark,
        arrived: Option<Moment>,
    ) -> Result<()> {
        if matches!(self.outlets[outlet].target, Target::Link(_)) {
            self.tell_arrival(outlet, arrived);
            self.call(outlet, |sink| sink.watermark(watermark))?;
        }
        let state = &mut self.outlets[outlet].state;
        if watermark == Watermark::END && *state == State::Open {
            *state = State::Ended;
        }
        Ok(())
    }

    /// Hears that a source is not silent.
    pub fn stir(&mut self, source: usize) {
        for outlet in &mut self.outlets {
            if let Target::Link(sender) = &mut outlet.target {
                sender.stir(source);
            }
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
                Target::Results | Target::Messages(_) | Target::Link(_) => None,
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

impl Outlet {
    fn new(table: Option<&Arc<Table>>) -> Self {
        let (table, echo) = (table.map(|table| table.name.clone()), Echo::default());
        Self {
            stage: 0,
            table,
            target: Target::Results,
            rows: 0,
            is_handler: false,
            state: State::Open,
            echo,
        }
    }

    fn resume(&mut self, mark: &Mark) {
        self.rows = mark.rows;
        self.state = if mark.has_ended { State::Ended } else { State::Open };
    }
}
