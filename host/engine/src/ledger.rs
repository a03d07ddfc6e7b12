//! Accounts for every row that is read: counts it, and records and warns of those left out.

mod account;
mod lateness;
mod others;
mod record;

pub use account::Tally;
pub use lateness::{Lateness, Leap, Mark};
pub use others::Summary;
pub use record::Record;

use serde::{Deserialize, Serialize};
use symbiote_connect::{Malformed, Rejects, Tidings};
use symbiote_model::{OnError, Result, Row, Stored};

use crate::inlet::Inlet;
use crate::scan::{Clerk, position};
use account::Account;

/// What was read from a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceCounts {
    /// Rows read, the late and the malformed among them.
    pub rows: u64,
    /// Rows dropped because they were behind the watermark.
    pub late: u64,
    /// Rows that could not be read.
    pub malformed: u64,
}

impl std::ops::Add for SourceCounts {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self {
            rows: self.rows + more.rows,
            late: self.late + more.late,
            malformed: self.malformed + more.malformed,
        }
    }
}

/// How far a query has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Rows read from all sources.
    pub rows: u64,
    /// The share of their bytes that those took, from 0 to 1, if that can be known.
    pub share: Option<f64>,
}

pub struct Ledger<'a> {
    accounts: Vec<Account>,
    rejects: Option<Rejects<Record<'a>>>,
    warn: &'a mut dyn FnMut(&str),
}

/// Keeps one source's account while that source is read.
pub struct SourceClerk<'l, 'a> {
    account: &'l mut Account,
    rejects: Option<&'l mut Rejects<Record<'a>>>,
    warn: &'l mut dyn FnMut(&str),
}

impl<'a> Ledger<'a> {
    pub fn new(rejects: Option<Rejects<Record<'a>>>, warn: &'a mut dyn FnMut(&str)) -> Self {
        Self { accounts: Vec::new(), rejects, warn }
    }

    /// Adds the next source, which is taken to have ended after `most_rows`.
    pub fn open_account(&mut self, inlet: &Inlet, most_rows: u64) {
        self.accounts.push(Account::new(inlet, most_rows));
    }

    pub fn tally(&self, source: usize) -> Tally {
        self.accounts[source].tally.clone()
    }

