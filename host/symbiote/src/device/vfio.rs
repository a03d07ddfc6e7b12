//! Opens a PCIe card: `vfio:ADDRESS`, or `vfio:ADDRESS,poll` to do without interrupts.

use super::Device;
use crate::{Error, Result};

#[cfg(all(feature = "vfio", target_os = "linux"))]
pub fn open(name: &str) -> Result<Device> {
    use symbiote_device::vfio::{Address, Card, Waiting};

    let (address, waiting) = match name.strip_suffix(",poll") {
        Some(rest) => (rest, Waiting::Polling),
        None => (name, Waiting::Interrupts),
    };
    let address = address.strip_prefix("vfio:").and_then(Address::parse).ok_or_else(|| {
        Error::usage(
            format!("device `{name}` does not name a PCI address"),
            "write `vfio:0000:01:00.0` or `vfio:0000:01:00.0,poll`; `symbiote devices` lists them",
        )
    })?;
    let card = Card::open(address, waiting);
    let card = card.map_err(|why| Error::new(crate::ErrorKind::Device, why.to_string()))?;
    Ok(Device {
        name: name.into(),
        board: crate::platform::Board::Acorn,
        ..Device::from_driver(Box::new(card))?
    })
}

#[cfg(not(all(feature = "vfio", target_os = "linux")))]
pub fn open(name: &str) -> Result<Device> {
    Err(Error::usage(
        format!("device `{name}` is not in this build"),
        "build or install Symbiote on Linux, with `--features vfio`",
    ))
}
