//! Finds the header among a file's first lines: the first that names every declared column.

use super::dialect::{self, Dialect};
use super::header::Header;
use super::split::Record;
use crate::source::decoder::{Extent, Step, Target, Window};
use crate::source::{Fault, line};

/// The most lines above a header, not counting empty ones.
pub const MOST_TITLES: usize = 100;

#[derive(Clone)]
pub struct Preamble {
    /// What the table's option or a `sep=` line says.
    separator: Option<u8>,
    /// The line at hand.
    line: u64,
    titles: usize,
    nearest: Option<Miss>,
}

/// A line that is not the header, but may have been meant for it.
#[derive(Clone)]
struct Miss {
    line: u64,
    /// How many declared columns it names, and how many fields it has.
    named: usize,
    width: usize,
    fault: Fault,
}

impl Preamble {
    pub fn new(separator: Option<u8>) -> Self {
        Self { separator, line: 1, titles: 0, nearest: None }
    }

    /// Takes the next record, which may be the header.
    pub fn take(&mut self, window: Window<'_>, targets: &[Target]) -> (Step, Option<Header>) {
        match self.examine(window, targets) {
            Ok((extent, header)) => {
                self.line += extent.lines;
                (Step::NoRow(extent), header)
            }
            Err(step) => (step, None),
        }
    }

    /// Why there is no header so far, and where.
    pub fn failure(&self) -> (u64, Fault) {
        match &self.nearest {
            Some(Miss { line, fault, .. }) => (*line, fault.clone()),
            None => {
                let help = "CSV starts with a header line that names the columns";
                (self.line, Fault::new("the input is empty").help(help))
            }
        }
    }

    fn examine(
        &mut self,
        window: Window<'_>,
        targets: &[Target],
    ) -> Result<(Extent, Option<Header>), Step> {
        let one_line = match line::end(window, 0).ok_or_else(|| window.overrun()) {
            Ok(bytes) => Extent { bytes, lines: 1 },
            Err(Step::Broken(_, fault)) => return Err(Step::Fatal(self.line, fault)),
            Err(step) => return Err(step),
        };
        let text = line::first(window.bytes);
        if let Some(announced) = dialect::announced(text) {
            self.separator.get_or_insert(announced);
            return Ok((one_line, None));
        }
        let dialect = match self.separator {
            Some(separator) => Dialect::with(separator, text),
            None => Dialect::of(text, targets),
        };
        let mut record = Record::default();
        let (names, fault) = match record.split(window, dialect) {
            Ok(extent) if record.is_wholly_empty(window.bytes, usize::MAX) => {
                return Ok((extent, None));
            }
            Ok(extent) => {
                let names = uncommented(record.names(window.bytes), targets);
                match Header::new(&names, dialect, targets) {
                    Ok(header) => return Ok((extent, Some(header))),
                    Err(fault) => (names, fault),
                }
            }
            Err(Step::Broken(_, fault)) => (Vec::new(), fault),
            Err(step) => return Err(step),
        };
        if self.titles == 0 && text.starts_with(b"{\"") {
            let help = "this looks like JSON Lines: set 'format' = 'json'";
            return Err(Step::Fatal(
                self.line,
                Fault::new("the first line is not a CSV header").help(help),
            ));
        }
        let is_named = |target: &&Target| target.places_among(&names).next().is_some();
        let named = targets.iter().filter(is_named).count();
        self.pass(Miss { line: self.line, named, width: names.len(), fault }, targets.len())?;
        Ok((one_line, None))
    }

    /// Passes over a title, unless the search is hopeless. On a pipe, that must be seen soon.
    fn pass(&mut self, miss: Miss, declared: usize) -> Result<(), Step> {
        let is_its_row = |header: &Miss| {
            2 * header.named >= declared && miss.named == 0 && miss.width == header.width
        };
        self.titles += 1;
        // Lines of two fields may as well be a list of settings, one of which names a column.
        let is_table = miss.width > 2 && self.nearest.as_ref().is_some_and(is_its_row);
        let is_hopeless = is_table || miss.named == declared || self.titles > MOST_TITLES;
        let rank = |miss: &Miss| (miss.named, miss.width > 1);
        if self.nearest.as_ref().is_none_or(|nearest| rank(&miss) > rank(nearest)) {
            self.nearest = Some(miss);
        }
        let (line, fault) = self.failure();
        if is_hopeless { Err(Step::Fatal(line, fault)) } else { Ok(()) }
    }
}

/// Takes off the `#` with which some programs mark their header.
fn uncommented(mut names: Vec<String>, targets: &[Target]) -> Vec<String> {
    let is_declared = |name: &str| targets.iter().any(|target| target.is_named(name));
    if let [first, _, ..] = &mut names[..]
        && !is_declared(first)
        && let Some(name) = first.strip_prefix('#').map(str::trim).filter(|it| is_declared(it))
    {
        *first = name.into();
    }
    names
}
