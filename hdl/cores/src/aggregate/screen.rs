//! Screen: says whether the table may take a token, and names its group. No latency.

use super::Group;
use crate::prelude::*;

/// The top bits of a value that must all be equal, so that a sum of 4,095 such cannot overflow.
const SIGN_BITS: usize = 13;

#[derive(Default, LogicBlock)]
pub struct Screen {
    pub setup: Signal<In, AggregateProgram>,
    pub token: Signal<In, Token>,
    /// Slots that are NULL or not keys are zero in it. For a token that is no row, it means nothing.
    pub group: Signal<Out, Group>,
    /// The token is a row, and the aggregate is enabled.
    pub is_input: Signal<Out, bool>,
    pub is_too_wide: Signal<Out, bool>,
    keys: Concat<Bits<32>, NarrowSlots>,
    folds: Split<Bits<{ 2 * WIDE_SLOTS * Fold::BITS }>, Fold>,
    wide: Signal<Local, WideSlots>,
    narrow: Signal<Local, NarrowSlots>,
    slots: Signal<Local, Bits<4>>,
    fold: Signal<Local, Fold>,
    sign: Signal<Local, Bits<SIGN_BITS>>,
}

impl Logic for Screen {
    #[hdl_gen]
    fn update(&mut self) {
        self.is_input.next = self.setup.val().enabled && (self.token.val().kind == Kind::Row);
        self.narrow.next = self.token.val().narrow;
        self.slots.next = self.setup.val().keys & !self.token.val().narrow_nulls;
        for i in 0..NARROW_SLOTS {
            self.keys.parts[i].next = 0.into();
            if self.slots.val().get_bit(i) {
                self.keys.parts[i].next = self.narrow.val().get_bits::<32>(i * 32);
            }
        }
        self.group.next.keys = self.keys.whole.val();
        self.group.next.nulls = self.setup.val().keys & self.token.val().narrow_nulls;
        self.group.next.pane = self.token.val().pane;
        self.group.next.side = self.token.val().side;

        self.folds.whole.next = self.setup.val().folds;
        self.wide.next = self.token.val().wide;
        self.slots.next = self.token.val().wide_nulls;
        self.is_too_wide.next = false;
        for i in 0..WIDE_SLOTS {
            self.fold.next = self.folds.parts[i].val();
            if self.token.val().side {
                self.fold.next = self.folds.parts[i + 4].val();
            }
            self.sign.next = self.wide.val().get_bits::<SIGN_BITS>(i * 64 + 51);
            if (self.fold.val() == Fold::Sum)
                && !self.slots.val().get_bit(i)
                && self.sign.val().any()
                && !self.sign.val().all()
            {
                self.is_too_wide.next = true;
            }
        }
    }
}
