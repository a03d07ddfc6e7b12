//! Reach: adds the program's bounds to a probe, to give the window in which its matches lie.
//!
//! The window appears three cycles after the probe. It never stalls.

use super::lane::{RangeEnds, Window};
use super::{Payload, Probe};
use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Reach {
    pub clock: Signal<In, Clock>,
    pub setup: Signal<In, JoinProgram>,
    pub probe: Signal<In, Probe>,
    /// The window stays as it is while this is low.
    pub is_new: Signal<In, bool>,
    pub window: Signal<Out, Window>,
    sides: Split<Bits<{ 2 * Bounds::BITS }>, Bounds>,
    stamp: SignExtend<64, 65>,
    earliest: SignExtend<64, 65>,
    latest: SignExtend<64, 65>,
    fields: [SignExtend<32, 34>; RANGES],
    lows: Concat<Bits<34>, RangeEnds>,
    highs: Concat<Bits<34>, RangeEnds>,
    held: DFF<Probe>,
    bounds: DFF<Bounds>,
    summed: DFF<Window>,
    /// A copy that can lie near the lanes, which are spread over the chip.
    broadcast: DFF<Window>,
    payload: Signal<Local, Payload>,
    all_fields: Signal<Local, NarrowSlots>,
    keys: Signal<Local, Bits<NARROW_SLOTS>>,
    ends: Signal<Local, RangeEnds>,
}

impl Logic for Reach {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held, bounds, summed, broadcast);
        self.sides.whole.next = self.setup.val().bounds;
        if self.is_new.val() {
            self.held.d.next = self.probe.val();
            self.bounds.d.next = self.sides.parts[0].val();
            if self.probe.val().side {
                self.bounds.d.next = self.sides.parts[1].val();
            }
        }

        self.stamp.narrow.next = self.held.q.val().stamp;
        self.earliest.narrow.next = self.bounds.q.val().earliest;
        self.latest.narrow.next = self.bounds.q.val().latest;
        self.payload.next = self.held.q.val().payload;
        self.all_fields.next = self.payload.val().fields;
        for i in 0..RANGES {
            self.fields[i].narrow.next = self.all_fields.val().get_bits::<32>(32 * i + 32);
            self.ends.next = self.bounds.q.val().lows;
            self.lows.parts[i].next =
                self.fields[i].wide.val() + self.ends.val().get_bits::<34>(34 * i);
            self.ends.next = self.bounds.q.val().highs;
            self.highs.parts[i].next =
                self.fields[i].wide.val() + self.ends.val().get_bits::<34>(34 * i);
        }
        self.keys.next = self.setup.val().keys;
        self.summed.d.next.earliest = self.stamp.wide.val() + self.earliest.wide.val();
        self.summed.d.next.latest = self.stamp.wide.val() + self.latest.wide.val();
        self.summed.d.next.key = self.all_fields.val().get_bits::<32>(0);
        self.summed.d.next.ignores_key = !self.keys.val().get_bit(0);
        self.summed.d.next.lows = self.lows.whole.val();
        self.summed.d.next.highs = self.highs.whole.val();
        self.broadcast.d.next = self.summed.q.val();
        self.window.next = self.broadcast.q.val();
    }
}
