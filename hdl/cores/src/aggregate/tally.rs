//! Folds the values of one wide slot into a sum, a least or a greatest, and counts them.
//!
//! Its inputs are registered, and `total` follows from those and from `earlier` with no latency.

use crate::prelude::*;

/// What an entry keeps of one slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Total {
    pub value: Bits<64>,
    pub count: Bits<12>,
    /// `count` is not zero.
    pub has_value: bool,
}

#[derive(Default, LogicBlock)]
pub struct Tally {
    pub clock: Signal<In, Clock>,
    pub advance: Signal<In, bool>,
    /// These three come a move before the rest.
    pub fold: Signal<In, Fold>,
    pub value: Signal<In, Bits<64>>,
    pub is_null: Signal<In, bool>,
    pub earlier: Signal<In, Total>,
    /// `earlier` counts for nothing.
    pub is_fresh: Signal<In, bool>,
    pub total: Signal<Out, Total>,
    widened: [SignExtend<64, 65>; 2],
    /// The value, or for a comparison its complement, so that one adder serves every fold.
    term: DFF<Bits<64>>,
    sums: DFF<bool>,
    seeks_least: DFF<bool>,
    counts: DFF<bool>,
    result: Signal<Local, Bits<65>>,
    count: Signal<Local, Bits<12>>,
    had_value: Signal<Local, bool>,
}

impl Logic for Tally {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, term, sums, seeks_least, counts);
        if self.advance.val() {
            self.sums.d.next = self.fold.val() == Fold::Sum;
            self.seeks_least.d.next = self.fold.val() == Fold::Min;
            self.counts.d.next = !self.is_null.val();
            self.term.d.next = !self.value.val();
            if self.fold.val() == Fold::Sum {
                self.term.d.next = self.value.val();
            }
        }

        // For a comparison this is `earlier - value - 1`, which is negative if `value >= earlier`.
        self.widened[0].narrow.next = self.earlier.val().value;
        self.widened[1].narrow.next = self.term.q.val();
        self.result.next = self.widened[0].wide.val() + self.widened[1].wide.val();
        self.had_value.next = self.earlier.val().has_value && !self.is_fresh.val();
        self.total.next.value = self.earlier.val().value;
        if self.counts.q.val() && self.sums.q.val() {
            self.total.next.value = self.term.q.val();
            if self.had_value.val() {
                self.total.next.value = self.result.val().get_bits::<64>(0);
            }
        } else if self.counts.q.val()
            && (!self.had_value.val()
                || (self.result.val().get_bit(64) != self.seeks_least.q.val()))
        {
            self.total.next.value = !self.term.q.val();
        }

        self.count.next = self.earlier.val().count;
        if self.is_fresh.val() {
            self.count.next = 0.into();
        }
        if self.counts.q.val() {
            self.count.next = self.count.val() + 1;
        }
        self.total.next.count = self.count.val();
        self.total.next.has_value = self.had_value.val() || self.counts.q.val();
    }
}
