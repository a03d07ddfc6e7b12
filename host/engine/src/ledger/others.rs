//! The leader of a cluster accounts for the rows that the other workers read, too.

use serde::{Deserialize, Serialize};
use symbiote_model::Result;

use super::{Account, Ledger, Record, SourceCounts, Tally};

/// What a worker has read from one table. The fields are as in an [`Account`].
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub tally: Tally,
    bytes: Option<(f64, f64)>,
    absent: Option<(usize, String)>,
}

impl Summary {
    fn and(mut self, other: &Self) -> Self {
        self.tally.add(&other.tally);
        self.bytes = sum(self.bytes, other.bytes);
        self.absent = self.absent.iter().chain(&other.absent).min().cloned();
        self
    }
}

fn sum(one: Option<(f64, f64)>, other: Option<(f64, f64)>) -> Option<(f64, f64)> {
    one.zip(other).map(|(one, other)| (one.0 + other.0, one.1 + other.1))
}

impl Ledger<'_> {
    /// This worker's own, one for each source.
    pub fn summaries(&self) -> Vec<Summary> {
        self.accounts.iter().map(Account::summary).collect()
    }

    /// The rows that this worker has read in this run.
    pub fn rows_of_run(&self) -> u64 {
        self.accounts.iter().map(|it| it.tally.counts.rows.saturating_sub(it.inherited_rows)).sum()
    }

    /// Hears the summaries of every other worker.
    pub fn hear_of_others<'s>(&mut self, workers: impl Iterator<Item = &'s [Summary]> + Clone) {
        for (source, account) in self.accounts.iter_mut().enumerate() {
            let mut summaries = workers.clone().map(|worker| &worker[source]);
            account.others = summaries.next().map(|it| summaries.fold(it.clone(), Summary::and));
        }
    }

    /// The records of rejected rows that wait to be sent to the leader.
    pub fn take_rejects(&mut self) -> Result<Vec<u8>> {
        match self.rejects.as_mut().map(|rejects| rejects.flush()).transpose()? {
            Some(Record::Unsent(lines)) => Ok(std::mem::take(lines)),
            _ => Ok(Vec::new()),
        }
    }

    /// Records the rows that another worker has rejected.
    pub fn add_rejects(&mut self, lines: &[u8]) -> Result<()> {
        self.rejects.as_mut().map_or(Ok(()), |rejects| rejects.append(lines))
    }
}

impl Account {
    pub(super) fn counts_of_all(&self) -> SourceCounts {
        self.tally.counts + self.others.as_ref().map(|it| it.tally.counts).unwrap_or_default()
    }

    pub(super) fn bytes_of_all(&self) -> Option<(f64, f64)> {
        self.others.as_ref().map_or(self.bytes, |others| sum(self.bytes, others.bytes))
    }

    /// Makes what the others have read its own, to warn of it all at once.
    pub(super) fn absorb_others(&mut self) {
        if let Some(others) = self.others.take() {
            self.inherited_rows += others.tally.counts.rows;
            Summary { tally: self.tally, bytes: self.bytes, absent: self.absent } =
                self.summary().and(&others);
        }
    }

    fn summary(&self) -> Summary {
        Summary { tally: self.tally.clone(), bytes: self.bytes, absent: self.absent.clone() }
    }
}