    /// Goes back, or on, to the tallies of a checkpoint.
    pub fn restore<'t>(&mut self, tallies: impl Iterator<Item = &'t Tally>) {
        self.accounts.iter_mut().zip(tallies).for_each(|(account, tally)| account.restore(tally));
    }

    /// Makes the record of rejected rows durable, and gives its mark if it has one.
    pub fn secure(&mut self) -> Result<Option<Stored>> {
        self.rejects.as_mut().map_or(Ok(None), |rejects| rejects.flush()?.secure())
    }

    pub fn clerk(&mut self, source: usize) -> SourceClerk<'_, 'a> {
        let (account, rejects) = (&mut self.accounts[source], self.rejects.as_mut());
        SourceClerk { account, rejects, warn: self.warn }
    }

    /// Takes a late row of a scan.
    #[cold]
    pub fn late(&mut self, source: usize, row: Row<'_>, lateness: Lateness) -> Result<()> {
        let account = &mut self.accounts[source];
        let position = match account.table.is_link() {
            true => 0,
            false => row.int(account.table.scanned.len()) as u64,
        };
        account.tally.counts.late += 1;
        account.tally.note_late(position, lateness);
        if account.tally.counts.late <= account.told.late {
            return Ok(());
        }
        if account.tally.counts.late == 1 && account.is_live {
            account.late_warning().iter().for_each(|warning| (self.warn)(warning));
        }
        let Some(rejects) = &mut self.rejects else {
            return Ok(());
        };
        let reason = match account.is_by_timeout(lateness) {
            true => "its time is behind the watermark, which had moved on without it".into(),
            false => format!("its time is {} behind that of an earlier row", lateness.behind),
        };
        rejects.late(account.reject(position, &reason), row)
    }

    pub fn warn(&mut self, warning: &str) {
        (self.warn)(warning);
    }

    pub fn counts(&self) -> Vec<(String, SourceCounts)> {
        let named = |account: &Account| (account.table.name.clone(), account.counts_of_all());
        self.accounts.iter().map(named).collect()
    }

    pub fn progress(&self) -> Progress {
        let bytes = self.accounts.iter().try_fold((0.0, 0.0), |(read, all), account| {
            account.bytes_of_all().map(|bytes| (read + bytes.0, all + bytes.1))
        });
        Progress {
            rows: self.accounts.iter().map(|account| account.counts_of_all().rows).sum(),
            share: bytes.filter(|&(_, all)| all > 0.0).map(|(read, all)| (read / all).min(1.0)),
        }
    }

    pub fn file_bytes(&self) -> u64 {
        self.accounts.iter().filter_map(|account| account.bytes).map(|(read, _)| read as u64).sum()
    }

    pub fn flush(&mut self) -> Result<()> {
        self.rejects.as_mut().map_or(Ok(()), |rejects| rejects.flush().map(drop))
    }

    /// Warns of all that the query left out, unless that was said already.
    pub fn close(&mut self, inlets: &[Inlet]) -> Result<()> {
        for (source, inlet) in inlets.iter().enumerate() {
            inlet.scan().into_iter().for_each(|scan| scan.close(&mut self.clerk(source)));
            let account = &mut self.accounts[source];
            account.absorb_others();
            let is_news = |count| count > u64::from(account.is_live);
            let SourceCounts { late, malformed, .. } = account.tally.counts;
            let warnings = [
                account.late_warning().filter(|_| is_news(late)),
                account.skipped_warning().filter(|_| is_news(malformed)),
                account.absent_warning(),
            ];
            warnings.iter().flatten().for_each(|warning| self.warn(warning));
        }
        self.flush()
    }
}

impl Clerk for SourceClerk<'_, '_> {
    fn allowance(&self) -> u64 {
        self.account.most_rows.saturating_sub(self.account.tally.counts.rows)
    }

    fn well_formed(&mut self, rows: usize, bytes: Option<f64>) {
        let Account { tally: Tally { counts, .. }, bytes: so_far, .. } = self.account;
        counts.rows += rows as u64;
        *so_far = so_far.zip(bytes).map(|((read, all), more)| (read + more, all));
    }

    fn malformed(&mut self, file: usize, row: Malformed<'_>) -> Result<()> {
        let (account, position) = (&mut *self.account, position(file, row.line));
        account.tally.counts.rows += 1;
        account.tally.counts.malformed += 1;
        let is_told = account.tally.counts.malformed <= account.told.malformed;
        let is_first =
            account.tally.first_skipped.as_ref().is_none_or(|(first, _)| position < *first);
        if is_first && account.table.on_error == OnError::Skip {
            account.tally.first_skipped = Some((position, row.fault.to_string()));
            let is_news = account.is_live && account.tally.counts.malformed == 1 && !is_told;
            if let Some(warning) = account.skipped_warning().filter(|_| is_news) {
                (self.warn)(&warning);
            }
        }
        let reject = account.reject(position, row.fault.reason());
        let rejects = self.rejects.as_mut().filter(|_| !is_told);
        rejects.map_or(Ok(()), |rejects| rejects.malformed(reject, row.text))
    }

    fn absent(&mut self, file: usize, columns: &[&str]) {
        if !columns.is_empty() {
            self.account.absent.get_or_insert_with(|| (file, columns.join("` or `")));
        }
    }
}

impl SourceClerk<'_, '_> {
    pub fn name_partitions(&mut self, names: &[String]) {
        let known = self.account.origins.len().min(names.len());
        self.account.origins.extend_from_slice(&names[known..]);
    }
}

impl Tidings for SourceClerk<'_, '_> {
    fn malformed(&mut self, partition: usize, row: Malformed<'_>) -> Result<()> {
        Clerk::malformed(self, partition, row)
    }

    fn warn(&mut self, warning: &str) {
        (self.warn)(warning);
    }
}
