//! This worker's place in a cluster: what it has heard from the others, and what it owes them.

mod copies;
mod headstart;
mod note;
mod opening;

pub use note::{Note, Part, Pause, Standing};
pub use opening::Opening;

use std::time::{Duration, Instant};

use symbiote_connect::Source;
use symbiote_fragment::Division;
use symbiote_model::plan::Op;
use symbiote_model::{Error, Result, Stored};
use symbiote_offload::{Site, Stage};

use crate::Peers;
use crate::schedule::Position;
use headstart::Headstart;

/// How long a busy worker goes without a word to the others. Each word wakes their threads.
const QUIET: Duration = Duration::from_millis(2);
/// A word goes to all, so in a cluster of more than four each further worker adds this to the time
/// between any two.
const QUIET_A_WORKER: Duration = Duration::from_micros(500);

/// What makes an engine one worker of a cluster. Its placement must be of [`Division::plan_of`].
pub struct Membership<'a> {
    /// The other workers.
    pub peers: &'a mut dyn Peers,
    /// The plan that they share.
    pub division: &'a Division,
    /// Whether any source is live, so that results must not wait for more input.
    pub is_live: bool,
    /// Whether the leader records late and malformed rows.
    pub keeps_rejects: bool,
}

pub struct Team<'a> {
    pub peers: &'a mut dyn Peers,
    pub division: &'a Division,
    pub is_live: bool,
    pub sends_rejects: bool,
    /// The stage of each exchange.
    pub exchanges: Vec<usize>,
    /// For each source the one worker that reads it, unless they share it.
    pub readers: Vec<Option<usize>>,
    /// The last that each worker has told, and none for this one.
    pub standings: Vec<Option<Standing>>,
    /// On the leader, what each worker handed in at the last pause.
    pub parts: Vec<Option<Part>>,
    /// Why this worker reads no more: it was stopped, or a source has failed.
    pub halt: Option<Error>,
    pub is_idle: bool,
    headstart: Headstart,
    /// Whether anything has come that the engine may not have seen, as it does deep in a stage.
    has_news: bool,
    told: Stored,
    last_word: Instant,
}

impl<'a> Team<'a> {
    pub fn new(membership: Membership<'a>, stages: &[Stage], batch_rows: usize) -> Self {
        let Membership { peers, division, is_live, keeps_rejects } = membership;
        let is_exchange = |stage: &Stage| match &stage.site {
            Site::Host { node, .. } => matches!(node.op, Op::Exchange(_)),
            Site::Device(_) => false,
        };
        let share = peers.share();
        let standing = |worker| (worker != share.index).then(|| Standing::at_start(division));
        Self {
            exchanges: (0..stages.len()).filter(|&it| is_exchange(&stages[it])).collect(),
            readers: division.readers().collect(),
            standings: (0..share.count).map(standing).collect(),
            parts: (0..share.count).map(|_| None).collect(),
            sends_rejects: keeps_rejects && share.index > 0,
            peers,
            division,
            is_live,
            halt: None,
            is_idle: false,
            headstart: Headstart::new(batch_rows),
            has_news: false,
            told: Stored::default(),
            last_word: Instant::now(),
        }
    }

    pub fn leads(&self) -> bool {
        self.peers.share().index == 0
    }

    /// The number of the exchange that a stage is.
    pub fn exchange_at(&self, stage: usize) -> usize {
        self.exchanges.partition_point(|&earlier| earlier < stage)
    }

    pub fn others(&self) -> impl Iterator<Item = &Standing> + Clone {
        self.standings.iter().flatten()
    }

    pub fn tell(&mut self, worker: usize, note: &Note) {
        self.peers.tell(worker, Stored::of(note));
    }

    pub fn tell_all(&mut self, note: &Note) {
        let (share, note) = (self.peers.share(), Stored::of(note));
        for worker in (0..share.count).filter(|&worker| worker != share.index) {
            self.peers.tell(worker, note.clone());
        }
    }

    /// Tells the others how this worker stands, unless they know.
    pub fn announce(&mut self, standing: Standing) {
        let stored = Stored::of(&standing);
        if std::mem::replace(&mut self.told, stored) != self.told {
            self.tell_all(&Note::Standing(standing));
        }
        self.last_word = Instant::now();
    }

    /// Has the next announcement go out, even if it is the same as the last.
    pub fn forget_announcement(&mut self) {
        self.told = Stored::default();
    }

    pub fn has_been_quiet(&self) -> bool {
        self.last_word.elapsed() >= QUIET + self.restraint()
    }

    /// Waits until an idle worker may speak again.
    pub fn hold_back(&self) {
        std::thread::sleep(self.restraint().saturating_sub(self.last_word.elapsed()));
    }

    fn restraint(&self) -> Duration {
        (QUIET_A_WORKER * self.peers.share().count as u32).saturating_sub(QUIET)
    }

    pub fn hear(&mut self) -> Result<Option<(usize, Note)>> {
        self.peers.hear().map(|(from, note)| Ok((from, note.read()?))).transpose()
    }

    /// As [`Peers::pump`].
    pub fn pump(&mut self) -> Result<bool> {
        self.peers.pump().inspect(|has_news| self.has_news |= has_news)
    }

    /// Whether any pump has had news since this was last asked.
    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    /// Sleeps until there is news from another worker.
    pub fn wait(&mut self) -> Result<()> {
        if !self.pump()? {
            Source::wait_for_any([], &[self.peers.bell()], None)?;
        }
        Ok(())
    }

    /// Whether to read on, or else to let the others catch up.
    ///
    /// As in one process, a file waits for a live source that has nothing, and a live source does not.
    pub fn may_read(&mut self, is_live: bool) -> bool {
        let awaited = self.others().filter(|other| !(is_live && other.is_idle));
        let slowest = awaited.filter_map(|other| other.position).min();
        self.headstart.is_short(slowest) && self.peers.is_heard() && self.halt.is_none()
    }

    /// Hears that a batch from this position has put so many bytes into the exchanges.
    pub fn has_read(&mut self, position: Option<Position>, bytes: u64) {
        self.is_idle = false;
        position.into_iter().for_each(|position| self.headstart.add(position, bytes));
    }
}
