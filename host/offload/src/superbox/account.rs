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
    /// These wait for the next [`Account::post`].
    pub overflows: Overflows,
    pub round_trips: u64,
}

impl Account {
    pub fn open(meter: &UsageMeter, entries: Vec<Entry>) -> Self {
        let first = meter.update(|usage| {
            usage.operators.extend(entries.iter().map(|entry| CoreUsage::idle(entry.kind)));
            usage.operators.len() - entries.len()
        });
        Self {
            meter: meter.clone(),
            first,
            entries,
            overflows: Overflows::default(),
            round_trips: 0,
        }
    }

    /// Where an entry is among the meter's operators.
    pub fn line(&self, entry: Entry) -> Option<usize> {
        Some(self.first + self.entries.iter().position(|&it| it == entry)?)
    }

    /// Books what the fabric's counters gained during a parcel.
    pub fn read(&mut self, [before, after]: [Counters; 2]) {
        let gain = |before: u32, after: u32| u64::from(after.wrapping_sub(before));
        self.meter.update(|usage| {
            usage.cycles += gain(before.cycles, after.cycles);
            usage.comparisons += gain(before.comparisons, after.comparisons);
            usage.bytes_in += gain(before.words_in, after.words_in) * size_of::<Word>() as u64;
            usage.bytes_out += gain(before.words_out, after.words_out) * size_of::<Word>() as u64;
            for (entry, line) in self.lines(usage) {
                let [before, after] =
                    [before, after].map(|counters| activity(counters, entry.core));
                let given = gain(before.rows_out, after.rows_out);
                // A filter/map maps only the rows that it passes.
                let is_map = entry.kind == CoreKind::Map;
                line.rows_in += if is_map { given } else { gain(before.rows_in, after.rows_in) };
                line.rows_out += given;
                line.busy_cycles += gain(before.busy, after.busy);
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
                    (_, CoreKind::Join) => spills.join,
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
