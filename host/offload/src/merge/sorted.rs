//! The host's half of a bounded sort: it keeps the rows whose keys the fabric orders.

use symbiote_abi::Kind;
use symbiote_model::plan::BoundedSort;
use symbiote_model::{Downstream, Result, Schema, Watermark};
use symbiote_operators::SortSlots;

use super::News;

pub struct Sorted {
    slots: SortSlots,
    is_full: [bool; 1 << u8::BITS],
}

impl Sorted {
    pub fn new(plan: &BoundedSort, schema: &Schema, batch_rows: usize) -> Self {
        Self { slots: SortSlots::new(plan, schema, batch_rows), is_full: [false; 1 << u8::BITS] }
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
            if std::mem::replace(&mut self.is_full[entered], true) {
                return Err(news.unsound());
            }
            self.slots.put(entered, news.row()?.1);
        }
        if releases {
            if !std::mem::take(&mut self.is_full[released]) {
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
}
