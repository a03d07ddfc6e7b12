//! Connects each process to each other one, and checks that they all run the same query.
//!
//! A process calls those before it in the list, and answers those after. timely could do that
//! itself, but it would wait for ever, print to standard output, and take any caller for a peer.

use std::io::{self, Read, Write};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use socket2::Socket;
use symbiote_model::{Error, Result, Share, Stored};

use crate::Hosts;
use crate::socket::{Listener, connect, tune};

const MAGIC: &[u8; 8] = b"SYMBCLUS";

/// How long the processes may take to start.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long a caller may take to say who it is.
const GREETING: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(50);
/// How long it waits before it says for whom.
const REMARK: Duration = Duration::from_secs(10);

/// What the leader decides for all.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Terms {
    /// Whether it records late and malformed rows.
    pub keeps_rejects: bool,
    /// Whether any source is live.
    pub is_live: bool,
    /// Its [`Settings::batch_rows`](symbiote_engine::Settings), by which the queues are sized.
    pub batch_rows: usize,
}

/// The first thing that each end of a connection sends, after the magic and its length.
#[derive(Serialize, Deserialize)]
struct Hello {
    release: String,
    query: u32,
    process: usize,
    processes: usize,
    terms: Terms,
}

/// It is asked now and then during the wait, once with a warning, and may end it.
type Check<'a> = &'a mut dyn FnMut(Option<&str>) -> Result<()>;

/// The processes of a cluster, connected.
pub struct Meeting {
    pub(crate) hosts: Hosts,
    /// One for each other process.
    pub(crate) sockets: Vec<Option<Socket>>,
    own: Hello,
    start: Instant,
    has_warned: bool,
}

impl Meeting {
    /// Waits for all other processes. `query` is what they must agree on, and only the leader's
    /// `terms` count.
    pub fn hold(
        hosts: Hosts,
        process: usize,
        (query, terms): (&str, Terms),
        check: Check,
    ) -> Result<Self> {
        let (release, processes) = (env!("CARGO_PKG_VERSION").into(), hosts.count());
        let query = crc32fast::hash(query.as_bytes());
        let own = Hello { release, query, process, processes, terms };
        let sockets = (0..processes).map(|_| None).collect();
        let mut meeting = Self { hosts, sockets, own, start: Instant::now(), has_warned: false };
        let listener = (process + 1 < processes).then(|| meeting.listen()).transpose()?;
        // The leader is called last, so once all have called it, all have met.
        (0..process).rev().try_for_each(|earlier| meeting.call(earlier, check))?;
        while let Some(absent) = (process + 1..processes).find(|&it| meeting.sockets[it].is_none())
        {
            meeting.answer(listener.as_ref().expect("it is not the last"))?;
            if meeting.sockets[absent].is_none() {
                meeting.be_patient(absent, "it has not called", check)?;
            }
        }
        Ok(meeting)
    }

    /// Which process this is.
    pub fn share(&self) -> Share {
        Share { index: self.own.process, count: self.own.processes }
    }

    /// The leader's.
    pub fn terms(&self) -> Terms {
        self.own.terms
    }

    fn listen(&self) -> Result<Listener> {
        let addresses = self.hosts.resolve(self.own.process);
        addresses.and_then(|it| Listener::open(&it, self.own.processes, GLANCE)).map_err(|why| {
            Error::Cluster(format!(
                "{} cannot listen: {why}\n  \
                 help: its line must name an address of this host that nothing else uses",
                self.hosts.name(self.own.process)
            ))
        })
    }

    fn call(&mut self, other: usize, check: Check) -> Result<()> {
        let mut pause = Duration::from_millis(1);
        loop {
            // It answers only once it has reached those before it.
            let patience = PATIENCE.saturating_sub(self.start.elapsed()).max(GREETING);
            let greeted = self
                .hosts
                .resolve(other)
                .and_then(|it| connect(&it, GREETING))
                .and_then(|socket| self.greet(&socket, patience).map(|hello| (socket, hello)));
            match greeted {
                Ok((socket, hello)) => return self.admit(socket, &hello, hello.process == other),
                Err(why) => self.be_patient(other, &why.to_string(), check)?,
            }
            sleep(pause);
            pause = GLANCE.min(pause * 2);
        }
    }

    /// Takes a call, if one comes soon. One that is not from a process of a cluster is dropped.
    fn answer(&mut self, listener: &Listener) -> Result<()> {
        let Some(socket) = listener.accept() else { return Ok(()) };
        let Ok(hello) = self.greet(&socket, GREETING) else { return Ok(()) };
        let is_absent = self.sockets.get(hello.process).is_some_and(Option::is_none);
        self.admit(socket, &hello, is_absent && hello.process > self.own.process)
    }

    fn greet(&self, mut socket: &Socket, patience: Duration) -> io::Result<Hello> {
        let Stored(own) = Stored::of(&self.own);
        socket.set_read_timeout(Some(patience))?;
        socket.write_all(&[MAGIC, &[own.len() as u8][..], &own].concat())?;
        let stranger = || io::Error::other("what answers there is no process of this release");
        let mut head = [0; MAGIC.len() + 1];
        socket.read_exact(&mut head).map_err(|_| io::Error::other("it does not answer"))?;
        let [length] = *head.strip_prefix(MAGIC).ok_or_else(stranger)? else { unreachable!() };
        let mut body = vec![0; length.into()];
        socket.read_exact(&mut body)?;
        Stored(body).read().map_err(|_| stranger())
    }

    fn admit(&mut self, socket: Socket, other: &Hello, is_expected: bool) -> Result<()> {
        let (own, process) = (&self.own, other.process);
        let (what, help) = if other.release != own.release {
            let what = format!("is of release {}, and this is {}", other.release, own.release);
            (what, "install the same release on every host")
        } else if other.processes != own.processes || !is_expected {
            let what = format!("of {} is not the one that was expected", other.processes);
            (what, "give every process the same list of hosts, and a number of its own")
        } else if other.query != own.query {
            ("runs another query".into(), "give every process the same script")
        } else {
            self.own.terms = if process == 0 { other.terms } else { own.terms };
            let name = self.hosts.name(process);
            tune(&socket).map_err(|why| Error::Cluster(format!("cannot reach {name}: {why}")))?;
            self.sockets[process] = Some(socket);
            return Ok(());
        };
        Err(Error::Cluster(format!("process {process} {what}\n  help: {help}")))
    }

    fn be_patient(&mut self, other: usize, why: &str, check: Check) -> Result<()> {
        let waited = self.start.elapsed();
        if waited < PATIENCE {
            let warns = waited >= REMARK && !std::mem::replace(&mut self.has_warned, true);
            let warning = warns.then(|| format!("waiting for {}: {why}", self.hosts.name(other)));
            return check(warning.as_deref());
        }
        Err(Error::Cluster(format!(
            "{} has not joined within {} s: {why}\n  \
             help: start every process of the list, each with its own `--process`",
            self.hosts.name(other),
            PATIENCE.as_secs()
        )))
    }
}
