//! Accumulator: keeps the totals of each entry, and does each token's [`Action`].
//!
//! | Stage | Work |
//! |---|---|
//! | 0, 1 | Read the entry |
//! | 2 | Fold the row into it |
//! | 3 | Write it. This is `outcome` |
//!
//! A read misses the writes of the three rows ahead, so their results are forwarded. An entry whose
//! counts are about to overflow leaves as a partial, and starts again with its next row.

use super::tally::{Tally, Total};
use super::{Action, Entry, Placed};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Totals {
    slots: Bits<{ WIDE_SLOTS * Total::BITS }>,
    rows: Bits<12>,
    /// These rows have already left as a partial.
    is_spent: bool,
}

/// The entry that a stage will write, if any.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Claim {
    entry: Entry,
    writes: bool,
}

#[derive(Default, LogicBlock)]
pub struct Accumulator {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub advance: Signal<In, bool>,
    pub folds: Signal<In, Bits<{ 2 * WIDE_SLOTS * Fold::BITS }>>,
    pub placed: Signal<In, Placed>,
    pub valid: Signal<In, bool>,
    pub outcome: Signal<Out, Outcome>,
    pub gives: Signal<Out, bool>,
    memory: BlockRam<Totals, 14>,
    tallies: [Tally; WIDE_SLOTS],
    each_fold: Split<Bits<{ 2 * WIDE_SLOTS * Fold::BITS }>, Fold>,
    read_address: Concat<Entry, Bits<14>>,
    write_address: Concat<Entry, Bits<14>>,
    earlier_slots: Split<Bits<{ WIDE_SLOTS * Total::BITS }>, Total>,
    slots: Concat<Total, Bits<{ WIDE_SLOTS * Total::BITS }>>,
    result_slots: Split<Bits<{ WIDE_SLOTS * Total::BITS }>, Total>,
    values: Concat<Bits<64>, WideSlots>,
    counts: Concat<Bits<12>, Bits<{ WIDE_SLOTS * 12 }>>,
    last_but_one_row: Constant<Bits<12>>,
    reading: Pipe<Placed>,
    folding: Pipe<Placed>,
    exit: Pipe<Token>,
    /// The claims of stages 1 to 3.
    claims: [DFF<Claim>; 3],
    same_entry: Concat<bool, Bits<3>>,
    /// Bit `n` says that the token `n + 1` stages ahead of stage 1 wrote the same entry.
    follows: DFF<Bits<3>>,
    follows_closely: DFF<bool>,
    fetched: DFF<Totals>,
    result: DFF<Totals>,
    written: DFF<Totals>,
    claim: Signal<Local, Claim>,
    token: Signal<Local, Token>,
    wide: Signal<Local, WideSlots>,
    nulls: Signal<Local, Bits<WIDE_SLOTS>>,
    action: Signal<Local, Action>,
    earlier: Signal<Local, Totals>,
    total: Signal<Local, Total>,
    is_fresh: Signal<Local, bool>,
    is_full: Signal<Local, bool>,
    tallied: Signal<Local, Counts>,
}

impl Accumulator {
    pub fn new(sets: usize, partial_rows: usize) -> Self {
        Self {
            memory: BlockRam::new(sets * WAYS),
            last_but_one_row: Constant::new((partial_rows - 1).to_bits()),
            reading: Pipe::new(1),
            folding: Pipe::new(1),
            exit: Pipe::new(1),
            ..Self::default()
        }
    }
}

