//! One held row of the sort: its key, and which of the others it leaves before.

use crate::prelude::*;

/// A sort key as a signed number: the value, with a bit above it that puts NULL first.
pub type Key = Bits<66>;

#[derive(Default, LogicBlock)]
pub struct SortCell {
    pub clock: Signal<In, Clock>,
    pub advance: Signal<In, bool>,
    /// The key that is being compared. A move later, it is `placed`.
    pub arriving: Signal<In, Key>,
    pub placed: Signal<In, Key>,
    pub arriving_precedes_placed: Signal<In, bool>,
    /// The cell that `placed` enters, if any. Every mask has a bit for each cell.
    pub entered: Signal<In, Bits<64>>,
    pub is_entered: Signal<In, bool>,
    pub placed_precedes: Signal<In, Bits<64>>,
    pub occupied: Signal<In, Bits<64>>,
    /// `placed` leaves before this cell's row. Of equal keys, the earlier does.
    pub is_preceded: Signal<Out, bool>,
    /// This cell's row leaves before all that are `occupied`.
    pub is_least: Signal<Out, bool>,
    less: Less<66>,
    key: DFF<Key>,
    preceded: DFF<bool>,
    precedes: DFF<Bits<64>>,
}

impl Logic for SortCell {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, key, preceded, precedes);
        self.less.a.next = self.arriving.val();
        self.less.b.next = self.key.q.val();
        self.is_preceded.next = self.preceded.q.val();
        self.is_least.next = !(self.occupied.val() & !self.precedes.q.val()).any();
        if self.advance.val() {
            if self.is_entered.val() {
                self.key.d.next = self.placed.val();
                self.preceded.d.next = self.arriving_precedes_placed.val();
                self.precedes.d.next = self.placed_precedes.val() | self.entered.val();
            } else {
                self.preceded.d.next = self.less.less.val();
                self.precedes.d.next = self.precedes.q.val() | self.entered.val();
                if self.preceded.q.val() {
                    self.precedes.d.next = self.precedes.q.val() & !self.entered.val();
                }
            }
        }
    }
}
