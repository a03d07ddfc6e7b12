//! Filter/map: runs a [`FilterMapProgram`] on each row.
//!
//! A row that fails is dropped, one whose arithmetic overflows becomes `Ejected`, and any other
//! leaves with its slots rerouted. Before all that, the first filter/map drops the rows that it is
//! told to shed. One row a cycle. The latency is four cycles for each layer of cells, and four more.

mod cell;
mod layer;
mod operand;
mod router;
mod shedder;
mod test;
mod verdict;

use cell::ArithmeticCell;
use layer::Layer;
use operand::Computed;
use router::Router;
use shedder::Shedder;
use verdict::Verdict;

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct FilterMap {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub setup: Signal<In, FilterMapProgram>,
    /// Only the first filter/map reads it.
    pub shedding: Signal<In, ShedProgram>,
    pub inlet: Inlet<Token>,
    pub outlet: Outlet<Token>,
    pub pulse: Signal<Out, Pulse>,
    /// A row was shed, with a bit for each side.
    pub shed: Signal<Out, Bits<2>>,
    /// One, or none.
    shedders: Vec<Shedder>,
    shed_sides: Concat<bool, Bits<2>>,
    layers: Vec<Layer>,
    verdict: Verdict,
    router: Router,
    routed: Pipe<Token>,
    exit: Stage<Token>,
    sides: Split<Bits<{ 2 * SideProgram::BITS }>, SideProgram>,
    nothing: Constant<Computed>,
    advance: Signal<Local, bool>,
    token: Signal<Local, Token>,
    valid: Signal<Local, bool>,
    computed: Signal<Local, Computed>,
    is_row: Signal<Local, bool>,
    is_shed: Signal<Local, bool>,
}

impl FilterMap {
    /// The one that every row passes.
    pub fn front(sizes: symbiote_abi::Capacities) -> Self {
        let plain = Self::new(sizes.front_cells.into(), sizes.front_tests.into(), NARROW_SLOTS);
        let latency = plain.layers.len() * ArithmeticCell::LATENCY + Verdict::LATENCY;
        Self { shedders: vec![Shedder::new(latency)], ..plain }
    }

    /// The one after the join. A pair's fields are all narrow, so it routes no high halves.
    pub fn back(sizes: symbiote_abi::Capacities) -> Self {
        Self::new(sizes.back_cells.into(), sizes.back_tests.into(), 0)
    }

    fn new(cells: usize, tests: usize, splitting: usize) -> Self {
        Self {
            layers: (0..cells).step_by(CELLS_A_LAYER).map(Layer::new).collect(),
            verdict: Verdict::new(cells, tests),
            router: Router::new(cells, splitting),
            routed: Pipe::new(Verdict::LATENCY),
            ..Self::default()
        }
    }
}

impl Logic for FilterMap {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, verdict, routed, exit);
        self.routed.reset.next = self.reset.val();
        self.exit.reset.next = self.reset.val();
        Outlet::<Token>::link(&mut self.outlet, &mut self.exit.outlet);
        self.advance.next = self.exit.inlet.ready.val();
        self.inlet.ready.next = self.advance.val();

        self.token.next = self.inlet.data.val();
        self.valid.next = self.inlet.valid.val();
        self.computed.next = self.nothing.val();
        for i in 0..self.layers.len() {
            self.layers[i].clock.next = self.clock.val();
            self.layers[i].reset.next = self.reset.val();
            self.layers[i].advance.next = self.advance.val();
            self.layers[i].setup.next = self.setup.val().cells;
            self.layers[i].token_in.next = self.token.val();
            self.layers[i].valid_in.next = self.valid.val();
            self.layers[i].computed_in.next = self.computed.val();
            self.token.next = self.layers[i].token.val();
            self.valid.next = self.layers[i].valid.val();
            self.computed.next = self.layers[i].computed.val();
        }

        self.sides.whole.next = self.setup.val().sides;
        self.verdict.advance.next = self.advance.val();
        self.verdict.setup.next = self.setup.val().tests;
        self.verdict.left.next = self.sides.parts[0].val();
        self.verdict.right.next = self.sides.parts[1].val();
        self.verdict.token.next = self.token.val();
        self.verdict.computed.next = self.computed.val();
        self.router.routes.next = self.sides.parts[0].val().routes;
        if self.token.val().side {
            self.router.routes.next = self.sides.parts[1].val().routes;
        }
        self.router.token.next = self.token.val();
        self.router.computed.next = self.computed.val();
        self.routed.advance.next = self.advance.val();
        self.routed.d.next = self.router.routed.val();
        self.routed.d_valid.next = self.valid.val();

        self.is_row.next = self.routed.q.val().kind == Kind::Row;
        self.is_shed.next = false;
        for i in 0..self.shedders.len() {
            self.shedders[i].clock.next = self.clock.val();
            self.shedders[i].reset.next = self.reset.val();
            self.shedders[i].advance.next = self.advance.val();
            self.shedders[i].setup.next = self.shedding.val();
            self.shedders[i].token.next = self.inlet.data.val();
            self.shedders[i].valid.next = self.inlet.valid.val();
            self.is_shed.next = self.shedders[i].drops.val();
        }
        self.exit.inlet.data.next = self.routed.q.val();
        if self.is_row.val() && self.verdict.ejects.val() {
            self.exit.inlet.data.next.kind = Kind::Ejected;
        }
        self.exit.inlet.valid.next = self.routed.q_valid.val()
            && ((self.verdict.keeps.val() && !self.is_shed.val()) || !self.is_row.val());

        self.pulse.next.busy = self.advance.val() && self.routed.q_valid.val();
        self.pulse.next.took = self.pulse.val().busy && self.is_row.val() && !self.is_shed.val();
        self.pulse.next.gave = self.pulse.val().took && self.verdict.keeps.val();
        self.shed_sides.parts[0].next = !self.routed.q.val().side;
        self.shed_sides.parts[1].next = self.routed.q.val().side;
        self.shed.next = 0.into();
        if self.pulse.val().busy && self.is_row.val() && self.is_shed.val() {
            self.shed.next = self.shed_sides.whole.val();
        }
    }
}
