//! A layer of cells that work side by side, and the row that waits for them.

use super::cell::ArithmeticCell;
use super::operand::Computed;
use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Layer {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub advance: Signal<In, bool>,
    pub setup: Signal<In, Bits<{ CELLS * Cell::BITS }>>,
    pub token_in: Signal<In, Token>,
    pub valid_in: Signal<In, bool>,
    pub computed_in: Signal<In, Computed>,
    pub token: Signal<Out, Token>,
    pub valid: Signal<Out, bool>,
    /// `computed_in`, with the results of this layer in their places.
    pub computed: Signal<Out, Computed>,
    cells: [ArithmeticCell; CELLS_A_LAYER],
    programs: Split<Bits<{ CELLS * Cell::BITS }>, Cell>,
    tokens: Pipe<Token>,
    earlier: Delay<Computed>,
    values: Concat<Bits<64>, Bits<{ CELLS * 64 }>>,
    nulls: Concat<bool, Bits<CELLS>>,
    overflows: Concat<bool, Bits<CELLS>>,
    _first: usize,
}

impl Layer {
    /// The layer that starts with cell `first`.
    pub fn new(first: usize) -> Self {
        Self {
            cells: std::array::from_fn(|_| ArithmeticCell::new(first)),
            tokens: Pipe::new(ArithmeticCell::LATENCY),
            earlier: Delay::new(ArithmeticCell::LATENCY),
            values: Concat::new(first + CELLS_A_LAYER),
            nulls: Concat::new(first + CELLS_A_LAYER),
            overflows: Concat::new(first + CELLS_A_LAYER),
            _first: first,
            ..Self::default()
        }
    }
}

impl Logic for Layer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tokens, earlier);
        self.tokens.reset.next = self.reset.val();
        self.tokens.advance.next = self.advance.val();
        self.tokens.d.next = self.token_in.val();
        self.tokens.d_valid.next = self.valid_in.val();
        self.token.next = self.tokens.q.val();
        self.valid.next = self.tokens.q_valid.val();
        self.earlier.advance.next = self.advance.val();
        self.earlier.d.next = self.computed_in.val();
        self.programs.whole.next = self.setup.val();

        for i in 0..self._first {
            self.values.parts[i].next = 0.into();
            self.nulls.parts[i].next = false;
            self.overflows.parts[i].next = false;
        }
        for i in self._first..self.values.parts.len() {
            self.cells[i % 2].clock.next = self.clock.val();
            self.cells[i % 2].advance.next = self.advance.val();
            self.cells[i % 2].setup.next = self.programs.parts[i].val();
            self.cells[i % 2].token.next = self.token_in.val();
            self.cells[i % 2].computed.next = self.computed_in.val();
            self.values.parts[i].next = self.cells[i % 2].value.val();
            self.nulls.parts[i].next = self.cells[i % 2].is_null.val();
            self.overflows.parts[i].next = self.cells[i % 2].overflows.val();
        }
        self.computed.next.values = self.earlier.q.val().values | self.values.whole.val();
        self.computed.next.nulls = self.earlier.q.val().nulls | self.nulls.whole.val();
        self.computed.next.overflows = self.earlier.q.val().overflows | self.overflows.whole.val();
    }
}
