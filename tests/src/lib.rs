//! What the tests and benchmarks that cross crates have in common.

pub mod rig;
pub mod script;
