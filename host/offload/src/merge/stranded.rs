//! The restored rows of a join that cannot go back to the fabric, until they have expired.
//!
//! The fabric computes a leg's map from columns that a checkpoint may not have. Such rows stay in
//! the plan's own join, in software, which later rows probe as they probe spilled ones. It is an
//! inner join, for the compiler gives no other a map that computes.

use std::sync::Arc;

use symbiote_model::plan::{Node, Op};
use symbiote_model::{Downstream, Operator, Result, Row, RowBatch, Schema, Stored, Watermark};
use symbiote_operators::{Filter, Home, IntervalJoin, Map};

use super::leg::Leg;

pub struct Stranded {
    /// It has the later rows too, whose home is the device. So it can be saved as it is.
    pub join: IntervalJoin,
    /// The rows of each leg that have come in this parcel.
    arrivals: [RowBatch; 2],
    steps: Vec<Step>,
}

enum Step {
    Filter(Filter),
    Map(Map),
}

impl Stranded {
    /// `nodes` are the join, and the filters and maps after it. The legs read `inputs`.
    pub fn restore(
        nodes: &[Node],
        inputs: [&Schema; 2],
        state: &Stored,
        batch_rows: usize,
    ) -> Result<Self> {
        let [Node { op: Op::Join(plan), inputs: mapped, schema }, after @ ..] = nodes else {
            unreachable!("a draft with a join has its node");
        };
        let mapped = [&mapped[0].schema, &mapped[1].schema];
        let mut join = IntervalJoin::new(plan, mapped, schema, batch_rows);
        join.restore(state)?;
        let step = |Node { op, inputs, schema }: &Node| match op {
            Op::Filter(all) => Some(Step::Filter(Filter::new(all, &inputs[0].schema))),
            Op::Map(exprs) => Some(Step::Map(Map::new(exprs, &inputs[0].schema, schema))),
            _ => None,
        };
        let steps = after.iter().filter_map(step).collect();
        Ok(Self { join, arrivals: inputs.map(RowBatch::new), steps })
    }

    pub fn arrive(&mut self, side: usize, row: Row<'_>) {
        self.arrivals[side].push_row(row);
    }

    /// Gives what the superbox makes of the pairs with this parcel's rows, and no watermark.
    pub fn end_parcel(
        &mut self,
        legs: &mut [Leg],
        watermarks: [Watermark; 2],
        out: &mut dyn Downstream,
    ) -> Result<()> {
        let out = &mut Through { steps: &mut self.steps, out };
        for (side, leg) in legs.iter_mut().enumerate() {
            for row in leg.map.apply(Arc::new(self.arrivals[side].take()))?.rows() {
                self.join.arrive(side, row, Home::Device, out)?;
            }
        }
        (0..2).try_for_each(|side| self.join.watermark(side, watermarks[side], out))?;
        self.join.settle(out)
    }
}

struct Through<'a> {
    steps: &'a mut [Step],
    out: &'a mut dyn Downstream,
}

impl Downstream for Through<'_> {
    fn rows(&mut self, pairs: Arc<RowBatch>) -> Result<()> {
        self.out.rows(self.steps.iter_mut().try_fold(pairs, |batch, step| match step {
            Step::Filter(filter) => filter.apply(batch),
            Step::Map(map) => map.apply(batch),
        })?)
    }

    fn watermark(&mut self, _: Watermark) -> Result<()> {
        Ok(())
    }
}
