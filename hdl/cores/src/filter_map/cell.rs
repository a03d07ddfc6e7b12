//! Arithmetic cell: `±(a × b) ± c`, with NULL and overflow.
//!
//! Its four stages pick the operands, multiply halves, sum those, and add `c`.

use super::operand::{Computed, Operand};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Terms {
    /// `a`, and from the third stage the product.
    x: Bits<64>,
    c: Bits<64>,
    is_null: bool,
    overflows: bool,
}

#[derive(Default, LogicBlock)]
pub struct ArithmeticCell {
    pub clock: Signal<In, Clock>,
    pub advance: Signal<In, bool>,
    pub setup: Signal<In, Cell>,
    pub token: Signal<In, Token>,
    pub computed: Signal<In, Computed>,
    pub value: Signal<Out, Bits<64>>,
    pub is_null: Signal<Out, bool>,
    pub overflows: Signal<Out, bool>,
    operands: [Operand; 3],
    multiplier: Multiplier,
    carry: Concat<bool, Bits<64>>,
    b: DFF<Bits<32>>,
    a_is_narrow: DFF<bool>,
    b_is_narrow: DFF<bool>,
    picked: DFF<Terms>,
    multiplied: DFF<Terms>,
    signs_set: DFF<Terms>,
    added: DFF<Terms>,
    term_signs: DFF<Bits<2>>,
    signs: Concat<bool, Bits<2>>,
    x: Signal<Local, Bits<64>>,
    c: Signal<Local, Bits<64>>,
}

impl ArithmeticCell {
    pub const LATENCY: usize = 4;

    /// A cell that can read the first `earlier` cells.
    pub fn new(earlier: usize) -> Self {
        Self {
            operands: std::array::from_fn(|_| Operand::new(earlier)),
            carry: Concat::new(1),
            ..Self::default()
        }
    }
}

impl Logic for ArithmeticCell {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, multiplier);
        dff_setup!(self, clock, b, a_is_narrow, b_is_narrow);
        dff_setup!(self, clock, picked, multiplied, signs_set, added, term_signs);
        for i in 0..3_usize {
            self.operands[i].token.next = self.token.val();
            self.operands[i].computed.next = self.computed.val();
        }
        self.operands[0].number.next = self.setup.val().a;
        self.operands[1].number.next = self.setup.val().b;
        self.operands[2].number.next = self.setup.val().c;
        self.x.next = self.picked.q.val().x;
        self.multiplier.advance.next = self.advance.val();
        self.multiplier.a.next = self.x.val().get_bits::<32>(0);
        self.multiplier.b.next = self.b.q.val();
        // A term is negated by inverting it, and carrying one into the sum.
        self.carry.parts[0].next = self.setup.val().negates_product || self.setup.val().negates_c;
        self.x.next = self.signs_set.q.val().x;
        self.c.next = self.signs_set.q.val().c;
        self.signs.parts[0].next = self.x.val().get_bit(63);
        self.signs.parts[1].next = self.c.val().get_bit(63);

        if self.advance.val() {
            self.picked.d.next.x = self.operands[0].value.val();
            self.a_is_narrow.d.next = self.operands[0].is_narrow.val();
            self.b.d.next = self.operands[1].value.val().get_bits::<32>(0);
            self.b_is_narrow.d.next = self.operands[1].is_narrow.val();
            if self.setup.val().b_is_constant {
                self.b.d.next = self.setup.val().b_constant;
                self.b_is_narrow.d.next = true;
            }
            self.picked.d.next.c = self.operands[2].value.val();
            self.picked.d.next.is_null = self.operands[0].is_null.val()
                || (self.operands[1].is_null.val()
                    && self.setup.val().multiplies
                    && !self.setup.val().b_is_constant)
                || (self.operands[2].is_null.val() && !self.setup.val().c_is_constant);

            self.multiplied.d.next = self.picked.q.val();
            self.multiplied.d.next.overflows = self.setup.val().multiplies
                && !(self.a_is_narrow.q.val() && self.b_is_narrow.q.val());

            self.signs_set.d.next = self.multiplied.q.val();
            if self.setup.val().multiplies {
                self.signs_set.d.next.x = self.multiplier.product.val();
            }
            if self.setup.val().c_is_constant {
                self.signs_set.d.next.c = self.setup.val().c_constant;
            }
            if self.setup.val().negates_product {
                self.signs_set.d.next.x = !self.signs_set.d.val().x;
            }
            if self.setup.val().negates_c {
                self.signs_set.d.next.c = !self.signs_set.d.val().c;
            }

            self.added.d.next = self.signs_set.q.val();
            self.added.d.next.x = self.x.val() + self.c.val() + self.carry.whole.val();
            self.term_signs.d.next = self.signs.whole.val();
        }

        self.value.next = self.added.q.val().x;
        self.is_null.next = self.added.q.val().is_null;
        self.overflows.next = !self.added.q.val().is_null
            && (self.added.q.val().overflows
                || (self.term_signs.q.val().all() && !self.value.val().get_bit(63))
                || (!self.term_signs.q.val().any() && self.value.val().get_bit(63)));
    }
}
