//! Pack: turns each token into a record, and ends the markers that have no reply.
//!
//! One word a cycle, two cycles of latency.

use crate::prelude::*;

/// A word of the output stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
pub struct Beat {
    pub word: Word,
    /// It ends a `Reply` or a `Fault`, so a link should not wait for more before it sends.
    pub is_last: bool,
}

/// What follows a header.
#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Body {
    Values,
    KeysAndValues,
    Counters,
    Capacities,
}

#[derive(Default, LogicBlock)]
pub struct Pack {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub value_words: Signal<In, Bits<2>>,
    pub counters: Signal<In, Counters>,
    pub inlet: Inlet<Outcome>,
    pub outlet: Outlet<Beat>,
    /// In the last cycle: a word was made, a reply ended, or a marker was done with the mailbox.
    pub gave: Signal<Out, bool>,
    pub replied: Signal<Out, bool>,
    pub retires: Signal<Out, bool>,
    exit: Stage<Beat>,
    capacities: Constant<Word>,
    as_word: Concat<Record, Word>,
    counts: Concat<Counts, Bits<64>>,
    nulls: Concat<Bits<4>, Bits<SLOTS>>,
    widened_words: Concat<Bits<2>, Bits<3>>,
    counter_words: Split<Counters, Word>,
    counter_word: Select<Word, 2>,
    last_counter_word: Concat<Bits<64>, Word>,
    is_full: DFF<bool>,
    header: DFF<Record>,
    wide: DFF<WideSlots>,
    keys: DFF<NarrowSlots>,
    body: DFF<Body>,
    sent: DFF<Bits<3>>,
    made_word: DFF<bool>,
    ended_reply: DFF<bool>,
    ended_marker: DFF<bool>,
    token: Signal<Local, Token>,
    is_marker: Signal<Local, bool>,
    is_silent: Signal<Local, bool>,
    ends_record: Signal<Local, bool>,
    takes: Signal<Local, bool>,
}

impl Pack {
    pub fn new(capacities: symbiote_abi::Capacities) -> Self {
        let mut word = [0];
        symbiote_abi::Layout::pack(&capacities, &mut word);
        Self {
            capacities: Constant::new(word[0].to_bits()),
            counter_word: Select::new(Counters::BITS / 128),
            last_counter_word: Concat::new(1),
            ..Self::default()
        }
    }
}

impl Logic for Pack {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, exit);
        dff_setup!(self, clock, is_full, header, wide, keys, body, sent);
        dff_setup!(self, clock, made_word, ended_reply, ended_marker);
        self.exit.reset.next = self.reset.val();
        Outlet::<Beat>::link(&mut self.outlet, &mut self.exit.outlet);

        self.as_word.parts[0].next = self.header.q.val();
        self.counter_words.whole.next = self.counters.val();
        for i in 0..self.counter_word.options.len() {
            self.counter_word.options[(i + 1) % 4].next = self.counter_words.parts[i].val();
        }
        self.counter_word.index.next = self.sent.q.val().get_bits::<2>(0);
        self.last_counter_word.parts[0].next = self.counters.val().shed;
        if self.sent.q.val() == 0 {
            self.exit.inlet.data.next.word = self.as_word.whole.val();
        } else if self.sent.q.val() == 5 {
            self.exit.inlet.data.next.word = self.last_counter_word.whole.val();
        } else if self.body.q.val() == Body::Counters {
            self.exit.inlet.data.next.word = self.counter_word.chosen.val();
        } else if self.body.q.val() == Body::Capacities {
            self.exit.inlet.data.next.word = self.capacities.val();
        } else if (self.body.q.val() == Body::KeysAndValues) && (self.sent.q.val() == 1) {
            self.exit.inlet.data.next.word = self.keys.q.val();
        } else if (self.body.q.val() == Body::KeysAndValues) != self.sent.q.val().get_bit(0) {
            self.exit.inlet.data.next.word = self.wide.q.val().get_bits::<128>(0);
        } else {
            self.exit.inlet.data.next.word = self.wide.q.val().get_bits::<128>(128);
        }
        self.ends_record.next = self.sent.q.val() == self.header.q.val().words;
        self.exit.inlet.data.next.is_last = self.ends_record.val()
            && ((self.header.q.val().kind == Kind::Reply)
                || (self.header.q.val().kind == Kind::Fault));
        self.exit.inlet.valid.next = self.is_full.q.val();
        self.made_word.d.next = self.is_full.q.val() && self.exit.inlet.ready.val();
        self.ended_reply.d.next = self.made_word.d.val() && self.exit.inlet.data.val().is_last;
        if self.made_word.d.val() {
            self.sent.d.next = self.sent.q.val() + 1;
        }

        self.takes.next =
            !self.is_full.q.val() || (self.exit.inlet.ready.val() && self.ends_record.val());
        self.inlet.ready.next = self.takes.val();
        self.token.next = self.inlet.data.val().token;
        self.is_marker.next = self.token.val().kind == Kind::Reply;
        self.is_silent.next = self.is_marker.val()
            && (self.token.val().opcode != Opcode::Sync)
            && (self.token.val().opcode != Opcode::Identify);
        self.ended_marker.d.next = self.takes.val()
            && self.inlet.valid.val()
            && self.is_silent.val()
            && (self.token.val().opcode != Opcode::Clear)
            && (self.token.val().opcode != Opcode::Drain);
        self.counts.parts[0].next = self.inlet.data.val().counts;
        self.nulls.parts[0].next = self.token.val().wide_nulls;
        self.nulls.parts[1].next = self.token.val().narrow_nulls;
        self.widened_words.parts[0].next = self.value_words.val();
        if self.takes.val() {
            self.is_full.d.next = self.inlet.valid.val() && !self.is_silent.val();
            self.sent.d.next = 0.into();
            self.wide.d.next = self.token.val().wide;
            self.keys.d.next = self.token.val().narrow;
            self.header.d.next.kind = self.token.val().kind;
            self.header.d.next.opcode = self.token.val().opcode;
            self.header.d.next.side = self.token.val().side;
            self.header.d.next.pane = self.token.val().pane;
            self.header.d.next.nulls = self.nulls.whole.val();
            self.header.d.next.reserved = 0.into();
            self.header.d.next.row = self.token.val().row;
            self.header.d.next.address = self.token.val().address;
            self.header.d.next.extra = self.wide.d.val().get_bits::<64>(192);
            self.header.d.next.words = 0.into();
            self.body.d.next = Body::Values;
            if self.token.val().kind == Kind::Row {
                self.header.d.next.words = self.widened_words.whole.val();
            } else if (self.token.val().kind == Kind::Partial)
                || (self.token.val().kind == Kind::LonePartial)
            {
                self.header.d.next.extra = self.counts.whole.val();
                self.header.d.next.words = self.widened_words.whole.val() + 1;
                self.body.d.next = Body::KeysAndValues;
            } else if self.is_marker.val() && (self.token.val().opcode == Opcode::Sync) {
                self.header.d.next.words = 5.into();
                self.body.d.next = Body::Counters;
            } else if self.is_marker.val() {
                self.header.d.next.words = 1.into();
                self.body.d.next = Body::Capacities;
            }
        }
        self.gave.next = self.made_word.q.val();
        self.replied.next = self.ended_reply.q.val();
        self.retires.next = self.ended_marker.q.val();

        if self.reset.val() {
            self.is_full.d.next = false;
            self.made_word.d.next = false;
            self.ended_reply.d.next = false;
            self.ended_marker.d.next = false;
        }
    }
}
