//! Opens the fabric in Verilator.

use std::path::Path;

use symbiote_offload::Accelerator;
use symbiote_sim::{Simulator, Size};
use symbiote_video::{Core, Counters, Vision};
use symbiote_vision::{Detection, Detector, Frame, Settings};
use symbiote_vision_driver::VisionCore;

use super::{Device, NodeFabric, Simulation};
use crate::platform::Board;
use crate::{Error, ErrorKind, Result};

const VISION_CORE: Vision = Vision {
    name: "vision core",
    start: || Ok(Box::new(Driven(VisionCore::new(boxed(Simulator::vision_core()))))),
};

/// The vision core's driver, as a camera sees it.
struct Driven(VisionCore);

pub fn open(name: &'static str, size: Size, trace: Option<&Path>) -> Result<Device> {
    let mut simulator = start(size)?;
    if let Some(file) = trace {
        let traced = simulator.trace(file);
        traced.map_err(|why| Error::new(ErrorKind::Output, why.to_string()))?;
    }
    let (board, start): (_, fn() -> _) = match size {
        Size::Large => (Board::Acorn, || start(Size::Large).map(boxed)),
        _ => (Board::Ecpix5, || start(Size::Small).map(boxed)),
    };
    let verilog_sha256 = symbiote_sim::verilog_sha256(size).unwrap_or_default();
    let simulation = Some(Simulation { verilog_sha256, start });
    let filter = Accelerator::open(boxed(Simulator::node_filter())).map_err(Error::running)?;
    let node = Some(NodeFabric { vision: VISION_CORE, filter, is_traced: trace.is_some() });
    Ok(Device {
        name: name.into(),
        node,
        board,
        simulation,
        ..Device::from_driver(boxed(simulator))?
    })
}

fn start(size: Size) -> Result<Simulator> {
    Simulator::new(size).map_err(|why| Error::new(ErrorKind::Device, why.to_string()))
}

fn boxed(simulator: Simulator) -> Box<dyn symbiote_device::Device> {
    Box::new(simulator)
}

impl Detector for Driven {
    fn detect(
        &mut self,
        frame: &Frame,
        settings: &Settings,
    ) -> Result<Detection, symbiote_vision::Error> {
        self.0.detect(frame, settings)
    }
}

impl Core for Driven {
    fn counters(&self) -> Option<Counters> {
        let symbiote_vision_driver::Counters { cycles, pixels, regions, .. } = self.0.counters();
        Some(Counters { cycles, pixels, regions })
    }
}
