//! Merge: builds results from the fabric's records and the rows that split-choose kept.
//!
//! Rows that the fabric could not finish take a *detour* through the software operators, and are
//! counted as spilled.

mod changed;
mod detour;
mod leg;
mod outlet;
mod pairs;
mod partials;
mod projection;
mod rebuilder;
mod saved;
mod sorted;
mod stranded;

use symbiote_abi::{Capacities, HOST_PANE, Kind, Layout, Record, Word};
use symbiote_model::{Downstream, Error, Operator, Result, Watermark};

use crate::compile::{Blueprint, Draft, Ending, Meeting, State};
use crate::split::{Dictionary, Parcel};
use crate::usage::Overflows;
use changed::Changed;
use detour::Detour;
use outlet::Outlet;
use pairs::Pairs;
use rebuilder::Rebuilder;
use sorted::Sorted;

/// The work that the host did for each core, since it was last taken.
#[derive(Default)]
pub struct Spills {
    pub front: u64,
    pub join: u64,
    pub changes: u64,
    pub rechecked: u64,
    pub back: u64,
    pub aggregate: u64,
}

pub struct Merge {
    held: Held,
    /// One of each for every leg, or else one for what leaves the junction.
    detours: Vec<Detour>,
    rebuilders: Vec<Rebuilder>,
    outlet: Outlet,
    passes: usize,
    spills: Spills,
}

/// The host's copy of what the junction holds.
enum Held {
    None,
    Sorted(Box<Sorted>),
    Changed(Box<Changed>),
    Pairs(Box<Pairs>),
}

/// One record, and all that it may refer to.
#[derive(Clone, Copy)]
pub struct News<'a> {
    pub record: Record,
    /// Its header, and the words that follow.
    pub words: &'a [Word],
    pub parcel: &'a Parcel,
    pub dictionary: &'a Dictionary,
}

impl Merge {
    pub fn new(draft: &Draft, blueprint: &Blueprint, sizes: Capacities, batch_rows: usize) -> Self {
        let (held, chains) = match (&draft.meeting, &blueprint.state) {
            (Meeting::Sort { after, .. }, State::Sort(sort)) => {
                (Held::Sorted(Box::new(Sorted::new(sort, &draft.legs[0], batch_rows))), vec![after])
            }
            (Meeting::Changes { after, .. }, State::Changes(changes)) => {
                let (input, keys) = (&draft.legs[0].input, blueprint.program.changes.keys);
                (Held::Changed(Box::new(Changed::new(changes, input, keys))), vec![after])
            }
            (Meeting::Join { join, after }, State::Join { recheck }) => {
                let pairs = Pairs::new(join, draft, recheck.is_some(), sizes, batch_rows);
                (Held::Pairs(Box::new(pairs)), vec![after])
            }
            _ => (Held::None, draft.legs.iter().collect()),
        };
        let (rebuilders, grouping) = match &blueprint.ending {
            Ending::Whole => (Vec::new(), None),
            Ending::Rows(all) => (
                all.iter()
                    .map(|it| {
                        Rebuilder::new(it, blueprint.program.value_words, &draft.output, batch_rows)
                    })
                    .collect(),
                None,
            ),
            Ending::Partials(grouping) => (Vec::new(), Some(grouping)),
        };
        let aggregate = draft.aggregate.as_ref().zip(grouping);
        Self {
            held,
            outlet: Outlet::new(aggregate, &chains[0].output, &draft.output, sizes, batch_rows),
            detours: chains.into_iter().map(|chain| Detour::new(chain, batch_rows)).collect(),
            rebuilders,
            passes: blueprint.passes(),
            spills: Spills::default(),
        }
    }

    /// Takes the first records for as long as they pass rows of one batch, and counts their words.
    ///
    /// Rows keep their order, for a sort may follow: one path is emptied before the other is used.
    #[inline]
    pub fn passed_rows(
        &mut self,
        words: &[Word],
        parcel: &Parcel,
        out: &mut dyn Downstream,
    ) -> Result<usize> {
        if let (Held::None, Some(Record { kind: Kind::Row, row, .. })) =
            (&self.held, Record::unpack(words))
            && let Some(stretch) = parcel.stretch(row)
            && let leg = stretch.part.input
            && let Some(rebuilder) = self.rebuilders.get_mut(leg)
        {
            let out = &mut self.outlet.with(out);
            self.detours[leg].flush(out)?;
            return rebuilder.take_rows(words, stretch, out);
        }
        Ok(0)
    }

