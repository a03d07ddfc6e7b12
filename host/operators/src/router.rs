//! Splits batches among the workers of a cluster.

use std::sync::Arc;

use symbiote_model::plan::Route;
use symbiote_model::{RowBatch, Schema};

use crate::routing::{Among, Routing};

/// Where rows are dealt, a batch with fewer than this goes to one worker.
const FEWEST_SPLIT: usize = 64;

/// Sends rows along a [`Route`]. Equal keys go to the same worker from every router.
pub struct Router {
    routing: Routing,
    /// A batch with fewer rows than this goes wherever its first row does.
    whole_below: usize,
    /// For each worker, its rows of the batch in hand.
    picks: Vec<Vec<u32>>,
}

impl Router {
    /// For rows of `schema`, and at least one worker.
    pub fn new(route: &Route, schema: &Schema, workers: usize) -> Self {
        let whole_below = match route {
            _ if workers == 1 => usize::MAX,
            Route::All | Route::Leader => usize::MAX,
            Route::Dealt => FEWEST_SPLIT,
            Route::Key(_) | Route::Stripes(_) => 0,
        };
        let routing = Routing::new(route, schema, Among::workers(workers));
        Self { routing, whole_below, picks: vec![Vec::new(); workers] }
    }

    /// Each worker that gets any rows, and those in order. One that gets all shares the batch.
    pub fn split(&mut self, batch: &Arc<RowBatch>) -> Vec<(usize, Arc<RowBatch>)> {
        if (1..self.whole_below).contains(&batch.len()) {
            let owners = self.routing.owners(batch.row(0));
            let workers = (0..self.picks.len()).filter(|&worker| owners.include(worker));
            return workers.map(|worker| (worker, batch.clone())).collect();
        }
        let picks = &mut self.picks[..];
        picks.iter_mut().for_each(Vec::clear);
        self.routing.each_row(batch, |row, owners| owners.give(row, picks));
        let rows = |(worker, picks): (usize, &Vec<u32>)| match picks.len() {
            0 => None,
            all if all == batch.len() => Some((worker, batch.clone())),
            _ => Some((worker, Arc::new(batch.picked(picks)))),
        };
        picks.iter().enumerate().filter_map(rows).collect()
    }
}
