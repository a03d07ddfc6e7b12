//! Mailbox: the registers through which commands reach the cores.
//!
//! It holds the program, and the one word of an `Expire` or `Flush`. Unpack writes here only when
//! no marker that needs the old contents is in the fabric, so a core reads them with no handshake.

use super::{Delivery, Target};
use crate::prelude::*;

const PROGRAM_WORDS: usize = Program::BITS.div_ceil(128);

#[derive(Default, LogicBlock)]
pub struct Mailbox {
    pub clock: Signal<In, Clock>,
    pub delivers: Signal<In, bool>,
    pub delivery: Signal<In, Delivery>,
    pub word: Signal<In, Word>,
    pub setup: Signal<Out, Program>,
    pub argument: Signal<Out, Word>,
    words: Vec<DFF<Word>>,
    all_words: Concat<Word, Bits<{ PROGRAM_WORDS * 128 }>>,
    as_program: Split<Bits<{ PROGRAM_WORDS * 128 }>, Program>,
    held: DFF<Word>,
    /// The program lies all over the chip. A word has one cycle to set out and one to arrive, and
    /// each register's enable comes from a register of its own.
    incoming: Delay<Word>,
    index: DFF<Bits<8>>,
    is_program: DFF<bool>,
    is_argument: Delay<bool>,
    enables: Vec<DFF<bool>>,
}

impl Mailbox {
    pub fn new() -> Self {
        Self {
            words: several(PROGRAM_WORDS),
            incoming: Delay::new(2),
            is_argument: Delay::new(2),
            enables: several(PROGRAM_WORDS),
            ..Self::default()
        }
    }
}

impl Logic for Mailbox {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, incoming, is_argument);
        dff_setup!(self, clock, held, index, is_program);
        self.incoming.advance.next = true;
        self.incoming.d.next = self.word.val();
        self.is_argument.advance.next = true;
        self.is_argument.d.next =
            self.delivers.val() && (self.delivery.val().target == Target::Argument);
        if self.is_argument.q.val() {
            self.held.d.next = self.incoming.q.val();
        }
        self.argument.next = self.held.q.val();

        self.index.d.next = self.delivery.val().index;
        self.is_program.d.next =
            self.delivers.val() && (self.delivery.val().target == Target::Program);
        for i in 0..self.words.len() {
            self.enables[i].clock.next = self.clock.val();
            self.enables[i].d.next =
                self.is_program.q.val() && (self.index.q.val() == i.to_bits::<8>());
            self.words[i].clock.next = self.clock.val();
            self.words[i].d.next = self.words[i].q.val();
            if self.enables[i].q.val() {
                self.words[i].d.next = self.incoming.q.val();
            }
            self.all_words.parts[i].next = self.words[i].q.val();
        }
        self.as_program.whole.next = self.all_words.whole.val();
        self.setup.next = self.as_program.parts[0].val();
    }
}
