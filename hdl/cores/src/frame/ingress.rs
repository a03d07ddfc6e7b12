//! Ingress: stores each command's words in a ring, and hands the command on once its CRC holds.
//!
//! One word a cycle. A command appears four cycles after its last word. After a corrupt one, it
//! takes and discards all input until reset.

use super::{Checked, RingPlace};
use crate::prelude::*;

/// CRC-32 as in Ethernet, reflected.
const POLYNOMIAL: u32 = 0xedb8_8320;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Step {
    valid: bool,
    is_first: bool,
    is_last: bool,
    header: Command,
}

#[derive(Default, LogicBlock)]
pub struct Ingress {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub inlet: Inlet<Word>,
    pub commands: Outlet<Checked>,
    pub read_place: Signal<In, RingPlace>,
    pub reads: Signal<In, bool>,
    pub read_data: Signal<Out, Word>,
    /// Words before this place may be overwritten.
    pub freed: Signal<In, RingPlace>,
    /// A word came in the last cycle.
    pub took: Signal<Out, bool>,
    /// That word is a command which has a reply.
    pub asks: Signal<Out, bool>,
    ring: BlockRam<Word, 10>,
    queue: Fifo<Checked>,
    as_command: Split<Word, Command>,
    of_word: Crc<128, 32>,
    of_state: Crc<128, 32>,
    widened_state: Concat<Bits<32>, Word>,
    magic: Constant<Bits<16>>,
    checksum_bits: Constant<Word>,
    first_state: Constant<Bits<32>>,
    has_room: DFF<bool>,
    word: DFF<Word>,
    has_word: DFF<bool>,
    expects_header: DFF<bool>,
    remaining: DFF<Bits<8>>,
    tail: DFF<RingPlace>,
    used: DFF<RingPlace>,
    share: DFF<Bits<32>>,
    shared: DFF<Step>,
    state: DFF<Bits<32>>,
    summed: DFF<Step>,
    failed: DFF<bool>,
    header: Signal<Local, Command>,
    is_last: Signal<Local, bool>,
    is_corrupt: Signal<Local, bool>,
}

impl Ingress {
    pub fn new() -> Self {
        let checksum = Command::default().get_my_offset_checksum();
        Self {
            ring: BlockRam::new(512),
            of_word: Crc::new(POLYNOMIAL),
            of_state: Crc::new(POLYNOMIAL),
            widened_state: Concat::new(1),
            magic: Constant::new(MAGIC.to_bits()),
            checksum_bits: Constant::new((u128::from(u32::MAX) << checksum).to_bits()),
            first_state: low_bits(32),
            ..Self::default()
        }
    }
}

impl Logic for Ingress {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ring, queue);
        dff_setup!(self, clock, has_room, word, has_word, expects_header, remaining, tail, used);
        dff_setup!(self, clock, share, shared, state, summed, failed);
        self.queue.reset.next = self.reset.val();
        Outlet::<Checked>::link(&mut self.commands, &mut self.queue.outlet);

        // The last 16 words of the ring are slack for the registers on this path.
        self.used.d.next = self.tail.q.val() - self.freed.val();
        self.has_room.d.next =
            self.failed.q.val() || ((self.used.q.val() < 496) && self.queue.roomy.val());
        self.inlet.ready.next = self.has_room.q.val();
        self.word.d.next = self.inlet.data.val();
        self.has_word.d.next =
            self.inlet.valid.val() && self.has_room.q.val() && !self.failed.q.val();

        self.as_command.whole.next = self.word.q.val();
        self.header.next = self.as_command.parts[0].val();
        self.of_word.data.next = self.word.q.val();
        self.is_last.next = self.remaining.q.val() == 1;
        if self.expects_header.q.val() {
            self.of_word.data.next = self.word.q.val() & !self.checksum_bits.val();
            // With a wrong magic, `words` means nothing.
            self.is_last.next =
                (self.header.val().words == 0) || (self.header.val().magic != self.magic.val());
            self.shared.d.next.header = self.header.val();
        }
        self.ring.writes.next = self.has_word.q.val() && !self.expects_header.q.val();
        self.ring.write_address.next = self.tail.q.val();
        self.ring.write_data.next = self.word.q.val();
        self.ring.reads.next = self.reads.val();
        self.ring.read_address.next = self.read_place.val();
        self.read_data.next = self.ring.read_data.val();
        if self.has_word.q.val() {
            self.expects_header.d.next = self.is_last.val();
            if self.expects_header.q.val() {
                self.remaining.d.next = self.header.val().words;
            } else {
                self.remaining.d.next = self.remaining.q.val() - 1;
                self.tail.d.next = self.tail.q.val() + 1;
            }
        }
        self.took.next = self.has_word.q.val();
        self.asks.next = self.has_word.q.val()
            && self.expects_header.q.val()
            && ((self.header.val().opcode == Opcode::Sync)
                || (self.header.val().opcode == Opcode::Identify));

        // A CRC is linear, so the word's share is found a cycle before the state needs it.
        self.share.d.next = self.of_word.crc.val();
        self.shared.d.next.valid = self.has_word.q.val();
        self.shared.d.next.is_first = self.expects_header.q.val();
        self.shared.d.next.is_last = self.is_last.val();
        self.widened_state.parts[0].next = self.state.q.val();
        if self.shared.q.val().is_first {
            self.widened_state.parts[0].next = self.first_state.val();
        }
        self.of_state.data.next = self.widened_state.whole.val();
        if self.shared.q.val().valid {
            self.state.d.next = self.of_state.crc.val() ^ self.share.q.val();
        }
        self.summed.d.next = self.shared.q.val();

        self.header.next = self.summed.q.val().header;
        self.is_corrupt.next = (self.header.val().checksum != !self.state.q.val())
            || (self.header.val().magic != self.magic.val());
        self.queue.inlet.data.next.command = self.header.val();
        self.queue.inlet.data.next.is_corrupt = self.is_corrupt.val();
        self.queue.inlet.valid.next =
            self.summed.q.val().valid && self.summed.q.val().is_last && !self.failed.q.val();
        if self.summed.q.val().valid && self.summed.q.val().is_last && self.is_corrupt.val() {
            self.failed.d.next = true;
        }

        if self.reset.val() {
            self.has_room.d.next = false;
            self.has_word.d.next = false;
            self.expects_header.d.next = true;
            self.tail.d.next = 0.into();
            self.used.d.next = 0.into();
            self.shared.d.next.valid = false;
            self.summed.d.next.valid = false;
            self.failed.d.next = false;
        }
    }
}
