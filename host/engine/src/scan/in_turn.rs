//! Reads one file after another, each to its end.

use std::sync::Arc;

use symbiote_connect::Poll;
use symbiote_model::{Result, Stored};

use super::{Account, Clerk, File, Files, Order};

pub struct InTurn {
    files: Arc<Files>,
    current: File,
    /// One for each file that has been left, and for each that is to be read again.
    accounts: Vec<Account>,
}

impl InTurn {
    pub fn new(files: &Arc<Files>, bookmark: Option<&Stored>) -> Result<Self> {
        let Some(bookmark) = bookmark else { return Self::again(files, Vec::new()) };
        let (accounts, current): (Vec<Account>, Stored) = bookmark.read()?;
        check(files, &accounts)?;
        let current = File::resume(files, accounts.len(), true, &current)?;
        Ok(Self { files: files.clone(), current, accounts })
    }

    /// Starts at the first file. The clerk will hear only of what is not in the accounts.
    pub fn again(files: &Arc<Files>, accounts: Vec<Account>) -> Result<Self> {
        check(files, &accounts)?;
        let current = File::open(files, 0, true, accounts.first().copied().unwrap_or_default())?;
        Ok(Self { files: files.clone(), current, accounts })
    }

    /// What the clerk has heard of each file.
    pub fn accounts(&mut self) -> &[Account] {
        let number = self.current.number();
        self.accounts.resize(self.accounts.len().max(number + 1), Account::default());
        self.accounts[number] = self.current.account();
        &self.accounts
    }
}

fn check(files: &Files, accounts: &[Account]) -> Result<()> {
    accounts.iter().enumerate().try_for_each(|(number, account)| files.check(number, account))
}

impl Order for InTurn {
    fn read(&mut self, rows: usize, clerk: &mut dyn Clerk) -> Result<Poll> {
        let next = self.current.number() + 1;
        match self.current.read(rows, clerk)? {
            Poll::End if next < self.files.count() && clerk.allowance() > 0 => {
                let account = self.accounts().get(next).copied().unwrap_or_default();
                self.current = File::open(&self.files, next, true, account)?;
                Ok(self.files.no_rows())
            }
            poll => Ok(poll),
        }
    }

    fn bookmark(&mut self) -> Result<Stored> {
        Ok(Stored::of(&(&self.accounts[..self.current.number()], self.current.bookmark()?)))
    }

    fn current(&self) -> Option<&File> {
        Some(&self.current)
    }
}
