//! Several processes that share a query.

mod children;

use std::fmt;
use std::io;
use std::path::Path;
use std::process::Child;

use symbiote_cluster::{Hosts, MOST_PROCESSES, Meeting, Terms};

use crate::{Error, ErrorKind, Result};
pub(crate) use children::Children;

/// Starts the process of this number, which is to join with this file of hosts.
type Start = Box<dyn FnMut(&Path, usize) -> io::Result<Child> + Send>;

/// The processes that share a query, and which of them this is. It serves one [`Run::cluster`].
///
/// Each process runs the same script, on a device of its own. Process 0 leads: it alone gives
/// results, writes sinks, and keeps statistics and checkpoints. The links between them have no
/// authentication or encryption, so they need a trusted network.
///
/// ```
/// use symbiote::{Cluster, Device, Query, Value};
///
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// std::fs::write("north.csv", "speed\n52\n71\n")?;
/// std::fs::write("south.csv", "speed\n48\n")?;
/// std::fs::write("hosts", "unix:first\nunix:second\n")?; // or HOST:PORT
/// let query = Query::new(
///     "CREATE TABLE cars (speed INT) WITH ('path' = '*.csv'); SELECT SUM(speed) FROM cars;",
/// )?;
/// let join = |process| query.on(&Device::cpu()).cluster(Cluster::join("hosts", process)?).collect();
///
/// let results = std::thread::scope(|scope| {
///     scope.spawn(|| join(1)); // as a rule, on another machine
///     join(0)
/// })?;
/// assert_eq!(results.rows, [[Value::Integer(171)]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`Run::cluster`]: crate::Run::cluster
pub struct Cluster {
    process: usize,
    members: Members,
}

enum Members {
    Listed(Hosts),
    Local(usize, Start),
}

impl Cluster {
    /// One process, counted from 0, of those in a file that has a line `HOST:PORT` for each.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`] if the file cannot be read, has a bad line, or has no such process.
    pub fn join(hosts: impl AsRef<Path>, process: usize) -> Result<Self> {
        let file = hosts.as_ref();
        let hosts = Hosts::read(file).map_err(|why| Error::new(ErrorKind::Usage, why))?;
        if process >= hosts.count() {
            let what = format!("{} has no process {process}", file.display());
            return Err(Error::usage(what, &format!("choose from 0 to {}", hosts.count() - 1)));
        }
        Ok(Self { process, members: Members::Listed(hosts) })
    }

    /// The leader of so many processes on this machine, which only this user can reach.
    ///
    /// The run calls `start` with a file of hosts and a number for each other process, which must
    /// [`join`](Self::join) with those. It ends any that are left when it does.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`] unless there are from 1 to 256.
    pub fn local(
        processes: usize,
        start: impl FnMut(&Path, usize) -> io::Result<Child> + Send + 'static,
    ) -> Result<Self> {
        check_processes(processes)?;
        Ok(Self { process: 0, members: Members::Local(processes, Box::new(start)) })
    }

    /// How many processes it has.
    pub fn processes(&self) -> usize {
        match &self.members {
            Members::Listed(hosts) => hosts.count(),
            Members::Local(processes, _) => *processes,
        }
    }

    pub(crate) fn leads(&self) -> bool {
        self.process == 0
    }

    /// Starts the other processes if they are this one's to start, and waits for them all.
    pub(crate) fn meet(
        self,
        query: (&str, Terms),
        goes_on: &mut dyn FnMut(Option<&str>) -> symbiote_model::Result<()>,
    ) -> symbiote_model::Result<(Meeting, Children)> {
        let (hosts, mut children) = match self.members {
            Members::Listed(hosts) => (hosts, Children::default()),
            Members::Local(processes, start) => Children::start(processes, start)?,
        };
        let mut check = |warning: Option<&str>| children.check().and_then(|()| goes_on(warning));
        let meeting = Meeting::hold(hosts, self.process, query, &mut check);
        children.have_met(meeting.is_ok());
        Ok((meeting?, children))
    }
}

pub(crate) fn check_processes(processes: usize) -> Result<()> {
    if (1..=MOST_PROCESSES).contains(&processes) {
        return Ok(());
    }
    Err(Error::usage(
        format!("a query cannot run on {processes} processes"),
        &format!("choose from 1 to {MOST_PROCESSES}"),
    ))
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut cluster = f.debug_struct("Cluster");
        cluster.field("process", &self.process).field("processes", &self.processes()).finish()
    }
}
