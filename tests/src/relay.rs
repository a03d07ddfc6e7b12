//! Runs a query in legs. Each resumes from the checkpoint that the one before took as it stopped,
//! on a device, with threads and in batches that a seed picks.

use std::ops::ControlFlow;
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote::{Device, ErrorKind, Query, Result, Run, Statistics};

const MOST_STOPS: usize = 4;
const BATCH_ROWS: [usize; 5] = [1, 2, 7, 31, 97];

/// A way to run a query in legs.
#[derive(Clone, Copy)]
pub struct Relay<'a> {
    /// The devices to choose from.
    pub devices: &'a [Device],
    /// What makes the choices.
    pub seed: u64,
}

impl Relay<'_> {
    /// Has `take` run each leg of a query that reads about `rows`.
    pub fn run(
        self,
        query: &Query,
        rows: usize,
        mut take: impl FnMut(Run) -> Result<Statistics>,
    ) -> Result<Statistics> {
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        let rng = &mut ChaCha8Rng::seed_from_u64(self.seed);
        let (mut stops, longest_leg) = (0, rows / 3 + 1);
        loop {
            let batch_rows = longest_leg.min(*BATCH_ROWS.choose(rng).expect("there are some"));
            let mut batches = rng.random_range(1..=longest_leg / batch_rows + 1);
            let goes_on = move |_| {
                batches -= usize::from(stops < MOST_STOPS);
                if batches == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            // Some legs take a checkpoint after each batch as well, and go on from there.
            let is_busy = stops < MOST_STOPS && batches < 8 && rng.random_ratio(1, 3);
            let every = Duration::from_secs(if is_busy { 0 } else { 3600 });
            let run = query.on(self.devices.choose(rng).expect("there is a device"));
            let run = run.batch_rows(batch_rows).threads(rng.random_range(1..=3));
            match take(run.state(folder.path()).checkpoint_every(every).on_progress(goes_on)) {
                Err(error) if error.kind() == ErrorKind::Stopped => stops += 1,
                outcome => return outcome,
            }
        }
    }
}
