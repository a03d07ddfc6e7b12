//! The fabric: every core, between two AXI-Stream ports.

use symbiote_abi::Capacities as Sizes;

use crate::aggregate::Aggregate;
use crate::changes::Changes;
use crate::filter_map::FilterMap;
use crate::frame::{Burst, Checked, Ingress, Mailbox, Pack, Tiler, Unpack};
use crate::join::Join;
use crate::meter::Meters;
use crate::prelude::*;
use crate::sort::Sort;
use crate::union::Union;

#[derive(Default, LogicBlock)]
pub struct Fabric {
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
    joiner: Join,
    back: FilterMap,
    sorter: Sort,
    changes: Changes,
    unifier: Union,
    arbiter: Arbiter<Token>,
    aggregate: Aggregate,
    pack: Pack,
    meters: Meters,
    reset: DFF<bool>,
    /// A copy of the program's, near the cores that it steers.
    junction: DFF<Junction>,
    /// Decoded early, for it steers a handshake.
    finds_changes: DFF<bool>,
    joins: Signal<Local, bool>,
}

impl Fabric {
    pub fn new(sizes: Sizes) -> Self {
        Self {
            ingress: Ingress::new(),
            tiler: Tiler::new(),
            unpack: Unpack::new(),
            inbox: Mailbox::new(),
            front: FilterMap::front(sizes),
            joiner: Join::new(sizes.lanes.into(), sizes.pages.into(), sizes.buckets.into()),
            back: FilterMap::back(sizes),
            sorter: Sort::new(sizes.sort_rows.into()),
            changes: Changes::new(sizes.keys.into()),
            aggregate: Aggregate::new(sizes.sets.into(), sizes.partial_rows.into()),
            pack: Pack::new(sizes),
            meters: Meters::new(),
            ..Self::default()
        }
    }
}

impl Logic for Fabric {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, aclk, ingress, tiler, unpack, inbox, front, joiner, back, sorter);
        clock!(self, aclk, changes, arbiter, aggregate, pack, meters);
        dff_setup!(self, aclk, reset, junction, finds_changes);
        self.reset.d.next = !self.aresetn.val();
        self.ingress.reset.next = self.reset.q.val();
        self.tiler.reset.next = self.reset.q.val();
        self.unpack.reset.next = self.reset.q.val();
        self.front.reset.next = self.reset.q.val();
        self.joiner.reset.next = self.reset.q.val();
        self.back.reset.next = self.reset.q.val();
        self.sorter.reset.next = self.reset.q.val();
        self.changes.reset.next = self.reset.q.val();
        self.arbiter.reset.next = self.reset.q.val();
        self.aggregate.reset.next = self.reset.q.val();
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

        self.junction.d.next = self.inbox.setup.val().junction;
        self.joins.next = self.junction.q.val() == Junction::Join;
        self.front.setup.next = self.inbox.setup.val().front;
        self.front.shedding.next = self.inbox.setup.val().shed;
        self.joiner.setup.next = self.inbox.setup.val().join;
        self.joiner.argument.next = self.inbox.argument.val();
        self.back.setup.next = self.inbox.setup.val().back;
        self.back.shedding.next = self.inbox.setup.val().shed;
        self.sorter.enabled.next = self.junction.q.val() == Junction::Sort;
        self.sorter.slack.next = self.inbox.setup.val().slack;
        self.finds_changes.d.next = self.junction.d.val() == Junction::Changes;
        self.changes.enabled.next = self.finds_changes.q.val();
        self.changes.setup.next = self.inbox.setup.val().changes;
        self.unifier.enabled.next = self.junction.q.val() == Junction::Union;
        self.aggregate.setup.next = self.inbox.setup.val().aggregate;
        self.aggregate.argument.next = self.inbox.argument.val();
        self.pack.value_words.next = self.inbox.setup.val().value_words;

        // A program uses one branch, and `Load` waits until that is empty, so tokens stay in order.
        Outlet::<Token>::join(&mut self.unpack.outlet, &mut self.front.inlet);
        self.joiner.inlet.data.next = self.front.outlet.data.val();
        self.joiner.inlet.valid.next = self.front.outlet.valid.val() && self.joins.val();
        self.sorter.inlet.data.next = self.front.outlet.data.val();
        self.sorter.inlet.valid.next = self.front.outlet.valid.val() && !self.joins.val();
        self.front.outlet.ready.next = self.sorter.inlet.ready.val();
        if self.joins.val() {
            self.front.outlet.ready.next = self.joiner.inlet.ready.val();
        }
        Outlet::<Token>::join(&mut self.joiner.outlet, &mut self.back.inlet);
        Outlet::<Token>::join(&mut self.back.outlet, &mut self.arbiter.right);
        Outlet::<Token>::join(&mut self.sorter.outlet, &mut self.changes.inlet);
        Outlet::<Token>::join(&mut self.changes.outlet, &mut self.unifier.inlet);
        Outlet::<Token>::join(&mut self.unifier.outlet, &mut self.arbiter.left);
        Outlet::<Token>::join(&mut self.arbiter.outlet, &mut self.aggregate.inlet);
        Outlet::<Outcome>::join(&mut self.aggregate.outlet, &mut self.pack.inlet);
        self.m_axis_tdata.next = self.pack.outlet.data.val().word;
        self.m_axis_tlast.next = self.pack.outlet.data.val().is_last;
        self.m_axis_tvalid.next = self.pack.outlet.valid.val();
        self.pack.outlet.ready.next = self.m_axis_tready.val();

        self.meters.took_word.next = self.ingress.took.val();
        self.meters.asks.next = self.ingress.asks.val();
        self.meters.gave_word.next = self.pack.gave.val();
        self.meters.replied.next = self.pack.replied.val();
        self.meters.comparisons.next = self.joiner.comparisons.val();
        self.meters.shed.next = self.front.shed.val();
        self.meters.pulses[0].next = self.front.pulse.val();
        match self.junction.q.val() {
            Junction::Join => self.meters.pulses[1].next = self.joiner.pulse.val(),
            Junction::Sort => self.meters.pulses[1].next = self.sorter.pulse.val(),
            Junction::Changes => self.meters.pulses[1].next = self.changes.pulse.val(),
            _ => self.meters.pulses[1].next = self.unifier.pulse.val(),
        }
        self.meters.pulses[2].next = self.back.pulse.val();
        self.meters.pulses[3].next = self.aggregate.pulse.val();
        self.pack.counters.next = self.meters.counters.val();
    }
}
