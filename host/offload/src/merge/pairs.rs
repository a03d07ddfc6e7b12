//! The host's half of a join: it keeps every row, and knows which one lies at each address.
//!
//! Whoever stores the earlier row of a pair finds the pair. So the software join probes the rows
//! for which the fabric had no room, and it also owns an outer join's NULL rows.

mod saved;

use std::collections::VecDeque;

use symbiote_abi::{Capacities, Kind};
use symbiote_model::plan::{Join, Node};
use symbiote_model::{Downstream, Operator, Result, Row, Watermark};
use symbiote_operators::{Held, Home, IntervalJoin};

use super::leg::Leg;
use super::stranded::Stranded;
use super::{News, Spills};
use crate::compile::Draft;

/// The addresses of a page, whatever its lanes.
const PAGE_ADDRESSES: usize = 128;

pub struct Pairs {
    join: IntervalJoin,
    rechecks: bool,
    lanes: usize,
    /// The side and handle of the row in each lane of each page.
    stored: Vec<Option<(usize, Held)>>,
    /// The id, side and handle of the row whose pairs are coming.
    arriving: Option<(u16, usize, Held)>,
    legs: [Leg; 2],
    /// For each side, whether each restored row that has yet to pass the fabric has had a match.
    returning: [VecDeque<bool>; 2],
    stranded: Option<Stranded>,
    /// What it takes to start that.
    nodes: Vec<Node>,
    batch_rows: usize,
}

impl Pairs {
    pub fn new(
        plan: &Join,
        draft: &Draft,
        rechecks: bool,
        sizes: Capacities,
        batch_rows: usize,
    ) -> Self {
        let lanes = usize::from(sizes.lanes);
        let inputs = [0, 1].map(|side| &draft.legs[side].input);
        Self {
            join: IntervalJoin::new(plan, inputs, &inputs[0].concat(inputs[1]), batch_rows),
            rechecks,
            lanes,
            stored: vec![None; usize::from(sizes.pages) * lanes],
            arriving: None,
            legs: [0, 1].map(|side| Leg::new(&draft.legs[side])),
            returning: Default::default(),
            stranded: None,
            nodes: draft.from_join.clone(),
            batch_rows,
        }
    }

    #[inline]
    pub fn record(
        &mut self,
        news: News,
        spills: &mut Spills,
        out: &mut dyn Downstream,
    ) -> Result<()> {
        let kind = news.record.kind;
        match kind {
            Kind::Stored | Kind::Spilled | Kind::Passed => {
                let (side, row) = news.row()?;
                let home = if kind == Kind::Spilled { Home::Host } else { Home::Device };
                let arrival = match self.returning[side].pop_front() {
                    Some(matched) => self.join.readmit(side, row, home, matched),
                    None => self.join.arrive(side, row, home, out)?,
                };
                self.stranded.iter_mut().for_each(|stranded| stranded.arrive(side, row));
                let probed = arrival.probed || self.stranded.is_some();
                spills.join += u64::from(home == Home::Host || probed);
                self.arriving = Some((news.record.row, side, arrival.held));
                if kind == Kind::Stored {
                    *self.at_address(news)? = Some((side, arrival.held));
                }
                Ok(())
            }
            Kind::Row | Kind::Ejected => {
                let rechecks = self.rechecks || kind == Kind::Ejected;
                spills.rechecked += u64::from(rechecks);
                let pair = self.pair(news)?;
                self.join.pair(pair, rechecks, out)
            }
            _ => Err(news.unsound()),
        }
    }

    /// The left and the right row of a pair.
    #[inline]
    pub fn rows_of(&mut self, news: News) -> Result<[Row<'_>; 2]> {
        let pair = self.pair(news)?;
        Ok([self.join.row(0, pair[0]), self.join.row(1, pair[1])])
    }

    pub fn end_parcel(
        &mut self,
        watermarks: [Watermark; 2],
        out: &mut dyn Downstream,
    ) -> Result<()> {
        self.join.watermark(0, watermarks[0], out)?;
        self.join.watermark(1, watermarks[1], out)?;
        self.join.settle(out)
    }

    pub fn held_bytes(&self) -> usize {
        self.join.held_bytes() + self.stranded.as_ref().map_or(0, |it| it.join.held_bytes())
    }

    #[inline]
    fn pair(&mut self, news: News) -> Result<[Held; 2]> {
        match (self.arriving, *self.at_address(news)?) {
            (Some((id, side, arriving)), Some((other, stored)))
                if id == news.record.row && other != side && self.join.holds(other, stored) =>
            {
                Ok(if side == 0 { [arriving, stored] } else { [stored, arriving] })
            }
            _ => Err(news.unsound()),
        }
    }

    #[inline]
    fn at_address(&mut self, news: News) -> Result<&mut Option<(usize, Held)>> {
        let address = usize::from(news.record.address);
        let (page, lane) = (address / PAGE_ADDRESSES, address % PAGE_ADDRESSES);
        let place = self.stored.get_mut(page * self.lanes + lane).filter(|_| lane < self.lanes);
        place.ok_or_else(|| news.unsound())
    }
}
