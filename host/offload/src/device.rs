//! One device, shared by the superboxes of several queries.

mod commands;
mod link;
mod memory;
mod shape;

pub use commands::Commands;
pub use link::{Delivery, Tenant};
pub use memory::{Lease, Resource};
pub use shape::{Shape, row_id};

use std::sync::{Arc, Mutex};

use symbiote_abi::Capacities;
use symbiote_device::{Device, Pool};
use symbiote_model::Result;
use symbiote_model::lock;

use link::Link;
use memory::Memory;

/// The queries among which memory is divided, unless [`Accelerator::shared_by`] says otherwise.
const QUERIES: u16 = 4;

/// A device that queries share. Cheap to clone.
#[derive(Clone)]
pub struct Accelerator {
    capacities: Capacities,
    link: Arc<Mutex<Link>>,
    pool: Pool,
    memory: Arc<Mutex<Memory>>,
    queries: u16,
}

impl Accelerator {
    /// Learns what a device holds. Unless its link can tell, that resets it.
    pub fn open(device: Box<dyn Device>) -> Result<Self> {
        let pool = device.pool();
        let (link, capacities) = Link::open(device)?;
        let memory = Arc::new(Mutex::new(Memory::new(capacities)));
        Ok(Self { capacities, link: Arc::new(Mutex::new(link)), pool, memory, queries: QUERIES })
    }

    /// The same device, on which a query is given one part in `queries` of each memory.
    pub fn shared_by(&self, queries: u16) -> Self {
        Self { queries: queries.max(1), ..self.clone() }
    }

    /// Another device, which is divided among queries as this one is.
    pub fn sibling(&self, device: Box<dyn Device>) -> Result<Self> {
        Ok(Self::open(device)?.shared_by(self.queries))
    }

    /// What the device has reported that it holds.
    pub fn capacities(&self) -> Capacities {
        self.capacities
    }

    /// What no query holds of each of the fabric's memories, beside its name.
    pub fn free(&self) -> [(&'static str, usize); 5] {
        let memory = lock(&self.memory);
        [
            ("join_pages", Resource::Pages),
            ("group_sets", Resource::Sets),
            ("aggregates", Resource::Tables),
            ("sorts", Resource::Sorts),
            ("change_keys", Resource::Keys),
        ]
        .map(|(name, resource)| (name, memory.free(resource)))
    }

    /// The size of one query's part of a memory.
    pub(crate) fn share(&self, resource: Resource) -> u16 {
        (resource.total(self.capacities) / self.queries).max(1)
    }

    /// Up to `count` neighbouring items of a memory, unless none is free.
    pub(crate) fn lease(&self, resource: Resource, count: u16) -> Option<Lease> {
        Lease::take(&self.memory, resource, count)
    }

    /// The memory in which to build commands.
    pub(crate) fn pool(&self) -> Pool {
        self.pool.clone()
    }

    /// A new user of the device's two streams.
    pub(crate) fn tenant(&self) -> Tenant {
        Tenant::new(self.link.clone())
    }
}
