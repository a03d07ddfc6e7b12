//! Delay lines that move only in cycles in which `advance` is high.

use crate::prelude::*;

/// Gives `d` again as `q`, some moves later.
#[derive(Default, LogicBlock)]
pub struct Delay<T: Synth> {
    pub clock: Signal<In, Clock>,
    pub advance: Signal<In, bool>,
    pub d: Signal<In, T>,
    pub q: Signal<Out, T>,
    stages: Vec<DFF<T>>,
}

impl<T: Synth> Delay<T> {
    pub fn new(stages: usize) -> Self {
        Self { stages: several(stages), ..Self::default() }
    }
}

impl<T: Synth> Logic for Delay<T> {
    #[hdl_gen]
    fn update(&mut self) {
        // `q` walks down the line, and ends as the last stage.
        self.q.next = self.d.val();
        for i in 0..self.stages.len() {
            self.stages[i].clock.next = self.clock.val();
            if self.advance.val() {
                self.stages[i].d.next = self.q.val();
            } else {
                self.stages[i].d.next = self.stages[i].q.val();
            }
            self.q.next = self.stages[i].q.val();
        }
    }
}

/// A [`Delay`] that knows which of its stages hold a word. Reset empties it.
#[derive(Default, LogicBlock)]
pub struct Pipe<T: Synth> {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub advance: Signal<In, bool>,
    pub d: Signal<In, T>,
    pub d_valid: Signal<In, bool>,
    pub q: Signal<Out, T>,
    pub q_valid: Signal<Out, bool>,
    words: Delay<T>,
    valid: Vec<DFF<bool>>,
}

impl<T: Synth> Pipe<T> {
    pub fn new(stages: usize) -> Self {
        let (words, valid) = (Delay::new(stages), several(stages));
        Self { words, valid, ..Self::default() }
    }
}

impl<T: Synth> Logic for Pipe<T> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, words);
        self.words.advance.next = self.advance.val();
        self.words.d.next = self.d.val();
        self.q.next = self.words.q.val();
        self.q_valid.next = self.d_valid.val();
        for i in 0..self.valid.len() {
            self.valid[i].clock.next = self.clock.val();
            if self.reset.val() {
                self.valid[i].d.next = false;
            } else if self.advance.val() {
                self.valid[i].d.next = self.q_valid.val();
            } else {
                self.valid[i].d.next = self.valid[i].q.val();
            }
            self.q_valid.next = self.valid[i].q.val();
        }
    }
}
