//! Wires. Part 0 of a whole is its least significant.

use crate::prelude::*;

/// Parts side by side. Bits of the whole beyond them are zero.
#[derive(LogicBlock)]
pub struct Concat<Part: Synth, Whole: Synth> {
    pub parts: Vec<Signal<In, Part>>,
    pub whole: Signal<Out, Whole>,
}

impl<Part: Synth, Whole: Synth> Concat<Part, Whole> {
    pub fn new(parts: usize) -> Self {
        Self { parts: several(parts), whole: Signal::default() }
    }
}

impl<Part: Synth, Whole: Synth> Default for Concat<Part, Whole> {
    fn default() -> Self {
        Self::new(Whole::BITS / Part::BITS)
    }
}

impl<Part: Synth, Whole: Synth> Logic for Concat<Part, Whole> {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.whole.connect();
    }

    fn hdl(&self) -> Verilog {
        let spare = Whole::BITS - self.parts.len() * Part::BITS;
        let padding = (spare > 0).then(|| format!("{spare}'d0"));
        let parts = (0..self.parts.len()).rev().map(|i| format!("parts${i}"));
        let all: Vec<_> = padding.into_iter().chain(parts).collect();
        Verilog::Custom(format!("always @(*) whole = {{{}}};", all.join(", ")))
    }
}

/// A whole, read as parts of another type.
#[derive(LogicBlock)]
pub struct Split<Whole: Synth, Part: Synth> {
    pub whole: Signal<In, Whole>,
    pub parts: Vec<Signal<Out, Part>>,
}

impl<Whole: Synth, Part: Synth> Default for Split<Whole, Part> {
    fn default() -> Self {
        Self { whole: Signal::default(), parts: several(Whole::BITS / Part::BITS) }
    }
}

impl<Whole: Synth, Part: Synth> Logic for Split<Whole, Part> {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.parts.iter_mut().for_each(Logic::connect);
    }

    fn hdl(&self) -> Verilog {
        let width = Part::BITS;
        let part = |i| format!("always @(*) parts${i} = whole[{} +: {width}];\n", i * width);
        Verilog::Custom((0..self.parts.len()).map(part).collect())
    }
}

/// The same signed number in more bits.
#[derive(Default, LogicBlock)]
pub struct SignExtend<const FROM: usize, const TO: usize> {
    pub narrow: Signal<In, Bits<FROM>>,
    pub wide: Signal<Out, Bits<TO>>,
}

impl<const FROM: usize, const TO: usize> Logic for SignExtend<FROM, TO> {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.wide.connect();
    }

    fn hdl(&self) -> Verilog {
        let (added, sign) = (TO - FROM, FROM - 1);
        Verilog::Custom(format!("always @(*) wide = {{{{{added}{{narrow[{sign}]}}}}, narrow}};"))
    }
}
