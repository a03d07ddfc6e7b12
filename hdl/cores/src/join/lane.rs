//! Lane: one row of every page, and the comparators that test it against a probe.
//!
//! A row appears as `payload` two cycles after its page. It meets `window` in that cycle, and
//! `is_hit` follows a cycle later. It never stalls.

use super::{LaneNumber, Page, Payload, StoredRow};
use crate::prelude::*;

/// A range is compared in 34 bits, so that no sum of a field and a bound can overflow.
pub type RangeEnds = Bits<{ RANGES * 34 }>;

/// What a stored row must hold to match a probe. Every end is inclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Window {
    pub earliest: Bits<65>,
    pub latest: Bits<65>,
    pub key: Bits<32>,
    pub ignores_key: bool,
    pub lows: RangeEnds,
    pub highs: RangeEnds,
}

/// A row is stored in parts that each fill whole block RAMs. The same part of every lane can then
/// lie in one place, and no wire of it needs to cross the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct TimePart {
    stamp: Bits<64>,
    pane: Bits<7>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct FieldPart {
    value: Bits<32>,
    is_null: bool,
}

#[derive(Default, LogicBlock)]
pub struct Lane {
    pub clock: Signal<In, Clock>,
    pub stores: Signal<In, bool>,
    pub stored_lane: Signal<In, LaneNumber>,
    pub stored_page: Signal<In, Page>,
    pub stored_row: Signal<In, StoredRow>,
    pub page: Signal<In, Page>,
    pub payload: Signal<Out, Payload>,
    pub window: Signal<In, Window>,
    /// This lane of the page holds a row. It comes with `window`.
    pub is_filled: Signal<In, bool>,
    pub is_hit: Signal<Out, bool>,
    times: BlockRam<TimePart, 9>,
    stored_fields: [BlockRam<FieldPart, 9>; NARROW_SLOTS],
    read_fields: Concat<Bits<32>, NarrowSlots>,
    read_nulls: Concat<bool, Bits<NARROW_SLOTS>>,
    number: Constant<LaneNumber>,
    stamp: SignExtend<64, 65>,
    too_early: Less<65>,
    too_late: Less<65>,
    fields: [SignExtend<32, 34>; RANGES],
    too_low: [Less<34>; RANGES],
    too_high: [Less<34>; RANGES],
    failures: Concat<bool, Bits<{ 2 * RANGES + 4 }>>,
    row: DFF<StoredRow>,
    failed: DFF<Bits<{ 2 * RANGES + 4 }>>,
    parts: Signal<Local, Payload>,
    part: Signal<Local, FieldPart>,
    nulls: Signal<Local, Bits<NARROW_SLOTS>>,
    all_fields: Signal<Local, NarrowSlots>,
    lows: Signal<Local, RangeEnds>,
    highs: Signal<Local, RangeEnds>,
}

impl Lane {
    pub fn new(number: usize, pages: usize) -> Self {
        Self {
            times: BlockRam::new(pages),
            stored_fields: std::array::from_fn(|_| BlockRam::new(pages)),
            number: Constant::new(number.to_bits()),
            ..Self::default()
        }
    }
}

impl Logic for Lane {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, times);
        dff_setup!(self, clock, row, failed);
        self.parts.next = self.stored_row.val().payload;
        self.all_fields.next = self.parts.val().fields;
        self.nulls.next = self.parts.val().nulls;
        self.times.writes.next = self.stores.val() && (self.stored_lane.val() == self.number.val());
        self.times.write_address.next = self.stored_page.val();
        self.times.write_data.next.stamp = self.stored_row.val().stamp;
        self.times.write_data.next.pane = self.parts.val().pane;
        self.times.reads.next = true;
        self.times.read_address.next = self.page.val();
        for i in 0..NARROW_SLOTS {
            self.part.next.value = self.all_fields.val().get_bits::<32>(32 * i);
            self.part.next.is_null = self.nulls.val().get_bit(i);
            self.stored_fields[i].clock.next = self.clock.val();
            self.stored_fields[i].writes.next = self.times.writes.val();
            self.stored_fields[i].write_address.next = self.stored_page.val();
            self.stored_fields[i].write_data.next = self.part.val();
            self.stored_fields[i].reads.next = true;
            self.stored_fields[i].read_address.next = self.page.val();
            self.part.next = self.stored_fields[i].read_data.val();
            self.read_fields.parts[i].next = self.part.val().value;
            self.read_nulls.parts[i].next = self.part.val().is_null;
        }
        self.parts.next.fields = self.read_fields.whole.val();
        self.parts.next.nulls = self.read_nulls.whole.val();
        self.parts.next.pane = self.times.read_data.val().pane;
        self.row.d.next.stamp = self.times.read_data.val().stamp;
        self.row.d.next.payload = self.parts.val();
        self.payload.next = self.row.q.val().payload;

        self.all_fields.next = self.payload.val().fields;
        self.lows.next = self.window.val().lows;
        self.highs.next = self.window.val().highs;
        for i in 0..RANGES {
            self.fields[i].narrow.next = self.all_fields.val().get_bits::<32>(32 * i + 32);
            self.too_low[i].a.next = self.fields[i].wide.val();
            self.too_low[i].b.next = self.lows.val().get_bits::<34>(34 * i);
            self.too_high[i].a.next = self.highs.val().get_bits::<34>(34 * i);
            self.too_high[i].b.next = self.fields[i].wide.val();
            self.failures.parts[2 * i + 4].next = self.too_low[i].less.val();
            self.failures.parts[2 * i + 5].next = self.too_high[i].less.val();
        }
        self.stamp.narrow.next = self.row.q.val().stamp;
        self.too_early.a.next = self.stamp.wide.val();
        self.too_early.b.next = self.window.val().earliest;
        self.too_late.a.next = self.window.val().latest;
        self.too_late.b.next = self.stamp.wide.val();
        self.failures.parts[0].next = self.too_early.less.val();
        self.failures.parts[1].next = self.too_late.less.val();
        self.failures.parts[2].next = !self.window.val().ignores_key
            && (self.all_fields.val().get_bits::<32>(0) != self.window.val().key);
        self.failures.parts[3].next = !self.is_filled.val();
        self.failed.d.next = self.failures.whole.val();
        self.is_hit.next = !self.failed.q.val().any();
    }
}
