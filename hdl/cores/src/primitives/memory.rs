//! Memories with one read port and one write port. Neither is cleared by a reset.

use crate::prelude::*;

/// Block RAM. A word appears one cycle after its address, and holds while `reads` is low.
///
/// Real parts give no sound answer for an address that is written in the same cycle. In Verilator
/// such a read gives every bit inverted, so that a core which relies on one fails its tests.
#[derive(Default, LogicBlock)]
pub struct BlockRam<T: Synth, const ADDRESS: usize> {
    pub clock: Signal<In, Clock>,
    pub reads: Signal<In, bool>,
    pub read_address: Signal<In, Bits<ADDRESS>>,
    pub read_data: Signal<Out, T>,
    pub writes: Signal<In, bool>,
    pub write_address: Signal<In, Bits<ADDRESS>>,
    pub write_data: Signal<In, T>,
    _address_bits: usize,
    _stored_bits: usize,
}

impl<T: Synth, const ADDRESS: usize> BlockRam<T, ADDRESS> {
    /// A memory of at least `depth` words. Address bits beyond those are ignored.
    pub fn new(depth: usize) -> Self {
        let _address_bits = clog2(depth);
        assert!((1..=ADDRESS).contains(&_address_bits), "{depth} words do not suit the address");
        Self { _address_bits, _stored_bits: T::BITS, ..Self::default() }
    }

    /// Stores only the low `bits` of each word. The others read as zero.
    pub fn narrowed(self, bits: usize) -> Self {
        Self { _stored_bits: bits, ..self }
    }
}

impl<T: Synth, const ADDRESS: usize> Logic for BlockRam<T, ADDRESS> {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.read_data.connect();
    }

    fn hdl(&self) -> Verilog {
        let (top, address) = (self._stored_bits - 1, self._address_bits - 1);
        let last = (1 << self._address_bits) - 1;
        Verilog::Custom(format!(
            r#"(* ram_style = "block", no_rw_check *) reg [{top}:0] words[0:{last}];
reg [{top}:0] word;
wire [{address}:0] read_at = read_address[{address}:0];
wire [{address}:0] write_at = write_address[{address}:0];
always @(posedge clock) begin
    if (writes) words[write_at] <= write_data[{top}:0];
    if (reads) word <= words[read_at];
`ifdef VERILATOR
    if (reads && writes && read_at == write_at) word <= ~words[read_at];
`endif
end
always @(*) begin
    read_data = 0;
    read_data[{top}:0] = word;
end"#
        ))
    }
}

/// Sixteen words of LUT RAM. A word appears in the same cycle as its address.
#[derive(Default, LogicBlock)]
pub struct LutRam<T: Synth> {
    pub clock: Signal<In, Clock>,
    pub read_address: Signal<In, Bits<4>>,
    pub read_data: Signal<Out, T>,
    pub writes: Signal<In, bool>,
    pub write_address: Signal<In, Bits<4>>,
    pub write_data: Signal<In, T>,
}

impl<T: Synth> Logic for LutRam<T> {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.read_data.connect();
    }

    fn hdl(&self) -> Verilog {
        let top = T::BITS - 1;
        Verilog::Custom(format!(
            r#"(* ram_style = "distributed" *) reg [{top}:0] words[0:15];
always @(posedge clock) if (writes) words[write_address] <= write_data;
always @(*) read_data = words[read_address];"#
        ))
    }
}
