//! Pairing: gives each probe's own token, and then builds its pairs. One token a cycle.

use super::emitter::Find;
use super::{Payload, Place, Probe};
use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Pairing {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub setup: Signal<In, JoinProgram>,
    /// One for each find that is a start, and never later than it.
    pub probes: Inlet<Probe>,
    pub finds: Inlet<Find>,
    pub outlet: Outlet<Token>,
    exit: Stage<Token>,
    as_address: Concat<Place, Bits<16>>,
    extended: [SignExtend<32, 64>; WIDE_SLOTS],
    wide: Concat<Bits<64>, WideSlots>,
    narrow: Concat<Bits<64>, NarrowSlots>,
    wide_nulls: Concat<Bits<2>, Bits<WIDE_SLOTS>>,
    narrow_nulls: Concat<Bits<2>, Bits<NARROW_SLOTS>>,
    probe: DFF<Probe>,
    advance: Signal<Local, bool>,
    sides: [Signal<Local, Payload>; 2],
    side: Signal<Local, Payload>,
    all_fields: Signal<Local, NarrowSlots>,
    nulls: Signal<Local, Bits<NARROW_SLOTS>>,
    is_wide: [Signal<Local, bool>; 2],
}

impl Logic for Pairing {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, exit);
        dff_setup!(self, clock, probe);
        self.advance.next = self.exit.inlet.ready.val();
        self.finds.ready.next = self.advance.val();
        self.probes.ready.next =
            self.advance.val() && self.finds.valid.val() && self.finds.data.val().is_start;
        if self.probes.ready.val() {
            self.probe.d.next = self.probes.data.val();
        }

        self.sides[0].next = self.probe.q.val().payload;
        self.sides[1].next = self.finds.data.val().payload;
        if self.probe.q.val().side {
            self.sides[0].next = self.finds.data.val().payload;
            self.sides[1].next = self.probe.q.val().payload;
        }
        self.is_wide[0].next = self.setup.val().left_is_wide;
        self.is_wide[1].next = self.setup.val().right_is_wide;
        for i in 0..2_usize {
            self.side.next = self.sides[i].val();
            self.all_fields.next = self.side.val().fields;
            self.nulls.next = self.side.val().nulls;
            self.narrow.parts[i].next = self.all_fields.val().get_bits::<64>(0);
            self.narrow_nulls.parts[i].next = self.nulls.val().get_bits::<2>(0);
            self.extended[2 * i].narrow.next = self.all_fields.val().get_bits::<32>(64);
            self.extended[2 * i + 1].narrow.next = self.all_fields.val().get_bits::<32>(96);
            self.wide.parts[2 * i].next = self.extended[2 * i].wide.val();
            self.wide.parts[2 * i + 1].next = self.extended[2 * i + 1].wide.val();
            if self.is_wide[i].val() {
                self.wide.parts[2 * i].next = self.all_fields.val().get_bits::<64>(64);
            }
            self.wide_nulls.parts[i].next = self.nulls.val().get_bits::<2>(2);
        }
        self.side.next = self.sides[0].val();
        if self.setup.val().right_has_pane {
            self.side.next = self.sides[1].val();
        }
        self.as_address.parts[0].next = self.finds.data.val().place;

        self.exit.reset.next = self.reset.val();
        self.exit.inlet.valid.next = self.finds.valid.val();
        self.exit.inlet.data.next.wide = self.wide.whole.val();
        self.exit.inlet.data.next.narrow = self.narrow.whole.val();
        self.exit.inlet.data.next.row = self.probe.q.val().row;
        self.exit.inlet.data.next.address = self.as_address.whole.val();
        self.exit.inlet.data.next.wide_nulls = self.wide_nulls.whole.val();
        self.exit.inlet.data.next.narrow_nulls = self.narrow_nulls.whole.val();
        self.exit.inlet.data.next.kind = Kind::Row;
        self.exit.inlet.data.next.opcode = self.probes.data.val().opcode;
        self.exit.inlet.data.next.side = false;
        self.exit.inlet.data.next.pane = self.side.val().pane;
        if self.finds.data.val().is_start {
            self.exit.inlet.data.next.row = self.probes.data.val().row;
            self.exit.inlet.data.next.address = self.probes.data.val().address;
            self.exit.inlet.data.next.kind = self.probes.data.val().kind;
        }
        Outlet::<Token>::link(&mut self.outlet, &mut self.exit.outlet);
    }
}
