//! Signed arithmetic that rust-hdl lacks.

use crate::prelude::*;

/// Whether `a < b`, as signed numbers.
///
/// It is not written as the sign of a difference, which Verilator 5.006 gets wrong past 64 bits.
#[derive(Default, LogicBlock)]
pub struct Less<const N: usize> {
    pub a: Signal<In, Bits<N>>,
    pub b: Signal<In, Bits<N>>,
    pub less: Signal<Out, bool>,
}

impl<const N: usize> Logic for Less<N> {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.less.connect();
    }

    fn hdl(&self) -> Verilog {
        Verilog::Custom("always @(*) less = $signed(a) < $signed(b);".into())
    }
}

/// A signed 32 × 32 multiplier, in four DSP blocks. The product appears one move after the factors,
/// at the end of an adder, so a register must follow.
#[derive(Default, LogicBlock)]
pub struct Multiplier {
    pub clock: Signal<In, Clock>,
    pub advance: Signal<In, bool>,
    pub a: Signal<In, Bits<32>>,
    pub b: Signal<In, Bits<32>>,
    pub product: Signal<Out, Bits<64>>,
}

impl Logic for Multiplier {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.product.connect();
    }

    fn hdl(&self) -> Verilog {
        const BODY: &str = "\
wire signed [16:0] a_low = {1'b0, a[15:0]}, b_low = {1'b0, b[15:0]};
wire signed [15:0] a_high = a[31:16], b_high = b[31:16];
reg [31:0] lows = 0;
reg signed [31:0] highs = 0;
reg signed [32:0] cross_a = 0, cross_b = 0;
always @(posedge clock) if (advance) begin
    lows <= a[15:0] * b[15:0];
    highs <= a_high * b_high;
    cross_a <= a_high * b_low;
    cross_b <= a_low * b_high;
end
wire [32:0] crosses = cross_a + cross_b;
always @(*) product = {highs, lows} + {{15{crosses[32]}}, crosses, 16'd0};";
        Verilog::Custom(BODY.into())
    }
}
