//! The fabric, in rust-hdl.
//!
//! ```text
//! words ─ ingress ─ unpack ─ filter/map ─┬─ join ─ filter/map ──────┬─ aggregate ─ pack ─ words
//!                                        └─ sort ─ changes ─ union ─┘
//! ```
//!
//! The product of this crate is [`verilog`]. Nothing runs rust-hdl's own simulator, whose
//! arithmetic differs from that of the Verilog. `docs/cores.md` has the rules for writing a core.

// `hdl_gen` translates indexed loops, `a = a + b` and nested `if`s, and not their idiomatic forms.
#![allow(clippy::needless_range_loop, clippy::assign_op_pattern)]
// A core's header gives its contract, and a port has a comment only where its name is not enough.
#![allow(missing_docs)]

mod aggregate;
mod changes;
mod emit;
mod fabric;
mod filter_map;
mod frame;
mod join;
mod meter;
mod primitives;
mod sort;
mod token;
mod union;
mod wires;

pub use emit::{TOP, emit, stream_primitives, verilog};
// The parts from which `symbiote-vision-cores` builds a node's fabric.
pub use filter_map::FilterMap;
pub use frame::{Burst, Checked, Ingress, Mailbox, Pack, Tiler, Unpack};
pub use meter::Meters;

/// What every core imports, here and in the other crates of `hdl`.
pub mod prelude {
    pub use rust_hdl::prelude::{
        Bits, Clock, DFF, In, Local, Logic, LogicBlock, LogicInterface, LogicJoin, LogicLink,
        LogicState, LogicStruct, Out, Signal, Synth, ToBits, Verilog, clock, dff_setup, hdl_gen,
    };
    // The derives name these.
    pub use rust_hdl::prelude::{
        LiteralType, TypeDescriptor, TypeField, TypeKind, VCDValue, VerilogLiteral, ast, bit_cast,
        block, clog2, logic, probe, synth, type_descriptor,
    };
    pub use symbiote_abi::limits::*;

    pub use crate::primitives::*;
    pub use crate::token::*;
    pub use crate::wires::*;
}
