//! A camera node's fabric, in rust-hdl: the vision core, beside a query fabric that only filters.
//!
//! ```text
//! pixels ─ scanner ─ store ─┬─ exposure
//!                      └────┴─ segmenter ═ majority ═ labeller ═ list ═ reporter ─ regions
//!
//! commands ─ ingress ─ unpack ─ filter/map ─ pack ─ records
//! ```
//!
//! The double line is two masks, each with blocks of its own. `docs/cores.md` has the rules for
//! writing a core, and `docs/vision-core.md` what this one does.

// `hdl_gen` translates indexed loops, `a = a + b` and nested `if`s, and not their idiomatic forms.
#![allow(clippy::needless_range_loop, clippy::assign_op_pattern, clippy::collapsible_if)]
// A core's header gives its contract, and a port has a comment only where its name is not enough.
#![allow(missing_docs)]

mod arithmetic;
mod background;
mod filter_fabric;
mod node;
mod regions;
mod reporter;
mod scanner;
mod vision;
mod wires;

use symbiote_cores::emit;

/// The name of the node's top module.
pub const NODE: &str = "symbiote_node";
/// The name of the vision core's, when it is alone.
pub const VISION: &str = "symbiote_vision";
/// The name of the query fabric's, when it is alone.
pub const FILTER: &str = "symbiote_filter";

/// The whole node as one file of Verilog-2005, with [`NODE`] as its top module.
pub fn node_verilog() -> String {
    let source = emit(NODE, node::Node::new());
    format!("// A camera node's fabric. Generated from hdl/vision: do not edit.\n{source}")
}

/// The node's vision core, with the ports of a fabric and [`VISION`] as its top module.
pub fn vision_verilog() -> String {
    emit(VISION, vision::Vision::new())
}

/// The node's query fabric, with [`FILTER`] as its top module.
pub fn filter_verilog() -> String {
    emit(FILTER, filter_fabric::FilterFabric::new())
}

mod prelude {
    pub use symbiote_cores::prelude::*;

    pub use crate::arithmetic::*;
    pub use crate::wires::*;
}
