//! Runs a query on a cluster whose workers are threads, in legs. Each leg resumes from the
//! checkpoint of the one before, on a number of workers and on devices that a seed picks.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote::{Cluster, Device, ErrorKind, Progress, Query, Result, Run, Statistics};

const MOST_WORKERS: usize = 4;
/// The smallest leave so little room at an exchange that senders must wait for it.
const BATCH_ROWS: [usize; 5] = [1, 1, 3, 31, 4096];

/// A way to run a query on a cluster.
#[derive(Clone, Copy)]
pub struct Workers<'a> {
    /// The devices to choose from.
    pub devices: &'a [Device],
    /// What makes the choices. The workers' timing is the machine's.
    pub seed: u64,
    /// How often the query is stopped before it may end.
    pub stops: usize,
}

impl Workers<'_> {
    /// Has `take` run the leader of each leg of a query that reads about `rows`.
    pub fn run(
        self,
        query: &Query,
        rows: usize,
        mut take: impl FnMut(Run) -> Result<Statistics>,
    ) -> Result<Statistics> {
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        let rng = &mut ChaCha8Rng::seed_from_u64(self.seed);
        for leg in 0.. {
            // A lone process must resume from a cluster, and a cluster from it.
            let workers = rng.random_range(if self.stops > 0 { 1 } else { 2 }..=MOST_WORKERS);
            let hosts = hosts(&folder.path().join(leg.to_string()), workers);
            let first_device = rng.random_range(0..self.devices.len());
            let batch_rows = *BATCH_ROWS.choose(rng).expect("there are some");
            let mut runs = (0..workers).map(|worker| {
                let quota = (leg < self.stops).then(|| rng.random_range(1..=rows / 4 + 1));
                let run = query.on(&self.devices[(first_device + worker) % self.devices.len()]);
                let run = run.batch_rows(batch_rows.min(quota.unwrap_or(usize::MAX)));
                let run = run.threads(rng.random_range(1..=2)).on_progress(stop_after(quota));
                run.cluster(Cluster::join(&hosts, worker).expect("the file lists it"))
            });
            let mut leader = runs.next().expect("there is one");
            if self.stops > 0 {
                let every = Duration::from_millis(if leg == 1 { 0 } else { 3_600_000 });
                leader = leader.state(folder.path().join("state")).checkpoint_every(every);
            }
            match together(|| take(leader), runs.collect()) {
                Err(error) if error.kind() == ErrorKind::Stopped => {}
                outcome => return outcome,
            }
        }
        unreachable!("the last leg has no quota")
    }
}

fn hosts(stem: &Path, workers: usize) -> std::path::PathBuf {
    let line = |worker| format!("unix:{}-{worker}\n", stem.display());
    fs::write(stem, String::from_iter((0..workers).map(line))).expect("the folder is writable");
    stem.into()
}

/// Stops a run once it has read so many more rows than it had at first.
fn stop_after(quota: Option<usize>) -> impl FnMut(Progress) -> ControlFlow<()> + Send {
    let mut first = None;
    move |Progress { rows, .. }| match quota {
        Some(quota) if rows > 0 && rows + 1 - *first.get_or_insert(rows) >= quota as u64 => {
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    }
}

/// The leader's outcome. The others must have the same, and no rows.
fn together(lead: impl FnOnce() -> Result<Statistics>, others: Vec<Run>) -> Result<Statistics> {
    thread::scope(|scope| {
        let others: Vec<_> = others.into_iter().map(|run| scope.spawn(|| run.collect())).collect();
        let outcome = lead();
        for other in others {
            let other = other.join().expect("no worker panics");
            let other = other.map(|results| results.rows.len()).map_err(|error| error.kind());
            assert_eq!(other, outcome.as_ref().map(|_| 0).map_err(|error| error.kind()));
        }
        outcome
    })
}
