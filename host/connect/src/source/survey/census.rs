//! Finds the columns of CSV or JSON Lines, and shows each value to its column's guess.

use std::collections::HashMap;
use std::ops::ControlFlow::Continue;

use symbiote_model::{
    Column, DataType, Error, Format, Location, MOST_COLUMNS, NAME_BYTES, Result, Spelling,
};

use super::guess::Guess;
use super::verdict::Verdict;
use super::{first_window, lenient_table, open, scan};
use crate::source::Fault;
use crate::source::csv::sniff;
use crate::source::fault::excerpt;
use crate::source::feed::Feed;
use crate::source::json::{Json, Lines, for_each_entry};

#[derive(Default)]
pub struct Census {
    entries: Vec<Entry>,
    /// Where each name is, in lower case.
    places: HashMap<String, usize>,
    is_cut_short: bool,
}

struct Entry {
    guess: Guess,
    /// Whether it has been an object, whose fields are the columns.
    has_fields: bool,
    /// Why else it cannot be declared.
    obstacle: Option<&'static str>,
}

impl Census {
    pub fn of_csv(files: &[Location]) -> Result<Self> {
        let Some(names) = first_window(&files[0], sniff::header)?.flatten() else {
            let fault = Fault::new("no line of it looks like a header")
                .help("CSV has a line above its rows that names the columns");
            return Err(open(&files[0])?.error(&fault));
        };
        let mut census = Self::default();
        for name in names.iter().filter(|name| !name.is_empty()) {
            let is_repeated = census.places.contains_key(&name.to_lowercase());
            if let Some(entry) = census.entry(name).filter(|_| is_repeated) {
                entry.obstacle = Some("the header names it twice");
            }
        }
        let usable = census.entries.iter_mut().filter(|entry| entry.obstacle.is_none());
        let mut guesses: Vec<_> = usable.map(|entry| &mut entry.guess).collect();
        let texts = guesses.iter().map(|guess| Column::new(&guess.name, DataType::Varchar));
        let table = lenient_table(texts, Format::Csv, Spelling::default());
        for file in files {
            scan(&table, file, &mut None, |batch| {
                for row in batch.rows() {
                    let values = (0..guesses.len())
                        .map(|at| if row.is_null(at) { "" } else { row.text(at) });
                    if !values.clone().eq(guesses.iter().map(|guess| &*guess.name)) {
                        guesses.iter_mut().zip(values).for_each(|(guess, it)| guess.add(it, true));
                    }
                }
            })?;
        }
        Ok(census)
    }

    pub fn of_json(files: &[Location]) -> Result<Self> {
        let mut census = Self::default();
        for file in files {
            let (input, mut lines) = (open(file)?, Lines::default());
            let mut take = |object: &str| {
                // Half of a broken line says nothing of the columns.
                for_each_entry(object, |_, _| Ok(()))?;
                for_each_entry(object, |key, json| census.add(key, json))
            };
            let fatal =
                Feed::new(&input, None).skim(|_, it| Continue(lines.take(it, &mut take)))?;
            if let Some((line, fault)) = fatal {
                return Err(Error::Input(format!("{}:{line}: {fault}", input.origin())));
            }
        }
        Ok(census)
    }

    pub fn verdict(self) -> Verdict {
        let (mut guesses, mut omissions) = (Vec::new(), Vec::new());
        for Entry { guess, has_fields, obstacle } in self.entries {
            match obstacle {
                Some(why) => omissions.push(format!("{}: {why}", excerpt(guess.name.as_bytes()))),
                None if has_fields => {}
                None => guesses.push(guess),
            }
        }
        if self.is_cut_short {
            omissions.push(format!(
                "names past the first {MOST_COLUMNS}, or of over {NAME_BYTES} bytes"
            ));
        }
        Verdict::new(&guesses, omissions)
    }

    fn add(&mut self, path: &str, json: &str) -> Result<(), Fault> {
        let Some(entry) = self.entry(path) else { return Ok(()) };
        match Json::of(json) {
            Json::Null | Json::NotUnicode => {}
            Json::Bare => entry.guess.add(json, true),
            Json::Text(text) => entry.guess.add(&text, false),
            Json::Array => entry.obstacle = Some("it holds arrays"),
            Json::Object => {
                entry.has_fields = true;
                for_each_entry(json, |key, json| self.add(&format!("{path}.{key}"), json))?;
            }
        }
        Ok(())
    }

    /// The entry of a name, unless that is past the limits.
    fn entry(&mut self, name: &str) -> Option<&mut Entry> {
        let key = name.to_lowercase();
        if let Some(&place) = self.places.get(&key) {
            return Some(&mut self.entries[place]);
        }
        if self.entries.len() == MOST_COLUMNS || name.len() > NAME_BYTES {
            self.is_cut_short = true;
            return None;
        }
        self.places.insert(key, self.entries.len());
        let obstacle = name.is_empty().then_some("it has no name");
        self.entries.push(Entry { guess: Guess::new(name), has_fields: false, obstacle });
        self.entries.last_mut()
    }
}
