//! Shedder: says which rows the cut of their side drops. One row a cycle.
//!
//! It reads slot 0 as a row enters the filter/map, and works beside the cells and the tests.

use crate::prelude::*;

/// Any state but zero would do. One with half its bits set gives fair throws from the first.
const SEED: u64 = 0x1e37_79b9;

/// What is known of a row after its comparisons.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Findings {
    is_below_low: bool,
    is_below_high: bool,
    is_at_high: bool,
    is_unlucky: bool,
}

#[derive(Default, LogicBlock)]
pub struct Shedder {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub advance: Signal<In, bool>,
    pub setup: Signal<In, ShedProgram>,
    pub token: Signal<In, Token>,
    pub valid: Signal<In, bool>,
    /// Of the token that came `latency` moves ago. It means nothing unless that is a row.
    pub drops: Signal<Out, bool>,
    cuts: Split<Bits<{ 2 * SideCut::BITS }>, SideCut>,
    below_low: Less<64>,
    below_high: Less<64>,
    thrown: Concat<Bits<16>, Bits<17>>,
    shifted: Concat<Bits<16>, Bits<32>>,
    waiting: Delay<bool>,
    seed: Constant<Bits<32>>,
    least: Constant<Bits<64>>,
    /// The row is registered first, so that nothing here loads the path from unpack.
    arrived: DFF<Bits<64>>,
    is_null: DFF<bool>,
    side: DFF<bool>,
    is_row: DFF<bool>,
    value: DFF<Bits<64>>,
    cut: DFF<SideCut>,
    throws_again: DFF<bool>,
    /// The last bits of an LFSR, x^31 + x^18 + 1, which makes 16 new ones for each throw.
    dice: DFF<Bits<32>>,
    findings: DFF<Findings>,
    wide: Signal<Local, WideSlots>,
    nulls: Signal<Local, Bits<WIDE_SLOTS>>,
}

impl Shedder {
    pub fn new(latency: usize) -> Self {
        Self {
            thrown: Concat::new(1),
            waiting: Delay::new(latency - 3),
            seed: Constant::new(SEED.to_bits()),
            least: Constant::new((1_u64 << 63).to_bits()),
            ..Self::default()
        }
    }
}

impl Logic for Shedder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, waiting);
        dff_setup!(self, clock, arrived, is_null, side, is_row, value, cut, throws_again, dice);
        dff_setup!(self, clock, findings);
        self.wide.next = self.token.val().wide;
        self.nulls.next = self.token.val().wide_nulls;
        self.cuts.whole.next = self.setup.val().cuts;
        self.below_low.a.next = self.value.q.val();
        self.below_low.b.next = self.cut.q.val().low;
        self.below_high.a.next = self.value.q.val();
        self.below_high.b.next = self.cut.q.val().high;
        self.thrown.parts[0].next = self.dice.q.val().get_bits::<16>(0);
        self.shifted.parts[0].next =
            self.dice.q.val().get_bits::<16>(15) ^ self.dice.q.val().get_bits::<16>(2);
        self.shifted.parts[1].next = self.dice.q.val().get_bits::<16>(0);

        if self.advance.val() {
            self.arrived.d.next = self.wide.val().get_bits::<64>(0);
            self.is_null.d.next = self.nulls.val().get_bit(0);
            self.side.d.next = self.token.val().side;
            self.is_row.d.next = self.valid.val() && (self.token.val().kind == Kind::Row);

            self.cut.d.next = self.cuts.parts[0].val();
            if self.side.q.val() {
                self.cut.d.next = self.cuts.parts[1].val();
            }
            self.value.d.next = self.arrived.q.val();
            if !self.cut.d.val().reads_slot {
                self.value.d.next = 0.into();
            } else if self.is_null.q.val() {
                self.value.d.next = self.least.val();
            }
            self.throws_again.d.next =
                self.is_row.q.val() && (self.side.q.val() || !self.setup.val().rows_come_twice);

            self.findings.d.next.is_below_low = self.below_low.less.val();
            self.findings.d.next.is_below_high = self.below_high.less.val();
            self.findings.d.next.is_at_high = self.value.q.val() == self.cut.q.val().high;
            self.findings.d.next.is_unlucky = self.thrown.whole.val() < self.cut.q.val().chance;
            if self.throws_again.q.val() {
                self.dice.d.next = self.shifted.whole.val();
            }
        }
        self.waiting.advance.next = self.advance.val();
        self.waiting.d.next = (self.findings.q.val().is_below_high
            && !self.findings.q.val().is_below_low)
            || (self.findings.q.val().is_at_high && self.findings.q.val().is_unlucky);
        self.drops.next = self.waiting.q.val();

        if self.reset.val() {
            self.is_row.d.next = false;
            self.throws_again.d.next = false;
            self.dice.d.next = self.seed.val();
        }
    }
}
