//! A source as the engine reads it: files, messages or a sample, under the `'timeout'` of a live one.

mod awaited;
mod bookmark;
mod messages;
mod replay;
mod sampled;
mod silence;
mod timed;

pub use bookmark::Bookmark;
pub use messages::Streams;

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use symbiote_connect::{Bell, Poll, Source};
use symbiote_crew::Crew;
use symbiote_model::{Location, Result, RowBatch, Share, Stored, Table, Watermark};
use symbiote_video::Facts;

use crate::gate::Turn;
use crate::globs::slack_of_inlet;
use crate::ledger::SourceClerk;
use crate::scan::Scan;
use crate::scan::slack::Slack;
use crate::timing::{Timeline, Violations};
use crate::{Links, Natives, Samples, Settings};
use messages::Inbox;
use replay::Replay;
use silence::Silence;

/// Reads a table in batches. It never waits for input.
pub struct Inlet {
    table: Arc<Table>,
    supply: Supply,
    /// One for each partition, if the plan has left the table's `'slack'` to its source.
    slacks: Vec<Slack>,
    silence: Option<Silence>,
    /// The partition of the last batch.
    partition: usize,
    has_ended: bool,
}

enum Supply {
    Files(Scan),
    Messages(Inbox),
    Sample(Replay),
    /// Another worker reads it, so here it is empty.
    Elsewhere,
}

/// How much of a table is read here.
pub enum Portion {
    All,
    Nothing,
    /// Some of a topic's partitions, or of these files.
    Share(Share, Option<Vec<OsString>>),
}

impl Portion {
    pub fn share(&self) -> Share {
        if let Self::Share(share, _) = self { *share } else { Share::WHOLE }
    }
}

/// What it takes to open any table.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub settings: &'a Settings,
    pub crew: Option<&'a Crew>,
    pub streams: Option<&'a dyn Streams>,
    pub links: Option<&'a dyn Links>,
    pub samples: Option<&'a Samples>,
    pub natives: Option<&'a dyn Natives>,
    pub timeline: &'a Arc<dyn Timeline>,
    pub violations: &'a Violations,
    /// The query's own, if it takes checkpoints.
    pub identity: Option<&'a str>,
}

impl Inlet {
    /// Opens a table. `waits` says whether the query waits on its time.
    pub fn open(
        table: &Arc<Table>,
        waits: bool,
        access: Access,
        portion: &Portion,
        bookmark: Option<&Bookmark>,
    ) -> Result<Self> {
        let bookmark = bookmark.filter(|_| !matches!(portion, Portion::Nothing));
        let place = bookmark.map(|bookmark| &bookmark.supply);
        let supply = match access.samples.and_then(|samples| samples.of(table)) {
            Some(sample) => Supply::Sample(Replay::open(table, sample)?),
            None if matches!(portion, Portion::Nothing) => Supply::Elsewhere,
            None if matches!(table.location, Location::File(_) | Location::Stdin) => Supply::Files(
                Scan::open(table, waits, access.settings, access.crew, portion, place)?,
            ),
            None => Supply::Messages(Inbox::open(table, access, portion.share(), place)?),
        };
        let has_ended = bookmark.map_or(matches!(supply, Supply::Elsewhere), |it| it.has_ended);
        let (table, slacks) = (table.clone(), Vec::new());
        let mut inlet = Self { table, supply, slacks, silence: None, partition: 0, has_ended };
        let timeout = inlet.table.reading.timeout.filter(|_| inlet.is_live());
        inlet.silence = timeout.map(|it| Silence::new(Duration::from_nanos(it.0.unsigned_abs())));
        for (partition, stored) in bookmark.iter().flat_map(|it| &it.slacks).enumerate() {
            let mut slack = slack_of_inlet(&inlet.table).ok_or_else(Stored::misfit)?;
            if portion.share().reads(partition) {
                slack.restore(stored)?;
            }
            inlet.slacks.push(slack);
        }
        Ok(inlet)
    }

    pub fn table(&self) -> &Arc<Table> {
        &self.table
    }

    /// Its files, if it reads those.
    pub fn scan(&self) -> Option<&Scan> {
        match &self.supply {
            Supply::Files(scan) => Some(scan),
            _ => None,
        }
    }