    /// Takes a record that [`Merge::passed_rows`] has not.
    #[inline]
    pub fn record(
        &mut self,
        news: News,
        overflows: &mut Overflows,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        let Record { kind, pane, .. } = news.record;
        if matches!(kind, Kind::Partial | Kind::LonePartial) {
            self.spills.aggregate += u64::from(kind == Kind::LonePartial);
            return self.outlet.add_partial(news, overflows);
        }
        overflows.unstored_rows +=
            u64::from(kind == Kind::Spilled && matches!(self.held, Held::Pairs(_)));
        if kind == Kind::Ejected {
            let is_paneless = pane == HOST_PANE && self.outlet.is_aggregate();
            *(if is_paneless {
                &mut overflows.paneless_pairs
            } else {
                &mut overflows.ejected_rows
            }) += 1;
        }
        match self.held {
            Held::None => self.ejected_row(news, out),
            _ => self.news_of_held_rows(news, out),
        }
    }

    fn ejected_row(&mut self, news: News, out: &mut dyn Downstream) -> Result<()> {
        let (leg, row) = news.row()?;
        let out = &mut self.outlet.with(out);
        match (news.record.kind, self.rebuilders.get_mut(leg)) {
            (Kind::Ejected, _) if usize::from(news.record.row) % self.passes == 1 => Ok(()),
            (Kind::Ejected, rebuilder) => {
                rebuilder.map_or(Ok(()), |rebuilder| rebuilder.flush(out))?;
                self.spills.front += 1;
                self.detours[leg].push(row, out)
            }
            _ => Err(news.unsound()),
        }
    }

    #[inline]
    fn news_of_held_rows(&mut self, news: News, out: &mut dyn Downstream) -> Result<()> {
        let out = &mut self.outlet.with(out);
        match (&mut self.held, self.rebuilders.first_mut()) {
            (Held::Pairs(pairs), Some(rebuilder)) if news.record.kind == Kind::Row => {
                rebuilder.push_pair(pairs.rows_of(news)?, news, out)
            }
            (Held::Pairs(pairs), _) => {
                pairs.record(news, &mut self.spills, &mut self.detours[0].to(out))
            }
            (Held::Sorted(sorted), _) => sorted.record(news, &mut self.detours[0].to(out)),
            (Held::Changed(changed), _) => {
                let row = changed.record(news, &mut self.spills)?;
                row.map_or(Ok(()), |row| self.detours[0].push(row, out))
            }
            (Held::None, _) => Err(news.unsound()),
        }
    }

    /// Ends a parcel: gives what its records have left waiting, and then its watermark.
    pub fn end_parcel(
        &mut self,
        watermarks: [Watermark; 2],
        out: &mut dyn Downstream,
    ) -> Result<()> {
        let out = &mut self.outlet.with(out);
        self.rebuilders.iter_mut().try_for_each(|rebuilder| rebuilder.flush(out))?;
        self.detours.iter_mut().try_for_each(|detour| detour.flush(out))?;
        match &mut self.held {
            Held::None | Held::Changed(_) => out.watermark(watermarks[0].min(watermarks[1])),
            Held::Sorted(sorted) => sorted.end_parcel(watermarks[0], &mut self.detours[0].to(out)),
            Held::Pairs(pairs) => {
                pairs.pair_stranded(watermarks, out)?;
                pairs.end_parcel(watermarks, &mut self.detours[0].to(out))
            }
        }
    }

    pub fn held_bytes(&self) -> usize {
        let held = match &self.held {
            Held::None | Held::Sorted(_) => 0,
            Held::Changed(changed) => changed.last.held_bytes(),
            Held::Pairs(pairs) => pairs.held_bytes(),
        };
        held + self.outlet.held_bytes()
    }

    pub fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.outlet.settle(out)
    }

    pub fn take_spills(&mut self) -> Spills {
        self.spills.aggregate += self.outlet.take_added_rows();
        self.spills.back += self.detours[0].take_batched_rows();
        std::mem::take(&mut self.spills)
    }
}

impl<'a> News<'a> {
    /// The input and the row that the record names.
    #[inline]
    fn row(self) -> Result<(usize, symbiote_model::Row<'a>)> {
        self.parcel.row(self.record.row).ok_or_else(|| self.unsound())
    }

    /// The value of a wide slot, from the words that hold those.
    #[inline]
    fn wide_value(self, words: &[Word], slot: usize) -> Result<i64> {
        let word = words.get(slot / 2).ok_or_else(|| self.unsound())?;
        Ok((word >> (slot % 2 * 64)) as i64)
    }

    #[inline]
    fn is_null(self, slot: usize) -> bool {
        self.record.nulls >> slot & 1 == 1
    }

    #[cold]
    fn unsound(self) -> Error {
        Error::Device(format!(
            "the device failed: it gave a record that makes no sense, {:?}",
            self.record
        ))
    }
}
