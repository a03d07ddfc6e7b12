//! Range test on the low `N` bits of an operand. Two cycles of latency.

use super::operand::{Computed, Operand};
use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct RangeTest<const N: usize> {
    pub clock: Signal<In, Clock>,
    pub advance: Signal<In, bool>,
    pub setup: Signal<In, Test>,
    pub token: Signal<In, Token>,
    pub computed: Signal<In, Computed>,
    pub holds: Signal<Out, bool>,
    operand: Operand,
    below: Less<N>,
    above: Less<N>,
    value: DFF<Bits<N>>,
    is_null: DFF<bool>,
    result: DFF<bool>,
    bound: Signal<Local, Bits<64>>,
}

impl<const N: usize> RangeTest<N> {
    pub fn new(cells: usize) -> Self {
        Self { operand: Operand::new(cells), ..Self::default() }
    }
}

impl<const N: usize> Logic for RangeTest<N> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, value, is_null, result);
        self.operand.token.next = self.token.val();
        self.operand.computed.next = self.computed.val();
        self.operand.number.next = self.setup.val().operand;
        self.bound.next = self.setup.val().low;
        self.below.a.next = self.value.q.val();
        self.below.b.next = self.bound.val().get_bits::<N>(0);
        self.bound.next = self.setup.val().high;
        self.above.a.next = self.bound.val().get_bits::<N>(0);
        self.above.b.next = self.value.q.val();
        self.holds.next = self.result.q.val();

        if self.advance.val() {
            self.value.d.next = self.operand.value.val().get_bits::<N>(0);
            self.is_null.d.next = self.operand.is_null.val();
            self.result.d.next =
                (self.below.less.val() || self.above.less.val()) == self.setup.val().outside;
            if self.is_null.q.val() {
                self.result.d.next = self.setup.val().if_null;
            }
        }
    }
}
