//! Picks one operand from the slots of a row and the cells computed so far. No latency.

use crate::prelude::*;

/// The results of the cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Computed {
    pub values: Bits<{ CELLS * 64 }>,
    pub nulls: Bits<CELLS>,
    pub overflows: Bits<CELLS>,
}

#[derive(Default, LogicBlock)]
pub struct Operand {
    pub token: Signal<In, Token>,
    pub computed: Signal<In, Computed>,
    pub number: Signal<In, Bits<4>>,
    pub value: Signal<Out, Bits<64>>,
    pub is_null: Signal<Out, bool>,
    /// The value fits 32 bits. This is cheaper than picking the high half and testing that.
    pub is_narrow: Signal<Out, bool>,
    values: Select<Bits<64>, 4>,
    narrowness: Select<bool, 4>,
    narrow: [SignExtend<32, 64>; NARROW_SLOTS],
    nulls: Concat<Bits<4>, Bits<16>>,
    option: Signal<Local, Bits<64>>,
    wide_slots: Signal<Local, WideSlots>,
    narrow_slots: Signal<Local, NarrowSlots>,
    cell_values: Signal<Local, Bits<{ CELLS * 64 }>>,
}

impl Operand {
    /// A multiplexer over the slots and the first `cells` cells.
    pub fn new(cells: usize) -> Self {
        let operands = SLOTS + cells;
        Self { values: Select::new(operands), narrowness: Select::new(operands), ..Self::default() }
    }
}

impl Logic for Operand {
    #[hdl_gen]
    fn update(&mut self) {
        self.wide_slots.next = self.token.val().wide;
        self.narrow_slots.next = self.token.val().narrow;
        self.cell_values.next = self.computed.val().values;
        for i in 0..WIDE_SLOTS {
            self.values.options[i].next = self.wide_slots.val().get_bits::<64>(i * 64);
        }
        for i in 0..NARROW_SLOTS {
            self.narrow[i].narrow.next = self.narrow_slots.val().get_bits::<32>(i * 32);
            self.values.options[i + 4].next = self.narrow[i].wide.val();
        }
        for i in SLOTS..self.values.options.len() {
            self.values.options[i].next = self.cell_values.val().get_bits::<64>((i - 8) * 64);
        }
        for i in 0..self.values.options.len() {
            self.option.next = self.values.options[i].val();
            self.narrowness.options[i].next = self.option.val().get_bits::<33>(31).all()
                || !self.option.val().get_bits::<33>(31).any();
        }
        self.narrowness.index.next = self.number.val();
        self.is_narrow.next = self.narrowness.chosen.val();
        self.values.index.next = self.number.val();
        self.value.next = self.values.chosen.val();

        self.nulls.parts[0].next = self.token.val().wide_nulls;
        self.nulls.parts[1].next = self.token.val().narrow_nulls;
        self.nulls.parts[2].next = self.computed.val().nulls;
        // The high halves of the wide slots.
        self.nulls.parts[3].next = self.token.val().wide_nulls;
        self.is_null.next = self.nulls.whole.val().get_bit(self.number.val().index());
    }
}
