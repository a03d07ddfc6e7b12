//! The background model: meters each frame's exposure, makes its two raw masks, and learns from it.
//!
//! One probe a cycle. `host/vision/src/background.rs` is the same arithmetic in software.

mod channel;
mod exposure;
mod segmenter;
mod store;

use exposure::Exposure;
use segmenter::Segmenter;
use store::Store;

use crate::prelude::*;

/// What is kept of one pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Memo {
    /// The background, in quarter levels. Grey has a `u` and `v` of 1024.
    pub y: Bits<12>,
    pub u: Bits<11>,
    pub v: Bits<11>,
    /// The brightness, in whole levels, at which the pixel has been still.
    pub anchor: Bits<10>,
    /// The ticks for which it has been both changed and still.
    pub still: Bits<8>,
    pub changed: bool,
}

#[derive(Default, LogicBlock)]
pub struct Background {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub probe: Signal<In, Probe>,
    pub probes: Signal<In, bool>,
    pub restart: Signal<In, bool>,
    pub tuning: Signal<In, Tuning>,
    /// The exposure is known. Probes of the second pass may follow from two cycles later.
    pub is_metered: Signal<Out, bool>,
    pub exposure: Signal<Out, Bits<8>>,
    pub segmented: Signal<Out, bool>,
    pub solid: Signal<Out, Dot>,
    pub changed: Signal<Out, Dot>,
    store: Store,
    meter: Exposure,
    segmenter: Segmenter,
    fetching: Pipe<Probe>,
    judging: Pipe<Probe>,
    judged: Signal<Local, Probe>,
    dot: Signal<Local, Dot>,
}

impl Background {
    pub fn new() -> Self {
        Self {
            store: Store::new(),
            meter: Exposure::new(),
            segmenter: Segmenter::new(),
            fetching: Pipe::new(Store::LATENCY),
            judging: Pipe::new(Segmenter::LATENCY),
            ..Self::default()
        }
    }
}

impl Logic for Background {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, store, meter, segmenter, fetching, judging);
        self.meter.reset.next = self.reset.val();
        self.fetching.reset.next = self.reset.val();
        self.fetching.advance.next = true;
        self.judging.reset.next = self.reset.val();
        self.judging.advance.next = true;

        self.store.read_address.next = self.probe.val().address;
        self.fetching.d.next = self.probe.val();
        self.fetching.d_valid.next = self.probes.val();

        self.meter.probe.next = self.fetching.q.val();
        self.meter.probes.next = self.fetching.q_valid.val() && self.fetching.q.val().meters;
        self.meter.memo.next = self.store.read_data.val();
        self.meter.restart.next = self.restart.val();
        self.is_metered.next = self.meter.is_metered.val();
        self.exposure.next = self.meter.exposure.val();

        self.segmenter.probe.next = self.fetching.q.val();
        self.segmenter.memo.next = self.store.read_data.val();
        self.segmenter.gain.next = self.meter.gain.val();
        self.segmenter.restart.next = self.restart.val();
        self.segmenter.tuning.next = self.tuning.val();
        self.judging.d.next = self.fetching.q.val();
        self.judging.d_valid.next = self.fetching.q_valid.val() && !self.fetching.q.val().meters;

        self.judged.next = self.judging.q.val();
        self.segmented.next = self.judging.q_valid.val() && self.judged.val().has_pixel;
        self.store.writes.next = self.judging.q_valid.val() && self.judged.val().has_pixel;
        self.store.write_address.next = self.judged.val().address;
        self.store.write_data.next = self.segmenter.learnt.val();
        self.dot.next.valid = self.judging.q_valid.val();
        self.dot.next.x = self.judged.val().x;
        self.dot.next.y = self.judged.val().y;
        self.dot.next.is_last = self.judged.val().is_last;
        self.dot.next.is_set = self.judged.val().has_pixel && self.segmenter.is_solid.val();
        self.solid.next = self.dot.val();
        self.dot.next.is_set = self.judged.val().has_pixel && self.segmenter.learnt.val().changed;
        self.changed.next = self.dot.val();
    }
}
