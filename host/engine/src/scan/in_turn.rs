//! Reads one file after another, each to its end.

use std::sync::Arc;

use symbiote_connect::Poll;
use symbiote_model::Result;

use super::{Clerk, File, Files, Order};

pub struct InTurn {
    files: Arc<Files>,
    current: File,
}

impl InTurn {
    pub fn new(files: &Arc<Files>) -> Result<Self> {
        Ok(Self { files: files.clone(), current: files.open(0, true)? })
    }
}

impl Order for InTurn {
    fn read(&mut self, rows: usize, clerk: &mut dyn Clerk) -> Result<Poll> {
        let next = self.current.number() + 1;
        match self.current.read(rows, clerk)? {
            Poll::End if next < self.files.count() && clerk.allowance() > 0 => {
                self.current = self.files.open(next, true)?;
                Ok(self.files.no_rows())
            }
            poll => Ok(poll),
        }
    }

    fn current(&self) -> Option<&File> {
        Some(&self.current)
    }
}
