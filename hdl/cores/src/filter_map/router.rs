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
    high_halves: [Select<Bits<32>, 2>; NARROW_SLOTS],
    wide: Concat<Bits<64>, WideSlots>,
    narrow: Concat<Bits<32>, NarrowSlots>,
    nulls: Concat<bool, Bits<SLOTS>>,
    wide_slots: Signal<Local, WideSlots>,
    route: Signal<Local, Bits<4>>,
}

impl Router {
    pub fn new(cells: usize) -> Self {
        Self { operands: std::array::from_fn(|_| Operand::new(cells)), high_halves: std::array::from_fn(|_| Select::new(WIDE_SLOTS)), ..Self::default() }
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
        self.wide_slots.next = self.token.val().wide;
        for i in 0..NARROW_SLOTS {
            self.route.next = self.routes.val().get_bits::<4>(16 + i * 4);
            self.high_halves[i].index.next = self.route.val().get_bits::<2>(0);
            self.high_halves[i].options[0].next = self.wide_slots.val().get_bits::<32>(32);
            self.high_halves[i].options[1].next = self.wide_slots.val().get_bits::<32>(96);
            self.high_halves[i].options[2].next = self.wide_slots.val().get_bits::<32>(160);
            self.high_halves[i].options[3].next = self.wide_slots.val().get_bits::<32>(224);
            self.narrow.parts[i].next = self.operands[i + 4].value.val().get_bits::<32>(0);
            if self.route.val().get_bits::<2>(2).all() {
                self.narrow.parts[i].next = self.high_halves[i].chosen.val();
            }
        }
        self.routed.next = self.token.val();
        self.routed.next.wide = self.wide.whole.val();
        self.routed.next.narrow = self.narrow.whole.val();
        self.routed.next.wide_nulls = self.nulls.whole.val().get_bits::<WIDE_SLOTS>(0);
        self.routed.next.narrow_nulls = self.nulls.whole.val().get_bits::<NARROW_SLOTS>(4);
    }
}
