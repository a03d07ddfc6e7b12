//! Stack: the pieces that wait for a run further along the row.
//!
//! `top` holds from the cycle after a push, and from the second after a pop. The two never come in
//! one cycle. Each piece needs a run of its own on either side, so 128 is more than any row's.

use super::piece::Piece;
use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Stack {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub pushes: Signal<In, bool>,
    pub piece: Signal<In, Piece>,
    pub pops: Signal<In, bool>,
    pub top: Signal<Out, Piece>,
    /// Every piece, the top one too.
    pieces: BlockRam<Piece, 7>,
    depth: DFF<Bits<7>>,
    copy: DFF<Piece>,
    popped: DFF<bool>,
}

impl Stack {
    pub fn new() -> Self {
        Self { pieces: BlockRam::new(128), ..Self::default() }
    }
}

impl Logic for Stack {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, pieces);
        dff_setup!(self, clock, depth, copy, popped);
        self.top.next = self.copy.q.val();
        self.pieces.writes.next = self.pushes.val();
        self.pieces.write_address.next = self.depth.q.val();
        self.pieces.write_data.next = self.piece.val();
        self.pieces.reads.next = true;
        self.pieces.read_address.next = self.depth.q.val() - 2;
        self.popped.d.next = self.pops.val();
        if self.popped.q.val() {
            self.copy.d.next = self.pieces.read_data.val();
        }
        if self.pushes.val() {
            self.copy.d.next = self.piece.val();
            self.depth.d.next = self.depth.q.val() + 1;
        } else if self.pops.val() {
            self.depth.d.next = self.depth.q.val() - 1;
        }
        if self.reset.val() {
            self.depth.d.next = 0.into();
        }
    }
}