impl Logic for Accumulator {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, memory, reading, folding, exit);
        dff_setup!(self, clock, follows, follows_closely, fetched, result, written);
        self.reading.reset.next = self.reset.val();
        self.reading.advance.next = self.advance.val();
        self.reading.d.next = self.placed.val();
        self.reading.d_valid.next = self.valid.val();
        self.folding.reset.next = self.reset.val();
        self.folding.advance.next = self.advance.val();
        self.folding.d.next = self.reading.q.val();
        self.folding.d_valid.next = self.reading.q_valid.val();
        self.exit.reset.next = self.reset.val();
        self.exit.advance.next = self.advance.val();

        self.claim.next.entry = self.placed.val().entry;
        self.claim.next.writes = self.valid.val()
            && ((self.placed.val().action == Action::Start)
                || (self.placed.val().action == Action::Add));
        for i in 0..self.claims.len() {
            self.claims[i].clock.next = self.clock.val();
            self.claims[i].d.next = self.claims[i].q.val();
            if self.advance.val() {
                self.claims[i].d.next = self.claim.val();
            }
            self.claim.next = self.claims[i].q.val();
            self.same_entry.parts[i].next =
                self.claim.val().writes && (self.claim.val().entry == self.placed.val().entry);
        }
        self.read_address.parts[0].next = self.placed.val().entry;
        self.write_address.parts[0].next = self.claim.val().entry;
        self.memory.reads.next = self.advance.val();
        self.memory.read_address.next = self.read_address.whole.val();
        self.memory.writes.next = self.advance.val() && self.claim.val().writes;
        self.memory.write_address.next = self.write_address.whole.val();
        self.memory.write_data.next = self.result.q.val();

        self.earlier.next = self.fetched.q.val();
        if self.follows_closely.q.val() {
            self.earlier.next = self.result.q.val();
        }
        self.action.next = self.folding.q.val().action;
        self.is_fresh.next = self.earlier.val().is_spent
            || ((self.action.val() != Action::Add) && (self.action.val() != Action::Give));
        self.is_full.next =
            !self.is_fresh.val() && (self.earlier.val().rows == self.last_but_one_row.val());
        self.earlier_slots.whole.next = self.earlier.val().slots;
        self.each_fold.whole.next = self.folds.val();
        self.token.next = self.reading.q.val().token;
        self.wide.next = self.token.val().wide;
        self.nulls.next = self.token.val().wide_nulls;
        for i in 0..WIDE_SLOTS {
            self.tallies[i].clock.next = self.clock.val();
            self.tallies[i].advance.next = self.advance.val();
            self.tallies[i].fold.next = self.each_fold.parts[i].val();
            if self.token.val().side {
                self.tallies[i].fold.next = self.each_fold.parts[i + 4].val();
            }
            self.tallies[i].value.next = self.wide.val().get_bits::<64>(i * 64);
            self.tallies[i].is_null.next =
                self.nulls.val().get_bit(i) || (self.reading.q.val().action == Action::Give);
            self.tallies[i].earlier.next = self.earlier_slots.parts[i].val();
            self.tallies[i].is_fresh.next = self.is_fresh.val();
            self.slots.parts[i].next = self.tallies[i].total.val();
        }
        if self.advance.val() {
            self.follows.d.next = self.same_entry.whole.val();
            self.follows_closely.d.next = self.follows.q.val().get_bit(0);
            self.fetched.d.next = self.memory.read_data.val();
            if self.follows.q.val().get_bit(1) {
                self.fetched.d.next = self.result.q.val();
            } else if self.follows.q.val().get_bit(2) {
                self.fetched.d.next = self.written.q.val();
            }
            self.written.d.next = self.result.q.val();
            self.result.d.next.slots = self.slots.whole.val();
            self.result.d.next.is_spent = self.is_full.val();
            self.result.d.next.rows = self.earlier.val().rows + 1;
            if self.action.val() == Action::Give {
                self.result.d.next.rows = self.earlier.val().rows;
            } else if self.is_fresh.val() {
                self.result.d.next.rows = 1.into();
            }
        }

        self.exit.d.next = self.folding.q.val().token;
        self.exit.d_valid.next = self.folding.q_valid.val();
        if self.action.val() == Action::Lone {
            self.exit.d.next.kind = Kind::LonePartial;
        } else if self.action.val() == Action::Give {
            self.exit.d.next.kind = Kind::Partial;
            self.exit.d_valid.next = self.folding.q_valid.val() && !self.is_fresh.val();
        } else if self.action.val() != Action::Pass {
            self.exit.d.next.kind = Kind::Partial;
            self.exit.d_valid.next = self.folding.q_valid.val() && self.is_full.val();
        }

        // A token that only passes is a fresh total of one row, so its values come out unchanged.
        self.result_slots.whole.next = self.result.q.val().slots;
        for i in 0..WIDE_SLOTS {
            self.total.next = self.result_slots.parts[i].val();
            self.values.parts[i].next = self.total.val().value;
            self.counts.parts[i].next = self.total.val().count;
        }
        self.token.next = self.exit.q.val();
        self.token.next.wide = self.values.whole.val();
        self.tallied.next.rows = self.result.q.val().rows;
        self.tallied.next.values = self.counts.whole.val();
        self.outcome.next.token = self.token.val();
        self.outcome.next.counts = self.tallied.val();
        self.gives.next = self.exit.q_valid.val();
    }
}
