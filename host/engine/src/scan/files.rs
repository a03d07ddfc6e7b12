//! The files of a table.

use std::ffi::OsString;
use std::sync::Arc;

use symbiote_connect::{Glob, Poll, Source};
use symbiote_crew::Crew;
use symbiote_model::{Location, Result, RowBatch, Schema, Share, Stored, Table};

use super::Account;
use super::slack::Slack;

/// The files of a table, numbered in order of their names.
pub struct Files {
    pub table: Arc<Table>,
    pub schema: Schema,
    locations: Vec<Location>,
    /// Which of them are read here.
    pub share: Share,
    /// The names of the files of a glob.
    pub listing: Option<Vec<OsString>>,
    crew: Option<Crew>,
}

impl Files {
    /// Looks for the files of a glob, unless they are known.
    pub fn find(
        table: &Arc<Table>,
        known: Option<Vec<OsString>>,
        share: Share,
        crew: Option<&Crew>,
    ) -> Result<Self> {
        let listing = match Glob::of(&table.location) {
            Some(glob) if known.is_none() => {
                Some(glob.files()?.into_iter().map(OsString::from).collect())
            }
            _ => known,
        };
        let locations = match &listing {
            Some(names) => names.iter().map(|name| Location::File(name.into())).collect(),
            None => vec![table.location.clone()],
        };
        let (schema, table) = (table.scan_schema(), table.clone());
        Ok(Self { schema, table, locations, share, listing, crew: crew.cloned() })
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
        let time = self.table.time_column();
        time.expect("a scan that goes by time keeps it")
    }

    /// What a step gives that has only prepared rows.
    pub fn no_rows(&self) -> Poll {
        Poll::Rows(RowBatch::new(&self.schema))
    }

    /// Opens a file. If it `reads_ahead`, other threads prepare many batches of it.
    pub fn source(&self, number: usize, reads_ahead: bool) -> Result<Source> {
        let location = self.locations.get(number).ok_or_else(Stored::misfit)?.clone();
        let table = Table { location, ..Table::clone(&self.table) };
        Source::open(&Arc::new(table), self.crew.as_ref().filter(|_| reads_ahead))
    }

    /// The slack of a file of a glob. That of a lone file is a node of the plan.
    pub fn slack(&self) -> Option<Slack> {
        let rows = self.listing.as_ref().map_or(0, |_| self.table.reading.slack);
        (rows > 0).then(|| Slack::new(&self.schema, self.time(), rows))
    }

    /// Refuses a file that is there, but no longer has what was read of it.
    pub fn check(&self, number: usize, account: &Account) -> Result<()> {
        let path = self.locations.get(number).ok_or_else(Stored::misfit)?.path();
        path.map_or(Ok(()), |path| account.fingerprint.check_if_present(path))
    }
}
