//! The files of a table, and the rows of one of them.

use std::sync::Arc;

use symbiote_connect::{Glob, Poll, Source};
use symbiote_crew::Crew;
use symbiote_model::{Location, Result, RowBatch, Schema, Table};

use super::slack::Slack;
use super::{Clerk, position};

/// The files of a table, numbered in order of their names.
pub struct Files {
    pub table: Arc<Table>,
    pub schema: Schema,
    locations: Vec<Location>,
    /// The slack of each file of a glob. That of a lone file is a node of the plan.
    slack: usize,
    crew: Option<Crew>,
}

/// An open file.
pub struct File {
    number: usize,
    source: Source,
    slack: Option<Slack>,
    bytes: Option<u64>,
    share_read: f64,
}

impl Files {
    pub fn find(table: &Arc<Table>, crew: Option<&Crew>) -> Result<Self> {
        let (locations, slack) = match Glob::of(&table.location) {
            Some(glob) => {
                (glob.files()?.into_iter().map(Location::File).collect(), table.reading.slack)
            }
            None => (vec![table.location.clone()], 0),
        };
        let (schema, table) = (table.scan_schema(), table.clone());
        Ok(Self { schema, table, locations, slack, crew: crew.cloned() })
    }

    pub fn count(&self) -> usize {
        self.locations.len()
    }

    pub fn names(&self) -> Vec<String> {
        self.locations.iter().map(Location::origin).collect()
    }

    pub fn bytes(&self, number: usize) -> Option<u64> {
        self.locations[number].path()?.metadata().ok().map(|metadata| metadata.len())
    }

    /// The event time's place among the columns.
    pub fn time(&self) -> usize {
        let time = self.table.event_time.and_then(|time| self.table.position(time.column));
        time.expect("a scan that goes by time keeps it")
    }

    /// What a step gives that has only prepared rows.
    pub fn no_rows(&self) -> Poll {
        Poll::Rows(RowBatch::new(&self.schema))
    }

    /// Opens a file. If it `reads_ahead`, other threads prepare many batches of it.
    pub fn open(&self, number: usize, reads_ahead: bool) -> Result<File> {
        let table = Table { location: self.locations[number].clone(), ..Table::clone(&self.table) };
        Ok(File {
            number,
            source: Source::open(&Arc::new(table), self.crew.as_ref().filter(|_| reads_ahead))?,
            slack: (self.slack > 0).then(|| Slack::new(&self.schema, self.time(), self.slack)),
            bytes: self.bytes(number),
            share_read: 0.0,
        })
    }
}

impl File {
    pub fn number(&self) -> usize {
        self.number
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn read(&mut self, rows: usize, clerk: &mut dyn Clerk) -> Result<Poll> {
        if let Some(poll) = self.slack.as_mut().and_then(|slack| slack.released(rows)) {
            return Ok(poll);
        }
        let poll = self.decode(rows, clerk)?;
        match &mut self.slack {
            Some(slack) => slack.take(poll, rows),
            None => Ok(poll),
        }
    }

    pub fn close(&self, clerk: &mut dyn Clerk) {
        clerk.absent(self.number, &self.source.absent_columns());
    }

    fn decode(&mut self, rows: usize, clerk: &mut dyn Clerk) -> Result<Poll> {
        let mut poll = match clerk.allowance().min(rows as u64) {
            0 => Poll::End,
            rows => {
                self.source.read(rows as usize, &mut |row| clerk.malformed(self.number, row))?
            }
        };
        match &mut poll {
            Poll::Rows(batch) => {
                clerk.well_formed(batch.len(), self.bytes_up_to(self.source.share_read()));
                self.add_number(batch);
            }
            Poll::End => {
                clerk.well_formed(0, self.bytes_up_to(Some(1.0)));
                self.close(clerk);
            }
            Poll::Pending => {}
        }
        Ok(poll)
    }

    /// The bytes that lie between the share that was read and this one.
    fn bytes_up_to(&mut self, share: Option<f64>) -> Option<f64> {
        Some((share? - std::mem::replace(&mut self.share_read, share?)) * self.bytes? as f64)
    }

    /// Turns lines into positions, which in the first file they already are.
    fn add_number(&self, batch: &mut RowBatch) {
        if self.number > 0 {
            let column = batch.schema().width() - 1;
            let lines = batch.cells(column, 0..batch.len());
            let positions: Vec<_> = lines.map(|line| position(self.number, line)).collect();
            batch.set_cells(column, 0, positions.into_iter().map(Some));
        }
    }
}
