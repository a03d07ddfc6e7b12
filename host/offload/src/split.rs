//! Split-choose: turns rows into frames of the columns that the cores need, and keeps the rows.

mod cuts;
mod dictionary;
mod frames;
mod panes;
mod parcel;
mod queue;
mod shipping;

pub use dictionary::Dictionary;
pub use panes::PaneTable;
pub use parcel::{Parcel, Stretch};

use std::sync::Arc;

use symbiote_abi::{HOST_PANE, Horizons, Opcode, ShedProgram, Tag, WAYS, Word};
use symbiote_device::Pool;
use symbiote_model::plan::{Cut, Join};
use symbiote_model::{RowBatch, Watermark};

use crate::Accelerator;
use crate::compile::{Blueprint, Draft, Ending, Meeting};
use crate::device::Commands;
use crate::usage::Overflows;
use cuts::Cuts;
use frames::Frames;
use panes::Panes;
use queue::Queue;
use shipping::{Coder, Places, Shipper};

/// The rows between two chances to expire a join's pages, or to flush an aggregate's panes.
const JOIN_PARCEL_ROWS: usize = 256;
const AGGREGATE_PARCEL_ROWS: usize = 1024;
const PARCEL_ROWS: usize = 4096;
/// A flush stalls the aggregate, so very short panes are flushed several at a time.
const FEWEST_ROWS_A_FLUSH: usize = 128;
const EVERY_PANE: Word = Word::MAX;

pub struct SplitChoose {
    queue: Queue,
    parcel_rows: usize,
    passes: usize,
    join: Option<Join>,
    sorts: bool,
    /// The panes, and for each input the column from which its rows take theirs.
    panes: Option<(Panes, Vec<Option<usize>>)>,
    cuts: Cuts,
    dictionary: Dictionary,
    places: Option<Places>,
    pool: Pool,
    frames: Frames,
    shipper: Shipper,
    /// The byte of each row id.
    tags: Vec<u8>,
    unflushed_rows: usize,
    /// The watermarks of the last parcel.
    watermarks: [Watermark; 2],
}

impl SplitChoose {
    pub fn new(
        draft: &Draft,
        blueprint: &Blueprint,
        device: &Accelerator,
        batch_rows: usize,
    ) -> Self {
        let sizes = device.capacities();
        let join = match &draft.meeting {
            Meeting::Join { join, .. } => Some(join.clone()),
            _ => None,
        };
        let grouping = match &blueprint.ending {
            Ending::Partials(grouping) => Some(grouping),
            _ => None,
        };
        let (times, parcel_rows) = match (&join, grouping) {
            (Some(join), _) => (join.time.map(Some).into(), JOIN_PARCEL_ROWS),
            (_, Some(grouping)) => (grouping.times.clone(), AGGREGATE_PARCEL_ROWS),
            _ => (vec![None; draft.legs.len()], PARCEL_ROWS),
        };
        let held =
            usize::from(sizes.sets) * WAYS + usize::from(sizes.pages) * usize::from(sizes.lanes);
        Self {
            queue: Queue::new(&times, batch_rows),
            parcel_rows: parcel_rows.min(batch_rows),
            passes: blueprint.passes(),
            join,
            sorts: matches!(draft.meeting, Meeting::Sort { .. }),
            panes: (draft.aggregate.as_ref().zip(grouping)).map(|(plan, grouping)| {
                (Panes::new(plan.window, sizes.panes), grouping.times.clone())
            }),
            cuts: Cuts::new(blueprint.program.shed),
            dictionary: Dictionary::new(&blueprint.literals, 2 * held),
            places: Places::of(draft, blueprint),
            pool: device.pool(),
            frames: Frames::default(),
            shipper: Shipper::new(&blueprint.sides),
            tags: Vec::new(),
            unflushed_rows: 0,
            watermarks: [Watermark::START; 2],
        }
    }

    pub fn rows(&mut self, input: usize, batch: Arc<RowBatch>, cut: Cut) {
        self.queue.push(input, batch, cut);
    }

    pub fn watermark(&mut self, input: usize, watermark: Watermark) {
        self.queue.declare(input, watermark);
    }

    pub fn waiting_rows(&self) -> usize {
        self.queue.rows()
    }

    pub fn dictionary(&self) -> &Dictionary {
        &self.dictionary
    }

    /// What the fabric must shed of the last parcel.
    pub fn shedding(&self) -> ShedProgram {
        self.cuts.program()
    }

    /// No commands yet, in the device's memory.
    pub fn commands(&self) -> Commands {
        Commands::new(&self.pool)
    }

