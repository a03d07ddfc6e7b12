//! Labeller: finds the 8-connected regions of a mask in one pass, with no table of labels.
//!
//! A *span* is a stretch of columns in each of which this row or the one above is set, so all its
//! pixels are connected. Pieces cannot cross, so the runs of the row above nest like brackets: a
//! run that is not the first of its piece belongs to the innermost piece that is still open.
//!
//! One dot a cycle, whatever the mask. A row's first dot must come at least four cycles after the
//! first unset one of the margin before it. A region leaves in the row below its last.

use super::Found;
use super::piece::{Patch, Piece, Unite};
use super::runs::{Note, Runs, Slice};
use super::stack::Stack;
use crate::prelude::*;

#[derive(Default, LogicBlock)]
pub struct Labeller {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub dot: Signal<In, Dot>,
    pub found: Signal<Out, Found>,
    pub finds: Signal<Out, bool>,
    /// The frame's last region has left.
    pub ends: Signal<Out, bool>,
    runs: Runs,
    stack: Stack,
    joined: Unite,
    whole: Unite,
    nothing: Constant<Piece>,
    in_span: DFF<bool>,
    /// The span's columns, and its pixels and runs in this row.
    span: DFF<Piece>,
    /// All else that the span has touched.
    touched: DFF<Piece>,
    note: DFF<Note>,
    bottom: DFF<Coordinate>,
    is_whole: DFF<bool>,
    ended: DFF<bool>,
    slice: Signal<Local, Slice>,
    x: Signal<Local, Coordinate>,
    y: Signal<Local, Coordinate>,
    patch: Signal<Local, Patch>,
    is_closed: Signal<Local, bool>,
}

impl Labeller {
    pub fn new() -> Self {
        let nothing = Constant::new(Piece::nothing());
        Self { runs: Runs::new(), stack: Stack::new(), nothing, ..Self::default() }
    }
}

impl Logic for Labeller {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, runs, stack);
        dff_setup!(self, clock, in_span, span, touched, note, bottom, is_whole, ended);
        self.runs.reset.next = self.reset.val();
        self.stack.reset.next = self.reset.val();
        self.runs.dot.next = self.dot.val();
        self.runs.note.next = self.note.q.val();
        self.slice.next = self.runs.slice.val();
        self.x.next = self.slice.val().x;
        self.y.next = self.slice.val().y;
        self.is_closed.next = self.touched.q.val().open == 0;

        self.joined.earlier.next = self.stack.top.val();
        if self.slice.val().is_first {
            self.joined.earlier.next = self.nothing.val();
            self.joined.earlier.next.patch = self.slice.val().patch;
        }
        self.joined.later.next = self.touched.q.val();
        self.whole.earlier.next = self.touched.q.val();
        self.whole.later.next = self.span.q.val();
        self.stack.piece.next = self.whole.both.val();
        self.stack.pushes.next = false;
        self.stack.pops.next = false;
        self.note.d.next.valid = false;
        self.note.d.next.is_odd_row = self.y.val().get_bit(0);
        self.note.d.next.patch = self.whole.both.val().patch;
        self.is_whole.d.next = false;
        self.patch.next = self.span.q.val().patch;

        if self.slice.val().valid && (self.slice.val().here || self.slice.val().above) {
            self.in_span.d.next = true;
            if !self.in_span.q.val() {
                self.patch.next.left = self.x.val();
            }
            self.patch.next.top = self.y.val();
            self.patch.next.right = self.x.val();
            if self.slice.val().here {
                self.patch.next.area = self.patch.val().area + 1;
            }
            self.span.d.next.patch = self.patch.val();
            if self.slice.val().starts_here {
                self.span.d.next.has_runs = true;
                self.span.d.next.last_run = self.x.val().get_bits::<7>(1);
                if !self.span.q.val().has_runs {
                    self.span.d.next.first_run = self.x.val().get_bits::<7>(1);
                }
                self.note.d.next.valid = true;
            }
            self.note.d.next.first_run = self.x.val().get_bits::<7>(1);
            self.note.d.next.last_run = self.x.val().get_bits::<7>(1);
            self.note.d.next.are_outermost = false;
            if self.slice.val().starts_above {
                if self.slice.val().is_first || self.is_closed.val() {
                    self.touched.d.next = self.joined.both.val();
                    self.stack.pops.next = !self.slice.val().is_first;
                }
                if self.slice.val().is_first && !self.slice.val().is_last {
                    self.touched.d.next.open = self.touched.q.val().open + 1;
                } else if self.slice.val().is_last && !self.slice.val().is_first {
                    self.touched.d.next.open = self.touched.q.val().open - 1;
                    if self.is_closed.val() {
                        self.touched.d.next.open = self.stack.top.val().open - 1;
                    }
                }
            }
        } else if self.slice.val().valid && self.in_span.q.val() {
            self.in_span.d.next = false;
            self.span.d.next = self.nothing.val();
            self.touched.d.next = self.nothing.val();
            self.stack.pushes.next = !self.is_closed.val();
            self.note.d.next.valid = self.is_closed.val() && self.whole.both.val().has_runs;
            self.note.d.next.first_run = self.whole.both.val().first_run;
            self.note.d.next.last_run = self.whole.both.val().last_run;
            self.note.d.next.are_outermost = true;
            self.is_whole.d.next = self.is_closed.val() && !self.whole.both.val().has_runs;
        }
        self.bottom.d.next = self.y.val() - 1;
        self.ended.d.next = self.slice.val().valid && self.slice.val().ends_frame;

        self.patch.next = self.note.q.val().patch;
        self.found.next.left = self.patch.val().left;
        self.found.next.top = self.patch.val().top;
        self.found.next.right = self.patch.val().right;
        self.found.next.bottom = self.bottom.q.val();
        self.found.next.area = self.patch.val().area;
        self.finds.next = self.is_whole.q.val();
        self.ends.next = self.ended.q.val();

        if self.reset.val() {
            self.in_span.d.next = false;
            self.span.d.next = self.nothing.val();
            self.touched.d.next = self.nothing.val();
            self.is_whole.d.next = false;
            self.ended.d.next = false;
        }
    }
}
