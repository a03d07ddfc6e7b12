//! Directory: finds each row's entry in the table, or takes a free one for it.
//!
//! | Stage | Work |
//! |---|---|
//! | 0 | Hash the group |
//! | 1 to 3 | Spread the hash over each way's sets |
//! | 4, 5 | Read the sets |
//! | 6 | Compare their groups with the row's |
//! | 7 | Choose a way |
//! | 8 | Write it. This is `placed` |

use super::screen::Screen;
use super::way::Way;
use super::{Action, Entry, Group, Placed, Sweep};
use crate::prelude::*;

/// The rows ahead whose writes a read misses: those in stages 5 to 8.
pub const UNSEEN: usize = 4;
/// Odd, and with no pattern in common.
const MIXERS: [u16; WAYS] = [0x9e37, 0x7f4b, 0xc2b3, 0x5bd1];

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Seeker {
    token: Token,
    is_input: bool,
    /// The table may take it.
    seeks: bool,
}

#[derive(Default, LogicBlock)]
pub struct Directory {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub advance: Signal<In, bool>,
    pub setup: Signal<In, AggregateProgram>,
    /// It enters stage 0.
    pub token: Signal<In, Token>,
    pub valid: Signal<In, bool>,
    /// It enters stage 4, and only while the directory holds no token.
    pub sweep: Signal<In, Sweep>,
    pub placed: Signal<Out, Placed>,
    pub placed_valid: Signal<Out, bool>,
    screen: Screen,
    ways: Vec<Way>,
    crc: Crc<{ Group::BITS }, 16>,
    as_bits: Concat<Group, Bits<{ Group::BITS }>>,
    host_pane: Constant<Bits<7>>,
    /// The groups of stages 0 to 6.
    groups: [DFF<Group>; 7],
    same_group: Concat<bool, Bits<UNSEEN>>,
    same_group_later: Delay<Bits<UNSEEN>>,
    seekers: Pipe<Seeker>,
    sweeps: Pipe<Sweep>,
    last_sweep: Pipe<Sweep>,
    residents: Select<Group, 2>,
    sets: Select<Bits<12>, 2>,
    exit: Pipe<Placed>,
    hash: DFF<Bits<16>>,
    group: DFF<Group>,
    written_group: DFF<Group>,
    passing: Signal<Local, Token>,
    entry: Signal<Local, Entry>,
    gives: Signal<Local, bool>,
    seeks: Signal<Local, bool>,
    is_found: Signal<Local, bool>,
    is_housed: Signal<Local, bool>,
}

impl Directory {
    pub fn new(sets: usize) -> Self {
        Self {
            ways: MIXERS.map(|mixer| Way::new(sets, mixer)).into(),
            crc: Crc::hash(),
            host_pane: Constant::new(HOST_PANE.to_bits()),
            same_group_later: Delay::new(7),
            seekers: Pipe::new(8),
            sweeps: Pipe::new(3),
            last_sweep: Pipe::new(1),
            residents: Select::new(WAYS),
            sets: Select::new(WAYS),
            exit: Pipe::new(1),
            ..Self::default()
        }
    }
}

