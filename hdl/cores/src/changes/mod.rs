//! Changes only: passes a row if its value is far enough from the last that passed for its key.
//!
//! The host has given each key a place in the table. Like the sort, the core holds no payload, and
//! gives only the ids of rows. One row a cycle whatever the keys, five cycles of latency. While it
//! is not `enabled`, tokens pass straight through and the table keeps its values.
//!
//! A row reads the table before the three ahead of it have written. Two of those are decided in
//! time to be forwarded. The nearest is not, so the row is compared with that one as well as with
//! the table, and its neighbour's fate picks between the two answers.

mod gauge;

use gauge::{Band, Entry, Gauge};

use crate::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Arrival {
    entry: Entry,
    place: Bits<12>,
    kind: Kind,
    opcode: Opcode,
    row: Bits<16>,
}

/// Which of the rows ahead have the same key.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Kin {
    first: bool,
    second: bool,
    /// This one has passed, too.
    third: bool,
}

#[derive(Default, LogicBlock)]
pub struct Changes {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub enabled: Signal<In, bool>,
    pub setup: Signal<In, ChangesProgram>,
    pub inlet: Inlet<Token>,
    pub outlet: Outlet<Token>,
    pub pulse: Signal<Out, Pulse>,
    entries: BlockRam<Entry, 12>,
    wiper: Tour,
    against_stored: Gauge,
    against_neighbour: Gauge,
    value: SignExtend<64, 66>,
    tolerance: Concat<Bits<64>, Bits<66>>,
    addressed: Pipe<Arrival>,
    fetched: Pipe<Arrival>,
    compared: Pipe<Arrival>,
    decided: Pipe<Arrival>,
    exit: Stage<Arrival>,
    kin: DFF<Kin>,
    band: DFF<Band>,
    stored: DFF<Entry>,
    has_neighbour: DFF<bool>,
    is_row: DFF<bool>,
    differs_from_stored: DFF<bool>,
    differs_from_neighbour: DFF<bool>,
    written: DFF<Entry>,
    /// From when a `Clear` enters until the table is wiped, nothing else does.
    is_clearing: DFF<bool>,
    was_wiping: DFF<bool>,
    wide: Signal<Local, WideSlots>,
    narrow: Signal<Local, NarrowSlots>,
    nulls: Signal<Local, Bits<4>>,
    entry: Signal<Local, Entry>,
    advance: Signal<Local, bool>,
    passes: Signal<Local, bool>,
}

impl Changes {
    pub fn new(keys: usize) -> Self {
        Self {
            entries: BlockRam::new(keys),
            tolerance: Concat::new(1),
            addressed: Pipe::new(1),
            fetched: Pipe::new(1),
            compared: Pipe::new(1),
            decided: Pipe::new(1),
            ..Self::default()
        }
    }
}

