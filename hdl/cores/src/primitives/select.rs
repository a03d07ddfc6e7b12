//! A multiplexer: the option that `index` numbers, or zero past the last. No latency.
//!
//! Operand multiplexers are the largest part of the fabric, so this is shaped for four-input LUTs.
//! Four options take two LUTs a bit, where a tree takes three. The first LUT picks between options
//! 0 and 1, or else passes on the low bit of the index, with which the second picks between 2 and 3.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Select<T: Synth, const INDEX: usize> {
    pub options: Vec<Signal<In, T>>,
    pub index: Signal<In, Bits<INDEX>>,
    pub chosen: Signal<Out, T>,
}

impl<T: Synth, const INDEX: usize> Select<T, INDEX> {
    pub fn new(options: usize) -> Self {
        Self { options: several(options), ..Self::default() }
    }

    /// Declares `four_N`, which is zero unless `index` numbers one of the four options from `n` on.
    fn four(&self, n: usize) -> String {
        let (top, bits) = (T::BITS - 1, T::BITS);
        let pick = |by: &str, first: usize| {
            let [a, b] = [first, first + 1].map(|i| match i < self.options.len() {
                true => format!("options${i}"),
                false => format!("{bits}'d0"),
            });
            format!("(({by} & {b}) | (~{by} & {a}))")
        };
        let (low, high) = (pick(&format!("odd_{n}"), n), pick(&format!("first_{n}"), n + 2));
        format!(
            "wire is_mine_{n} = index >> 2 == {group};
wire [{top}:0] odd_{n} = {{{bits}{{is_mine_{n} && index[0]}}}};
wire [{top}:0] first_{n} = is_mine_{n} && !index[1] ? {low} : odd_{n};
wire [{top}:0] four_{n} = is_mine_{n} && index[1] ? {high} : first_{n};\n",
            group = n / 4
        )
    }
}

impl<T: Synth, const INDEX: usize> Logic for Select<T, INDEX> {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.chosen.connect();
    }

    fn hdl(&self) -> Verilog {
        let firsts = || (0..self.options.len()).step_by(4);
        let fours: String = firsts().map(|first| self.four(first)).collect();
        let names: Vec<_> = firsts().map(|first| format!("four_{first}")).collect();
        Verilog::Custom(format!("{fours}always @(*) chosen = {};", names.join(" | ")))
    }
}
