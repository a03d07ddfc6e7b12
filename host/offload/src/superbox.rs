//! A superbox, and the operator that runs it with several parcels in flight.

mod account;
mod saved;

pub use account::{Account, Entry};

use std::collections::VecDeque;
use std::sync::Arc;

use symbiote_abi::{Kind, Layout, Opcode, Program, Record};
use symbiote_model::plan::{Cut, Node, Shed};
use symbiote_model::{
    Downstream, Effort, Error, Operator, Phase, Result, RowBatch, Stored, Watermark,
};

use crate::Accelerator;
use crate::compile::{Blueprint, Draft};
use crate::device::{Commands, Delivery, Lease, Tenant};
use crate::merge::{Merge, News};
use crate::place::Outline;
use crate::split::{Parcel, SplitChoose};

/// Enough that the fabric has the next parcel while the host merges the last.
const PARCELS_IN_FLIGHT: usize = 4;

/// Neighbouring operators that run as one pass through the fabric.
pub struct Superbox {
    /// The node of each of its stage's duties.
    pub nodes: Vec<Node>,
    pub(crate) accelerator: Accelerator,
    pub(crate) draft: Draft,
    pub(crate) blueprint: Blueprint,
    pub(crate) outline: Outline,
    pub(crate) leases: Vec<Lease>,
    pub(crate) account: Account,
}

impl Superbox {
    /// The shed that the rows of an input meet first, if there is one.
    pub fn shed(&self, input: usize) -> Option<Shed> {
        self.draft.legs.get(input)?.shed
    }

    /// The operator that runs it, giving batches of up to `batch_rows`.
    pub fn start(self, batch_rows: usize) -> Box<dyn Operator> {
        let reliefs = [0, 1].map(|input| self.shed(input).map(symbiote_operators::Shed::new));
        let Self { accelerator, draft, blueprint, leases, account, .. } = self;
        let sizes = accelerator.capacities();
        Box::new(Running {
            split: SplitChoose::new(&draft, &blueprint, &accelerator, batch_rows),
            merge: Merge::new(&draft, &blueprint, sizes, batch_rows),
            tenant: accelerator.tenant(),
            program: blueprint.program,
            cuts: Default::default(),
            reliefs,
            is_cleared: false,
            parcels: VecDeque::new(),
            delivery: Delivery::default(),
            read: 0,
            account,
            _leases: leases,
        })
    }
}

struct Running {
    split: SplitChoose,
    merge: Merge,
    tenant: Tenant,
    program: Program,
    /// For the next rows of each input that has a shed.
    cuts: [Cut; 2],
    /// Those sheds in software, for rows that are not worth shipping.
    reliefs: [Option<symbiote_operators::Shed>; 2],
    is_cleared: bool,
    /// The parcels in flight, oldest first.
    parcels: VecDeque<Parcel>,
    /// The records in hand, and how many of their words have been merged.
    delivery: Delivery,
    read: usize,
    account: Account,
    _leases: Vec<Lease>,
}

impl Running {
    /// Sends what split-choose has ready, and merges until at most `in_flight` parcels are left.
    fn advance(&mut self, in_flight: usize, out: &mut dyn Downstream) -> Result<()> {
        let hurries = in_flight == 0;
        while let Some((parcel, commands)) = self.split.next(hurries, &mut self.account.overflows) {
            let is_last = parcel.watermarks == [Watermark::END; 2];
            self.send(parcel, commands, out)?;
            if let Some((parcel, commands)) = self.split.before_sweep() {
                self.send(parcel, commands, out)?;
                self.merge_down_to(0, out)?;
                self.split.sweep();
                self.account.overflows.dictionary_sweeps += 1;
            }
            self.merge_down_to(if is_last { 0 } else { PARCELS_IN_FLIGHT }, out)?;
        }
        self.merge_down_to(in_flight, out)
    }

    fn send(&mut self, parcel: Parcel, commands: Commands, out: &mut dyn Downstream) -> Result<()> {
        if commands.is_empty() {
            // Watermarks alone need no trip, but they stay behind the rows that are on one.
            let Some(last) = self.parcels.back_mut() else {
                return self.end_parcel(parcel.watermarks, out);
            };
            last.watermarks = parcel.watermarks;
            return Ok(());
        }
        self.account.round_trips += u64::from(self.parcels.is_empty());
        self.parcels.push_back(parcel);
        let shed = self.split.shedding();
        if shed != self.program.shed {
            self.switch_to(Program { shed, ..self.program });
        }
        self.tenant.send(commands, || {
            let mut load = self.split.commands();
            load.with_layout(Opcode::Load, &self.program);
            if !std::mem::replace(&mut self.is_cleared, true) {
                load.bare(Opcode::Clear);
            }
            load
        })
    }

