//! Accounts for every row that is read: counts it, and records and warns of those left out.

use std::sync::Arc;

use symbiote_connect::{Malformed, Reject, Rejects, Source};
use symbiote_model::{Interval, OnError, Result, Row, Table};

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

pub struct Ledger<'a> {
    accounts: Vec<Account>,
    rejects: Option<Rejects<'a>>,
    warn: &'a mut dyn FnMut(&str),
}

struct Account {
    table: Arc<Table>,
    origin: String,
    /// A live source may never end, so the first row that it loses is warned of at once.
    is_live: bool,
    counts: SourceCounts,
    first_late_line: u64,
    /// The least delay with which no row so far would have been late.
    needed_delay: Interval,
    /// The line of the first skipped row, and its fault.
    first_skipped: Option<(u64, String)>,
}

impl<'a> Ledger<'a> {
    pub fn new(rejects: Option<Rejects<'a>>, warn: &'a mut dyn FnMut(&str)) -> Self {
        Self { accounts: Vec::new(), rejects, warn }
    }

    /// Adds the next source.
    pub fn open_account(&mut self, table: &Arc<Table>, source: &Source) {
        self.accounts.push(Account {
            table: table.clone(),
            origin: source.origin().to_owned(),
            is_live: source.is_live(),
            counts: SourceCounts::default(),
            first_late_line: 0,
            needed_delay: Interval(0),
            first_skipped: None,
        });
    }

    pub fn rows(&self, source: usize) -> u64 {
        self.accounts[source].counts.rows
    }

    pub fn well_formed(&mut self, source: usize, rows: usize) {
        self.accounts[source].counts.rows += rows as u64;
    }

    pub fn malformed(&mut self, source: usize, row: Malformed<'_>) -> Result<()> {
        let account = &mut self.accounts[source];
        account.counts.rows += 1;
        account.counts.malformed += 1;
        let reason = row.fault.reason();
        if account.first_skipped.is_none() && account.table.on_error == OnError::Skip {
            account.first_skipped = Some((row.line, reason.to_owned()));
            if let Some(warning) = account.skipped_warning().filter(|_| account.is_live) {
                (self.warn)(&warning);
            }
        }
        match &mut self.rejects {
            Some(rejects) => rejects.malformed(account.reject(row.line, reason), row.text),
            None => Ok(()),
        }
    }

    /// Takes a row of a scan that is `behind` the greatest time before it.
    #[cold]
    pub fn late(&mut self, source: usize, row: Row<'_>, behind: Interval) -> Result<()> {
        let account = &mut self.accounts[source];
        let line = row.int(account.table.scanned.len()) as u64;
        account.counts.late += 1;
        account.needed_delay = account.needed_delay.max(behind);
        if account.counts.late == 1 {
            account.first_late_line = line;
            if let Some(warning) = account.late_warning().filter(|_| account.is_live) {
                (self.warn)(&warning);
            }
        }
        let Some(rejects) = &mut self.rejects else {
            return Ok(());
        };
        let reason = format!("its time is {behind} behind that of an earlier row");
        rejects.late(account.reject(line, &reason), row)
    }

    pub fn counts(&self) -> Vec<(String, SourceCounts)> {
        let named = |account: &Account| (account.table.name.clone(), account.counts);
        self.accounts.iter().map(named).collect()
    }

    pub fn flush(&mut self) -> Result<()> {
        self.rejects.as_mut().map_or(Ok(()), Rejects::flush)
    }

    /// Warns of all that the query left out, unless that was said already.
    pub fn close(&mut self, sources: &[Source]) -> Result<()> {
        for (account, source) in self.accounts.iter().zip(sources) {
            let is_news = |count| count > u64::from(account.is_live);
            let SourceCounts { late, malformed, .. } = account.counts;
            let warnings = [
                account.late_warning().filter(|_| is_news(late)),
                account.skipped_warning().filter(|_| is_news(malformed)),
                account.absent_warning(&source.absent_columns()),
            ];
            for warning in warnings.iter().flatten() {
                (self.warn)(warning);
            }
        }
        self.flush()
    }
}

impl Account {
    fn reject<'a>(&'a self, line: u64, reason: &'a str) -> Reject<'a> {
        Reject { table: &self.table, origin: &self.origin, line, reason }
    }

    fn late_warning(&self) -> Option<String> {
        let delay = self.table.event_time?.delay;
        let (lost, them) = match self.counts.late {
            0 => return None,
            1 => ("a late row".into(), "it"),
            late => (format!("{late} late rows, the first here,"), "them"),
        };
        Some(format!(
            "{}:{}: dropped {lost} from `{}`\n  \
             help: the watermark's delay is {delay}; a delay of {} would have kept {them}",
            self.origin, self.first_late_line, self.table.name, self.needed_delay
        ))
    }

    fn skipped_warning(&self) -> Option<String> {
        let (line, reason) = self.first_skipped.as_ref()?;
        let lost = match self.counts.malformed {
            1 => "a malformed row".into(),
            malformed => format!("{malformed} malformed rows, the first here,"),
        };
        let (origin, table) = (&self.origin, &self.table.name);
        Some(format!("{origin}:{line}: skipped {lost} of `{table}`: {reason}"))
    }

    fn absent_warning(&self, columns: &[&str]) -> Option<String> {
        (!columns.is_empty()).then(|| {
            format!(
                "{}: no row has the key `{}`, so it was NULL throughout\n  \
                 help: columns match by name: declare each as the input spells it",
                self.origin,
                columns.join("` or `")
            )
        })
    }
}
