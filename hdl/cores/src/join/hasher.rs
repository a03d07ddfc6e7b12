//! Hasher: picks each row's bucket from its keys. One row a cycle, five cycles of latency.

use super::{Payload, Probe};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Hashed {
    pub probe: Probe,
    pub bucket: Bits<12>,
    /// It is a row, and no field that is compared is NULL.
    pub can_match: bool,
    /// It is a marker that changes the horizons or the memory.
    pub is_fence: bool,
}

#[derive(Default, LogicBlock)]
pub struct Hasher {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub setup: Signal<In, JoinProgram>,
    pub inlet: Inlet<Token>,
    pub outlet: Outlet<Hashed>,
    keys: Concat<Bits<32>, NarrowSlots>,
    crc: Crc<{ NARROW_SLOTS * 32 }, 16>,
    spread: Spread,
    waiting: Pipe<Hashed>,
    exit: Stage<Hashed>,
    hashed_keys: DFF<NarrowSlots>,
    hash: DFF<Bits<16>>,
    advance: Signal<Local, bool>,
    wide: Signal<Local, WideSlots>,
    narrow: Signal<Local, NarrowSlots>,
    is_key: Signal<Local, Bits<NARROW_SLOTS>>,
    payload: Signal<Local, Payload>,
    probe: Signal<Local, Probe>,
}

impl Hasher {
    pub fn new() -> Self {
        Self {
            crc: Crc::hash(),
            spread: Spread::new(0x9e37),
            waiting: Pipe::new(4),
            ..Self::default()
        }
    }
}

impl Logic for Hasher {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, spread, waiting, exit);
        dff_setup!(self, clock, hashed_keys, hash);
        self.waiting.reset.next = self.reset.val();
        self.exit.reset.next = self.reset.val();
        Outlet::<Hashed>::link(&mut self.outlet, &mut self.exit.outlet);
        self.advance.next = self.exit.inlet.ready.val();
        self.inlet.ready.next = self.advance.val();

        self.narrow.next = self.inlet.data.val().narrow;
        self.is_key.next = self.setup.val().keys;
        for i in 0..NARROW_SLOTS {
            self.keys.parts[i].next = 0.into();
            if self.is_key.val().get_bit(i) {
                self.keys.parts[i].next = self.narrow.val().get_bits::<32>(i * 32);
            }
        }
        self.crc.data.next = self.hashed_keys.q.val();
        if self.advance.val() {
            self.hashed_keys.d.next = self.keys.whole.val();
            self.hash.d.next = self.crc.crc.val();
        }
        self.spread.advance.next = self.advance.val();
        self.spread.region.next = self.setup.val().buckets;
        self.spread.hash.next = self.hash.q.val();

        self.wide.next = self.inlet.data.val().wide;
        self.payload.next.fields = self.narrow.val();
        self.payload.next.nulls = self.inlet.data.val().narrow_nulls;
        self.payload.next.pane = self.inlet.data.val().pane;
        self.probe.next.stamp = self.wide.val().get_bits::<64>(0);
        self.probe.next.payload = self.payload.val();
        self.probe.next.side = self.inlet.data.val().side;
        self.probe.next.kind = self.inlet.data.val().kind;
        self.probe.next.opcode = self.inlet.data.val().opcode;
        self.probe.next.row = self.inlet.data.val().row;
        self.probe.next.address = 0.into();
        self.waiting.advance.next = self.advance.val();
        self.waiting.d_valid.next = self.inlet.valid.val();
        self.waiting.d.next.probe = self.probe.val();
        self.waiting.d.next.bucket = 0.into();
        self.waiting.d.next.can_match = (self.probe.val().kind == Kind::Row)
            && !(self.payload.val().nulls & self.setup.val().compared).any();
        self.waiting.d.next.is_fence = (self.probe.val().kind == Kind::Reply)
            && ((self.probe.val().opcode == Opcode::Load)
                || (self.probe.val().opcode == Opcode::Clear)
                || (self.probe.val().opcode == Opcode::Expire));

        self.exit.inlet.data.next = self.waiting.q.val();
        self.exit.inlet.data.next.bucket = self.spread.index.val();
        self.exit.inlet.valid.next = self.waiting.q_valid.val();
    }
}
