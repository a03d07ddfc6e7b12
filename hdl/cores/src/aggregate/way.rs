//! One way of the directory: the groups that it holds, one a set.
//!
//! It is a pipeline, numbered as the [directory's](super::directory). Each way spreads the hash
//! differently, so groups that collide in one way seldom do in another.

use super::directory::UNSEEN;
use super::{Group, Sweep};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Occupant {
    group: Group,
    is_present: bool,
}

#[derive(Default, LogicBlock)]
pub struct Way {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub advance: Signal<In, bool>,
    pub sets: Signal<In, Region>,
    /// Stage 1.
    pub hash: Signal<In, Bits<16>>,
    /// Stage 3. It takes the place of a row.
    pub sweep: Signal<In, Sweep>,
    /// Stage 6: the row's group, and the one that its set holds.
    pub group: Signal<In, Group>,
    pub resident: Signal<Out, Group>,
    /// Stage 7. Bit `n` says that the row `n + 1` stages ahead has the same group.
    pub same_group: Signal<In, Bits<UNSEEN>>,
    pub set: Signal<Out, Bits<12>>,
    pub has_group: Signal<Out, bool>,
    pub is_free: Signal<Out, bool>,
    pub is_taken: Signal<In, bool>,
    pub is_emptied: Signal<In, bool>,
    /// Stage 8.
    pub newcomer: Signal<In, Group>,
    spread: Spread,
    occupants: BlockRam<Occupant, 12>,
    /// The sets of stages 4 to 8.
    sets_ahead: [DFF<Bits<12>>; UNSEEN + 1],
    same_set: Concat<bool, Bits<UNSEEN>>,
    same_set_later: Delay<Bits<UNSEEN>>,
    occupant: DFF<Occupant>,
    held_group: DFF<bool>,
    held_any: DFF<bool>,
    /// Bit `n` says that the row `n + 1` stages ahead of stage 7 took its set.
    taken: DFF<Bits<UNSEEN>>,
    writes: DFF<bool>,
    overwritten: Signal<Local, Bits<UNSEEN>>,
}

impl Way {
    pub fn new(sets: usize, mixer: u16) -> Self {
        Self {
            spread: Spread::new(mixer),
            occupants: BlockRam::new(sets),
            same_set_later: Delay::new(3),
            ..Self::default()
        }
    }
}

impl Logic for Way {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, spread, occupants, same_set_later);
        dff_setup!(self, clock, occupant, held_group, held_any, taken, writes);
        self.spread.advance.next = self.advance.val();
        self.spread.region.next = self.sets.val();
        self.spread.hash.next = self.hash.val();
        for i in 0..self.sets_ahead.len() {
            self.sets_ahead[i].clock.next = self.clock.val();
            self.sets_ahead[i].d.next = self.sets_ahead[i].q.val();
        }
        for i in 0..UNSEEN {
            self.same_set.parts[i].next =
                self.sets_ahead[0].q.val() == self.sets_ahead[i + 1].q.val();
            if self.advance.val() {
                self.sets_ahead[i + 1].d.next = self.sets_ahead[i].q.val();
            }
        }
        self.same_set_later.advance.next = self.advance.val();
        self.same_set_later.d.next = self.same_set.whole.val();

        self.occupants.reads.next = self.advance.val();
        self.occupants.read_address.next = self.sets_ahead[0].q.val();
        self.occupants.writes.next = self.advance.val() && self.writes.q.val();
        self.occupants.write_address.next = self.sets_ahead[4].q.val();
        self.occupants.write_data.next.group = self.newcomer.val();
        self.occupants.write_data.next.is_present = self.taken.q.val().get_bit(0);
        self.resident.next = self.occupant.q.val().group;

        // What a row just ahead put in this set outranks what the memory gave.
        self.overwritten.next = self.same_set_later.q.val() & self.taken.q.val();
        self.has_group.next = (self.same_group.val() & self.taken.q.val()).any()
            || (self.held_group.q.val() && !self.overwritten.val().any());
        self.is_free.next = !self.held_any.q.val() && !self.overwritten.val().any();
        self.set.next = self.sets_ahead[3].q.val();

        if self.advance.val() {
            self.sets_ahead[0].d.next = self.spread.index.val();
            if self.sweep.val().gives || self.sweep.val().wipes {
                self.sets_ahead[0].d.next = self.sweep.val().set;
            }
            self.occupant.d.next = self.occupants.read_data.val();
            self.held_any.d.next = self.occupant.q.val().is_present;
            self.held_group.d.next = self.occupant.q.val().is_present
                && (self.occupant.q.val().group == self.group.val());
            self.taken.d.next = self.taken.q.val() << 1;
            if self.is_taken.val() {
                self.taken.d.next = (self.taken.q.val() << 1) | 1;
            }
            self.writes.d.next = self.is_taken.val() || self.is_emptied.val();
        }
        if self.reset.val() {
            self.taken.d.next = 0.into();
            self.writes.d.next = false;
        }
    }
}
