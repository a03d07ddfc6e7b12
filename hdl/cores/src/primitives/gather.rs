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
    near: Vec<DFF<T>>,
    far: Select<T, 5>,
    far_index: DFF<Bits<5>>,
}

impl<T: Synth> Gather<T> {
    /// `options` is a multiple of four.
    pub fn new(options: usize) -> Self {
        let groups = options / 4;
        Self {
            options: several(options),
            near: several(groups),
            far: Select::new(groups),
            ..Self::default()
        }
    }
}

impl<T: Synth> Logic for Gather<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, far_index);
        for i in 0..self.near.len() {
            self.near[i].clock.next = self.clock.val();
            match self.index.val().get_bits::<2>(0).index() {
                0 => self.near[i].d.next = self.options[4 * i].val(),
                1 => self.near[i].d.next = self.options[4 * i + 1].val(),
                2 => self.near[i].d.next = self.options[4 * i + 2].val(),
                _ => self.near[i].d.next = self.options[4 * i + 3].val(),
            }
            self.far.options[i].next = self.near[i].q.val();
        }
        self.far_index.d.next = self.index.val().get_bits::<5>(2);
        self.far.index.next = self.far_index.q.val();
        self.chosen.next = self.far.chosen.val();
    }
}
