//! A node's query fabric: the `small` fabric's commands and first filter/map, and no other core.
//!
//! It reports no room for a join, sort, aggregate or table of changes, and runs any program as if
//! its junction were `Direct` and it had no aggregate.

use symbiote_abi::{Capacities as Sizes, Size};
use symbiote_cores::{Burst, Checked, FilterMap, Ingress, Mailbox, Meters, Pack, Tiler, Unpack};

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct FilterFabric {
    pub aclk: Signal<In, Clock>,
    pub aresetn: Signal<In, bool>,
    pub s_axis_tdata: Signal<In, Word>,
    pub s_axis_tvalid: Signal<In, bool>,
    pub s_axis_tready: Signal<Out, bool>,
    pub m_axis_tdata: Signal<Out, Word>,
    pub m_axis_tvalid: Signal<Out, bool>,
    pub m_axis_tready: Signal<In, bool>,
    pub m_axis_tlast: Signal<Out, bool>,
    ingress: Ingress,
    tiler: Tiler,
    unpack: Unpack,
    inbox: Mailbox,
    front: FilterMap,
    pack: Pack,
    meters: Meters,
    no_counts: Constant<Counts>,
    no_pulse: Constant<Pulse>,
    reset: DFF<bool>,
}

impl FilterFabric {
    pub fn new() -> Self {
        let Sizes { version, front_cells, front_tests, .. } = Size::Small.capacities();
        let sizes = Sizes { version, front_cells, front_tests, ..Sizes::default() };
        Self {
            ingress: Ingress::new(),
            tiler: Tiler::new(),
            unpack: Unpack::new(),
            inbox: Mailbox::new(),
            front: FilterMap::front(sizes),
            pack: Pack::new(sizes),
            meters: Meters::new(),
            ..Self::default()
        }
    }
}

impl Logic for FilterFabric {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, aclk, ingress, tiler, unpack, inbox, front, pack, meters);
        dff_setup!(self, aclk, reset);
        self.reset.d.next = !self.aresetn.val();
        self.ingress.reset.next = self.reset.q.val();
        self.tiler.reset.next = self.reset.q.val();
        self.unpack.reset.next = self.reset.q.val();
        self.front.reset.next = self.reset.q.val();
        self.pack.reset.next = self.reset.q.val();
        self.meters.reset.next = self.reset.q.val();

        self.ingress.inlet.data.next = self.s_axis_tdata.val();
        self.ingress.inlet.valid.next = self.s_axis_tvalid.val();
        self.s_axis_tready.next = self.ingress.inlet.ready.val();
        Outlet::<Checked>::join(&mut self.ingress.commands, &mut self.tiler.commands);
        Outlet::<Burst>::join(&mut self.tiler.bursts, &mut self.unpack.bursts);
        self.ingress.reads.next = self.unpack.reads.val();
        self.ingress.read_place.next = self.unpack.read_place.val();
        self.ingress.freed.next = self.unpack.freed.val();
        self.unpack.read_data.next = self.ingress.read_data.val();
        self.unpack.retires.next = self.pack.retires.val();
        self.inbox.delivers.next = self.unpack.delivers.val();
        self.inbox.delivery.next = self.unpack.delivery.val();
        self.inbox.word.next = self.unpack.word.val();
        self.front.setup.next = self.inbox.setup.val().front;
        self.front.shedding.next = self.inbox.setup.val().shed;
        self.pack.value_words.next = self.inbox.setup.val().value_words;

        Outlet::<Token>::join(&mut self.unpack.outlet, &mut self.front.inlet);
        self.pack.inlet.data.next.token = self.front.outlet.data.val();
        self.pack.inlet.data.next.counts = self.no_counts.val();
        self.pack.inlet.valid.next = self.front.outlet.valid.val();
        self.front.outlet.ready.next = self.pack.inlet.ready.val();
        self.m_axis_tdata.next = self.pack.outlet.data.val().word;
        self.m_axis_tlast.next = self.pack.outlet.data.val().is_last;
        self.m_axis_tvalid.next = self.pack.outlet.valid.val();
        self.pack.outlet.ready.next = self.m_axis_tready.val();

        self.meters.took_word.next = self.ingress.took.val();
        self.meters.asks.next = self.ingress.asks.val();
        self.meters.gave_word.next = self.pack.gave.val();
        self.meters.replied.next = self.pack.replied.val();
        self.meters.comparisons.next = 0.into();
        self.meters.shed.next = self.front.shed.val();
        self.meters.pulses[0].next = self.front.pulse.val();
        for i in 1..self.meters.pulses.len() {
            self.meters.pulses[i].next = self.no_pulse.val();
        }
        self.pack.counters.next = self.meters.counters.val();
    }
}
