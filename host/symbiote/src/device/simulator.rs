//! Opens the fabric in Verilator.

use std::path::Path;

use symbiote_sim::{Simulator, Size};

use super::{Device, Simulation};
use crate::platform::Board;
use crate::{Error, ErrorKind, Result};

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
    Ok(Device { name: name.into(), board, simulation, ..Device::from_driver(boxed(simulator))? })
}

fn start(size: Size) -> Result<Simulator> {
    Simulator::new(size).map_err(|why| Error::new(ErrorKind::Device, why.to_string()))
}

fn boxed(simulator: Simulator) -> Box<dyn symbiote_device::Device> {
    Box::new(simulator)
}
