//! Heads: the newest page of each chain, judged against the horizon.
//!
//! A look has three stages: read, compare, and the one in which its answers hold.

use super::{Age, LaneNumber, Link};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Head {
    pub link: Link,
    pub last_lane: LaneNumber,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Chain {
    pub side: bool,
    pub bucket: Bits<12>,
}

#[derive(Default, LogicBlock)]
pub struct Heads {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub advance: Signal<In, bool>,
    pub buckets: Signal<In, Region>,
    pub horizons: [Signal<In, Age>; 2],
    pub chain: Signal<In, Chain>,
    /// The row that looks, two moves after `chain`.
    pub age: Signal<In, Age>,
    /// Its link does not exist if its rows have expired.
    pub head: Signal<Out, Head>,
    pub row_is_expired: Signal<Out, bool>,
    pub row_is_newer: Signal<Out, bool>,
    pub writes: Signal<In, bool>,
    pub written_chain: Signal<In, Chain>,
    pub written_head: Signal<In, Head>,
    /// Empties every bucket, two cycles each.
    pub wipes: Signal<In, bool>,
    pub is_wiping: Signal<Out, bool>,
    memory: BlockRam<Head, 13>,
    read_address: Concat<Chain, Bits<13>>,
    write_address: Concat<Chain, Bits<13>>,
    head_expired: Less<56>,
    row_expired: Less<56>,
    head_is_older: Less<56>,
    wiper: Tour,
    wiped_side: DFF<bool>,
    side: DFF<bool>,
    horizon: DFF<Age>,
    read: DFF<Head>,
    judged: DFF<Head>,
    is_expired: DFF<bool>,
    is_newer: DFF<bool>,
    link: Signal<Local, Link>,
    target: Signal<Local, Chain>,
}

impl Heads {
    pub fn new(buckets: usize) -> Self {
        Self { memory: BlockRam::new(2 * buckets), ..Self::default() }
    }
}

impl Logic for Heads {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, memory, wiper);
        dff_setup!(self, clock, wiped_side, side, horizon, read, judged, is_expired, is_newer);
        self.read_address.parts[0].next = self.chain.val();
        self.memory.reads.next = self.advance.val();
        self.memory.read_address.next = self.read_address.whole.val();
        self.link.next = self.read.q.val().link;
        self.head_expired.a.next = self.link.val().newest;
        self.head_expired.b.next = self.horizon.q.val();
        self.row_expired.a.next = self.age.val();
        self.row_expired.b.next = self.horizon.q.val();
        self.head_is_older.a.next = self.link.val().newest;
        self.head_is_older.b.next = self.age.val();
        self.link.next.exists = self.link.val().exists && !self.head_expired.less.val();
        if self.advance.val() {
            self.side.d.next = self.chain.val().side;
            self.horizon.d.next = self.horizons[0].val();
            if self.side.q.val() {
                self.horizon.d.next = self.horizons[1].val();
            }
            self.read.d.next = self.memory.read_data.val();
            self.judged.d.next = self.read.q.val();
            self.judged.d.next.link = self.link.val();
            self.is_expired.d.next = self.row_expired.less.val();
            self.is_newer.d.next = self.head_is_older.less.val();
        }
        self.head.next = self.judged.q.val();
        self.row_is_expired.next = self.is_expired.q.val();
        self.row_is_newer.next = self.is_newer.q.val();

        self.wiper.reset.next = self.reset.val();
        self.wiper.region.next = self.buckets.val();
        self.wiper.starts.next = self.wipes.val();
        self.wiper.advance.next = self.wiped_side.q.val();
        self.wiped_side.d.next = self.wiper.is_running.val() && !self.wiped_side.q.val();
        self.is_wiping.next = self.wiper.is_running.val();
        self.target.next = self.written_chain.val();
        self.link.next = self.written_head.val().link;
        if self.wiper.is_running.val() {
            self.target.next.side = self.wiped_side.q.val();
            self.target.next.bucket = self.wiper.item.val();
            self.link.next.exists = false;
        }
        self.write_address.parts[0].next = self.target.val();
        self.memory.writes.next = self.writes.val() || self.wiper.is_running.val();
        self.memory.write_address.next = self.write_address.whole.val();
        self.memory.write_data.next.link = self.link.val();
        self.memory.write_data.next.last_lane = self.written_head.val().last_lane;
    }
}
