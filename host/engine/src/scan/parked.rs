//! A file that is read whole into a spill, and given from there.
//!
//! The spill does not outlast the process. So after a bookmark the file is parked again, but for
//! the rows that it had given.

use symbiote_connect::{Poll, Run, Spill};
use symbiote_model::{Result, RowBatch};

use super::{Account, Clerk, File, Files};

#[derive(Default)]
pub struct Parked {
    account: Account,
    given: u64,
    stage: Stage,
    run: Run,
}

#[derive(Default)]
enum Stage {
    #[default]
    Closed,
    /// It is being read, and has this many rows yet to pass over.
    Reading(Box<File>, u64),
    Read,
}

impl Parked {
    /// A file that was parked before, and had given so many rows.
    pub fn again(account: Account, given: u64) -> Self {
        Self { account, given, ..Self::default() }
    }

    pub fn given(&self) -> u64 {
        self.given
    }

    /// The next rows, of which there are none until it is all read. Meanwhile the spill must take
    /// nothing else.
    pub fn read(
        &mut self,
        (files, number): (&Files, usize),
        spill: &mut Spill,
        rows: usize,
        clerk: &mut dyn Clerk,
    ) -> Result<Poll> {
        match &mut self.stage {
            Stage::Closed => {
                let file = File::open(files, number, false, self.account)?;
                self.stage = Stage::Reading(file.into(), self.given);
            }
            Stage::Reading(file, unwanted) => match file.read(rows, clerk)? {
                Poll::Rows(batch) => spill.push(&mut self.run, &pass_over(batch, unwanted))?,
                Poll::Pending => {}
                Poll::End => (self.account, self.stage) = (file.account(), Stage::Read),
            },
            Stage::Read => {
                let Some(batch) = spill.pop(&mut self.run)? else { return Ok(Poll::End) };
                self.given += batch.len() as u64;
                return Ok(Poll::Rows(batch));
            }
        }
        Ok(files.no_rows())
    }

    /// What the clerk has heard of it by now.
    pub fn account(&mut self) -> Account {
        if let Stage::Reading(file, _) = &mut self.stage {
            self.account = file.account();
        }
        self.account
    }
}

/// The rows of a batch after those that are unwanted, which it counts down.
pub fn pass_over(batch: RowBatch, unwanted: &mut u64) -> RowBatch {
    let passed = (*unwanted).min(batch.len() as u64);
    if passed == 0 {
        return batch;
    }
    *unwanted -= passed;
    let mut rest = RowBatch::new(batch.schema());
    batch.rows().skip(passed as usize).for_each(|row| rest.push_row(row));
    rest
}
