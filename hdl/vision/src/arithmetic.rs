//! Unsigned arithmetic and tables. Each answer comes from a register, a cycle after its inputs.

use crate::prelude::*;

/// A constant that the twin has too.
pub fn constant<const N: usize>(value: usize) -> Constant<Bits<N>> {
    assert!(value < 1 << N, "{value} does not fit {N} bits");
    Constant::new(value.to_bits())
}

/// The low 16 bits of `a × b >> SHIFT`, in one DSP block.
#[derive(Default, LogicBlock)]
pub struct Product<const B: usize, const SHIFT: usize> {
    pub clock: Signal<In, Clock>,
    pub a: Signal<In, Bits<8>>,
    pub b: Signal<In, Bits<B>>,
    pub product: Signal<Out, Bits<16>>,
}

impl<const B: usize, const SHIFT: usize> Logic for Product<B, SHIFT> {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.product.connect();
    }

    fn hdl(&self) -> Verilog {
        let top = SHIFT + 15;
        Verilog::Custom(format!(
            "reg [{top}:0] whole = 0;
always @(posedge clock) whole <= a * b;
always @(*) product = whole[{top}:{SHIFT}];"
        ))
    }
}

/// How far apart `a` and `b` are.
#[derive(Default, LogicBlock)]
pub struct Distance<const N: usize> {
    pub clock: Signal<In, Clock>,
    pub a: Signal<In, Bits<N>>,
    pub b: Signal<In, Bits<N>>,
    pub distance: Signal<Out, Bits<N>>,
    pub a_is_greater: Signal<Out, bool>,
    apart: DFF<Bits<N>>,
    exceeds: DFF<bool>,
}

impl<const N: usize> Logic for Distance<N> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, apart, exceeds);
        self.distance.next = self.apart.q.val();
        self.a_is_greater.next = self.exceeds.q.val();
        self.exceeds.d.next = self.a.val() > self.b.val();
        self.apart.d.next = self.b.val() - self.a.val();
        if self.a.val() > self.b.val() {
            self.apart.d.next = self.a.val() - self.b.val();
        }
    }
}

/// A table in block RAM.
#[derive(Default, LogicBlock)]
pub struct Rom<const ADDRESS: usize, const N: usize> {
    pub clock: Signal<In, Clock>,
    pub address: Signal<In, Bits<ADDRESS>>,
    pub entry: Signal<Out, Bits<N>>,
    _entries: Vec<u16>,
}

impl<const ADDRESS: usize, const N: usize> Rom<ADDRESS, N> {
    /// Holds as much of the table as the address reaches.
    pub fn new(table: &[u16]) -> Self {
        let _entries = table[..1 << ADDRESS].to_vec();
        assert!(_entries.iter().all(|&entry| u32::from(entry) < 1 << N), "an entry is too wide");
        Self { _entries, ..Self::default() }
    }
}

impl<const ADDRESS: usize, const N: usize> Logic for Rom<ADDRESS, N> {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.entry.connect();
    }

    fn hdl(&self) -> Verilog {
        // Only the bits in use are stored: Yosys loses the read port if it trims the others.
        let top = self._entries.iter().fold(1, |all, entry| all | entry).ilog2();
        let (bits, last) = (top + 1, self._entries.len() - 1);
        let line = |(at, entry)| format!("    entries[{at}] = {bits}'d{entry};\n");
        let lines: String = self._entries.iter().enumerate().map(line).collect();
        Verilog::Custom(format!(
            r#"(* rom_style = "block" *) reg [{top}:0] entries[0:{last}];
reg [{top}:0] word;
initial begin
{lines}end
always @(posedge clock) word <= entries[address];
always @(*) begin
    entry = 0;
    entry[{top}:0] = word;
end"#
        ))
    }
}
