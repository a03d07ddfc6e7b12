//! What the tests and benchmarks that cross crates have in common.

pub mod relay;
pub mod rig;
pub mod script;
pub mod sites;
pub mod wires;
pub mod workers;

use symbiote::Device;
use symbiote_abi::Size;
use symbiote_sim::Simulator;

/// A simulated device of any size, `tiny` too.
pub fn device(size: Size) -> Device {
    let simulator = Simulator::new(size).expect("the size is built");
    Device::from_driver(Box::new(simulator)).expect("a sound fabric opens")
}
