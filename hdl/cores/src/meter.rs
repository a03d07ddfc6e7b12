//! The counters that `Sync` reports. A pulse shows in them two cycles later.

use crate::prelude::*;

/// Counts what one core does.
#[derive(Default, LogicBlock)]
struct Meter {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub pulse: Signal<In, Pulse>,
    pub activity: Signal<Out, Activity>,
    last: DFF<Pulse>,
    counts: DFF<Activity>,
}

impl Logic for Meter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, last, counts);
        self.last.d.next = self.pulse.val();
        self.activity.next = self.counts.q.val();
        if self.last.q.val().took {
            self.counts.d.next.rows_in = self.counts.q.val().rows_in + 1;
        }
        if self.last.q.val().gave {
            self.counts.d.next.rows_out = self.counts.q.val().rows_out + 1;
        }
        if self.last.q.val().busy {
            self.counts.d.next.busy = self.counts.q.val().busy + 1;
        }
        if self.reset.val() {
            self.last.d.next.took = false;
            self.last.d.next.gave = false;
            self.last.d.next.busy = false;
            self.counts.d.next.rows_in = 0.into();
            self.counts.d.next.rows_out = 0.into();
            self.counts.d.next.busy = 0.into();
        }
    }
}

#[derive(Default, LogicBlock)]
pub struct Meters {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub took_word: Signal<In, bool>,
    /// The word taken is a command that has a reply.
    pub asks: Signal<In, bool>,
    pub gave_word: Signal<In, bool>,
    pub replied: Signal<In, bool>,
    pub comparisons: Signal<In, Bits<7>>,
    /// A row was shed, with a bit for each side.
    pub shed: Signal<In, Bits<2>>,
    /// Of the front filter/map, the junction, the back filter/map and the aggregate.
    pub pulses: [Signal<In, Pulse>; 4],
    pub counters: Signal<Out, Counters>,
    cores: [Meter; 4],
    widened: Concat<Bits<7>, Bits<32>>,
    cycles: DFF<Bits<32>>,
    words_in: DFF<Bits<32>>,
    words_out: DFF<Bits<32>>,
    compared: DFF<Bits<32>>,
    last_shed: DFF<Bits<2>>,
    shed_rows: [DFF<Bits<32>>; 2],
    both_sides: Concat<Bits<32>, Bits<64>>,
    /// Words have come since the last command that has a reply.
    is_open: DFF<bool>,
    replies_due: DFF<Bits<8>>,
}

impl Meters {
    pub fn new() -> Self {
        Self { widened: Concat::new(1), ..Self::default() }
    }
}

impl Logic for Meters {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cycles, words_in, words_out, compared, is_open, replies_due);
        dff_setup!(self, clock, last_shed);
        self.last_shed.d.next = self.shed.val();
        for i in 0..self.shed_rows.len() {
            self.shed_rows[i].clock.next = self.clock.val();
            self.shed_rows[i].d.next = self.shed_rows[i].q.val();
            if self.reset.val() {
                self.shed_rows[i].d.next = 0.into();
            } else if self.last_shed.q.val().get_bit(i) {
                self.shed_rows[i].d.next = self.shed_rows[i].q.val() + 1;
            }
            self.both_sides.parts[i].next = self.shed_rows[i].q.val();
        }
        for i in 0..self.cores.len() {
            self.cores[i].clock.next = self.clock.val();
            self.cores[i].reset.next = self.reset.val();
            self.cores[i].pulse.next = self.pulses[i].val();
        }
        if self.took_word.val() {
            self.words_in.d.next = self.words_in.q.val() + 1;
            self.is_open.d.next = !self.asks.val();
        }
        if self.gave_word.val() {
            self.words_out.d.next = self.words_out.q.val() + 1;
        }
        if self.asks.val() && !self.replied.val() {
            self.replies_due.d.next = self.replies_due.q.val() + 1;
        } else if self.replied.val() && !self.asks.val() {
            self.replies_due.d.next = self.replies_due.q.val() - 1;
        }
        if self.took_word.val() || self.is_open.q.val() || self.replies_due.q.val().any() {
            self.cycles.d.next = self.cycles.q.val() + 1;
        }
        self.widened.parts[0].next = self.comparisons.val();
        self.compared.d.next = self.compared.q.val() + self.widened.whole.val();

        self.counters.next.cycles = self.cycles.q.val();
        self.counters.next.words_in = self.words_in.q.val();
        self.counters.next.words_out = self.words_out.d.val();
        self.counters.next.comparisons = self.compared.q.val();
        self.counters.next.front = self.cores[0].activity.val();
        self.counters.next.junction = self.cores[1].activity.val();
        self.counters.next.back = self.cores[2].activity.val();
        self.counters.next.aggregate = self.cores[3].activity.val();
        self.counters.next.shed = self.both_sides.whole.val();
        if self.reset.val() {
            self.last_shed.d.next = 0.into();
            self.cycles.d.next = 0.into();
            self.words_in.d.next = 0.into();
            // The count is read as the first of a reply's five words of counters is made.
            self.words_out.d.next = 5.into();
            self.compared.d.next = 0.into();
            self.is_open.d.next = false;
            self.replies_due.d.next = 0.into();
        }
    }
}
