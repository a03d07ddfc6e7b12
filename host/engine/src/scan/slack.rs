//! The `'slack'` of one file of a glob, or one partition: a bounded sort that is drawn from, not
//! pushed through.

use std::collections::VecDeque;
use std::sync::Arc;

use symbiote_connect::Poll;
use symbiote_model::plan::BoundedSort;
use symbiote_model::{Downstream, Operator, Result, RowBatch, Schema, Stored, Watermark};
use symbiote_operators::Sort;

use crate::DEFAULT_BATCH_ROWS;

pub struct Slack {
    plan: BoundedSort,
    sort: Sort,
    released: Released,
}

struct Released {
    schema: Schema,
    batches: VecDeque<Arc<RowBatch>>,
    /// The rows of the first batch that have been given.
    given: usize,
    has_ended: bool,
}

impl Slack {
    pub fn new(schema: &Schema, time: usize, slack: usize) -> Self {
        let plan = BoundedSort { key: time, slack, time: None };
        let (batches, given, has_ended) = Default::default();
        Self {
            plan,
            sort: Sort::new(&plan, schema, DEFAULT_BATCH_ROWS),
            released: Released { schema: schema.clone(), batches, given, has_ended },
        }
    }

    /// Up to `rows` that have left the sort, or its end. Without either, it needs input.
    pub fn released(&mut self, rows: usize) -> Option<Poll> {
        let Released { schema, batches, given, has_ended } = &mut self.released;
        let Some(first) = batches.front() else { return has_ended.then_some(Poll::End) };
        let mut batch = RowBatch::new(schema);
        first.rows().skip(*given).take(rows).for_each(|row| batch.push_row(row));
        *given += batch.len();
        if *given == first.len() {
            batches.pop_front();
            *given = 0;
        }
        Some(Poll::Rows(batch))
    }

    /// Takes what the file gave, and gives up to `rows` in return.
    pub fn take(&mut self, poll: Poll, rows: usize) -> Result<Poll> {
        match poll {
            Poll::Rows(batch) => self.sort.rows(0, batch.into(), &mut self.released)?,
            Poll::End => self.sort.watermark(0, Watermark::END, &mut self.released)?,
            Poll::Pending => return Ok(poll),
        }
        self.sort.settle(&mut self.released)?;
        Ok(self.released(rows).unwrap_or_else(|| Poll::Rows(RowBatch::new(&self.released.schema))))
    }

    /// Lets every row leave the sort, to be drawn as [`Slack::released`], and then goes on. Says
    /// whether there is any to draw.
    pub fn release_all(&mut self) -> Result<bool> {
        let fresh = Sort::new(&self.plan, &self.released.schema, DEFAULT_BATCH_ROWS);
        let (mut sort, has_ended) =
            (std::mem::replace(&mut self.sort, fresh), self.released.has_ended);
        sort.watermark(0, Watermark::END, &mut self.released)?;
        self.released.has_ended = has_ended;
        sort.settle(&mut self.released).map(|()| !self.released.batches.is_empty())
    }

    /// The rows that it holds, in the sort and after it.
    pub fn save(&mut self) -> Result<Stored> {
        let Released { schema, batches, given, has_ended } = &self.released;
        let mut waiting = RowBatch::new(schema);
        batches.iter().flat_map(|it| it.rows()).skip(*given).for_each(|row| waiting.push_row(row));
        Ok(Stored::of(&(self.sort.save()?, Stored::of_rows(&waiting), has_ended)))
    }

    /// Takes back what was saved, before any input.
    pub fn restore(&mut self, saved: &Stored) -> Result<()> {
        let (sort, waiting, has_ended): (Stored, Stored, bool) = saved.read()?;
        let waiting = Some(waiting.rows(&self.released.schema)?).filter(|it| !it.is_empty());
        self.released.batches.extend(waiting.map(Arc::new));
        self.released.has_ended = has_ended;
        self.sort.restore(&sort)
    }
}

impl Downstream for Released {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        self.batches.push_back(batch);
        Ok(())
    }

    fn watermark(&mut self, watermark: Watermark) -> Result<()> {
        self.has_ended |= watermark == Watermark::END;
        Ok(())
    }
}
