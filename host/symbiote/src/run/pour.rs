//! Checks a run's options, and has an engine pour its results into a sink.

use std::io::Write;

use symbiote_connect::Sink;
use symbiote_engine::{Engine, Outputs, Surroundings};
use symbiote_model::plan::Plan;
use symbiote_offload::Placement;

use crate::query::fitted;
use crate::{Error, Progress, Result, Run, Statistics};

const MAX_BATCH_ROWS: usize = 1 << 20;
const MAX_THREADS: usize = 256;

impl Run<'_> {
    pub(super) fn keeps_rejects(&self) -> bool {
        self.rejects.is_some() || self.rejects_file.is_some()
    }

    pub(super) fn plan_for(&self, keeps_rejects: bool) -> Result<Plan> {
        if keeps_rejects { fitted(&self.query.whole_plan()?) } else { fitted(&self.query.plan) }
    }

    pub(super) fn pour(mut self, sink: &mut dyn Sink) -> Result<Statistics> {
        check_batch_rows(self.settings.batch_rows)?;
        if !(1..=MAX_THREADS).contains(&self.settings.threads) {
            let what = format!("a query cannot run on {} threads", self.settings.threads);
            return Err(Error::usage(what, &format!("choose from 1 to {MAX_THREADS}")));
        }
        self.query.check_outputs(&[])?;
        #[cfg(feature = "cluster")]
        if let Some(cluster) = self.cluster.take() {
            return self.pour_among(cluster, sink);
        }
        let (recovery, plan) = (self.recovery()?, self.plan_for(self.keeps_rejects())?);
        self.natives.check(&plan)?;
        let placement = self.device.place(&plan, self.offload, &mut self.warn);
        let around = Surroundings { recovery, ..Surroundings::default() };
        let (ran, statistics) = self.drive(placement, sink, around);
        outcome(ran, statistics)
    }

    /// Runs an engine to its end. There are statistics if it has started.
    pub(super) fn drive<'r>(
        &'r mut self,
        placement: Placement,
        sink: &'r mut dyn Sink,
        around: Surroundings<'r>,
    ) -> (symbiote_model::Result<()>, Option<Statistics>) {
        let outputs = Outputs {
            sink,
            rejects: self.rejects.as_mut().map(|writer| writer as &mut dyn Write),
            warn: &mut self.warn,
        };
        let around = Surroundings { natives: Some(&self.natives), ..around };
        let mut engine = match Engine::start_with(placement, self.settings, outputs, around) {
            Ok(engine) => engine,
            Err(failure) => return (Err(failure), None),
        };
        let ran = engine.run_while(&mut |engine| {
            let symbiote_engine::Progress { rows, share } = engine.progress();
            (self.goes_on)(Progress { rows, share })
        });
        (ran, Some(Statistics::new(engine.report(), self.device)))
    }
}

pub(super) fn outcome(
    ran: symbiote_model::Result<()>,
    statistics: Option<Statistics>,
) -> Result<Statistics> {
    match ran {
        Ok(()) => Ok(statistics.expect("what has run has started")),
        Err(failure) => Err(Error::running(failure).after(statistics)),
    }
}

pub(crate) fn check_batch_rows(rows: usize) -> Result<()> {
    if (1..=MAX_BATCH_ROWS).contains(&rows) {
        return Ok(());
    }
    Err(Error::usage(
        format!("a batch cannot hold {rows} rows"),
        &format!("choose from 1 to {MAX_BATCH_ROWS}"),
    ))
}
