//! Books the fabric's counters and the host's spills to the operators of one superbox.

use symbiote_abi::{Activity, Counters, Word};

use crate::compile::Core;
use crate::merge::Spills;
use crate::usage::{CoreKind, CoreUsage, Overflows, Usage, UsageMeter};

/// One line of the query's [`Usage`]. The filters of two legs share a core, and so a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub core: Core,
    pub kind: CoreKind,
}

pub struct Account {
    meter: UsageMeter,
    /// Where the entries start among the meter's operators.
    first: usize,
    entries: Vec<Entry>,
    /// How many times each row is sent.
    passes: usize,
    /// The rows of each input that were shed, and those of all that were not, in every pass.
    shed: [u64; 2],
    unshed: u64,
    /// These wait for the next [`Account::post`].
    pub overflows: Overflows,
    pub round_trips: u64,
}

impl Account {
    pub fn open(meter: &UsageMeter, entries: Vec<Entry>, passes: usize) -> Self {
        let first = meter.update(|usage| {
            usage.operators.extend(entries.iter().map(|entry| CoreUsage::idle(entry.kind)));
            usage.operators.len() - entries.len()
        });
        Self {
            meter: meter.clone(),
            first,
            entries,
            passes,
            shed: [0; 2],
            unshed: 0,
            overflows: Overflows::default(),
            round_trips: 0,
        }
    }

    /// Where an entry is among the meter's operators.
    pub fn line(&self, entry: Entry) -> Option<usize> {
        Some(self.first + self.entries.iter().position(|&it| it == entry)?)
    }

    /// The rows of an input that the fabric has said that it shed.
    pub fn rows_shed(&self, input: usize) -> u64 {
        self.shed[input]
    }

    /// Books what the fabric's counters gained during a parcel.
    pub fn read(&mut self, [before, after]: [Counters; 2]) {
        let gain = |before: u32, after: u32| u64::from(after.wrapping_sub(before));
        // In a second pass, side 1 is the same rows again.
        let shed = [0, 1].map(|side| match (side, self.passes) {
            (1, 2) => 0,
            _ => gain(before.shed[side], after.shed[side]),
        });
        self.shed = [0, 1].map(|side| self.shed[side] + shed[side]);
        self.unshed += gain(before.front.rows_in, after.front.rows_in);
        self.meter.update(|usage| {
            usage.rows_shed += shed[0] + shed[1];
            usage.cycles += gain(before.cycles, after.cycles);
            usage.comparisons += gain(before.comparisons, after.comparisons);
            usage.bytes_in += gain(before.words_in, after.words_in) * size_of::<Word>() as u64;
            usage.bytes_out += gain(before.words_out, after.words_out) * size_of::<Word>() as u64;
            for (entry, line) in self.lines(usage) {
                let [before, after] =
                    [before, after].map(|counters| activity(counters, entry.core));
                line.busy_cycles += gain(before.busy, after.busy);
                if entry.kind == CoreKind::Shed {
                    line.rows_out = self.unshed / self.passes as u64;
                    line.rows_in = line.rows_out + self.shed[0] + self.shed[1];
                    continue;
                }
                let given = gain(before.rows_out, after.rows_out);
                // A filter/map maps only the rows that it passes.
                let is_map = entry.kind == CoreKind::Map;
                line.rows_in += if is_map { given } else { gain(before.rows_in, after.rows_in) };
                line.rows_out += given;
            }
        });
    }

    /// Books the host's work.
    pub fn post(&mut self, spills: Spills) {
        let overflows = std::mem::take(&mut self.overflows);
        let round_trips = std::mem::take(&mut self.round_trips);
        self.meter.update(|usage| {
            usage.round_trips += round_trips;
            usage.overflows += overflows;
            for (entry, line) in self.lines(usage) {
                line.rows_spilled += match (entry.core, entry.kind) {
                    (_, CoreKind::Shed) => 0,
                    (_, CoreKind::Join) => spills.join,
                    (_, CoreKind::Changes) => spills.changes,
                    (Core::Front | Core::Junction, _) => spills.front,
                    (Core::Back, _) => spills.back,
                    (Core::Aggregate, _) => spills.aggregate,
                };
                line.rows_rechecked +=
                    if entry.kind == CoreKind::Join { spills.rechecked } else { 0 };
            }
        });
    }

    fn lines<'a>(
        &'a self,
        usage: &'a mut Usage,
    ) -> impl Iterator<Item = (&'a Entry, &'a mut CoreUsage)> {
        self.entries.iter().zip(&mut usage.operators[self.first..])
    }
}

fn activity(counters: Counters, core: Core) -> Activity {
    match core {
        Core::Front => counters.front,
        Core::Junction => counters.junction,
        Core::Back => counters.back,
        Core::Aggregate => counters.aggregate,
    }
}