impl Logic for Directory {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, same_group_later, seekers, sweeps, last_sweep, exit);
        dff_setup!(self, clock, hash, group, written_group);
        self.same_group_later.advance.next = self.advance.val();
        self.seekers.advance.next = self.advance.val();
        self.seekers.reset.next = self.reset.val();
        self.sweeps.advance.next = self.advance.val();
        self.sweeps.reset.next = self.reset.val();
        self.last_sweep.advance.next = self.advance.val();
        self.last_sweep.reset.next = self.reset.val();
        self.exit.advance.next = self.advance.val();
        self.exit.reset.next = self.reset.val();

        self.screen.setup.next = self.setup.val();
        self.screen.token.next = self.token.val();
        self.passing.next = self.token.val();
        self.seekers.d.next.is_input = self.screen.is_input.val();
        if self.screen.is_input.val() && (self.token.val().pane == self.host_pane.val()) {
            self.passing.next.kind = Kind::Ejected;
            self.seekers.d.next.is_input = false;
        }
        self.seekers.d.next.token = self.passing.val();
        self.seekers.d.next.seeks = self.seekers.d.val().is_input && !self.screen.is_too_wide.val();
        self.seekers.d_valid.next = self.valid.val();
        self.sweeps.d.next = self.sweep.val();
        self.sweeps.d_valid.next = self.sweep.val().gives || self.sweep.val().wipes;
        self.last_sweep.d.next = self.sweeps.q.val();
        self.last_sweep.d_valid.next = self.sweeps.q_valid.val();

        for i in 0..self.groups.len() {
            self.groups[i].clock.next = self.clock.val();
            self.groups[i].d.next = self.groups[i].q.val();
        }
        for i in 0..UNSEEN {
            self.same_group.parts[i].next = self.groups[0].q.val() == self.groups[i + 1].q.val();
        }
        self.same_group_later.d.next = self.same_group.whole.val();
        self.as_bits.parts[0].next = self.groups[0].q.val();
        self.crc.data.next = self.as_bits.whole.val();

        self.is_found.next = false;
        for i in 0..WAYS {
            self.ways[i].clock.next = self.clock.val();
            self.ways[i].reset.next = self.reset.val();
            self.ways[i].advance.next = self.advance.val();
            self.ways[i].sets.next = self.setup.val().sets;
            self.ways[i].hash.next = self.hash.q.val();
            self.ways[i].sweep.next = self.sweep.val();
            self.ways[i].group.next = self.groups[6].q.val();
            self.ways[i].same_group.next = self.same_group_later.q.val();
            self.ways[i].newcomer.next = self.written_group.q.val();
            self.residents.options[i].next = self.ways[i].resident.val();
            self.sets.options[i].next = self.ways[i].set.val();
            self.is_found.next = self.is_found.val() || self.ways[i].has_group.val();
        }
        self.residents.index.next = self.sweeps.q.val().way;
        if self.advance.val() {
            self.groups[0].d.next = self.screen.group.val();
            for i in 1..self.groups.len() {
                self.groups[i].d.next = self.groups[i - 1].q.val();
            }
            self.hash.d.next = self.crc.crc.val();
            self.group.d.next = self.groups[6].q.val();
            if self.sweeps.q_valid.val() {
                self.group.d.next = self.residents.chosen.val();
            }
            self.written_group.d.next = self.group.q.val();
        }

        // A new group takes the first way that is free.
        self.seeks.next = self.seekers.q_valid.val() && self.seekers.q.val().seeks;
        self.gives.next = self.last_sweep.q_valid.val() && self.last_sweep.q.val().gives;
        self.is_housed.next = self.is_found.val();
        self.entry.next.way = self.last_sweep.q.val().way;
        for i in 0..WAYS {
            self.ways[i].is_taken.next =
                self.seeks.val() && self.ways[i].is_free.val() && !self.is_housed.val();
            self.is_housed.next = self.is_housed.val() || self.ways[i].is_free.val();
            if self.ways[i].is_taken.val() || (self.seeks.val() && self.ways[i].has_group.val()) {
                self.entry.next.way = i.to_bits();
            }
            self.ways[i].is_emptied.next = self.last_sweep.q_valid.val()
                && (self.last_sweep.q.val().wipes
                    || (self.last_sweep.q.val().way == i.to_bits::<2>()));
        }
        self.sets.index.next = self.entry.val().way;
        self.entry.next.set = self.sets.chosen.val();

        // Nothing after the aggregate reads the narrow slots but as keys.
        self.passing.next = self.seekers.q.val().token;
        self.passing.next.narrow = self.group.q.val().keys;
        self.passing.next.narrow_nulls = self.group.q.val().nulls;
        self.passing.next.pane = self.group.q.val().pane;
        self.passing.next.side = self.group.q.val().side;
        self.exit.d.next.token = self.passing.val();
        self.exit.d.next.entry = self.entry.val();
        if self.gives.val() {
            self.exit.d.next.action = Action::Give;
        } else if !self.seekers.q.val().is_input {
            self.exit.d.next.action = Action::Pass;
        } else if !self.seekers.q.val().seeks || !self.is_housed.val() {
            self.exit.d.next.action = Action::Lone;
        } else if self.is_found.val() {
            self.exit.d.next.action = Action::Add;
        } else {
            self.exit.d.next.action = Action::Start;
        }
        self.exit.d_valid.next = self.seekers.q_valid.val() || self.gives.val();
        self.placed.next = self.exit.q.val();
        self.placed_valid.next = self.exit.q_valid.val();
    }
}
