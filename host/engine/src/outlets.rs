//! Where rows leave a query: its result, and the file of each `INSERT INTO`.

use std::path::PathBuf;
use std::sync::Arc;

use symbiote_connect::{FileSink, Sink};
use symbiote_crew::Crew;
use symbiote_model::plan::Op;
use symbiote_model::{Error, Result, RowBatch};
use symbiote_offload::Stage;

use crate::engine::host_op;

pub struct Outlets<'a> {
    /// It takes the rows of every outlet that has no file.
    results: &'a mut dyn Sink,
    outlets: Vec<Outlet>,
}

struct Outlet {
    stage: usize,
    /// The table that it writes, unless it is the result.
    table: Option<String>,
    file: Option<FileSink>,
    rows: u64,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    /// It has had all its rows.
    Ended,
    /// Its reader has gone. The query goes on for the sake of the others.
    Closed,
}

impl<'a> Outlets<'a> {
    /// Starts the files, if they are to be written, so that a bad path is found before the work.
    pub fn new(stages: &[Stage], results: &'a mut dyn Sink, writes_files: bool) -> Result<Self> {
        let mut outlets = Vec::new();
        for (index, stage) in stages.iter().enumerate() {
            let table = match host_op(stage) {
                Some(Op::Write(table)) => Some(table),
                _ if index + 1 == stages.len() => None,
                _ => continue,
            };
            let file = table.filter(|_| writes_files).map(|it| FileSink::create(it)).transpose()?;
            let table = table.map(|table| table.name.clone());
            outlets.push(Outlet { stage: index, table, file, rows: 0, state: State::Open });
        }
        Ok(Self { results, outlets })
    }

    pub fn of_stage(&self, stage: usize) -> Option<usize> {
        self.outlets.iter().position(|outlet| outlet.stage == stage)
    }

    pub fn share_with(&mut self, crew: &Crew) {
        self.results.share_with(crew);
        let files = self.outlets.iter_mut().filter_map(|outlet| outlet.file.as_mut());
        files.for_each(|file| file.share_with(crew));
    }

    pub fn rows(&mut self, outlet: usize, batch: &Arc<RowBatch>) -> Result<()> {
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
        let files = self.outlets.iter_mut().filter_map(|outlet| outlet.file.take());
        files.filter_map(|file| file.commit(suffix).transpose()).collect()
    }

    /// The rows of the result.
    pub fn rows_out(&self) -> u64 {
        self.outlets.iter().filter(|outlet| outlet.table.is_none()).map(|it| it.rows).sum()
    }

    /// Each table that is written, and its rows.
    pub fn written(&self) -> Vec<(String, u64)> {
        self.outlets.iter().filter_map(|it| Some((it.table.clone()?, it.rows))).collect()
    }

    fn call(&mut self, outlet: usize, action: impl Fn(&mut dyn Sink) -> Result<()>) -> Result<()> {
        let Outlet { file, state, .. } = &mut self.outlets[outlet];
        let outcome = match file {
            _ if *state == State::Closed => return Ok(()),
            Some(file) => action(file),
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
