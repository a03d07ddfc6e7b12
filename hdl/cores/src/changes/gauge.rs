//! Gauge: whether a row is a change from one earlier entry of its key. No latency.

use crate::prelude::*;

/// What the table holds of a key: the last value that passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Entry {
    pub value: Bits<64>,
    pub is_null: bool,
    /// If not, no row of the key has passed yet.
    pub is_set: bool,
}

/// The values that are no change from a row's. The ends are wide enough never to wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Band {
    pub low: Bits<66>,
    pub high: Bits<66>,
    pub is_null: bool,
}

#[derive(Default, LogicBlock)]
pub struct Gauge {
    pub band: Signal<In, Band>,
    pub entry: Signal<In, Entry>,
    /// The entry is the one that counts. If not, `differs` is low.
    pub counts: Signal<In, bool>,
    pub differs: Signal<Out, bool>,
    value: SignExtend<64, 66>,
    below: Less<66>,
    above: Less<66>,
    is_certain: Signal<Local, bool>,
    compares: Signal<Local, bool>,
}

impl Logic for Gauge {
    #[hdl_gen]
    fn update(&mut self) {
        self.value.narrow.next = self.entry.val().value;
        self.below.a.next = self.value.wide.val();
        self.below.b.next = self.band.val().low;
        self.above.a.next = self.band.val().high;
        self.above.b.next = self.value.wide.val();
        // The comparisons come last, and pass one LUT.
        self.is_certain.next = self.counts.val()
            && (!self.entry.val().is_set || (self.entry.val().is_null != self.band.val().is_null));
        self.compares.next = self.counts.val() && !self.band.val().is_null;
        self.differs.next = self.is_certain.val()
            || (self.compares.val() && (self.below.less.val() || self.above.less.val()));
    }
}
