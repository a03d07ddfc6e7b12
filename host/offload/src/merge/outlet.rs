//! Where a superbox's rows end: with its reader, or in the host's half of its aggregate.

use std::sync::Arc;

use symbiote_abi::Capacities;
use symbiote_model::plan::Aggregate;
use symbiote_model::{Downstream, Operator, Result, RowBatch, Schema, Watermark};
use symbiote_operators::WindowAggregate;

use super::News;
use super::partials::Partials;
use crate::compile::Grouping;
use crate::usage::Overflows;

pub struct Outlet {
    aggregate: Option<(WindowAggregate, Partials)>,
    added_rows: u64,
    watermark: Watermark,
}

impl Outlet {
    /// `rows` is what the filter/maps give, and `output` what the superbox does.
    pub fn new(
        aggregate: Option<(&Aggregate, &Grouping)>,
        rows: &Schema,
        output: &Schema,
        sizes: Capacities,
        batch_rows: usize,
    ) -> Self {
        let aggregate = aggregate.map(|(plan, grouping)| {
            let windows = WindowAggregate::new(plan, rows, output, batch_rows);
            (windows, Partials::new(plan, grouping, rows, sizes.partial_rows))
        });
        Self { aggregate, added_rows: 0, watermark: Watermark::START }
    }

    pub fn is_aggregate(&self) -> bool {
        self.aggregate.is_some()
    }

    pub fn windows(&mut self) -> Option<&mut WindowAggregate> {
        self.aggregate.as_mut().map(|(windows, _)| windows)
    }

    pub fn add_partial(&mut self, news: News, overflows: &mut Overflows) -> Result<()> {
        let (windows, partials) = self.aggregate.as_mut().ok_or_else(|| news.unsound())?;
        partials.add(news, windows, overflows)
    }

    /// Takes rows and watermarks, and gives the superbox's results to `out`.
    pub fn with<'a>(&'a mut self, out: &'a mut dyn Downstream) -> impl Downstream + 'a {
        Open { outlet: self, out }
    }

    pub fn held_bytes(&self) -> usize {
        self.aggregate.as_ref().map_or(0, |(windows, _)| windows.held_bytes())
    }

    pub fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.aggregate.as_mut().map_or(Ok(()), |(windows, _)| windows.settle(out))
    }

    /// How many rows the host has added up itself since the last call.
    pub fn take_added_rows(&mut self) -> u64 {
        std::mem::take(&mut self.added_rows)
    }
}

struct Open<'a> {
    outlet: &'a mut Outlet,
    out: &'a mut dyn Downstream,
}

impl Downstream for Open<'_> {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        let Some((windows, _)) = &mut self.outlet.aggregate else { return self.out.rows(batch) };
        self.outlet.added_rows += batch.len() as u64;
        windows.add_batch(&batch);
        Ok(())
    }

    fn watermark(&mut self, watermark: Watermark) -> Result<()> {
        if watermark <= self.outlet.watermark {
            return Ok(());
        }
        self.outlet.watermark = watermark;
        match &mut self.outlet.aggregate {
            Some((windows, _)) => windows.watermark(0, watermark, self.out),
            None => self.out.watermark(watermark),
        }
    }
}
