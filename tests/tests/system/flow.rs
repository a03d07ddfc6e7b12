//! Runs the stages of a placement by hand, so that a test sets each cut, and no clock does.

use std::sync::Arc;

use symbiote_model::plan::{Cut, Op, Plan};
use symbiote_model::{Downstream, Operator, Result, RowBatch, Watermark};
use symbiote_offload::{Accelerator, Site, UsageMeter, place};

const BATCH_ROWS: usize = 100;

/// The stages that it reads, and its operator.
type Stage = (Vec<usize>, Option<Box<dyn Operator>>);

pub struct Flow {
    /// A scan and its watermark have no operator, and hand on what they are given.
    stages: Vec<Stage>,
    /// The stage of each scan, in the plan's order.
    scans: Vec<usize>,
    /// The stage and the input of the shed on each scan.
    sheds: Vec<(usize, usize)>,
    pub explained: String,
    pub meter: UsageMeter,
    pub results: Vec<String>,
}

#[derive(Clone)]
pub enum Event {
    Rows(Arc<RowBatch>),
    Watermark(Watermark),
}

struct Events(Vec<Event>);

impl Downstream for Events {
    fn rows(&mut self, batch: Arc<RowBatch>) -> Result<()> {
        self.0.push(Event::Rows(batch));
        Ok(())
    }

    fn watermark(&mut self, watermark: Watermark) -> Result<()> {
        self.0.push(Event::Watermark(watermark));
        Ok(())
    }
}

impl Flow {
    pub fn new(plan: &Plan, accelerator: Option<&Accelerator>) -> Self {
        let placement = place(plan, accelerator);
        let (explained, meter) = (placement.to_string(), placement.meter);
        let (mut stages, mut scans, mut sheds) = (Vec::new(), Vec::new(), Vec::new());
        for (index, stage) in placement.stages.into_iter().enumerate() {
            let has_shed = |&input: &usize| match &stage.site {
                Site::Host { node, .. } => matches!(node.op, Op::Shed(_)),
                Site::Device(superbox) => superbox.shed(input).is_some(),
            };
            sheds.extend((0..stage.inputs.len()).filter(has_shed).map(|input| (index, input)));
            scans.extend(stage.inputs.is_empty().then_some(index));
            let operator = match stage.site {
                Site::Host { node, .. } => symbiote_operators::build(&node, BATCH_ROWS),
                Site::Device(superbox) => Some(superbox.start(BATCH_ROWS)),
            };
            stages.push((stage.inputs, operator));
        }
        let scan_of = |&(stage, input): &(usize, usize)| {
            let inputs = |&stage: &usize| stages[stage].0.first().copied();
            std::iter::successors(Some(stages[stage].0[input]), inputs).last()
        };
        sheds.sort_by_key(scan_of);
        Self { stages, scans, sheds, explained, meter, results: Vec::new() }
    }

    pub fn give(&mut self, scan: usize, event: Event) -> Result<()> {
        self.hand_on(self.scans[scan], &event)
    }

    pub fn cut(&mut self, scan: usize, cut: Cut) -> Result<()> {
        let (stage, input) = self.sheds[scan];
        self.call(stage, |operator, out| operator.cut(input, cut, out))
    }

    pub fn settle(&mut self) -> Result<()> {
        (0..self.stages.len()).try_for_each(|stage| self.call(stage, |it, out| it.settle(out)))
    }

    /// For each scan.
    pub fn rows_shed(&self) -> Vec<u64> {
        let of = |&(stage, input): &(usize, usize)| {
            Some(self.stages[stage].1.as_ref()?.rows_shed(input))
        };
        self.sheds.iter().filter_map(of).collect()
    }

    fn call(
        &mut self,
        stage: usize,
        call: impl FnOnce(&mut dyn Operator, &mut dyn Downstream) -> Result<()>,
    ) -> Result<()> {
        let mut events = Events(Vec::new());
        if let Some(operator) = &mut self.stages[stage].1 {
            call(&mut **operator, &mut events)?;
        }
        events.0.iter().try_for_each(|event| self.hand_on(stage, event))
    }

    fn hand_on(&mut self, from: usize, event: &Event) -> Result<()> {
        if let (true, Event::Rows(batch)) = (from + 1 == self.stages.len(), event) {
            let columns = || 0..batch.schema().width();
            let rows =
                batch.rows().map(|row| columns().map(|it| row.value(it)).collect::<Vec<_>>());
            self.results.extend(rows.map(|row| format!("{row:?}")));
        }
        for stage in from + 1..self.stages.len() {
            for input in 0..self.stages[stage].0.len() {
                match (&self.stages[stage], event.clone()) {
                    ((inputs, _), _) if inputs[input] != from => {}
                    ((_, None), _) => self.hand_on(stage, event)?,
                    (_, Event::Rows(rows)) => {
                        self.call(stage, |it, out| it.rows(input, rows, out))?
                    }
                    (_, Event::Watermark(at)) => {
                        self.call(stage, |it, out| it.watermark(input, at, out))?
                    }
                }
            }
        }
        Ok(())
    }
}
