//! Majority: sets a dot if most of the nine around it are set, which removes specks and pinholes.
//!
//! One dot a cycle. A dot leaves four cycles after the one below and to its right has come, so the
//! margins lose a column and a row.

use symbiote_vision_abi::MAJORITY;

use crate::prelude::*;

// A place in the margins has three neighbours in the frame at most, and must stay unset.
const _: () = assert!(MAJORITY > 3);

/// A column of the last two rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Pair {
    upper: bool,
    lower: bool,
}

#[derive(Default, LogicBlock)]
pub struct Majority {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub raw: Signal<In, Dot>,
    pub cleaned: Signal<Out, Dot>,
    rows: BlockRam<Pair, 8>,
    enough: Constant<Bits<4>>,
    reading: DFF<Dot>,
    counting: DFF<Dot>,
    above: DFF<Pair>,
    summing: DFF<Dot>,
    /// How many are set in each of the last three columns.
    right: DFF<Bits<4>>,
    middle: DFF<Bits<4>>,
    left: DFF<Bits<4>>,
    result: DFF<Dot>,
    upper: Signal<Local, bool>,
    lower: Signal<Local, bool>,
    here: Signal<Local, bool>,
    sum: Signal<Local, Bits<4>>,
}

impl Majority {
    pub fn new() -> Self {
        Self { rows: BlockRam::new(256), enough: constant(MAJORITY.into()), ..Self::default() }
    }
}

impl Logic for Majority {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, rows);
        dff_setup!(self, clock, reading, counting, above, summing, right, middle, left, result);
        self.rows.reads.next = true;
        self.rows.read_address.next = self.raw.val().x;
        self.reading.d.next = self.raw.val();

        self.counting.d.next = self.reading.q.val();
        self.above.d.next = self.rows.read_data.val();
        if self.reading.q.val().y == 0 {
            self.above.d.next.upper = false;
            self.above.d.next.lower = false;
        }

        self.upper.next = self.above.q.val().upper;
        self.lower.next = self.above.q.val().lower;
        self.here.next = self.counting.q.val().is_set;
        self.rows.writes.next = self.counting.q.val().valid;
        self.rows.write_address.next = self.counting.q.val().x;
        self.rows.write_data.next.upper = self.lower.val();
        self.rows.write_data.next.lower = self.here.val();
        self.summing.d.next = self.counting.q.val();
        if self.counting.q.val().valid {
            self.left.d.next = self.middle.q.val();
            self.middle.d.next = self.right.q.val();
            if self.upper.val() && self.lower.val() && self.here.val() {
                self.right.d.next = 3.into();
            } else if self.upper.val() ^ self.lower.val() ^ self.here.val() {
                self.right.d.next = 1.into();
            } else if self.upper.val() || self.lower.val() {
                self.right.d.next = 2.into();
            } else {
                self.right.d.next = 0.into();
            }
        }

        self.sum.next = self.left.q.val() + self.middle.q.val() + self.right.q.val();
        self.result.d.next.valid = self.summing.q.val().valid
            && (self.summing.q.val().x != 0)
            && (self.summing.q.val().y != 0);
        self.result.d.next.is_set = self.sum.val() >= self.enough.val();
        self.result.d.next.x = self.summing.q.val().x - 1;
        self.result.d.next.y = self.summing.q.val().y - 1;
        self.result.d.next.is_last = self.summing.q.val().is_last;
        self.cleaned.next = self.result.q.val();

        if self.reset.val() {
            self.reading.d.next.valid = false;
            self.counting.d.next.valid = false;
            self.summing.d.next.valid = false;
            self.result.d.next.valid = false;
        }
    }
}
