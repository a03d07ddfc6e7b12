//! Decides what becomes of a row: runs the tests, and looks their results up in a truth table.

use super::operand::Computed;
use super::test::RangeTest;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Circumstances {
    side: bool,
    overflows: Bits<CELLS>,
}

#[derive(Default, LogicBlock)]
pub struct Verdict {
    pub clock: Signal<In, Clock>,
    pub advance: Signal<In, bool>,
    pub setup: Signal<In, Bits<{ TESTS * Test::BITS }>>,
    pub left: Signal<In, SideProgram>,
    pub right: Signal<In, SideProgram>,
    pub token: Signal<In, Token>,
    pub computed: Signal<In, Computed>,
    /// The row passes, or it is ejected.
    pub keeps: Signal<Out, bool>,
    pub ejects: Signal<Out, bool>,
    programs: Split<Bits<{ TESTS * Test::BITS }>, Test>,
    wide_tests: [RangeTest<64>; WIDE_TESTS],
    narrow_tests: Vec<RangeTest<32>>,
    results: Concat<bool, Bits<TESTS>>,
    waiting: Delay<Circumstances>,
    passes: DFF<bool>,
    tests_overflow: DFF<bool>,
    routes_overflow: DFF<bool>,
    side: Signal<Local, SideProgram>,
    truth: Signal<Local, Bits<{ 1 << TESTS }>>,
}

impl Verdict {
    pub const LATENCY: usize = 3;

    pub fn new(cells: usize, tests: usize) -> Self {
        Self {
            wide_tests: std::array::from_fn(|_| RangeTest::new(cells)),
            narrow_tests: (WIDE_TESTS..tests).map(|_| RangeTest::new(cells)).collect(),
            results: Concat::new(tests),
            waiting: Delay::new(2),
            ..Self::default()
        }
    }
}

impl Logic for Verdict {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, waiting);
        dff_setup!(self, clock, passes, tests_overflow, routes_overflow);
        self.programs.whole.next = self.setup.val();
        for i in 0..WIDE_TESTS {
            self.wide_tests[i].clock.next = self.clock.val();
            self.wide_tests[i].advance.next = self.advance.val();
            self.wide_tests[i].setup.next = self.programs.parts[i].val();
            self.wide_tests[i].token.next = self.token.val();
            self.wide_tests[i].computed.next = self.computed.val();
            self.results.parts[i].next = self.wide_tests[i].holds.val();
        }
        for i in 0..self.narrow_tests.len() {
            self.narrow_tests[i].clock.next = self.clock.val();
            self.narrow_tests[i].advance.next = self.advance.val();
            self.narrow_tests[i].setup.next = self.programs.parts[i + 3].val();
            self.narrow_tests[i].token.next = self.token.val();
            self.narrow_tests[i].computed.next = self.computed.val();
            self.results.parts[i + 3].next = self.narrow_tests[i].holds.val();
        }
        self.waiting.advance.next = self.advance.val();
        self.waiting.d.next.side = self.token.val().side;
        self.waiting.d.next.overflows = self.computed.val().overflows;

        self.side.next = self.left.val();
        if self.waiting.q.val().side {
            self.side.next = self.right.val();
        }
        self.truth.next = self.side.val().passes;
        if self.advance.val() {
            self.passes.d.next = self.truth.val().get_bit(self.results.whole.val().index());
            self.tests_overflow.d.next =
                (self.waiting.q.val().overflows & self.side.val().tested_cells).any();
            self.routes_overflow.d.next =
                (self.waiting.q.val().overflows & self.side.val().routed_cells).any();
        }
        self.keeps.next = self.tests_overflow.q.val() || self.passes.q.val();
        self.ejects.next = self.tests_overflow.q.val() || self.routes_overflow.q.val();
    }
}
