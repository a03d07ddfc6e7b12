//! The frames of some partitions, as a checkpoint has them.

use serde::{Deserialize, Serialize};
use symbiote_model::{Result, Row};

use super::{Frames, Partition, Unanswered};
use crate::fold::{Part, SavedStates, Stacked};
use crate::regroup::numbered;
use crate::saved::{LoadedRows, SavedRows, require};

/// Each list runs through the partitions in turn.
#[derive(Serialize, Deserialize)]
pub(in crate::over) struct SavedFrames {
    partitions: Vec<SavedPartition>,
    unanswered: SavedRows,
    /// The rows that are in a frame, as [`save_stacked`](crate::fold::Accumulators::save_stacked)
    /// says. If frames have no start, no row is listed, and these are the totals of each frame.
    entered: SavedStates,
    /// The rows that have yet to enter one, each on its own.
    ahead: SavedStates,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedPartition {
    /// The place of each row that has not been given, and the number of its group of peers.
    unanswered: Vec<(i128, u64)>,
    /// The places of the rows in the frame, and of those that have yet to enter it.
    entered: Vec<i128>,
    ahead: Vec<i128>,
}

impl SavedPartition {
    fn of(Partition { unanswered, members, entered, .. }: &Partition) -> Self {
        Self {
            unanswered: unanswered.iter().map(|it| (it.place, it.peers)).collect(),
            entered: members.range(..entered).map(|member| member.0).collect(),
            ahead: members.range(entered..).map(|member| member.0).collect(),
        }
    }
}

/// Where the items of each partition begin in a list that runs through them all, and where it ends.
struct Runs(Vec<u32>);

impl Runs {
    fn new(partitions: &[&SavedPartition], length: Length) -> Self {
        let mut edges = vec![0];
        partitions.iter().for_each(|it| edges.push(edges[edges.len() - 1] + length(it) as u32));
        Self(edges)
    }

    /// The numbers of the items of some partitions.
    fn items(&self, partitions: &[u32]) -> Vec<u32> {
        partitions.iter().flat_map(|&at| self.0[at as usize]..self.0[at as usize + 1]).collect()
    }
}

/// How many items a partition has in one of the lists.
type Length = fn(&SavedPartition) -> usize;

impl Frames {
    pub fn save(&mut self, numbers: &[u32]) -> SavedFrames {
        let partitions = || numbers.iter().map(|&number| &self.partitions[number as usize]);
        let (mut parts, mut ahead) = (Vec::new(), Vec::new());
        for (partition, keys) in partitions().zip(numbers.chunks(1)) {
            for (index, &(_, first)) in partition.members.range(..partition.entered).enumerate() {
                let part = Part { table: self.singles, first, keys };
                parts.push(Stacked { part, is_in_front: index < partition.in_front });
            }
            ahead.extend(partition.members.range(partition.entered..).map(|member| member.1));
        }
        let entered = match self.frame.from {
            None => self.accumulators.save(self.stacks.back, numbers),
            Some(_) => {
                let whole = std::iter::once(parts.len());
                self.accumulators.save_stacked(self.stacks, &parts, whole).swap_remove(0)
            }
        };
        let unanswered = partitions().flat_map(|partition| &partition.unanswered);
        SavedFrames {
            partitions: partitions().map(SavedPartition::of).collect(),
            unanswered: SavedRows::of(unanswered.map(|it| self.waiting.get(it.slot))),
            entered,
            ahead: self.accumulators.save(self.singles, &ahead),
        }
    }

