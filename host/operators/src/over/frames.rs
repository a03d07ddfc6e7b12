//! Slides a frame along each partition, and gives a row once all of its frame has come.
//!
//! Every row has a *place* in its partition, which never falls: its number, that of its group of
//! peers, or its value. A frame is a range of places, and its totals are kept as [`Stacks`].

mod saved;

pub(super) use saved::SavedFrames;

use std::collections::VecDeque;

use symbiote_model::plan::{Frame, Over};
use symbiote_model::{Downstream, Result, Row, RowBatch, Schema};

use super::FAR;
use crate::Output;
use crate::fold::{Accumulators, Part, Results, Stacks, Table};
use crate::slots::{FreeSlots, grown};
use crate::waiting::Waiting;

pub(super) struct Frames {
    frame: Frame,
    numbers_peers: bool,
    partitions: Vec<Partition>,
    accumulators: Accumulators,
    stacks: Stacks,
    /// A group for each row that is in a frame or may come to be, with that row alone in it.
    singles: Table,
    free_singles: FreeSlots,
    /// The partition of the last row given, unless a frame has changed since.
    unchanged: Option<u32>,
    /// The totals of that frame as a row of the result, once a second row has had it. Some take
    /// long to work out, and all the rows of a partition may share a frame.
    repeated: RowBatch,
    pub waiting: Waiting,
    pub output: Output,
}

#[derive(Default)]
struct Partition {
    unanswered: VecDeque<Unanswered>,
    /// The place and the single of each row that has not left the frame.
    members: VecDeque<(i128, u32)>,
    /// How many of those have entered it, and how many of these form the front.
    entered: usize,
    in_front: usize,
}

struct Unanswered {
    place: i128,
    peers: u64,
    slot: u32,
}

impl Frames {
    pub fn new(plan: &Over, input: &Schema, output: &Schema, batch_rows: usize) -> Self {
        let mut accumulators = Accumulators::new(&plan.calls, input, output);
        let looks_ahead = plan.is_by_time && plan.frame.to.is_none_or(|to| to > 0);
        Self {
            frame: plan.frame,
            numbers_peers: plan.numbers_peers,
            partitions: Vec::new(),
            stacks: accumulators.new_stacks(),
            singles: accumulators.new_table(),
            accumulators,
            free_singles: FreeSlots::default(),
            unchanged: None,
            repeated: RowBatch::new(output),
            waiting: Waiting::new(input, looks_ahead.then(|| plan.order[0].column)),
            output: Output::new(output, batch_rows),
        }
    }

    /// Folds each row of a batch on its own, and gives the groups that hold them.
    pub fn fold_singly(&mut self, batch: &RowBatch) -> Vec<u32> {
        let picks: Vec<_> = (0..batch.len() as u32).collect();
        let singles: Vec<_> = picks.iter().map(|_| self.free_singles.take()).collect();
        self.accumulators.each(|call| {
            call.grow(self.singles, self.free_singles.issued());
            call.add(self.singles, batch, &picks, &singles);
        });
        singles
    }

