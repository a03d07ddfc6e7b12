//! The `'slack'` of one file of a glob: a bounded sort that is drawn from, not pushed through.

use std::collections::VecDeque;
use std::sync::Arc;

use symbiote_connect::Poll;
use symbiote_model::plan::BoundedSort;
use symbiote_model::{Downstream, Operator, Result, RowBatch, Schema, Watermark};
use symbiote_operators::Sort;

use crate::DEFAULT_BATCH_ROWS;

pub struct Slack {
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
