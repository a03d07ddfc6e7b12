//! How a cluster starts: the leader finds the files, and shares out the checkpoint.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_fragment::States;
use symbiote_model::{Error, Location, Result, Share, Table};

use super::copies::Originals;
use super::{Note, Team};
use crate::checkpoint::{Checkpoint, SourceState, unseal};
use crate::inlet::Portion;
use crate::ledger::Tally;
use crate::scan::Scan;

/// What one worker starts from.
#[derive(Serialize, Deserialize)]
pub struct Opening {
    /// The CRC of the leader's plan.
    plan: u32,
    /// For each source the files of its glob, if they are divided.
    listings: Vec<Option<Vec<OsString>>>,
    /// The files that it reads.
    originals: Originals,
    /// As [`Folder::identity`](crate::checkpoint::Folder::identity).
    pub identity: Option<String>,
    /// Its share of the checkpoint.
    pub past: Option<(Vec<SourceState>, States)>,
}

impl Team<'_> {
    /// Agrees with the others on where to start. Only the leader has a checkpoint or an identity.
    pub fn open(&mut self, from: Option<&Checkpoint>, identity: Option<&str>) -> Result<Opening> {
        let opening = if self.leads() { self.deal(from, identity)? } else { self.await_opening()? };
        if opening.plan != self.fingerprint() {
            return Err(Error::Cluster(format!(
                "process {} plans the query otherwise than process 0\n  \
                 help: a table that is a folder must be one on every host, at the same path",
                self.peers.share().index
            )));
        }
        opening.originals.check_copies()?;
        let tables = self.division.plan.scanned().zip(&opening.listings);
        for (reader, (table, listing)) in self.readers.iter_mut().zip(tables) {
            // What looked like a glob has turned out to be one file.
            if listing.is_none() && matches!(table.location, Location::File(_)) {
                reader.get_or_insert(0);
            }
        }
        Ok(opening)
    }

    /// How much of each source this worker reads.
    pub fn portions(&self, opening: &Opening) -> Vec<Portion> {
        let share @ Share { index, .. } = self.peers.share();
        let portion = |(reader, listing): (&Option<usize>, &Option<_>)| match *reader {
            None => Portion::Share(share, listing.clone()),
            Some(reader) if reader == index => Portion::All,
            Some(_) => Portion::Nothing,
        };
        self.readers.iter().zip(&opening.listings).map(portion).collect()
    }

    fn deal(&mut self, from: Option<&Checkpoint>, identity: Option<&str>) -> Result<Opening> {
        let (division, plan) = (self.division, self.fingerprint());
        let listing = |(source, table): (usize, &Arc<Table>)| {
            if self.readers[source].is_some() || !matches!(table.location, Location::File(_)) {
                return Ok(None);
            }
            let bookmark = from.map(|it| &it.sources[source].bookmark.supply);
            Ok(Scan::listing(table, bookmark)?.filter(|files| files.len() > 1))
        };
        let listings: Vec<_> =
            division.plan.scanned().enumerate().map(listing).collect::<Result<_>>()?;
        let states = from.map(|it| division.share(unseal(&division.whole, &it.operators)?));
        let mut states = states.transpose()?.into_iter().flatten();
        let mut opening = |originals, sources: Option<Vec<SourceState>>| Opening {
            plan,
            listings: listings.clone(),
            originals,
            identity: identity.map(Into::into),
            past: sources.zip(states.next()),
        };
        let own = opening(Originals::default(), from.map(|it| it.sources.clone()));
        // The counts so far go on at the leader alone.
        let uncounted = |it: &SourceState| SourceState { tally: Tally::default(), ..it.clone() };
        for worker in 1..self.peers.share().count {
            let sources = from.map(|it| it.sources.iter().map(uncounted).collect());
            let originals = self.originals(worker, &listings);
            self.tell(worker, &Note::Opening(opening(originals, sources)));
        }
        self.pump().map(|_| own)
    }

    fn originals(&self, worker: usize, listings: &[Option<Vec<OsString>>]) -> Originals {
        let share = Share { index: worker, ..self.peers.share() };
        let mut files = Vec::new();
        for (source, table) in self.division.plan.scanned().enumerate() {
            let listed = listings[source].iter().flatten().enumerate();
            files.extend(listed.filter(|(it, _)| share.reads(*it)).map(|(_, it)| Path::new(it)));
            files.extend(table.location.path().filter(|_| self.readers[source] == Some(worker)));
        }
        Originals::of(&files)
    }

    fn await_opening(&mut self) -> Result<Opening> {
        loop {
            match self.hear()? {
                Some((_, Note::Opening(opening))) => return Ok(opening),
                Some((from, Note::Standing(standing))) => self.standings[from] = Some(standing),
                _ => self.wait()?,
            }
        }
    }

    /// It leaves out how brokers are reached, which may differ from host to host.
    fn fingerprint(&self) -> u32 {
        let nodes = self.division.plan.nodes.iter();
        let outline = nodes.map(|it| (std::mem::discriminant(&it.op), &it.inputs));
        let readers: Vec<_> = self.division.readers().collect();
        crc32fast::hash(format!("{:?}{readers:?}", Vec::from_iter(outline)).as_bytes())
    }
}
