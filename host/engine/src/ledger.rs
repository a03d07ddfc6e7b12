//! Accounts for every row that is read: counts it, and records and warns of those left out.

mod account;
mod lateness;

pub use lateness::{Lateness, Leap, Mark};

use std::cmp::Reverse;

use symbiote_connect::{Malformed, Rejects};
use symbiote_model::{OnError, Result, Row};

use crate::scan::{Clerk, Scan, position};
use account::Account;

/// What was read from a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourceCounts {
    /// Rows read, the late and the malformed among them.
    pub rows: u64,
    /// Rows dropped because they were behind the watermark.
    pub late: u64,
    /// Rows that could not be read.
    pub malformed: u64,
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
    rejects: Option<Rejects<'a>>,
    warn: &'a mut dyn FnMut(&str),
}

/// Keeps one source's account while that source is read.
pub struct SourceClerk<'l, 'a> {
    account: &'l mut Account,
    rejects: Option<&'l mut Rejects<'a>>,
    warn: &'l mut dyn FnMut(&str),
}

impl<'a> Ledger<'a> {
    pub fn new(rejects: Option<Rejects<'a>>, warn: &'a mut dyn FnMut(&str)) -> Self {
        Self { accounts: Vec::new(), rejects, warn }
    }

    /// Adds the next source, which is taken to have ended after `most_rows`.
    pub fn open_account(&mut self, scan: &Scan, most_rows: u64) {
        self.accounts.push(Account::new(scan, most_rows));
    }

    pub fn clerk(&mut self, source: usize) -> SourceClerk<'_, 'a> {
        let (account, rejects) = (&mut self.accounts[source], self.rejects.as_mut());
        SourceClerk { account, rejects, warn: self.warn }
    }

    /// Takes a late row of a scan.
    #[cold]
    pub fn late(&mut self, source: usize, row: Row<'_>, lateness: Lateness) -> Result<()> {
        let account = &mut self.accounts[source];
        let position = row.int(account.table.scanned.len()) as u64;
        account.counts.late += 1;
        // The files of a glob take turns by the batch, which must not decide the rows to name.
        let (first, worst) = account.late.get_or_insert((position, lateness));
        *first = position.min(*first);
        let harm = |it: &Lateness| (it.behind, Reverse(it.peak.position));
        if harm(&lateness) > harm(worst) {
            *worst = lateness;
        }
        if account.counts.late == 1 && account.is_live {
            account.late_warning().iter().for_each(|warning| (self.warn)(warning));
        }
        let Some(rejects) = &mut self.rejects else {
            return Ok(());
        };
        let reason = format!("its time is {} behind that of an earlier row", lateness.behind);
        rejects.late(account.reject(position, &reason), row)
    }

    pub fn warn(&mut self, warning: &str) {
        (self.warn)(warning);
    }

    pub fn counts(&self) -> Vec<(String, SourceCounts)> {
        let named = |account: &Account| (account.table.name.clone(), account.counts);
        self.accounts.iter().map(named).collect()
    }

    pub fn progress(&self) -> Progress {
        let bytes = self.accounts.iter().try_fold((0.0, 0.0), |(read, all), account| {
            account.bytes.map(|bytes| (read + bytes.0, all + bytes.1))
        });
        Progress {
            rows: self.accounts.iter().map(|account| account.counts.rows).sum(),
            share: bytes.filter(|&(_, all)| all > 0.0).map(|(read, all)| (read / all).min(1.0)),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.rejects.as_mut().map_or(Ok(()), Rejects::flush)
    }

    /// Warns of all that the query left out, unless that was said already.
    pub fn close(&mut self, scans: &[Scan]) -> Result<()> {
        for (source, scan) in scans.iter().enumerate() {
            scan.close(&mut self.clerk(source));
            let account = &self.accounts[source];
            let is_news = |count| count > u64::from(account.is_live);
            let SourceCounts { late, malformed, .. } = account.counts;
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
        self.account.most_rows.saturating_sub(self.account.counts.rows)
    }

    fn well_formed(&mut self, rows: usize, bytes: Option<f64>) {
        let Account { counts, bytes: so_far, .. } = self.account;
        counts.rows += rows as u64;
        *so_far = so_far.zip(bytes).map(|((read, all), more)| (read + more, all));
    }

    fn malformed(&mut self, file: usize, row: Malformed<'_>) -> Result<()> {
        let (account, position) = (&mut *self.account, position(file, row.line));
        account.counts.rows += 1;
        account.counts.malformed += 1;
        let is_first = account.first_skipped.as_ref().is_none_or(|(first, _)| position < *first);
        if is_first && account.table.on_error == OnError::Skip {
            account.first_skipped = Some((position, row.fault.to_string()));
            let is_news = account.is_live && account.counts.malformed == 1;
            if let Some(warning) = account.skipped_warning().filter(|_| is_news) {
                (self.warn)(&warning);
            }
        }
        let reject = account.reject(position, row.fault.reason());
        self.rejects.as_mut().map_or(Ok(()), |rejects| rejects.malformed(reject, row.text))
    }

    fn absent(&mut self, file: usize, columns: &[&str]) {
        if !columns.is_empty() {
            self.account.absent.get_or_insert_with(|| (file, columns.join("` or `")));
        }
    }
}
