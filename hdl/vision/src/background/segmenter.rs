//! Segmenter: says whether a pixel differs from its background, and gives its new memo.
//!
//! One pixel a cycle, seven cycles of latency. `gain` and `tuning` must hold from two cycles before
//! the first pixel. A name that ends in a number is of the pixel that came so many cycles ago.

use symbiote_vision_abi::BLOWN_OUT;

use super::Memo;
use super::channel::Channel;
use crate::prelude::*;

/// What is known of a pixel in its fifth cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Evidence {
    tint: Bits<16>,
    differs: bool,
    /// It is brighter than its background, or darker than a shadow.
    is_no_shadow: bool,
    is_at_anchor: bool,
    /// How long it has been still, if it is.
    still: Bits<8>,
    patience: Bits<8>,
}

/// What is decided in the sixth.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Ruling {
    changed: bool,
    solid: bool,
    is_at_anchor: bool,
    has_outlasted: bool,
    still: Bits<8>,
}

#[derive(Default, LogicBlock)]
pub struct Segmenter {
    pub clock: Signal<In, Clock>,
    pub gain: Signal<In, Bits<13>>,
    pub restart: Signal<In, bool>,
    pub tuning: Signal<In, Tuning>,
    pub probe: Signal<In, Probe>,
    pub memo: Signal<In, Memo>,
    pub learnt: Signal<Out, Memo>,
    pub is_solid: Signal<Out, bool>,
    y: Channel<12>,
    u: Channel<11>,
    v: Channel<11>,
    luma_floor: Product<13, 6>,
    chroma_floor: Product<13, 6>,
    slope: Product<12, 8>,
    shadow: Product<12, 8>,
    from_anchor: Distance<12>,
    wide_gain: Concat<Bits<13>, Bits<16>>,
    wide_seen: Concat<Bits<12>, Bits<16>>,
    wide_from_anchor: Concat<Bits<12>, Bits<16>>,
    wide_anchor: Concat<Bits<10>, Bits<12>>,
    blown_out: Constant<Bits<8>>,
    grey: Constant<Bits<16>>,
    chroma_bias: DFF<Bits<16>>,
    memo_2: Delay<Memo>,
    memo_3: DFF<Memo>,
    is_blown_4: Delay<bool>,
    in_spot_4: Delay<bool>,
    tolerance_4: DFF<Bits<16>>,
    is_dark_4: DFF<bool>,
    still_4: DFF<Bits<8>>,
    evidence_5: DFF<Evidence>,
    old_anchor_6: Delay<Bits<10>>,
    new_anchor_6: Delay<Bits<10>>,
    ruling_6: DFF<Ruling>,
    anchor_7: DFF<Bits<10>>,
    ruling_7: DFF<Ruling>,
    pixel: Signal<Local, Pixel>,
    longer: Signal<Local, Bits<8>>,
    is_tinted: Signal<Local, bool>,
    changed: Signal<Local, bool>,
    is_steady: Signal<Local, bool>,
    adopts: Signal<Local, bool>,
}

impl Segmenter {
    pub const LATENCY: usize = 7;

    pub fn new() -> Self {
        Self {
            y: Channel::new(),
            u: Channel::new(),
            v: Channel::new(),
            wide_gain: Concat::new(1),
            wide_seen: Concat::new(1),
            wide_from_anchor: Concat::new(1),
            wide_anchor: Concat::new(1),
            blown_out: constant(BLOWN_OUT.into()),
            grey: constant(1024),
            memo_2: Delay::new(2),
            is_blown_4: Delay::new(4),
            in_spot_4: Delay::new(4),
            old_anchor_6: Delay::new(3),
            new_anchor_6: Delay::new(3),
            ..Self::default()
        }
    }
}