    /// The next parcel and its commands, unless there is nothing to tell. `hurries` sends rows that
    /// would otherwise wait for the other input.
    pub fn next(&mut self, hurries: bool, overflows: &mut Overflows) -> Option<(Parcel, Commands)> {
        let mut commands = self.commands();
        let (mut parcel, is_out_of_panes) = self.choose(hurries);
        if parcel.ids == 0 && parcel.watermarks == self.watermarks && !is_out_of_panes {
            return None;
        }
        if parcel.ids > 0 {
            if let Some(join) = &self.join {
                let [left, right] = join.horizons(self.watermarks).map(Watermark::time);
                commands.with_layout(Opcode::Expire, &Horizons { left, right });
            }
            self.write_rows(&parcel, &mut commands);
        }
        self.watermarks = parcel.watermarks;
        let watermark = self.output_watermark(self.watermarks);
        if let Some((panes, _)) = &mut self.panes {
            parcel.panes = panes.table();
            let mut flushed = panes.release(watermark);
            if flushed == 0 && is_out_of_panes {
                overflows.early_flushes += 1;
                flushed = panes.release(Watermark::END);
            }
            self.unflushed_rows += parcel.ids;
            if flushed != 0 {
                self.unflushed_rows = 0;
                commands.with_words(Opcode::Flush, &[flushed]);
            }
        }
        if self.sorts && watermark == Watermark::END {
            commands.bare(Opcode::Drain);
        }
        Some((parcel, commands))
    }

    /// Takes rows from the queue, and says whether it stopped for want of a pane code.
    fn choose(&mut self, hurries: bool) -> (Parcel, bool) {
        let mut parcel = Parcel::new(self.watermarks);
        let (mut chosen, mut is_out_of_panes) = (0, false);
        self.tags.clear();
        while chosen < self.parcel_rows
            && let Some(run) = self.queue.peek(hurries)
            && let most @ 1.. = self.rows_until_flush(parcel.ids).min(self.parcel_rows - chosen)
            && self.cuts.admit(run.input, run.cut, &parcel)
        {
            let time =
                self.panes.as_mut().and_then(|(panes, times)| Some((panes, times[run.input]?)));
            let (pane, rows) = match time {
                None => (0, run.length(most, |_| true)),
                Some((panes, time)) => {
                    let time = |row| run.batch.row(row).int(time);
                    // Stored rows hold their codes, so behind a join only the watermark frees one.
                    let frees_one = |panes: &Panes, join: &Join| {
                        panes.closed(join.watermark(self.queue.watermarks())) != 0
                    };
                    match (panes.code(time(run.first)), &self.join) {
                        (Some((code, pane)), _) => {
                            (code, run.length(most, |row| pane.contains(time(row))))
                        }
                        (None, Some(join)) if !frees_one(panes, join) => (HOST_PANE, 1),
                        (None, _) => {
                            is_out_of_panes = true;
                            break;
                        }
                    }
                }
            };
            parcel.push(run.input, run.batch, run.first..run.first + rows, self.passes);
            let tag = |side| frames::tag_byte(Tag { pane, side });
            match self.passes {
                1 => self.tags.resize(parcel.ids, tag(run.input == 1)),
                _ => self.tags.extend((0..rows).flat_map(|_| [false, true].map(tag))),
            }
            chosen += rows;
            self.queue.pop(run.input, rows);
        }
        parcel.watermarks = self.queue.watermarks();
        (parcel, is_out_of_panes)
    }

    /// A pane that has closed should leave the table before the next one crowds it.
    #[inline]
    fn rows_until_flush(&self, ids: usize) -> usize {
        match (&self.panes, &self.join) {
            (Some((panes, _)), None)
                if panes.any_closed(self.output_watermark(self.queue.watermarks())) =>
            {
                FEWEST_ROWS_A_FLUSH.saturating_sub(self.unflushed_rows + ids).div_ceil(self.passes)
            }
            _ => usize::MAX,
        }
    }

    fn write_rows(&mut self, parcel: &Parcel, commands: &mut Commands) {
        let coder = &mut Coder {
            dictionary: &mut self.dictionary,
            join: self.join.as_ref(),
            places: self.places.as_mut(),
        };
        self.shipper.ship(parcel, coder, &mut self.frames);
        self.frames.write(&self.tags, commands);
    }

    /// A parcel that leaves no code in the aggregate, if old codes are due to be swept.
    pub fn before_sweep(&mut self) -> Option<(Parcel, Commands)> {
        self.dictionary.is_due().then(|| self.flush())
    }

    /// A parcel that makes the aggregate give up every partial, if there is an aggregate.
    pub fn flush(&self) -> (Parcel, Commands) {
        let (mut parcel, mut commands) = (Parcel::new(self.watermarks), self.commands());
        if let Some((panes, _)) = &self.panes {
            parcel.panes = panes.table();
            commands.with_words(Opcode::Flush, &[EVERY_PANE]);
        }
        (parcel, commands)
    }

    /// Frees the codes that no live row of the join holds. Nothing may be in flight.
    pub fn sweep(&mut self) {
        let oldest = |join: &Join| join.horizons(self.watermarks).into_iter().min();
        self.dictionary.sweep(self.join.as_ref().and_then(oldest).unwrap_or(Watermark::END));
    }

    fn output_watermark(&self, inputs @ [left, right]: [Watermark; 2]) -> Watermark {
        self.join.as_ref().map_or(left.min(right), |join| join.watermark(inputs))
    }
}
