//! `'sort'`: reads a table whole, and gives its rows by event time, and then by position.
//!
//! Rows that outgrow their share of memory are sorted and spilled as a run, and the runs merged.
//! After a bookmark the table is read and sorted again, and the rows that were given are passed
//! over.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::sync::Arc;

use symbiote_connect::{Poll, Run, Spill};
use symbiote_model::{Result, Row, RowBatch, Stored};

use super::parked::pass_over;
use super::{Account, Clerk, File, Files, InTurn, Order};
use crate::Settings;

/// A sort holds a quarter of the limit on state, within these bounds.
const HELD_BYTES: [u64; 2] = [64 << 10, 256 << 20];

/// The rows of each run that are in memory during the merge.
const BLOCK_ROWS: usize = 1024;

pub struct Sorted {
    files: Arc<Files>,
    /// There is none once it has ended.
    input: Option<InTurn>,
    /// Those of the input, once it has ended.
    accounts: Vec<Account>,
    /// The rows that have been given, and how many of those are yet to be passed over.
    given: u64,
    unwanted: u64,
    held: Held,
    most_held_bytes: usize,
    spill: Spill,
    runs: Vec<Cursor>,
    /// The runs that have not ended, by the time of their next row. An earlier run goes first.
    merge: BinaryHeap<Reverse<(i64, usize)>>,
}

/// The rows that are in memory.
#[derive(Default)]
struct Held {
    batches: Vec<RowBatch>,
    /// The time, batch and index of each row. Once they are sorted, the least is last.
    keys: Vec<Reverse<(i64, u32, u32)>>,
    bytes: usize,
}

/// The next row of a spilled run.
struct Cursor {
    block: RowBatch,
    index: usize,
    rest: Run,
}

impl Sorted {
    pub fn new(files: &Arc<Files>, settings: &Settings, bookmark: Option<&Stored>) -> Result<Self> {
        let [least, most] = HELD_BYTES;
        let (accounts, given) = bookmark.map(Stored::read).transpose()?.unwrap_or_default();
        Ok(Self {
            files: files.clone(),
            input: Some(InTurn::again(files, accounts)?),
            accounts: Vec::new(),
            given,
            unwanted: given,
            held: Held::default(),
            most_held_bytes: (settings.max_state_bytes / 4).clamp(least, most) as usize,
            spill: Spill::new(&files.schema),
            runs: Vec::new(),
            merge: BinaryHeap::new(),
        })
    }

    fn spill_held(&mut self) -> Result<()> {
        let (mut held, mut rest) = (std::mem::take(&mut self.held), Run::default());
        held.keys.sort_unstable();
        while let Some(block) = held.give(BLOCK_ROWS) {
            self.spill.push(&mut rest, &block)?;
        }
        if let Some(block) = self.spill.pop(&mut rest)? {
            self.merge.push(Reverse((block.row(0).int(self.files.time()), self.runs.len())));
            self.runs.push(Cursor { block, index: 0, rest });
        }
        Ok(())
    }

    fn give_merged(&mut self, rows: usize) -> Result<Option<RowBatch>> {
        let (mut batch, time) = (RowBatch::new(&self.files.schema), self.files.time());
        while !batch.is_full(rows)
            && let Some(mut least) = self.merge.peek_mut()
        {
            let Reverse((next_time, run)) = &mut *least;
            let cursor = &mut self.runs[*run];
            batch.push_row(cursor.block.row(cursor.index));
            match cursor.advance(&mut self.spill)? {
                Some(next) => *next_time = next.int(time),
                None => drop(PeekMut::pop(least)),
            }
        }
        Ok(Some(batch).filter(|batch| !batch.is_empty()))
    }
}

impl Order for Sorted {
    fn read(&mut self, rows: usize, clerk: &mut dyn Clerk) -> Result<Poll> {
        let Some(input) = &mut self.input else {
            let batch =
                if self.runs.is_empty() { self.held.give(rows) } else { self.give_merged(rows)? };
            let Some(batch) = batch else { return Ok(Poll::End) };
            let batch = pass_over(batch, &mut self.unwanted);
            self.given += batch.len() as u64;
            return Ok(Poll::Rows(batch));
        };
        match input.read(rows, clerk)? {
            Poll::Pending => return Ok(Poll::Pending),
            Poll::Rows(batch) => self.held.add(batch, self.files.time()),
            Poll::End => (self.accounts, self.input) = (input.accounts().into(), None),
        }
        let has_ended = self.input.is_none();
        if self.held.bytes > self.most_held_bytes || has_ended && !self.runs.is_empty() {
            self.spill_held()?;
        } else if has_ended {
            self.held.keys.sort_unstable();
        }
        Ok(self.files.no_rows())
    }

    fn bookmark(&mut self) -> Result<Stored> {
        let accounts = self.input.as_mut().map_or(&self.accounts[..], InTurn::accounts);
        Ok(Stored::of(&(accounts, self.given)))
    }

    fn current(&self) -> Option<&File> {
        self.input.as_ref()?.current()
    }
}

impl Held {
    fn add(&mut self, batch: RowBatch, time: usize) {
        if batch.is_empty() {
            return;
        }
        let (number, times) = (self.batches.len() as u32, batch.cells(time, 0..batch.len()));
        self.keys.extend(times.zip(0..).map(|(time, row)| Reverse((time as i64, number, row))));
        let key_bytes = batch.len() * size_of::<(i64, u32, u32)>();
        self.bytes += size_of::<RowBatch>() + batch.used_bytes() + key_bytes;
        // A copy has no spare room, of which a short batch has much.
        self.batches.push(batch.clone());
    }

    /// The least rows, up to `rows`, once the keys are sorted.
    fn give(&mut self, rows: usize) -> Option<RowBatch> {
        let mut batch = RowBatch::new(self.batches.first()?.schema());
        while !batch.is_full(rows)
            && let Some(Reverse((_, number, row))) = self.keys.pop()
        {
            batch.push_row(self.batches[number as usize].row(row as usize));
        }
        Some(batch).filter(|batch| !batch.is_empty())
    }
}

impl Cursor {
    fn advance(&mut self, spill: &mut Spill) -> Result<Option<Row<'_>>> {
        self.index += 1;
        if self.index == self.block.len() {
            let Some(block) = spill.pop(&mut self.rest)? else { return Ok(None) };
            (self.block, self.index) = (block, 0);
        }
        Ok(Some(self.block.row(self.index)))
    }
}
