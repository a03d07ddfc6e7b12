//! The [`steady_offset`] of many local times, with a look at the zone only once for each hour.

use std::ops::Range;

use symbiote_model::Zone;
use symbiote_model::nanoseconds::HOUR;

use crate::source::value::steady_offset;

pub struct SteadyOffsets {
    zone: Zone,
    hour: Range<i128>,
    offset: i128,
}

impl SteadyOffsets {
    pub fn new(zone: Zone) -> Self {
        Self { zone, hour: 0..0, offset: 0 }
    }

    /// There is none unless the offset is steady for an hour more.
    #[inline]
    pub fn at(&mut self, local: i128) -> Option<i128> {
        if !self.hour.contains(&local) {
            let hour = local..local + i128::from(HOUR);
            self.offset =
                steady_offset(self.zone, hour.end).and(steady_offset(self.zone, local))?;
            self.hour = hour;
        }
        Some(self.offset)
    }
}
