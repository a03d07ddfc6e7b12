//! Exposure: the median ratio of the metered pixels to their background, and the gain that undoes it.
//!
//! One pixel a cycle votes in a histogram of 256 bins. After the last, a sweep of 256 cycles finds
//! the median and empties the bins. So they are sound from the second frame on, and the first must
//! be a restart. `gain` holds from two cycles after `is_metered`.

use symbiote_vision_abi::{EVEN_EXPOSURE, GAIN, LOG, MAX_PIXELS, METER_STRIDE, METER_VOTES};

use super::Memo;
use crate::prelude::*;

type Votes = Bits<16>;

const _: () = assert!(MAX_PIXELS.div_ceil(METER_STRIDE) * (METER_VOTES as usize) < 1 << 15);

/// A visit to a bin: a vote, or a step of the sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Visit {
    valid: bool,
    sweeps: bool,
    is_last: bool,
    bin: Bits<8>,
    votes: Votes,
}

#[derive(Default, LogicBlock)]
pub struct Exposure {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub probe: Signal<In, Probe>,
    pub probes: Signal<In, bool>,
    pub memo: Signal<In, Memo>,
    pub restart: Signal<In, bool>,
    pub is_metered: Signal<Out, bool>,
    pub exposure: Signal<Out, Bits<8>>,
    pub gain: Signal<Out, Bits<13>>,
    pixel_log: Rom<8, 11>,
    memo_log: Rom<10, 11>,
    gains: Rom<8, 13>,
    histogram: BlockRam<Votes, 8>,
    even: Constant<Bits<11>>,
    full_votes: Constant<Votes>,
    /// Beside the logarithms, their registers and their difference.
    voters: Pipe<Visit>,
    /// Beside the histogram's read, and its register.
    visits: Pipe<Visit>,
    seen: DFF<Bits<11>>,
    known: DFF<Bits<11>>,
    ratio: DFF<Bits<11>>,
    visit: DFF<Visit>,
    stored: DFF<Votes>,
    /// The last two visits, with what they left in their bins, which a read has missed.
    newer: DFF<Visit>,
    older: DFF<Visit>,
    total: DFF<Votes>,
    twice_cast: DFF<Votes>,
    has_median: DFF<bool>,
    median: DFF<Bits<8>>,
    done: DFF<bool>,
    held_gain: DFF<Bits<13>>,
    pixel: Signal<Local, Pixel>,
    luma: Signal<Local, Bits<12>>,
    held: Signal<Local, Votes>,
    left: Signal<Local, Votes>,
}

impl Exposure {
    pub fn new() -> Self {
        Self {
            pixel_log: Rom::new(&*LOG),
            memo_log: Rom::new(&*LOG),
            gains: Rom::new(&*GAIN),
            histogram: BlockRam::new(256),
            even: constant(EVEN_EXPOSURE.into()),
            full_votes: constant(METER_VOTES as usize),
            voters: Pipe::new(3),
            visits: Pipe::new(2),
            ..Self::default()
        }
    }
}

impl Logic for Exposure {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, pixel_log, memo_log, gains, histogram, voters, visits);
        dff_setup!(self, clock, seen, known, ratio, visit, stored, newer, older, total);
        dff_setup!(self, clock, twice_cast, has_median, median, done, held_gain);
        self.voters.reset.next = self.reset.val();
        self.voters.advance.next = true;
        self.visits.reset.next = self.reset.val();
        self.visits.advance.next = true;

        self.pixel.next = self.probe.val().pixel;
        self.luma.next = self.memo.val().y;
        self.pixel_log.address.next = self.pixel.val().y;
        self.memo_log.address.next = self.luma.val().get_bits::<10>(2);
        self.seen.d.next = self.pixel_log.entry.val();
        self.known.d.next = self.memo_log.entry.val();
        self.ratio.d.next = self.seen.q.val() + self.even.val() - self.known.q.val();
        self.voters.d_valid.next = self.probes.val();
        self.voters.d.next.valid = true;
        self.voters.d.next.sweeps = false;
        self.voters.d.next.is_last = self.probe.val().is_last;
        self.voters.d.next.bin = 0.into();
        self.voters.d.next.votes = self.full_votes.val();
        if self.memo.val().changed {
            self.voters.d.next.votes = 1.into();
        }

        self.visit.d.next = self.voters.q.val();
        self.visit.d.next.valid = self.voters.q_valid.val();
        self.visit.d.next.bin = self.ratio.q.val().get_bits::<8>(0);
        if self.ratio.q.val().get_bit(10) {
            self.visit.d.next.bin = 0.into();
        } else if self.ratio.q.val().get_bits::<2>(8).any() {
            self.visit.d.next.bin = 255.into();
        }
        if self.visit.q.val().valid && self.visit.q.val().sweeps {
            self.visit.d.next.valid = self.visit.q.val().bin != 255;
            self.visit.d.next.sweeps = true;
            self.visit.d.next.bin = self.visit.q.val().bin + 1;
        } else if self.visit.q.val().valid {
            self.total.d.next = self.total.q.val() + self.visit.q.val().votes;
            if self.visit.q.val().is_last {
                self.visit.d.next.valid = true;
                self.visit.d.next.sweeps = true;
                self.visit.d.next.bin = 0.into();
            }
        }
        self.histogram.reads.next = true;
        self.histogram.read_address.next = self.visit.q.val().bin;
        self.stored.d.next = self.histogram.read_data.val();
        self.visits.d.next = self.visit.q.val();
        self.visits.d_valid.next = self.visit.q.val().valid;

        self.held.next = self.stored.q.val();
        if self.newer.q.val().valid && (self.newer.q.val().bin == self.visits.q.val().bin) {
            self.held.next = self.newer.q.val().votes;
        } else if self.older.q.val().valid && (self.older.q.val().bin == self.visits.q.val().bin) {
            self.held.next = self.older.q.val().votes;
        }
        self.left.next = self.held.val() + self.visits.q.val().votes;
        if self.visits.q_valid.val() && self.visits.q.val().sweeps {
            self.left.next = 0.into();
            self.twice_cast.d.next = self.twice_cast.q.val() + (self.held.val() << 1);
        }
        self.histogram.writes.next = self.visits.q_valid.val();
        self.histogram.write_address.next = self.visits.q.val().bin;
        self.histogram.write_data.next = self.left.val();
        self.newer.d.next = self.visits.q.val();
        self.newer.d.next.valid = self.visits.q_valid.val();
        self.newer.d.next.votes = self.left.val();
        self.older.d.next = self.newer.q.val();

        self.done.d.next = false;
        if self.newer.q.val().valid && self.newer.q.val().sweeps {
            if self.restart.val() {
                self.median.d.next = self.even.val().get_bits::<8>(0);
            } else if !self.has_median.q.val() {
                self.median.d.next = self.newer.q.val().bin;
                self.has_median.d.next = self.twice_cast.q.val() >= self.total.q.val();
            }
            self.done.d.next = self.newer.q.val().bin == 255;
        }
        self.gains.address.next = self.median.q.val();
        self.held_gain.d.next = self.gains.entry.val();
        self.is_metered.next = self.done.q.val();
        self.exposure.next = self.median.q.val();
        self.gain.next = self.held_gain.q.val();

        if self.done.q.val() || self.reset.val() {
            self.total.d.next = 0.into();
            self.twice_cast.d.next = 0.into();
            self.has_median.d.next = false;
        }
        if self.reset.val() {
            self.visit.d.next.valid = false;
            self.done.d.next = false;
        }
    }
}
