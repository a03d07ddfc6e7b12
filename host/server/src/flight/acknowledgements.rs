//! The acknowledgements of one `DoPut`, which its client may read late or never.
//!
//! Each counts all that came before it. So when too many wait, a new one replaces the last.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_flight::PutResult;
use futures::{Stream, stream};
use serde::Serialize;
use symbiote_service::Receipt;
use tokio::sync::watch;

use crate::problem::Problem;

const MOST_UNREAD: usize = 1024;

/// A batch's receipt, and the counts of the call so far.
#[derive(Serialize)]
struct Acknowledgement {
    #[serde(flatten)]
    receipt: Receipt,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Totals {
    batches: u64,
    total_rows: u64,
    total_malformed: u64,
}

#[derive(Default)]
struct Unread {
    totals: Totals,
    acknowledgements: VecDeque<Acknowledgement>,
    ending: Option<Result<(), Problem>>,
}

pub struct Acknowledgements {
    unread: Arc<Mutex<Unread>>,
    /// The reader knows from its closing that no more will come.
    changed: watch::Sender<()>,
}

impl Acknowledgements {
    /// Returns what the client reads as well.
    pub fn new() -> (Self, impl Stream<Item = Result<PutResult, Problem>>) {
        let (unread, (changed, changes)) = (Arc::<Mutex<Unread>>::default(), watch::channel(()));
        let results =
            stream::try_unfold((unread.clone(), changes), |(unread, mut changes)| async {
                loop {
                    let is_over = changes.has_changed().is_err();
                    let next = lock(&unread).acknowledgements.pop_front();
                    match next {
                        Some(next) => return Ok(Some((next.into(), (unread, changes)))),
                        None if is_over => return lock(&unread).ending().map(|()| None),
                        None => drop(changes.changed().await),
                    }
                }
            });
        (Self { unread, changed }, results)
    }

    pub fn add(&self, receipt: Receipt) {
        let Unread { totals, acknowledgements, .. } = &mut *lock(&self.unread);
        totals.batches += 1;
        totals.total_rows += receipt.rows;
        totals.total_malformed += receipt.malformed;
        acknowledgements.truncate(MOST_UNREAD - 1);
        acknowledgements.push_back(Acknowledgement { receipt, totals: *totals });
        self.changed.send_replace(());
    }

    pub fn end(self, ending: Result<(), Problem>) {
        lock(&self.unread).ending = Some(ending);
    }
}

impl Unread {
    fn ending(&mut self) -> Result<(), Problem> {
        self.ending.take().unwrap_or_else(|| Err(Problem::internal("the push broke off")))
    }
}

impl From<Acknowledgement> for PutResult {
    fn from(acknowledgement: Acknowledgement) -> Self {
        let json = serde_json::to_vec(&acknowledgement).expect("every key is a string");
        Self { app_metadata: json.into() }
    }
}

fn lock(unread: &Mutex<Unread>) -> MutexGuard<'_, Unread> {
    unread.lock().unwrap_or_else(PoisonError::into_inner)
}
