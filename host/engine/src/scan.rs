//! A table's rows, from one file or many, in the order that its options ask for.

mod account;
mod file;
mod files;
mod in_step;
mod in_turn;
mod parked;
pub(crate) mod slack;
mod sorted;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_connect::{Malformed, Poll, Source};
use symbiote_crew::Crew;
use symbiote_model::{LINE_BITS, Result, Share, Stored, Table};

use crate::Settings;
use crate::inlet::Portion;
use account::Account;
use file::File;
use files::Files;
use in_step::InStep;
use in_turn::InTurn;
use sorted::Sorted;

/// Reads a table in batches. It never waits for input.
pub struct Scan {
    files: Arc<Files>,
    order: Box<dyn Order>,
    is_live: bool,
    is_divided: bool,
}

/// The names of a glob's files. A bookmark starts with them, so that their numbers stay.
#[derive(Serialize, Deserialize)]
enum Listing {
    /// The table is no glob.
    None,
    Glob(Vec<OsString>),
    /// Several workers have read them, so any number may be half read, as [`InStep`] has them.
    Divided(Vec<OsString>),
}

impl Listing {
    fn names(self) -> Option<Vec<OsString>> {
        match self {
            Self::None => None,
            Self::Glob(names) | Self::Divided(names) => Some(names),
        }
    }
}

/// An order in which to give the rows of some files.
trait Order {
    /// The next rows, up to `rows`. There are none after a step that only prepared some.
    fn read(&mut self, rows: usize, clerk: &mut dyn Clerk) -> Result<Poll>;

    /// Where it stands, in a form that its constructor takes.
    fn bookmark(&mut self) -> Result<Stored>;

    /// The one file that is being read, if there is just one.
    fn current(&self) -> Option<&File> {
        None
    }

    /// As [`Scan::frontier`].
    fn frontier(&self) -> Option<i64> {
        None
    }
}

/// Hears of each row as it is read from its file, which may be long before it is given.
///
/// By default it heeds nothing.
pub trait Clerk {
    /// How many more rows may be read.
    fn allowance(&self) -> u64 {
        u64::MAX
    }

    /// Counts rows, and the bytes of their file that they took if that can be known.
    fn well_formed(&mut self, _rows: usize, _bytes: Option<f64>) {}

    fn malformed(&mut self, _file: usize, _row: Malformed<'_>) -> Result<()> {
        Ok(())
    }

    /// Hears of the declared columns that no row of a file has named.
    fn absent(&mut self, _file: usize, _columns: &[&str]) {}
}

/// A row's position, from its file's number and its line.
pub fn position(file: usize, line: u64) -> u64 {
    (file as u64) << LINE_BITS | line
}

/// The file's number and the line that a position holds.
pub fn place(position: u64) -> (usize, u64) {
    ((position >> LINE_BITS) as usize, position & ((1 << LINE_BITS) - 1))
}

impl Scan {
    /// Finds a table's files. If the query `waits` on its time, they are read in step by that.
    ///
    /// With a [`Scan::bookmark`] it goes on from there, in the files that were found then.
    pub fn open(
        table: &Arc<Table>,
        waits: bool,
        settings: &Settings,
        crew: Option<&Crew>,
        portion: &Portion,
        bookmark: Option<&Stored>,
    ) -> Result<Self> {
        let stored = bookmark.map(Stored::read::<(Listing, Stored)>).transpose()?;
        let (listing, mut bookmark) = stored.unzip();
        let was_divided = matches!(listing, Some(Listing::Divided(_)));
        let (is_divided, known) = match portion {
            Portion::Share(_, names) => (true, names.clone()),
            _ => (was_divided, listing.and_then(Listing::names)),
        };
        let files = Arc::new(Files::find(table, known, portion.share(), crew)?);
        if is_divided && !was_divided && !waits {
            bookmark = bookmark.map(|it| InStep::bookmark_of_turns(&it)).transpose()?;
        }
        let bookmark = bookmark.as_ref();
        let order: Box<dyn Order> = if table.reading.is_sorted {
            Box::new(Sorted::new(&files, settings, bookmark)?)
        } else if is_divided || waits && files.count() > 1 {
            Box::new(InStep::new(&files, waits, bookmark)?)
        } else {
            Box::new(InTurn::new(&files, bookmark)?)
        };
        let is_live = order.current().is_some_and(|file| file.source().is_live());
        Ok(Self { files, order, is_live, is_divided })
    }

    /// The files that [`Scan::open`] would read, if the table is a glob.
    pub fn listing(table: &Arc<Table>, bookmark: Option<&Stored>) -> Result<Option<Vec<OsString>>> {
        let stored = bookmark.map(Stored::read::<(Listing, Stored)>).transpose()?;
        let known = stored.and_then(|(listing, _)| listing.names());
        Ok(Files::find(table, known, Share::WHOLE, None)?.listing)
    }

    /// The bookmark of a whole glob, from those of the workers that share its files.
    pub fn merge(shares: &[Stored]) -> Result<Stored> {
        let (listings, places): (Vec<Listing>, Vec<Stored>) =
            Stored::read_all(shares)?.into_iter().unzip();
        Ok(Stored::of(&(&listings[0], InStep::merge(&places)?)))
    }

    /// What messages call each file.
    pub fn origins(&self) -> Vec<String> {
        self.files.names()
    }

    /// The length of the files that it reads, unless it is live.
    pub fn bytes(&self) -> Option<u64> {
        let own = (0..self.files.count()).filter(|&file| self.files.share.reads(file));
        own.map(|file| self.files.bytes(file).filter(|_| !self.is_live)).sum()
    }

    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// What to wait for when the scan is pending.
    pub fn source(&self) -> Option<&Source> {
        self.order.current().map(File::source)
    }

    /// How far in time the file that is furthest behind has come, if files are read in step. Each
    /// batch is then from one file.
    pub fn frontier(&self) -> Option<i64> {
        self.order.frontier()
    }

    /// The rows that are ready, up to `rows`. An error comes only after the rows before it.
    pub fn read(&mut self, rows: usize, clerk: &mut dyn Clerk) -> Result<Poll> {
        self.order.read(rows, clerk)
    }

    /// The place after the last row that was given, and after all that the clerk has heard of.
    pub fn bookmark(&mut self) -> Result<Stored> {
        let listed = if self.is_divided { Listing::Divided } else { Listing::Glob };
        let listing = self.files.listing.clone().map_or(Listing::None, listed);
        Ok(Stored::of(&(listing, self.order.bookmark()?)))
    }

    /// Ends the reading, perhaps in the middle of a file.
    pub fn close(&self, clerk: &mut dyn Clerk) {
        self.order.current().into_iter().for_each(|file| file.close(clerk));
    }
}
