//! A multiplexer whose options lie far apart: it picks among four neighbours, then among those.
//!
//! The choice appears a cycle after its index and options, at the end of a multiplexer.

use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Gather<T: Synth> {
    pub clock: Signal<In, Clock>,
    pub options: Vec<Signal<In, T>>,
    pub index: Signal<In, Bits<7>>,
    pub chosen: Signal<Out, T>,
    fours: Vec<Four<T>>,
    far: Select<T, 5>,
    far_index: DFF<Bits<5>>,
}

impl<T: Synth> Gather<T> {
    /// `options` is a multiple of four.
    pub fn new(options: usize) -> Self {
        let groups = options / 4;
        Self {
            options: several(options),
            fours: (0..groups).map(|_| Four::new()).collect(),
            far: Select::new(groups),
            ..Self::default()
        }
    }
}

impl<T: Synth> Logic for Gather<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, far_index);
        for i in 0..self.fours.len() {
            self.fours[i].clock.next = self.clock.val();
            self.fours[i].a.next = self.options[4 * i].val();
            self.fours[i].b.next = self.options[4 * i + 1].val();
            self.fours[i].c.next = self.options[4 * i + 2].val();
            self.fours[i].d.next = self.options[4 * i + 3].val();
            self.fours[i].index.next = self.index.val().get_bits::<2>(0);
            self.far.options[i].next = self.fours[i].chosen.val();
        }
        self.far_index.d.next = self.index.val().get_bits::<5>(2);
        self.far.index.next = self.far_index.q.val();
        self.chosen.next = self.far.chosen.val();
    }
}

/// One of four neighbours, a cycle later.
#[derive(Default, LogicBlock)]
struct Four<T: Synth> {
    pub clock: Signal<In, Clock>,
    pub a: Signal<In, T>,
    pub b: Signal<In, T>,
    pub c: Signal<In, T>,
    pub d: Signal<In, T>,
    pub index: Signal<In, Bits<2>>,
    pub chosen: Signal<Out, T>,
    select: Select<T, 2>,
    held: DFF<T>,
}

impl<T: Synth> Four<T> {
    fn new() -> Self {
        Self { select: Select::new(4), ..Self::default() }
    }
}

impl<T: Synth> Logic for Four<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held);
        self.select.options[0].next = self.a.val();
        self.select.options[1].next = self.b.val();
        self.select.options[2].next = self.c.val();
        self.select.options[3].next = self.d.val();
        self.select.index.next = self.index.val();
        self.held.d.next = self.select.chosen.val();
        self.chosen.next = self.held.q.val();
    }
}
