//! Fills each slot of a row with the operand that its route names. No latency.

use super::operand::{Computed, Operand};
use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Router {
    pub routes: Signal<In, Bits<{ SLOTS * 4 }>>,
    pub token: Signal<In, Token>,
    pub computed: Signal<In, Computed>,
    pub routed: Signal<Out, Token>,
    operands: [Operand; SLOTS],
    halves: Split<WideSlots, Bits<32>>,
    wide: Concat<Bits<64>, WideSlots>,
    narrow: Concat<Bits<32>, NarrowSlots>,
    nulls: Concat<bool, Bits<SLOTS>>,
    route: Signal<Local, Bits<4>>,
}

impl Router {
    pub fn new(cells: usize) -> Self {
        Self { operands: std::array::from_fn(|_| Operand::new(cells)), ..Self::default() }
    }
}

impl Logic for Router {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..SLOTS {
            self.operands[i].token.next = self.token.val();
            self.operands[i].computed.next = self.computed.val();
            self.operands[i].number.next = self.routes.val().get_bits::<4>(i * 4);
            self.nulls.parts[i].next = self.operands[i].is_null.val();
        }
        for i in 0..WIDE_SLOTS {
            self.wide.parts[i].next = self.operands[i].value.val();
        }
        self.halves.whole.next = self.token.val().wide;
        for i in 0..NARROW_SLOTS {
            self.route.next = self.routes.val().get_bits::<4>(16 + i * 4);
            match self.route.val().index() {
                12 => self.narrow.parts[i].next = self.halves.parts[1].val(),
                13 => self.narrow.parts[i].next = self.halves.parts[3].val(),
                14 => self.narrow.parts[i].next = self.halves.parts[5].val(),
                15 => self.narrow.parts[i].next = self.halves.parts[7].val(),
                _ => self.narrow.parts[i].next = self.operands[i + 4].value.val().get_bits::<32>(0),
            }
        }
        self.routed.next = self.token.val();
        self.routed.next.wide = self.wide.whole.val();
        self.routed.next.narrow = self.narrow.whole.val();
        self.routed.next.wide_nulls = self.nulls.whole.val().get_bits::<WIDE_SLOTS>(0);
        self.routed.next.narrow_nulls = self.nulls.whole.val().get_bits::<NARROW_SLOTS>(4);
    }
}