    /// Adds a row to the end of a partition. It is in the group of peers that has this number.
    pub fn push(&mut self, number: u32, (row, single): (Row<'_>, u32), place: i128, peers: u64) {
        if self.partitions.len() <= number as usize {
            for totals in [self.stacks.front, self.stacks.back] {
                self.accumulators.each(|call| call.grow(totals, number as usize + 1));
            }
        }
        let partition = grown(&mut self.partitions, number);
        partition.unanswered.push_back(Unanswered { place, peers, slot: self.waiting.hold(row) });
        partition.members.push_back((place, single));
    }

    /// Gives the rows of a partition whose frames end before the least place that is `unseen`.
    pub fn answer(&mut self, number: u32, unseen: i128, out: &mut dyn Downstream) -> Result<()> {
        let at = number as usize;
        while let Some(&Unanswered { place, peers, slot }) = self.partitions[at].unanswered.front()
        {
            let last = self.frame.to.map_or(i128::MAX - 1, |to| reach(place, to));
            self.enter_up_to(number, last);
            if last >= unseen {
                break;
            }
            if let Some(from) = self.frame.from {
                self.leave_before(number, reach(place, from));
            }
            self.partitions[at].unanswered.pop_front();
            self.give(number, slot, peers, out)?;
        }
        Ok(())
    }

    fn give(&mut self, number: u32, slot: u32, peers: u64, out: &mut dyn Downstream) -> Result<()> {
        let totals = self.accumulators.totals(self.stacks.front, Some(self.stacks.back));
        let write = |batch: &mut RowBatch, first| {
            totals.write(&[number], &mut Results { batch, first, window_start: None })
        };
        if self.unchanged.replace(number) != Some(number) {
            self.repeated.clear();
        } else if self.repeated.is_empty() {
            self.repeated.push();
            write(&mut self.repeated, 0)?;
        }
        let row = self.waiting.release(slot);
        let first_call = row.schema().width() + usize::from(self.numbers_peers);
        self.output.extend(1, out, |batch, first| {
            let mut result = batch.row_mut(first);
            result.copy_all(0, row);
            if self.numbers_peers {
                result.set_int(first_call - 1, peers as i64);
            }
            let Some(repeated) = self.repeated.rows().next() else { return write(batch, first) };
            (first_call..repeated.schema().width()).for_each(|at| result.copy(at, repeated, at));
            Ok(())
        })
    }

    /// Gives the rest of a partition's rows, and empties it.
    pub fn finish(&mut self, number: u32, out: &mut dyn Downstream) -> Result<()> {
        self.answer(number, i128::MAX, out)?;
        self.unchanged = None;
        self.partitions[number as usize].entered = 0;
        self.partitions[number as usize].in_front = 0;
        while let Some((_, single)) = self.partitions[number as usize].members.pop_front() {
            self.free(single);
        }
        for totals in [self.stacks.front, self.stacks.back] {
            self.accumulators.each(|call| call.empty(totals, &[number]));
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let of_partition = |it: &Partition| {
            size_of::<Partition>()
                + it.unanswered.capacity() * size_of::<Unanswered>()
                + it.members.capacity() * size_of::<(i128, u32)>()
        };
        self.partitions.iter().map(of_partition).sum::<usize>()
            + self.accumulators.bytes()
            + self.waiting.bytes()
    }

    fn enter_up_to(&mut self, number: u32, last: i128) {
        loop {
            let partition = &mut self.partitions[number as usize];
            let next = partition.members.get(partition.entered);
            let Some(&(_, single)) = next.filter(|(place, _)| *place <= last) else { return };
            let part = Part { table: self.singles, first: single, keys: &[number] };
            self.accumulators.each(|call| call.enter(self.stacks, part));
            self.unchanged = None;
            if self.frame.from.is_some() {
                partition.entered += 1;
            } else {
                // It will never leave.
                partition.members.pop_front();
                self.free(single);
            }
        }
    }

    fn leave_before(&mut self, number: u32, first: i128) {
        let (stacks, table, keys) = (self.stacks, self.singles, &[number]);
        loop {
            let partition = &mut self.partitions[number as usize];
            let oldest = partition.members.front();
            let Some(&(_, single)) = oldest.filter(|(place, _)| *place < first) else { return };
            if partition.in_front == 0 {
                for &(_, first) in partition.members.range(..partition.entered).rev() {
                    self.accumulators.each(|call| call.stack(stacks, Part { table, first, keys }));
                }
                self.accumulators.each(|call| call.stacked(stacks, keys));
                partition.in_front = partition.entered;
            }
            self.accumulators.each(|call| call.leave(stacks, Part { table, first: single, keys }));
            partition.members.pop_front();
            self.unchanged = None;
            partition.entered -= 1;
            partition.in_front -= 1;
            self.free(single);
        }
    }

    fn free(&mut self, single: u32) {
        self.accumulators.each(|call| call.empty(self.singles, &[single]));
        self.free_singles.give_back(single);
    }
}

/// The place at a distance from another. No distance leads away from NULL.
fn reach(place: i128, distance: i64) -> i128 {
    if place.abs() == FAR { place } else { place + i128::from(distance) }
}