impl Logic for Changes {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, entries, wiper, addressed, fetched, compared, decided, exit);
        dff_setup!(self, clock, kin, band, stored, has_neighbour, is_row, written);
        dff_setup!(self, clock, differs_from_stored, differs_from_neighbour);
        dff_setup!(self, clock, is_clearing, was_wiping);
        self.advance.next = self.exit.inlet.ready.val();
        self.passes.next = self.differs_from_stored.q.val() || self.differs_from_neighbour.q.val();
        self.wiper.reset.next = self.reset.val();
        self.exit.reset.next = self.reset.val();

        self.wide.next = self.inlet.data.val().wide;
        self.narrow.next = self.inlet.data.val().narrow;
        self.nulls.next = self.inlet.data.val().wide_nulls;
        self.entry.next.value = self.wide.val().get_bits::<64>(0);
        self.entry.next.is_null = self.nulls.val().get_bit(0);
        self.entry.next.is_set = true;
        self.nulls.next = self.inlet.data.val().narrow_nulls;
        self.addressed.reset.next = self.reset.val();
        self.addressed.advance.next = self.advance.val();
        self.addressed.d.next.entry = self.entry.val();
        self.addressed.d.next.place = self.narrow.val().get_bits::<12>(0);
        self.addressed.d.next.kind = self.inlet.data.val().kind;
        self.addressed.d.next.opcode = self.inlet.data.val().opcode;
        self.addressed.d.next.row = self.inlet.data.val().row;
        if (self.inlet.data.val().kind == Kind::Row) && self.nulls.val().get_bit(0) {
            self.addressed.d.next.kind = Kind::Spilled;
        }
        self.addressed.d_valid.next =
            self.inlet.valid.val() && self.enabled.val() && !self.is_clearing.q.val();
        self.fetched.reset.next = self.reset.val();
        self.fetched.advance.next = self.advance.val();
        self.fetched.d.next = self.addressed.q.val();
        self.fetched.d_valid.next = self.addressed.q_valid.val();
        self.compared.reset.next = self.reset.val();
        self.compared.advance.next = self.advance.val();
        self.compared.d.next = self.fetched.q.val();
        self.compared.d_valid.next = self.fetched.q_valid.val();
        self.decided.reset.next = self.reset.val();
        self.decided.advance.next = self.advance.val();
        self.decided.d.next = self.compared.q.val();
        self.decided.d_valid.next = self.compared.q_valid.val();

        self.entries.reads.next = self.advance.val();
        self.entries.read_address.next = self.addressed.q.val().place;
        self.entry.next = self.fetched.q.val().entry;
        self.value.narrow.next = self.entry.val().value;
        self.tolerance.parts[0].next = self.setup.val().tolerance;
        self.against_neighbour.band.next = self.band.q.val();
        self.against_neighbour.entry.next = self.decided.q.val().entry;
        self.against_neighbour.counts.next =
            self.is_row.q.val() && self.has_neighbour.q.val() && self.passes.val();
        self.against_stored.band.next = self.band.q.val();
        self.against_stored.entry.next = self.stored.q.val();
        self.against_stored.counts.next =
            self.is_row.q.val() && !(self.has_neighbour.q.val() && self.passes.val());
        if self.advance.val() {
            self.kin.d.next.first = self.addressed.q.val().place == self.fetched.q.val().place;
            self.kin.d.next.second = self.addressed.q.val().place == self.compared.q.val().place;
            self.kin.d.next.third =
                (self.addressed.q.val().place == self.decided.q.val().place) && self.passes.val();

            self.band.d.next.low = self.value.wide.val() - self.tolerance.whole.val();
            self.band.d.next.high = self.value.wide.val() + self.tolerance.whole.val();
            self.band.d.next.is_null = self.entry.val().is_null;
            self.has_neighbour.d.next = self.kin.q.val().first;
            self.is_row.d.next =
                self.fetched.q_valid.val() && (self.fetched.q.val().kind == Kind::Row);
            self.stored.d.next = self.written.q.val();
            if self.kin.q.val().second && self.passes.val() {
                self.stored.d.next = self.decided.q.val().entry;
            }
            // Block RAM is slow to answer, so its word passes only the last multiplexer.
            if !(self.kin.q.val().third || (self.kin.q.val().second && self.passes.val())) {
                self.stored.d.next = self.entries.read_data.val();
            }

            self.differs_from_stored.d.next = self.against_stored.differs.val();
            self.differs_from_neighbour.d.next = self.against_neighbour.differs.val();
            self.written.d.next = self.decided.q.val().entry;
        }

        // A stalled row is written again and again, which keeps `advance` off the write enable.
        self.entries.writes.next = self.passes.val() || self.wiper.is_running.val();
        self.entries.write_data.next = self.decided.q.val().entry;
        self.entries.write_address.next = self.decided.q.val().place;
        if self.wiper.is_running.val() {
            self.entries.write_data.next.is_set = false;
            self.entries.write_address.next = self.wiper.item.val();
        }
        self.wiper.region.next = self.setup.val().keys;
        self.wiper.advance.next = true;
        self.wiper.starts.next = self.advance.val()
            && self.decided.q_valid.val()
            && (self.decided.q.val().kind == Kind::Reply)
            && (self.decided.q.val().opcode == Opcode::Clear);
        self.was_wiping.d.next = self.wiper.is_running.val();
        if self.was_wiping.q.val() && !self.wiper.is_running.val() {
            self.is_clearing.d.next = false;
        } else if self.advance.val()
            && self.addressed.d_valid.val()
            && (self.inlet.data.val().kind == Kind::Reply)
            && (self.inlet.data.val().opcode == Opcode::Clear)
        {
            self.is_clearing.d.next = true;
        }

        self.exit.inlet.data.next = self.decided.q.val();
        self.exit.inlet.valid.next = self.passes.val()
            || (self.decided.q_valid.val() && (self.decided.q.val().kind != Kind::Row));
        self.exit.outlet.ready.next = self.outlet.ready.val();
        self.pulse.next.busy = self.advance.val() && self.decided.q_valid.val();
        self.pulse.next.took = self.pulse.val().busy
            && ((self.decided.q.val().kind == Kind::Row)
                || (self.decided.q.val().kind == Kind::Spilled));
        self.pulse.next.gave = self.advance.val() && self.passes.val();

        self.outlet.data.next = self.inlet.data.val();
        self.outlet.valid.next = self.inlet.valid.val();
        self.inlet.ready.next = self.outlet.ready.val();
        if self.enabled.val() {
            self.outlet.data.next.kind = self.exit.outlet.data.val().kind;
            self.outlet.data.next.opcode = self.exit.outlet.data.val().opcode;
            self.outlet.data.next.row = self.exit.outlet.data.val().row;
            self.outlet.valid.next = self.exit.outlet.valid.val();
            self.inlet.ready.next = self.advance.val() && !self.is_clearing.q.val();
        }
        if self.reset.val() {
            self.is_row.d.next = false;
            self.differs_from_stored.d.next = false;
            self.differs_from_neighbour.d.next = false;
            self.is_clearing.d.next = false;
            self.was_wiping.d.next = false;
        }
    }
}
