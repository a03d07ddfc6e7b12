//! The other processes of a cluster on one machine.

use std::env;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Child;
use std::thread::sleep;
use std::time::{Duration, Instant};

use symbiote_cluster::Hosts;
use symbiote_model::{Error, Result};
use tempfile::TempDir;

use super::Start;

/// How long they may take to leave their brokers and devices, once the query has ended.
const GRACE: Duration = Duration::from_secs(3);
/// A socket's whole path has room for about a hundred bytes.
const LONGEST_PARENT: usize = 80;
const GLANCE: Duration = Duration::from_micros(500);

/// Dropping it ends them.
#[derive(Default)]
pub struct Children {
    /// Process 1 is the first.
    processes: Vec<Child>,
    /// It holds their sockets and the list of those, until they have met.
    folder: Option<TempDir>,
    grace: Duration,
}

impl Children {
    pub fn start(processes: usize, mut start: Start) -> Result<(Hosts, Self)> {
        let failed = |why| Error::Machine(format!("cannot start {processes} processes: {why}"));
        let mut private = tempfile::Builder::new();
        let folder = private.prefix("symbiote-").permissions(Permissions::from_mode(0o700));
        let parent = Some(env::temp_dir()).filter(|it| it.as_os_str().len() <= LONGEST_PARENT);
        let folder = folder.tempdir_in(parent.unwrap_or("/tmp".into())).map_err(failed)?;
        let (hosts, file) = (Hosts::within(folder.path(), processes), folder.path().join("hosts"));
        fs::write(&file, hosts.text()).map_err(failed)?;
        let mut children = Self::default();
        children.folder = Some(folder);
        for process in 1..processes {
            children.processes.push(start(&file, process).map_err(failed)?);
        }
        Ok((hosts, children))
    }

    /// Fails if one has ended.
    pub fn check(&mut self) -> Result<()> {
        let ended = |(number, child): (_, &mut Child)| Some((number, child.try_wait().ok()??));
        match (1..).zip(&mut self.processes).find_map(ended) {
            Some((process, status)) => Err(Error::Cluster(format!(
                "process {process} has ended before it joined ({status})"
            ))),
            None => Ok(()),
        }
    }

    /// Those that have met will hear of the query's end, and go by themselves.
    pub fn have_met(&mut self, have_met: bool) {
        (self.folder, self.grace) = (None, if have_met { GRACE } else { Duration::ZERO });
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        let deadline = Instant::now() + self.grace;
        for child in &mut self.processes {
            while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
                sleep(GLANCE);
            }
            // These fail only if it has gone already.
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
