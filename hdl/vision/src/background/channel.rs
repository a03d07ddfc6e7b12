//! Channel: one of Y, U and V on its way through the segmenter, in `N` bits of quarter levels.
//!
//! One pixel a cycle. A port's comment gives the cycle, after its pixel's `level`, in which it holds.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Channel<const N: usize> {
    pub clock: Signal<In, Clock>,
    pub gain: Signal<In, Bits<13>>,
    /// Added after the gain, as a signed number.
    pub bias: Signal<In, Bits<16>>,
    pub step: Signal<In, Bits<8>>,
    /// 0: the pixel.
    pub level: Signal<In, Bits<8>>,
    /// 3: the background, and the pixel at its exposure.
    pub known: Signal<In, Bits<N>>,
    pub seen: Signal<Out, Bits<N>>,
    /// 4: whether a pixel below its background counts as equal to it, and how the two differ.
    pub ignores_fall: Signal<In, bool>,
    pub gap: Signal<Out, Bits<16>>,
    pub rises: Signal<Out, bool>,
    /// 6: whether the background becomes the pixel, or else moves a step toward it.
    pub adopts: Signal<In, bool>,
    pub drifts: Signal<In, bool>,
    /// 7: the new background.
    pub learnt: Signal<Out, Bits<N>>,
    scaled: Product<13, 6>,
    apart: Distance<N>,
    wide_gap: Concat<Bits<N>, Bits<16>>,
    wide_step: Concat<Bits<8>, Bits<N>>,
    most: Constant<Bits<16>>,
    biased: DFF<Bits<16>>,
    clamped: DFF<Bits<N>>,
    known_at_5: Delay<Bits<N>>,
    seen_at_6: Delay<Bits<N>>,
    stride: DFF<Bits<N>>,
    strides_up: DFF<bool>,
    kept: DFF<Bits<N>>,
    drifted: DFF<Bits<N>>,
    result: DFF<Bits<N>>,
    counted: Signal<Local, Bits<N>>,
}

impl<const N: usize> Channel<N> {
    pub fn new() -> Self {
        Self {
            wide_gap: Concat::new(1),
            wide_step: Concat::new(1),
            most: low_bits(N),
            known_at_5: Delay::new(2),
            seen_at_6: Delay::new(3),
            ..Self::default()
        }
    }
}

impl<const N: usize> Logic for Channel<N> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, scaled, apart, known_at_5, seen_at_6);
        dff_setup!(self, clock, biased, clamped, stride, strides_up, kept, drifted, result);
        self.scaled.a.next = self.level.val();
        self.scaled.b.next = self.gain.val();
        self.biased.d.next = self.scaled.product.val() + self.bias.val();
        self.clamped.d.next = self.biased.q.val().get_bits::<N>(0);
        if self.biased.q.val().get_bit(15) {
            self.clamped.d.next = 0.into();
        } else if (self.biased.q.val() & !self.most.val()).any() {
            self.clamped.d.next = self.most.val().get_bits::<N>(0);
        }

        self.seen.next = self.clamped.q.val();
        self.apart.a.next = self.clamped.q.val();
        self.apart.b.next = self.known.val();
        self.known_at_5.advance.next = true;
        self.known_at_5.d.next = self.known.val();
        self.seen_at_6.advance.next = true;
        self.seen_at_6.d.next = self.clamped.q.val();

        self.counted.next = self.apart.distance.val();
        if self.ignores_fall.val() && !self.apart.a_is_greater.val() {
            self.counted.next = 0.into();
        }
        self.wide_gap.parts[0].next = self.counted.val();
        self.gap.next = self.wide_gap.whole.val();
        self.rises.next = self.apart.a_is_greater.val();
        self.wide_step.parts[0].next = self.step.val();
        self.strides_up.d.next = self.apart.a_is_greater.val();
        self.stride.d.next = self.counted.val();
        if self.counted.val() > self.wide_step.whole.val() {
            self.stride.d.next = self.wide_step.whole.val();
        }

        self.kept.d.next = self.known_at_5.q.val();
        self.drifted.d.next = self.known_at_5.q.val() - self.stride.q.val();
        if self.strides_up.q.val() {
            self.drifted.d.next = self.known_at_5.q.val() + self.stride.q.val();
        }

        self.result.d.next = self.kept.q.val();
        if self.adopts.val() {
            self.result.d.next = self.seen_at_6.q.val();
        } else if self.drifts.val() {
            self.result.d.next = self.drifted.q.val();
        }
        self.learnt.next = self.result.q.val();
    }
}
