//! Runs a node through several lives, each of which starts from what the last one saved.

use std::sync::Arc;

use symbiote_model::plan::Node;
use symbiote_model::{Downstream, Operator, Result, RowBatch, Stored, Value, Watermark};
use symbiote_operators::Partition;

use crate::harness::*;

pub struct Life {
    operator: Box<dyn Operator>,
    reader: Reader,
    /// The last watermark of each input.
    watermarks: Vec<Watermark>,
}

impl Life {
    /// The node is divided into `shares`, if it can be.
    pub fn new(node: &Node, shares: usize) -> Self {
        let operator = match Partition::all(node, shares, BATCH_ROWS).filter(|_| shares > 1) {
            Some(all) => Box::new(Shares(all)),
            None => symbiote_operators::build(node, BATCH_ROWS).unwrap(),
        };
        let watermarks = vec![Watermark::START; node.inputs.len()];
        Self { operator, reader: Reader::new(None), watermarks }
    }

    pub fn feed(&mut self, steps: &[Step]) {
        for step in steps {
            self.reader.feed(&mut *self.operator, step).unwrap();
            self.watermarks[step.input] = step.watermark;
        }
        self.operator.settle(&mut self.reader).unwrap();
    }

    pub fn save(&mut self) -> Stored {
        self.operator.save().unwrap()
    }

    /// The next life, which must come as far as this one without giving a row.
    pub fn resume(self, node: &Node, shares: usize, state: &Stored) -> Self {
        let mut next = Self::new(node, shares);
        next.operator.restore(state).unwrap();
        for (input, &watermark) in self.watermarks.iter().enumerate() {
            next.operator.watermark(input, watermark, &mut next.reader).unwrap();
        }
        next.feed(&[]);
        assert_eq!(next.reader.rows, [[]; 0]);
        assert_eq!(next.reader.watermark, self.reader.watermark);
        Self { operator: next.operator, ..self }
    }

    /// The rows of all lives.
    pub fn rows(self) -> Vec<Values> {
        assert_eq!(self.reader.watermark, Watermark::END);
        rounded(self.reader.rows)
    }
}

/// A variance's last bits depend on the order of its merges.
pub fn rounded(mut rows: Vec<Values>) -> Vec<Values> {
    for value in rows.iter_mut().flatten() {
        if let Value::Float(value) = value {
            *value = f64::from(*value as f32);
        }
    }
    rows
}

/// The shares of a node, which take turns on one thread.
struct Shares(Vec<Partition>);

impl Operator for Shares {
    fn rows(&mut self, input: usize, batch: Arc<RowBatch>, out: &mut dyn Downstream) -> Result<()> {
        self.0.iter_mut().try_for_each(|share| share.rows(input, &batch, out))
    }

    fn watermark(&mut self, input: usize, to: Watermark, out: &mut dyn Downstream) -> Result<()> {
        let (last, others) = self.0.split_last_mut().unwrap();
        for share in others {
            share.operator().watermark(input, to, &mut RowsAlone(out))?;
        }
        last.operator().watermark(input, to, out)
    }

    fn settle(&mut self, out: &mut dyn Downstream) -> Result<()> {
        self.0.iter_mut().try_for_each(|share| share.operator().settle(out))
    }

    fn save(&mut self) -> Result<Stored> {
        Ok(Partition::save_all(&mut self.0))
    }

    fn restore(&mut self, state: &Stored) -> Result<()> {
        self.0.iter_mut().try_for_each(|share| share.restore(state))
    }
}

struct RowsAlone<'a>(&'a mut dyn Downstream);

impl Downstream for RowsAlone<'_> {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        self.0.rows(batch)
    }

    fn watermark(&mut self, _: Watermark) -> Result<()> {
        Ok(())
    }
}
