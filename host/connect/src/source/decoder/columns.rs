//! The columns of a text input, and what its rows have shown of how they are written.

use std::sync::Arc;

use symbiote_model::{DataType, Encoding, RowWriter, Table};

use super::Target;
use crate::source::Fault;
use crate::source::fault::Cost;
use crate::source::value::{Convention, Ground, Snag, ValueReader};

#[derive(Clone)]
pub struct Columns {
    pub targets: Vec<Target>,
    /// The readers of the targets before they had learned anything.
    untaught: Arc<[ValueReader]>,
    encoding: Option<&'static Encoding>,
    /// Whether a reader has learned something since this was last cleared.
    pub has_news: bool,
    /// Whether rows are read only for what they show, so that no value fails one.
    pub is_scouting: bool,
}

/// A column with a value that can be read in several ways.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Doubt {
    pub column: usize,
    /// The convention to presume if the input shows none.
    pub likely: Option<Convention>,
}

impl Columns {
    pub fn new(table: &Table) -> Self {
        let (targets, encoding) = (Target::all(table), table.spelling.encoding);
        let untaught = targets.iter().map(|target| target.reader).collect();
        Self { targets, untaught, encoding, has_news: false, is_scouting: false }
    }

    /// Starts afresh, for a message. A date that it leaves in doubt is a stray among sure ones.
    pub fn forget(&mut self, is_unicode: bool) {
        for (target, &untaught) in self.targets.iter_mut().zip(&*self.untaught) {
            target.reader = untaught;
            target.reader.has_sure_dates = true;
        }
        if is_unicode {
            self.state_utf8();
        }
    }

    /// The table's `'encoding'`.
    pub fn encoding(&self) -> Option<&'static Encoding> {
        self.encoding
    }

    /// Parses the next value of a column.
    #[inline]
    pub fn set(
        &mut self,
        column: usize,
        value: &[u8],
        row: &mut RowWriter<'_>,
    ) -> Result<(), Fault> {
        let target = &self.targets[column];
        match target.reader.peek(value) {
            Ok(parsed) => target.store(row, parsed),
            Err(_) => self.learn(column, value, row)?,
        }
        Ok(())
    }

    #[cold]
    fn learn(&mut self, column: usize, value: &[u8], row: &mut RowWriter<'_>) -> Result<(), Fault> {
        let target = &mut self.targets[column];
        let before = target.reader;
        let read = target.reader.read(value);
        let has_sure_dates = target.reader.has_sure_dates;
        self.has_news |= before.belief != target.reader.belief;
        self.has_news |= before.has_sure_dates != has_sure_dates;
        let snag = match read {
            Ok(parsed) => {
                target.store(row, parsed);
                return Ok(());
            }
            Err(_) if self.is_scouting => return Ok(()),
            Err(snag) => snag,
        };
        let cost = match snag {
            Snag::Doubt(None) | Snag::NoUnit if has_sure_dates => Cost::Row,
            Snag::Doubt(likely) => Cost::Doubt(Doubt { column, likely }),
            Snag::NoUnit if target.reader.belief.is_none() => Cost::Query,
            Snag::Contrary(belief) if belief.is_shakable() => Cost::Query,
            _ => Cost::Row,
        };
        Err(Fault::of_value(&target.column, value, snag).costing(cost))
    }

    /// Takes it as known that the input is UTF-8.
    pub fn state_utf8(&mut self) {
        for column in 0..self.targets.len() {
            if self.targets[column].column.data_type == DataType::Varchar {
                self.believe(column, Convention::Utf8, Ground::Stated);
            }
        }
    }

    pub fn convention(&self, column: usize) -> Option<Convention> {
        self.targets[column].reader.convention()
    }

    /// What would settle a doubt if its column showed nothing: the convention that the like columns
    /// agree on, or the likely one if they have none.
    pub fn presumption(&self, Doubt { column, likely }: Doubt) -> Option<Convention> {
        let kind = |target: &Target| match target.column.data_type {
            own @ (DataType::Timestamp | DataType::Varchar) => Some(own),
            _ => None,
        };
        let alike = self.targets.iter().filter(|it| kind(it) == kind(&self.targets[column]));
        let mut conventions = alike.filter_map(|target| target.reader.convention());
        match conventions.next() {
            Some(first) if conventions.all(|other| other == first) => Some(first),
            // Text is mixed, so that a byte that is not UTF-8 is damage.
            Some(Convention::Utf8 | Convention::Windows1252) => Some(Convention::Utf8),
            Some(_) => None,
            None => likely,
        }
    }

    /// Settles a column, unless it is settled.
    pub fn believe(&mut self, column: usize, convention: Convention, ground: Ground) {
        self.targets[column].reader.belief.get_or_insert(convention.on(ground));
        self.has_news = true;
    }
}
