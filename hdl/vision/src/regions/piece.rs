//! A part of a region, and the union of two.

use crate::prelude::*;

/// A run's first column, halved. Two runs of a row never share one.
pub type RunId = Bits<7>;

/// The box and area of some connected pixels. The bottom is known only when a region ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Patch {
    pub left: Coordinate,
    pub top: Coordinate,
    pub right: Coordinate,
    pub area: Bits<16>,
}

/// All that is known to be connected so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Piece {
    pub patch: Patch,
    /// Whether it has runs in this row, and the outermost of them.
    pub has_runs: bool,
    pub first_run: RunId,
    pub last_run: RunId,
    /// How many of its parts in the rows above have a run that is still to come.
    pub open: Bits<7>,
}

impl Piece {
    /// The piece that changes nothing in a union.
    pub fn nothing() -> Self {
        let patch = Patch { left: 255.into(), top: 255.into(), ..Patch::default() };
        Self { patch, ..Self::default() }
    }
}

/// The union of two pieces, with no register. The runs of `earlier` lie left of those of `later`,
/// and at most one of the two is open.
#[derive(Default, LogicBlock)]
pub struct Unite {
    pub earlier: Signal<In, Piece>,
    pub later: Signal<In, Piece>,
    pub both: Signal<Out, Piece>,
    other: Signal<Local, Patch>,
    patch: Signal<Local, Patch>,
}

impl Logic for Unite {
    #[hdl_gen]
    fn update(&mut self) {
        self.patch.next = self.earlier.val().patch;
        self.other.next = self.later.val().patch;
        if self.other.val().left < self.patch.val().left {
            self.patch.next.left = self.other.val().left;
        }
        if self.other.val().top < self.patch.val().top {
            self.patch.next.top = self.other.val().top;
        }
        if self.other.val().right > self.patch.val().right {
            self.patch.next.right = self.other.val().right;
        }
        self.patch.next.area = self.patch.val().area + self.other.val().area;

        self.both.next = self.earlier.val();
        self.both.next.patch = self.patch.val();
        self.both.next.open = self.earlier.val().open | self.later.val().open;
        if self.later.val().has_runs {
            self.both.next.has_runs = true;
            self.both.next.last_run = self.later.val().last_run;
        }
        if !self.earlier.val().has_runs {
            self.both.next.first_run = self.later.val().first_run;
        }
    }
}
