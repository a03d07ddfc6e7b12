//! The devices that queries share, and which of them a query gets.

use std::sync::Arc;

use super::Catalog;
use crate::device::Cpu;
use crate::{Device, DeviceStatus, QueryState, Result, name};

/// A device, beside a name that no other has.
pub type Named = (String, Arc<dyn Device>);

pub struct Devices {
    all: Vec<Named>,
    /// How many of the first take queries that name no device.
    offered: usize,
}

impl Devices {
    /// A second device of the name `sim` is called `sim-2`. A camera has the first one's area first.
    pub fn new(given: &[Arc<dyn Device>], has_camera: bool) -> Self {
        let mut all: Vec<Named> = Vec::new();
        for device in given {
            let name = match all.iter().filter(|(_, other)| other.name() == device.name()).count() {
                0 => device.name().into(),
                earlier => format!("{}-{}", device.name(), earlier + 1),
            };
            let rest = device.beside_vision().filter(|_| has_camera && all.is_empty());
            all.push((name, rest.unwrap_or_else(|| device.clone())));
        }
        if all.iter().all(|(name, _)| name != Cpu.name()) {
            all.push((Cpu.name().into(), Arc::new(Cpu)));
        }
        Self { all, offered: given.len().max(1) }
    }

    pub fn first(&self) -> &dyn Device {
        &*self.all[0].1
    }

    /// What a device was opened as: `sim`, for `sim-2`. An unknown name stays as it is.
    pub fn kind<'a>(&'a self, name: &'a str) -> &'a str {
        self.all.iter().find(|(known, _)| known == name).map_or(name, |(_, device)| device.name())
    }

    /// The device of that name, or else the one that runs the fewest queries.
    pub fn choose(&self, name: Option<&str>, catalog: &Catalog) -> Result<&Named> {
        let chosen = match name {
            Some(name) => self.all.iter().find(|(known, _)| known == name),
            None => self.all[..self.offered].iter().min_by_key(|(name, _)| load(name, catalog)),
        };
        let known = self.all.iter().map(|(name, _)| &**name);
        chosen.ok_or_else(|| name::unknown(name.unwrap_or_default(), "device", None, known))
    }

    pub fn status(&self, catalog: &Catalog) -> Vec<DeviceStatus> {
        let status =
            |(name, _): &Named| DeviceStatus { name: name.clone(), queries: load(name, catalog) };
        self.all.iter().map(status).collect()
    }
}

fn load(name: &str, catalog: &Catalog) -> u64 {
    let standings = catalog.queries.values().map(|query| query.standing());
    standings.filter(|(state, on, _)| *state == QueryState::Running && on == name).count() as u64
}
