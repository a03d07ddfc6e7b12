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
    high_halves: Vec<HighHalf>,
    wide: Concat<Bits<64>, WideSlots>,
    narrow: Concat<Bits<32>, NarrowSlots>,
    nulls: Concat<bool, Bits<SLOTS>>,
}

impl Router {
    /// The first `splitting` narrow slots can take the high half of a wide one.
    pub fn new(cells: usize, splitting: usize) -> Self {
        Self {
            operands: std::array::from_fn(|_| Operand::new(cells)),
            high_halves: (0..splitting).map(|_| HighHalf::new()).collect(),
            ..Self::default()
        }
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
        for i in 0..NARROW_SLOTS {
            self.narrow.parts[i].next = self.operands[i + 4].value.val().get_bits::<32>(0);
        }
        for i in 0..self.high_halves.len() {
            self.high_halves[i].wide.next = self.token.val().wide;
            self.high_halves[i].route.next = self.routes.val().get_bits::<4>(16 + i * 4);
            self.narrow.parts[i].next = self.narrow.parts[i].val() | self.high_halves[i].half.val();
        }
        self.routed.next = self.token.val();
        self.routed.next.wide = self.wide.whole.val();
        self.routed.next.narrow = self.narrow.whole.val();
        self.routed.next.wide_nulls = self.nulls.whole.val().get_bits::<WIDE_SLOTS>(0);
        self.routed.next.narrow_nulls = self.nulls.whole.val().get_bits::<NARROW_SLOTS>(4);
    }
}

/// The high half of a wide slot if the route names one, and else zero.
#[derive(Default, LogicBlock)]
struct HighHalf {
    pub wide: Signal<In, WideSlots>,
    pub route: Signal<In, Bits<4>>,
    pub half: Signal<Out, Bits<32>>,
    halves: Select<Bits<32>, 4>,
}

impl HighHalf {
    fn new() -> Self {
        Self { halves: Select::new(WIDE_SLOTS), ..Self::default() }
    }
}

impl Logic for HighHalf {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..WIDE_SLOTS {
            self.halves.options[i].next = self.wide.val().get_bits::<32>(64 * i + 32);
        }
        self.halves.index.next = self.route.val() ^ 0b1100;
        self.half.next = self.halves.chosen.val();
    }
}