    /// Takes back this many partitions, and numbers them from zero.
    pub fn restore(&mut self, saved: SavedFrames, count: usize) -> Result<()> {
        let rows = saved.unanswered.load(self.waiting.schema())?;
        let unanswered = saved.partitions.iter().map(|it| it.unanswered.len()).sum::<usize>();
        require(saved.partitions.len() == count && rows.len() == unanswered)?;
        let (mut rows, mut entered, mut ahead) = (rows.rows(), Vec::new(), Vec::new());
        for saved in saved.partitions {
            let length = saved.entered.len();
            let mut partition = Partition { entered: length, in_front: length, ..<_>::default() };
            for ((place, peers), row) in saved.unanswered.into_iter().zip(&mut rows) {
                let slot = self.waiting.hold(row);
                partition.unanswered.push_back(Unanswered { place, peers, slot });
            }
            for (places, singles) in [(saved.entered, &mut entered), (saved.ahead, &mut ahead)] {
                for place in places {
                    let single = self.free_singles.take();
                    partition.members.push_back((place, single));
                    singles.push(Some(single));
                }
            }
            self.partitions.push(partition);
        }
        self.accumulators.restore(self.singles, &saved.ahead, &ahead)?;
        self.restore_totals(&saved.entered, &entered)
    }

    fn restore_totals(&mut self, saved: &SavedStates, entered: &[Option<u32>]) -> Result<()> {
        let (stacks, table, count) = (self.stacks, self.singles, self.partitions.len());
        for totals in [stacks.front, stacks.back] {
            self.accumulators.each(|call| call.grow(totals, count));
        }
        if self.frame.from.is_none() {
            require(entered.is_empty())?;
            let numbers: Vec<_> = (0..count as u32).map(Some).collect();
            return self.accumulators.restore(stacks.back, saved, &numbers);
        }
        self.accumulators.restore(table, saved, entered)?;
        for (number, Partition { members, entered, .. }) in (0..).zip(&self.partitions) {
            for &(_, first) in members.range(..entered).rev() {
                self.accumulators.restore_stacked(stacks, Part { table, first, keys: &[number] });
            }
        }
        Ok(())
    }

    /// The frames of each of `shares`, which has numbers of partitions among all that are `saved`.
    pub fn regroup(
        &mut self,
        saved: &[&SavedFrames],
        shares: &[Vec<u32>],
    ) -> Result<Vec<SavedFrames>> {
        let partitions: Vec<_> = saved.iter().flat_map(|it| &it.partitions).collect();
        let rows = LoadedRows::pool(saved.iter().map(|it| &it.unanswered), self.waiting.schema())?;
        let rows: Vec<_> = rows.rows().collect();
        let entered: Length =
            if self.frame.from.is_some() { |it| it.entered.len() } else { |_| 1 };
        let (unanswered, ahead): (Length, Length) = (|it| it.unanswered.len(), |it| it.ahead.len());
        let count = |it: &SavedFrames, of: Length| it.partitions.iter().map(of).sum::<usize>();
        require(partitions.len() == shares.iter().map(Vec::len).sum::<usize>())?;
        require(rows.len() == saved.iter().map(|it| count(it, unanswered)).sum::<usize>())?;
        let folds = &mut self.accumulators;
        let all_entered = folds.pool(saved.iter().map(|it| (&it.entered, count(it, entered))))?;
        let all_ahead = folds.pool(saved.iter().map(|it| (&it.ahead, count(it, ahead))))?;
        let [unanswered, entered, ahead] =
            [unanswered, entered, ahead].map(|length| Runs::new(&partitions, length));
        let save = |open: &Vec<u32>| SavedFrames {
            partitions: numbered(&partitions, open).cloned().collect(),
            unanswered: SavedRows::of(numbered(&rows, &unanswered.items(open))),
            entered: folds.save(all_entered, &entered.items(open)),
            ahead: folds.save(all_ahead, &ahead.items(open)),
        };
        Ok(shares.iter().map(save).collect())
    }

    /// The rows that have not been given, each after the number of its partition.
    pub fn unanswered(&self) -> impl Iterator<Item = (u32, Row<'_>)> {
        (0..).zip(&self.partitions).flat_map(move |(number, partition)| {
            partition.unanswered.iter().map(move |it| (number, self.waiting.get(it.slot)))
        })
    }
}
