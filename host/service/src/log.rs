//! Rows on disk, in order: one writer appends, and any number of cursors read at their own pace.
//!
//! A row is first *written*, then *synced*, and then *committed* by the log's owner, which promises
//! that it will not be taken back. The oldest rows go, a segment at a time, to make room.

mod cursor;
mod record;
mod segment;
#[cfg(test)]
mod tests;
mod write;

use std::collections::VecDeque;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use event_listener::{Event, EventListener};
use symbiote_model::Schema;

pub use cursor::{Cursor, Record, Visibility};
pub use record::Records;
use segment::{Place, Segment};

use crate::{Error, ErrorKind, LogStatus, Result, Start, disk, lock, name};

const ID: &str = "id";

pub struct Log {
    /// It tells this log from any other that has had its name, and so its offsets from theirs.
    pub id: String,
    /// What messages call it.
    pub title: String,
    pub schema: Schema,
    /// The disk that it may take.
    pub limit: u64,
    folder: PathBuf,
    /// These three are taken in this order. Only the first two are held while the disk works.
    writing: Mutex<()>,
    syncing: Mutex<()>,
    state: Mutex<State>,
    changed: Event,
}

struct State {
    /// The first offset and the size of each segment but the last.
    full: VecDeque<(u64, u64)>,
    last: Arc<Segment>,
    written: Place,
    synced: u64,
    committed: u64,
    /// Each offset to which rows have been taken back.
    rewinds: Vec<u64>,
    /// What a reader is told after the last row, once there will be no more.
    ending: Option<Result<()>>,
    /// Why it takes no more rows.
    refusal: Option<Error>,
    /// What a reader is told at once, as the files are gone.
    deletion: Option<Error>,
    subscribers: u64,
}

impl Log {
    /// Makes an empty log in a new folder.
    pub fn create(folder: &Path) -> Result<()> {
        disk::make_folder(folder)?;
        disk::save(&folder.join(ID), &name::random()?)?;
        Segment::create(folder, 0).map(drop)
    }

    /// Opens a log with no row committed. It reads only what was not known to be synced.
    pub fn open(folder: &Path, title: String, schema: &Schema, limit: u64) -> Result<Self> {
        let mut full = VecDeque::from(Segment::list(folder)?);
        let (first, _) = full.pop_back().ok_or_else(|| Error::damaged(folder, "it is empty"))?;
        let last = Arc::new(Segment::open(folder, first)?);
        let written = last.recover()?;
        let state = State {
            full,
            last,
            written,
            synced: written.offset,
            committed: 0,
            rewinds: Vec::new(),
            ending: None,
            refusal: None,
            deletion: None,
            subscribers: 0,
        };
        Ok(Self {
            id: disk::load(&folder.join(ID))?,
            title,
            schema: schema.clone(),
            limit,
            folder: folder.into(),
            writing: Mutex::default(),
            syncing: Mutex::default(),
            state: Mutex::new(state),
            changed: Event::new(),
        })
    }

    pub fn status(&self) -> LogStatus {
        let state = lock(&self.state);
        LogStatus {
            first_offset: state.first(),
            next_offset: state.written.offset,
            committed_offset: state.committed,
            bytes: state.bytes(),
            subscribers: state.subscribers,
        }
    }

    /// About how much disk some rows take: those of one segment count as being of one size.
    pub fn bytes_of(&self, rows: Range<u64>) -> u64 {
        let state = lock(&self.state);
        let segments = state.full.iter().copied().chain([(state.last.first, state.written.byte)]);
        let ends = segments.clone().skip(1).map(|(first, _)| first).chain([state.written.offset]);
        let share = |((first, bytes), end): ((u64, u64), u64)| {
            let shared = end.min(rows.end).saturating_sub(first.max(rows.start));
            (u128::from(bytes) * u128::from(shared)).checked_div(end.saturating_sub(first).into())
        };
        segments.zip(ends).filter_map(share).sum::<u128>() as u64
    }

    /// Why it takes no more rows, if that is so.
    pub fn refusal(&self) -> Option<Error> {
        lock(&self.state).refusal.clone()
    }

    /// The offset at which to start, unless that row is gone.
    pub fn offset(&self, start: Start, sees: Visibility) -> Result<u64> {
        let state = lock(&self.state);
        match start {
            Start::Oldest => Ok(state.first()),
            Start::Now => Ok(state.visible(sees).max(state.first())),
            Start::Offset(offset) => self.check_kept(offset, &state).map(|()| offset),
        }
    }

    /// Promises that the synced rows before an offset will stay.
    pub fn commit(&self, offset: u64) {
        self.change(|state| state.committed = state.committed.max(offset.min(state.synced)));
    }

    /// Sets what readers are told after the last row, or that more may come.
    pub fn set_ending(&self, ending: Option<Result<()>>) {
        self.change(|state| state.ending = ending);
    }

    /// Takes no more rows. Readers get those that there are.
    pub fn close(&self) {
        let _writing = lock(&self.writing);
        if let Err(error) = self.sync() {
            tracing::warn!(%error, "cannot sync {}", self.title);
        }
        self.change(|state| {
            state.refusal.get_or_insert_with(Error::closed);
            state.ending.get_or_insert_with(|| Err(Error::closed()));
        });
    }

    /// Takes no more rows, and gives none, as its owner deletes the folder.
    pub fn abandon(&self, owner: &str) {
        let error = Error::dropped(owner);
        let _writing = lock(&self.writing);
        self.change(|state| (state.refusal, state.deletion) = (Some(error.clone()), Some(error)));
    }

    pub fn count_subscribers(&self, change: i64) {
        let subscribers = &mut lock(&self.state).subscribers;
        *subscribers = subscribers.saturating_add_signed(change);
    }

    /// Hears of the next change. Take it before looking at what might change.
    pub fn listen(&self) -> EventListener {
        self.changed.listen()
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let outcome = change(&mut lock(&self.state));
        self.changed.notify(usize::MAX);
        outcome
    }

    fn check_kept(&self, offset: u64, state: &State) -> Result<()> {
        let (first, limit) = (state.first(), symbiote_engine::Size(self.limit));
        if offset >= first {
            return Ok(());
        }
        let what = format!("rows {offset} to {} of {} are no longer kept", first - 1, self.title);
        let help =
            format!("read anew from the oldest row, or have the service keep more than {limit}");
        Err(Error::with_help(ErrorKind::Gone, what, &help))
    }
}

impl State {
    fn first(&self) -> u64 {
        self.full.front().map_or(self.last.first, |&(first, _)| first)
    }

    fn bytes(&self) -> u64 {
        self.full.iter().map(|&(_, bytes)| bytes).sum::<u64>() + self.written.byte
    }

    fn visible(&self, sees: Visibility) -> u64 {
        match sees {
            Visibility::Immediate => self.written.offset,
            Visibility::Committed => self.committed,
        }
    }

    /// The first offset of the segment that holds a row which is kept.
    fn segment_of(&self, offset: u64) -> u64 {
        let firsts = self.full.iter().map(|&(first, _)| first).chain([self.last.first]);
        firsts.take_while(|&first| first <= offset).last().unwrap_or(offset)
    }
}
