//! The rows of one file of a table.

use symbiote_connect::{Poll, Source};
use symbiote_model::{Result, RowBatch, Stored};

use super::slack::Slack;
use super::{Account, Clerk, Files, position};

/// An open file.
pub struct File {
    number: usize,
    source: Source,
    slack: Option<Slack>,
    bytes: Option<u64>,
    /// The last line that it has read. That of the account is later while it is read again.
    line: u64,
    account: Account,
    /// The last line, if it is read again after it had ended. What it has gained since is left out.
    end: Option<u64>,
}

/// That of its source, that of its slack, and its account.
type Bookmark = (Stored, Option<Stored>, Account);

impl File {
    /// Opens a file at its start. The clerk will hear only of what is not in the account.
    pub fn open(files: &Files, number: usize, reads_ahead: bool, account: Account) -> Result<Self> {
        Ok(Self {
            number,
            source: files.source(number, reads_ahead)?,
            slack: files.slack(),
            bytes: files.bytes(number),
            line: 0,
            account,
            end: account.has_ended.then_some(account.line),
        })
    }

    /// Opens a file at a [`File::bookmark`].
    pub fn resume(files: &Files, number: usize, reads_ahead: bool, at: &Stored) -> Result<Self> {
        let (source, saved, account): Bookmark = at.read()?;
        let mut file = Self::open(files, number, reads_ahead, account)?;
        file.source.resume(&source)?;
        match (&mut file.slack, saved) {
            (Some(slack), Some(saved)) => slack.restore(&saved)?,
            (None, None) => {}
            _ => return Err(Stored::misfit()),
        }
        Ok(Self { line: account.line, end: None, ..file })
    }

    pub fn bookmark(&mut self) -> Result<Stored> {
        let slack = self.slack.as_mut().map(Slack::save).transpose()?;
        let bookmark: Bookmark = (self.source.bookmark(), slack, self.account);
        Ok(Stored::of(&bookmark))
    }

    /// What the clerk has heard of it by now.
    pub fn account(&mut self) -> Account {
        let fingerprints = [self.account.fingerprint, self.source.fingerprint()];
        let fingerprint = fingerprints.into_iter().max_by_key(|it| it.length()).unwrap_or_default();
        Account { fingerprint, ..self.account }
    }

    pub fn number(&self) -> usize {
        self.number
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn read(&mut self, rows: usize, clerk: &mut dyn Clerk) -> Result<Poll> {
        if let Some(poll) = self.slack.as_mut().and_then(|slack| slack.released(rows)) {
            return Ok(poll);
        }
        let poll = self.decode(rows, clerk)?;
        match &mut self.slack {
            Some(slack) => slack.take(poll, rows),
            None => Ok(poll),
        }
    }

    pub fn close(&self, clerk: &mut dyn Clerk) {
        if !self.account.has_ended {
            clerk.absent(self.number, &self.source.absent_columns());
        }
    }

    fn decode(&mut self, rows: usize, clerk: &mut dyn Clerk) -> Result<Poll> {
        let mut poll = match clerk.allowance().min(rows as u64) {
            0 => Poll::End,
            _ if self.end.is_some_and(|end| self.line >= end) => Poll::End,
            rows => self.source.read(rows as usize, &mut |row| {
                self.line = self.line.max(row.line);
                let is_known = self.end.is_some() || row.line <= self.account.line;
                if is_known { Ok(()) } else { clerk.malformed(self.number, row) }
            })?,
        };
        match &mut poll {
            Poll::Rows(batch) => self.count(batch, clerk),
            Poll::End => {
                clerk.well_formed(0, self.bytes_up_to(Some(1.0)));
                self.close(clerk);
                self.account.has_ended = true;
            }
            Poll::Pending => {}
        }
        self.account.line = self.end.unwrap_or(self.account.line.max(self.line));
        Ok(poll)
    }

    /// Tells the clerk of the new rows of a batch, and gives them all their positions.
    fn count(&mut self, batch: &mut RowBatch, clerk: &mut dyn Clerk) {
        let (known, column) = (self.account.known_rows(batch), batch.schema().width() - 1);
        let last = batch.len().checked_sub(1).map(|last| batch.row(last).int(column) as u64);
        self.line = self.line.max(last.unwrap_or(0));
        if self.end.is_some() {
            batch.truncate(known);
        }
        clerk.well_formed(batch.len() - known, self.bytes_up_to(self.source.share_read()));
        // In the first file, lines are positions already.
        if self.number > 0 {
            let lines = batch.cells(column, 0..batch.len());
            let positions: Vec<_> = lines.map(|line| position(self.number, line)).collect();
            batch.set_cells(column, 0, positions.into_iter().map(Some));
        }
    }

    /// The bytes that lie between the share that was read and this one.
    fn bytes_up_to(&mut self, share: Option<f64>) -> Option<f64> {
        Some(self.account.advance_to(share?) * self.bytes? as f64)
    }
}