    fn messages(&self) -> Option<&Inbox> {
        match &self.supply {
            Supply::Messages(messages) => Some(messages),
            _ => None,
        }
    }

    pub fn is_live(&self) -> bool {
        match &self.supply {
            Supply::Files(scan) => scan.is_live(),
            Supply::Messages(_) => self.table.location.video().is_none_or(|it| it.is_live()),
            Supply::Sample(_) | Supply::Elsewhere => false,
        }
    }

    /// The size of its files, if that can be known.
    pub fn bytes(&self) -> Option<u64> {
        match &self.supply {
            Supply::Files(scan) => scan.bytes(),
            Supply::Messages(_) => {
                Some(self.table.location.video()?.file()?.metadata().ok()?.len())
            }
            Supply::Sample(_) => None,
            Supply::Elsewhere => Some(0),
        }
    }

    /// What has been read of its video, if it watches one itself.
    pub fn video(&self) -> Option<Facts> {
        Some(self.messages()?.gauge.as_ref()?.read())
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Its own watermark after the last read, if it gives those.
    pub fn promise(&self) -> Option<Watermark> {
        self.messages()?.promise
    }

    /// The rows or messages that are known to wait for it.
    pub fn backlog(&self) -> u64 {
        self.messages().map_or(0, |messages| messages.source.backlog())
    }

    /// Where the last batch came from.
    pub fn turn(&self) -> Turn {
        if let Some(replay) = self.replay() {
            return replay.turn;
        }
        match self.scan().map(Scan::frontier) {
            None if self.promise().is_some() => Turn::Promised,
            None => Turn::Partition(self.partition),
            Some(Some(frontier)) => Turn::InStep { frontier },
            Some(None) => Turn::Alone,
        }
    }

    /// The rows that are ready, up to `rows`. An error comes only after the rows before it.
    pub fn read(&mut self, rows: usize, clerk: &mut SourceClerk) -> Result<Poll> {
        let poll = self.released(rows).map_or_else(|| self.receive(rows, clerk), Ok)?;
        self.has_ended = matches!(poll, Poll::End);
        Ok(poll)
    }

    /// Sleeps until one of these has input, or another bell rings. Gives false if the timeout passes
    /// first.
    pub fn wait_for_any<'a>(
        inlets: impl Iterator<Item = &'a Self> + Clone,
        other: Option<&'a Bell>,
        timeout: Duration,
    ) -> Result<bool> {
        let bell = |inlet: &'a Self| Some(inlet.messages()?.source.bell());
        let bells: Vec<&Bell> = inlets.clone().filter_map(bell).chain(other).collect();
        Source::wait_for_any(inlets.filter_map(|it| it.scan()?.source()), &bells, Some(timeout))
    }

    fn released(&mut self, rows: usize) -> Option<Poll> {
        let mut slacks = self.slacks.iter_mut().enumerate();
        let (partition, poll) = slacks.find_map(|(at, slack)| Some((at, slack.released(rows)?)))?;
        self.partition = partition;
        Some(poll)
    }

    fn receive(&mut self, rows: usize, clerk: &mut SourceClerk) -> Result<Poll> {
        let promised = self.promise();
        let (partition, mut poll) = match &mut self.supply {
            Supply::Files(scan) => (0, scan.read(rows, clerk)?),
            Supply::Messages(messages) => messages.read(rows, clerk)?,
            Supply::Sample(replay) => return Ok(replay.read(rows, clerk)),
            Supply::Elsewhere => return Ok(Poll::End),
        };
        self.partition = partition;
        let partitions = self.messages().map_or(1, Inbox::partitions);
        let new = (self.slacks.len()..partitions).map_while(|_| slack_of_inlet(&self.table));
        self.slacks.extend(new);
        let is_heard = matches!(poll, Poll::Rows(_)) || self.promise() > promised;
        let heard = is_heard.then_some(partition).filter(|_| partitions > 0);
        if let Some(slack) = self.slacks.get_mut(partition) {
            poll = slack.take(poll, rows)?;
        }
        if self.note_silence(partitions, heard)? && matches!(poll, Poll::Pending) {
            poll = Poll::Rows(RowBatch::new(&self.table.scan_schema()));
        }
        Ok(poll)
    }
}
