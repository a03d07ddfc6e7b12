//! Hands out regions of the fabric's memories, and takes each back when its lease is dropped.

use std::sync::{Arc, Mutex};

use symbiote_abi::{Capacities, Region};

use super::lock;

/// Something of which the fabric has a fixed number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Pages,
    Buckets,
    Sets,
    Tables,
    Sorts,
    Keys,
}

impl Resource {
    const ALL: [Self; 6] =
        [Self::Pages, Self::Buckets, Self::Sets, Self::Tables, Self::Sorts, Self::Keys];

    pub fn total(self, capacities: Capacities) -> u16 {
        match self {
            Self::Pages => capacities.pages,
            Self::Buckets => capacities.buckets,
            Self::Sets => capacities.sets,
            Self::Tables => capacities.tables.into(),
            Self::Sorts => (capacities.sort_rows > 0).into(),
            Self::Keys => capacities.keys,
        }
    }
}

/// For each resource, whether each item is leased.
pub struct Memory([Vec<bool>; Resource::ALL.len()]);

impl Memory {
    pub fn new(capacities: Capacities) -> Self {
        Self(Resource::ALL.map(|resource| vec![false; resource.total(capacities).into()]))
    }

    pub fn free(&self, resource: Resource) -> usize {
        self.0[resource as usize].iter().filter(|is_leased| !**is_leased).count()
    }

    /// The first free run that is long enough, or else the longest.
    fn find(&self, resource: Resource, count: u16) -> Option<Region> {
        let (mut best, mut first) = (Region::default(), 0);
        for run in self.0[resource as usize].chunk_by(PartialEq::eq) {
            let count = count.min(run.len() as u16);
            if !run[0] && count > best.count {
                best = Region { first, count };
            }
            first += run.len() as u16;
        }
        (best.count > 0).then_some(best)
    }

    fn mark(&mut self, resource: Resource, region: Region, is_leased: bool) {
        self.0[resource as usize][region.first.into()..][..region.count.into()].fill(is_leased);
    }
}

/// The sole use of a region.
pub struct Lease {
    memory: Arc<Mutex<Memory>>,
    resource: Resource,
    region: Region,
}

impl Lease {
    pub(super) fn take(memory: &Arc<Mutex<Memory>>, resource: Resource, most: u16) -> Option<Self> {
        let mut locked = lock(memory);
        let region = locked.find(resource, most)?;
        locked.mark(resource, region, true);
        Some(Self { memory: memory.clone(), resource, region })
    }

    pub fn region(&self) -> Region {
        self.region
    }

    /// Gives up one part in `parts` of the region, as a lease of its own.
    pub fn split_off(&mut self, parts: u16) -> Self {
        let Region { first, count } = self.region;
        let part = Region { first, count: count / parts };
        self.region = Region { first: first + part.count, count: count - part.count };
        Self { memory: self.memory.clone(), resource: self.resource, region: part }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.memory).mark(self.resource, self.region, false);
    }
}

#[cfg(test)]
mod tests {
    use symbiote_abi::Size;

    use super::*;

    #[test]
    fn leases_never_overlap_and_a_dropped_one_is_free_again() {
        let memory = Arc::new(Mutex::new(Memory::new(Size::Small.capacities())));
        let take = |count| Lease::take(&memory, Resource::Sets, count);
        let mut first = take(400).unwrap();
        let rest = take(400).unwrap();
        assert_eq!(rest.region(), Region { first: 400, count: 112 });
        assert!(take(1).is_none());

        assert_eq!(first.split_off(4).region(), Region { first: 0, count: 100 });
        drop(rest);
        assert_eq!(take(110).unwrap().region(), Region { first: 400, count: 110 });
        assert_eq!(take(50).unwrap().region(), Region { first: 0, count: 50 });
    }
}
