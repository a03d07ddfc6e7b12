//! Bounded sort: holds `slack` rows, and releases the least as each new one arrives.
//!
//! Keys never move. Each stays in a cell, and the cells keep their order as a matrix, so the core
//! holds no payload: it tells the host which cell a row enters and which one leaves. Equal keys
//! leave in arrival order. One row a cycle, four cycles of latency. While it is not `enabled`,
//! tokens pass straight through and the cells keep their rows.

mod cell;

use cell::{Key, SortCell};

use crate::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Arrival {
    key: Key,
    news: News,
    /// Decoded early, for it stalls the input.
    is_drain: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct News {
    kind: Kind,
    opcode: Opcode,
    row: Bits<16>,
    address: Bits<16>,
}

#[derive(Default, LogicBlock)]
pub struct Sort {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub enabled: Signal<In, bool>,
    pub slack: Signal<In, Bits<8>>,
    pub inlet: Inlet<Token>,
    pub outlet: Outlet<Token>,
    pub pulse: Signal<Out, Pulse>,
    cells: Vec<SortCell>,
    every_cell: Constant<Bits<64>>,
    null_key: Constant<Key>,
    key: SignExtend<64, 66>,
    neighbours: Less<66>,
    preceded: Concat<bool, Bits<64>>,
    least: Concat<bool, Bits<64>>,
    entered_number: Lowest,
    released_number: Lowest,
    numbers: Concat<Bits<8>, Bits<16>>,
    compared: Pipe<Arrival>,
    placed: Pipe<Arrival>,
    decided: Pipe<News>,
    exit: Stage<News>,
    occupied: DFF<Bits<64>>,
    free: DFF<Bits<64>>,
    held: DFF<Bits<8>>,
    holds_any: DFF<bool>,
    last_entered: DFF<Bits<64>>,
    last_released: DFF<Bits<64>>,
    wide: Signal<Local, WideSlots>,
    nulls: Signal<Local, Bits<WIDE_SLOTS>>,
    news: Signal<Local, News>,
    advance: Signal<Local, bool>,
    takes: Signal<Local, bool>,
    places_row: Signal<Local, bool>,
    is_marker: Signal<Local, bool>,
    drains: Signal<Local, bool>,
    entered: Signal<Local, Bits<64>>,
    released: Signal<Local, Bits<64>>,
}

impl Sort {
    pub fn new(rows: usize) -> Self {
        // An arrival enters a cell even if it leaves at once.
        let cells = rows + 1;
        Self {
            cells: several(cells),
            every_cell: low_bits(cells),
            null_key: Constant::new((1_u128 << 65).to_bits()),
            preceded: Concat::new(cells),
            least: Concat::new(cells),
            entered_number: Lowest::new(cells),
            released_number: Lowest::new(cells),
            compared: Pipe::new(1),
            placed: Pipe::new(1),
            decided: Pipe::new(1),
            ..Self::default()
        }
    }
}

impl Logic for Sort {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, compared, placed, decided, exit);
        dff_setup!(self, clock, occupied, free, held, holds_any, last_entered, last_released);
        self.compared.reset.next = self.reset.val();
        self.placed.reset.next = self.reset.val();
        self.decided.reset.next = self.reset.val();
        self.exit.reset.next = self.reset.val();

        // A `Drain` stays in `placed` until the cells are empty.
        self.news.next = self.placed.q.val().news;
        self.places_row.next = self.placed.q_valid.val() && (self.news.val().kind == Kind::Row);
        self.is_marker.next = self.placed.q_valid.val() && (self.news.val().kind == Kind::Reply);
        self.drains.next =
            self.placed.q_valid.val() && self.placed.q.val().is_drain && self.holds_any.q.val();
        self.advance.next = self.exit.inlet.ready.val();
        self.takes.next = self.advance.val() && !self.drains.val();
        self.compared.advance.next = self.takes.val();
        self.placed.advance.next = self.takes.val();
        self.decided.advance.next = self.advance.val();

        self.entered.next = 0.into();
        if self.places_row.val() {
            self.entered.next = self.free.q.val() & self.every_cell.val();
        }
        self.neighbours.a.next = self.compared.q.val().key;
        self.neighbours.b.next = self.placed.q.val().key;
        for i in 0..self.cells.len() {
            self.cells[i].clock.next = self.clock.val();
            self.cells[i].advance.next = self.advance.val();
            self.cells[i].arriving.next = self.compared.q.val().key;
            self.cells[i].placed.next = self.placed.q.val().key;
            self.cells[i].arriving_precedes_placed.next = self.neighbours.less.val();
            self.cells[i].entered.next = self.entered.val();
            self.cells[i].is_entered.next = self.entered.val().get_bit(i);
            self.cells[i].placed_precedes.next = self.preceded.whole.val();
            self.cells[i].occupied.next = self.occupied.q.val() & self.every_cell.val();
            self.preceded.parts[i].next = self.cells[i].is_preceded.val();
            self.least.parts[i].next =
                self.cells[i].is_least.val() && self.occupied.q.val().get_bit(i);
        }
        self.released.next = self.least.whole.val();
        if self.places_row.val()
            && !(self.occupied.q.val() & self.every_cell.val() & !self.preceded.whole.val()).any()
        {
            self.released.next = self.entered.val();
        }

        self.decided.d_valid.next = self.placed.q_valid.val();
        self.decided.d.next = self.news.val();
        if self.advance.val() {
            self.last_entered.d.next = self.entered.val();
            self.last_released.d.next = self.released.val();
            if self.drains.val() {
                self.decided.d.next.kind = Kind::Released;
                self.occupied.d.next = self.occupied.q.val() & !self.released.val();
                self.held.d.next = self.held.q.val() - 1;
                self.holds_any.d.next = self.held.q.val() != 1;
                self.free.d.next = 1.into();
            } else if self.places_row.val() && (self.held.q.val() == self.slack.val()) {
                self.decided.d.next.kind = Kind::Exchanged;
                self.occupied.d.next =
                    (self.occupied.q.val() | self.entered.val()) & !self.released.val();
                self.free.d.next = self.released.val();
            } else if self.places_row.val() {
                self.decided.d.next.kind = Kind::Stored;
                self.occupied.d.next = self.occupied.q.val() | self.entered.val();
                self.held.d.next = self.held.q.val() + 1;
                self.holds_any.d.next = true;
                self.free.d.next = self.entered.val() << 1;
            }
        }
        if self.reset.val() || (self.is_marker.val() && (self.news.val().opcode == Opcode::Clear)) {
            self.occupied.d.next = 0.into();
            self.held.d.next = 0.into();
            self.holds_any.d.next = false;
            self.free.d.next = 1.into();
        }
        self.pulse.next.busy = self.advance.val() && self.placed.q_valid.val();
        self.pulse.next.took = self.advance.val() && self.places_row.val();
        self.pulse.next.gave = self.advance.val()
            && (self.drains.val()
                || (self.places_row.val() && (self.held.q.val() == self.slack.val())));

        self.wide.next = self.inlet.data.val().wide;
        self.nulls.next = self.inlet.data.val().wide_nulls;
        self.key.narrow.next = self.wide.val().get_bits::<64>(0);
        self.compared.d.next.key = self.key.wide.val();
        if self.nulls.val().get_bit(0) {
            self.compared.d.next.key = self.null_key.val();
        }
        self.news.next.kind = self.inlet.data.val().kind;
        self.news.next.opcode = self.inlet.data.val().opcode;
        self.news.next.row = self.inlet.data.val().row;
        self.news.next.address = 0.into();
        self.compared.d.next.news = self.news.val();
        self.compared.d.next.is_drain =
            (self.news.val().kind == Kind::Reply) && (self.news.val().opcode == Opcode::Drain);
        self.compared.d_valid.next = self.inlet.valid.val() && self.enabled.val();
        self.placed.d.next = self.compared.q.val();
        self.placed.d_valid.next = self.compared.q_valid.val();

        self.entered_number.mask.next = self.last_entered.q.val();
        self.released_number.mask.next = self.last_released.q.val();
        self.numbers.parts[0].next = self.entered_number.index.val();
        self.numbers.parts[1].next = self.released_number.index.val();
        self.exit.inlet.data.next = self.decided.q.val();
        self.exit.inlet.data.next.address = self.numbers.whole.val();
        self.exit.inlet.valid.next = self.decided.q_valid.val();
        self.exit.outlet.ready.next = self.outlet.ready.val();

        self.outlet.data.next = self.inlet.data.val();
        self.outlet.valid.next = self.inlet.valid.val();
        self.inlet.ready.next = self.outlet.ready.val();
        if self.enabled.val() {
            self.outlet.data.next.kind = self.exit.outlet.data.val().kind;
            self.outlet.data.next.opcode = self.exit.outlet.data.val().opcode;
            self.outlet.data.next.row = self.exit.outlet.data.val().row;
            self.outlet.data.next.address = self.exit.outlet.data.val().address;
            self.outlet.valid.next = self.exit.outlet.valid.val();
            self.inlet.ready.next = self.takes.val();
        }
    }
}