    /// Has another program loaded before the next parcel. Memory keeps its contents.
    fn switch_to(&mut self, program: Program) {
        self.program = program;
        self.tenant.unload();
    }

    fn merge_down_to(&mut self, in_flight: usize, out: &mut dyn Downstream) -> Result<()> {
        while self.parcels.len() > in_flight
            && let Some(parcel) = self.parcels.pop_front()
        {
            out.turns_to(Phase::Merge);
            self.merge_records(&parcel, out)?;
            self.end_parcel(parcel.watermarks, out)?;
        }
        Ok(())
    }

    fn end_parcel(&mut self, watermarks: [Watermark; 2], out: &mut dyn Downstream) -> Result<()> {
        out.turns_to(Phase::Merge);
        let ended = self.merge.end_parcel(watermarks, out);
        self.account.post(self.merge.take_spills());
        out.turns_to(Phase::SplitChoose);
        ended
    }

    /// Merges a parcel's records as they come, so that a burst of pairs needs no more memory.
    fn merge_records(&mut self, parcel: &Parcel, out: &mut dyn Downstream) -> Result<()> {
        let lost = || Error::Device("the device failed: a record was cut short".into());
        loop {
            if self.read == self.delivery.words.len() {
                out.turns_to(Phase::Link);
                self.tenant.receive(&mut self.delivery)?;
                self.read = 0;
                out.turns_to(Phase::Merge);
            }
            let words = &self.delivery.words[self.read..];
            if let passed @ 1.. = self.merge.passed_rows(words, parcel, out)? {
                self.read += passed;
                continue;
            }
            let record = Record::unpack(words).ok_or_else(lost)?;
            let words = words.get(..=record.words.into()).ok_or_else(lost)?;
            self.read += words.len();
            if record.kind == Kind::Reply {
                self.account.read(self.delivery.readings.pop_front().ok_or_else(lost)?);
                return Ok(());
            }
            let news = News { record, words, parcel, dictionary: self.split.dictionary() };
            self.merge.record(news, &mut self.account.overflows, out)?;
        }
    }
}

impl Operator for Running {
    fn rows(&mut self, input: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        out.turns_to(Phase::SplitChoose);
        let batch = match &mut self.reliefs[input] {
            Some(relief) => relief.apply(batch),
            None => batch,
        };
        if !batch.is_empty() {
            self.split.rows(input, batch, self.cuts[input]);
        }
        self.advance(PARCELS_IN_FLIGHT, out)
    }

    fn watermark(
        &mut self,
        input: usize,
        watermark: Watermark,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        out.turns_to(Phase::SplitChoose);
        self.split.watermark(input, watermark);
        self.advance(PARCELS_IN_FLIGHT, out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        out.turns_to(Phase::SplitChoose);
        self.advance(0, out)?;
        out.turns_to(Phase::Merge);
        self.merge.settle(out)
    }

    fn cut(&mut self, input: usize, cut: Cut, _: &mut dyn Downstream) -> Result<()> {
        if self.reliefs[input].is_some() {
            self.cuts[input] = cut;
        }
        Ok(())
    }

    fn cut_on_host(&mut self, input: usize, cut: Cut) {
        self.reliefs[input].iter_mut().for_each(|relief| relief.cut = cut);
    }

    fn rows_shed(&self, input: usize) -> u64 {
        let on_host = self.reliefs[input].as_ref().map_or(0, |relief| relief.rows_shed(0));
        on_host + self.account.rows_shed(input)
    }

    fn save(&mut self) -> Result<Stored> {
        Ok(Stored::of(&self.save_nodes()?))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        self.restore_nodes(&state.read::<Vec<_>>()?)
    }

    fn held_bytes(&self) -> usize {
        self.merge.held_bytes()
    }

    /// It holds the rows that wait to be sent, and those that the fabric has yet to answer.
    fn effort(&self) -> Effort {
        let in_flight = self.parcels.iter().flat_map(|it| &it.parts).map(|part| part.rows.len());
        Effort { held: (self.split.waiting_rows() + in_flight.sum::<usize>()) as u64, steps: 0 }
    }
}