impl Logic for Segmenter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, y, u, v, luma_floor, chroma_floor, slope, shadow, from_anchor);
        clock!(self, clock, memo_2, is_blown_4, in_spot_4, old_anchor_6, new_anchor_6);
        dff_setup!(self, clock, chroma_bias, memo_3, tolerance_4, is_dark_4, still_4, evidence_5);
        dff_setup!(self, clock, ruling_6, anchor_7, ruling_7);
        self.memo_2.advance.next = true;
        self.is_blown_4.advance.next = true;
        self.in_spot_4.advance.next = true;
        self.old_anchor_6.advance.next = true;
        self.new_anchor_6.advance.next = true;

        // For the whole frame. A chroma of 128 times the gain is twice the gain, in quarter levels.
        self.luma_floor.a.next = self.tuning.val().luma_floor;
        self.luma_floor.b.next = self.gain.val();
        self.chroma_floor.a.next = self.tuning.val().chroma_floor;
        self.chroma_floor.b.next = self.gain.val();
        self.wide_gain.parts[0].next = self.gain.val();
        self.chroma_bias.d.next = self.grey.val() - (self.wide_gain.whole.val() << 1);
        self.y.bias.next = 0.into();
        self.u.bias.next = self.chroma_bias.q.val();
        self.v.bias.next = self.chroma_bias.q.val();
        self.y.gain.next = self.gain.val();
        self.u.gain.next = self.gain.val();
        self.v.gain.next = self.gain.val();
        self.y.step.next = self.tuning.val().step;
        self.u.step.next = self.tuning.val().step;
        self.v.step.next = self.tuning.val().step;

        self.pixel.next = self.probe.val().pixel;
        self.y.level.next = self.pixel.val().y;
        self.u.level.next = self.pixel.val().u;
        self.v.level.next = self.pixel.val().v;
        self.memo_2.d.next = self.memo.val();
        self.is_blown_4.d.next = self.pixel.val().y >= self.blown_out.val();
        self.in_spot_4.d.next = (self.probe.val().x >= self.tuning.val().spot_left)
            && (self.probe.val().x <= self.tuning.val().spot_right)
            && (self.probe.val().y >= self.tuning.val().spot_top)
            && (self.probe.val().y <= self.tuning.val().spot_bottom);

        self.slope.a.next = self.tuning.val().luma_slope;
        self.slope.b.next = self.memo_2.q.val().y;
        self.shadow.a.next = self.tuning.val().shadow;
        self.shadow.b.next = self.memo_2.q.val().y;
        self.memo_3.d.next = self.memo_2.q.val();

        self.y.known.next = self.memo_3.q.val().y;
        self.u.known.next = self.memo_3.q.val().u;
        self.v.known.next = self.memo_3.q.val().v;
        self.tolerance_4.d.next = self.luma_floor.product.val() + self.slope.product.val();
        self.wide_seen.parts[0].next = self.y.seen.val();
        self.is_dark_4.d.next = self.wide_seen.whole.val() < self.shadow.product.val();
        self.wide_anchor.parts[0].next = self.memo_3.q.val().anchor;
        self.from_anchor.a.next = self.y.seen.val();
        self.from_anchor.b.next = self.wide_anchor.whole.val() << 2;
        self.still_4.d.next = self.memo_3.q.val().still;
        self.old_anchor_6.d.next = self.memo_3.q.val().anchor;
        self.new_anchor_6.d.next = self.y.seen.val().get_bits::<10>(2);

        self.y.ignores_fall.next = self.is_blown_4.q.val();
        self.u.ignores_fall.next = false;
        self.v.ignores_fall.next = false;
        self.wide_from_anchor.parts[0].next = self.from_anchor.distance.val();
        self.evidence_5.d.next.tint = self.u.gap.val() + self.v.gap.val();
        self.evidence_5.d.next.differs = self.y.gap.val() > self.tolerance_4.q.val();
        self.evidence_5.d.next.is_no_shadow = self.y.rises.val() || self.is_dark_4.q.val();
        self.evidence_5.d.next.is_at_anchor =
            self.wide_from_anchor.whole.val() <= self.tolerance_4.q.val();
        self.longer.next = self.still_4.q.val() + self.tuning.val().ticks;
        self.evidence_5.d.next.still = self.longer.val();
        if self.still_4.q.val() > !self.tuning.val().ticks {
            self.evidence_5.d.next.still = 255.into();
        }
        self.evidence_5.d.next.patience = self.tuning.val().patience;
        if self.in_spot_4.q.val() {
            self.evidence_5.d.next.patience = self.tuning.val().spot_patience;
        }

        self.is_tinted.next = self.evidence_5.q.val().tint > self.chroma_floor.product.val();
        self.changed.next =
            !self.restart.val() && (self.is_tinted.val() || self.evidence_5.q.val().differs);
        self.ruling_6.d.next.changed = self.changed.val();
        self.ruling_6.d.next.solid =
            self.changed.val() && (self.is_tinted.val() || self.evidence_5.q.val().is_no_shadow);
        self.ruling_6.d.next.is_at_anchor = self.evidence_5.q.val().is_at_anchor;
        self.ruling_6.d.next.has_outlasted =
            self.evidence_5.q.val().still > self.evidence_5.q.val().patience;
        self.ruling_6.d.next.still = self.evidence_5.q.val().still;

        self.is_steady.next = self.ruling_6.q.val().changed && self.ruling_6.q.val().is_at_anchor;
        self.adopts.next =
            self.restart.val() || (self.is_steady.val() && self.ruling_6.q.val().has_outlasted);
        self.y.adopts.next = self.adopts.val();
        self.u.adopts.next = self.adopts.val();
        self.v.adopts.next = self.adopts.val();
        self.y.drifts.next = !self.ruling_6.q.val().changed;
        self.u.drifts.next = !self.ruling_6.q.val().changed;
        self.v.drifts.next = !self.ruling_6.q.val().changed;
        self.ruling_7.d.next = self.ruling_6.q.val();
        self.anchor_7.d.next = self.old_anchor_6.q.val();
        if !self.is_steady.val() {
            self.ruling_7.d.next.still = 0.into();
            self.anchor_7.d.next = self.new_anchor_6.q.val();
        }

        self.learnt.next.y = self.y.learnt.val();
        self.learnt.next.u = self.u.learnt.val();
        self.learnt.next.v = self.v.learnt.val();
        self.learnt.next.anchor = self.anchor_7.q.val();
        self.learnt.next.still = self.ruling_7.q.val().still;
        self.learnt.next.changed = self.ruling_7.q.val().changed;
        self.is_solid.next = self.ruling_7.q.val().solid;
    }
}
