//! The cuts under which rows are sent. They are part of the program, so a parcel has one a side.

use symbiote_abi::{ShedProgram, SideCut};
use symbiote_model::plan::Cut;

use super::Parcel;

pub struct Cuts {
    /// As compiled, with cuts that shed nothing.
    blank: ShedProgram,
    /// For each input, that of the last rows that were chosen.
    current: [Cut; 2],
}

impl Cuts {
    pub fn new(blank: ShedProgram) -> Self {
        Self { blank, current: Default::default() }
    }

    /// Takes the cut of an input's next rows, unless the parcel has rows under another.
    #[inline]
    pub fn admit(&mut self, input: usize, cut: Cut, parcel: &Parcel) -> bool {
        if cut != self.current[input] && parcel.parts.iter().any(|part| part.input == input) {
            return false;
        }
        self.current[input] = cut;
        true
    }

    pub fn program(&self) -> ShedProgram {
        let of_side = |side: usize| {
            let input = if self.blank.rows_come_twice { 0 } else { side };
            let Cut { low, high, chance } = self.current[input];
            SideCut { low, high, chance: chance.min(Cut::CERTAIN), ..self.blank.cuts[input] }
        };
        ShedProgram { cuts: [0, 1].map(of_side), ..self.blank }
    }
}
