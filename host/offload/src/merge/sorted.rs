//! The host's half of a bounded sort: it keeps the rows whose keys the fabric orders.

use symbiote_abi::Kind;
use symbiote_model::plan::BoundedSort;
use symbiote_model::{Downstream, Result, RowBatch, Stored, Watermark};
use symbiote_operators::{SavedRows, SortSlots, require};

use super::News;
use super::leg::Leg;
use crate::compile::Chain;

pub struct Sorted {
    slots: SortSlots,
    /// For each slot that is full, how many rows came before its own.
    arrivals: [Option<u64>; 1 << u8::BITS],
    arrived: u64,
    slack: usize,
    leg: Leg,
}

impl Sorted {
    pub fn new(plan: &BoundedSort, leg: &Chain, batch_rows: usize) -> Self {
        Self {
            slots: SortSlots::new(plan, &leg.input, batch_rows),
            arrivals: [None; 1 << u8::BITS],
            arrived: 0,
            slack: plan.slack,
            leg: Leg::new(leg),
        }
    }

    #[inline]
    pub fn record(&mut self, news: News, out: &mut dyn Downstream) -> Result<()> {
        let [entered, released] = news.record.address.to_le_bytes().map(usize::from);
        let (enters, releases) = match news.record.kind {
            Kind::Stored => (true, false),
            Kind::Exchanged => (true, true),
            Kind::Released => (false, true),
            _ => return Err(news.unsound()),
        };
        if enters {
            if self.arrivals[entered].replace(self.arrived).is_some() {
                return Err(news.unsound());
            }
            self.arrived += 1;
            self.slots.put(entered, news.row()?.1);
        }
        if releases {
            if self.arrivals[released].take().is_none() {
                return Err(news.unsound());
            }
            self.slots.release(released, out)?;
        }
        Ok(())
    }

    pub fn end_parcel(&mut self, watermark: Watermark, out: &mut dyn Downstream) -> Result<()> {
        self.slots.watermark(watermark, out)?;
        self.slots.settle(out)
    }

    /// Stores what the software sort does: the rows, in order of arrival.
    pub fn save(&mut self) -> Result<Stored> {
        let slots = self.arrivals.iter().zip(0..);
        let mut held: Vec<_> = slots.filter_map(|(&it, slot)| Some((it?, slot))).collect();
        held.sort_unstable();
        let rows = SavedRows::of(held.into_iter().map(|(_, slot)| self.slots.get(slot)));
        Ok(Stored::of(&self.leg.apply(rows)?))
    }

    /// Gives the rows that must now pass the fabric, in order and before any other.
    pub fn restore(&self, state: &Stored) -> Result<Vec<RowBatch>> {
        let rows = state.read::<SavedRows>()?.load(&self.leg.output)?;
        require(rows.len() <= self.slack).map(|()| self.leg.undo(&rows))
    }
}
