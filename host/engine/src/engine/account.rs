//! What a running query tells of itself.

use super::Engine;
use crate::graph::StageCounts;
use crate::inlet::Inlet;
use crate::team::{Part, Standing, Team};
use crate::{Front, Progress, Report, WorkerReport};

impl Engine<'_> {
    /// How much of its input it has read.
    pub fn progress(&self) -> Progress {
        self.exits.ledger.progress()
    }

    /// The bytes that this run has read of files whose size is known.
    pub fn file_bytes(&self) -> u64 {
        self.exits.ledger.file_bytes()
    }

    /// The counts so far. They stand after a failure too.
    pub fn report(&self) -> Report {
        let front = |(source, inlet): (usize, &Inlet)| Front {
            watermark: self.pipeline.watermarks[source],
            backlog: inlet.backlog(),
            has_timed_out: inlet.has_timed_out(),
            video: inlet.video(),
        };
        let checkpointer = self.checkpointer.as_ref();
        Report {
            sources: self.exits.ledger.counts(),
            fronts: self.pipeline.inlets.iter().enumerate().map(front).collect(),
            rows_out: self.exits.outlets.rows_out(),
            sinks: self.exits.outlets.written(),
            usage: self.meter.read(),
            checkpoints: checkpointer
                .map(|checkpointer| checkpointer.cadence.counts)
                .unwrap_or_default(),
            punctuality: self.keeper.report(&self.pipeline.graph, self.settings.batch_rows),
            workers: self.exits.team.iter().flat_map(|team| self.workers(team)).collect(),
            failover: checkpointer
                .and_then(|checkpointer| Some(checkpointer.failover.as_ref()?.cause.clone())),
        }
    }

    fn workers(&self, team: &Team) -> Vec<WorkerReport> {
        let rows = |it: &Standing| it.summaries.iter().map(|it| it.tally.counts.rows).sum();
        let report = |(standing, part): (&Option<Standing>, &Option<Part>)| match standing {
            None => WorkerReport {
                rows: self.exits.ledger.rows_of_run(),
                usage: self.meter.read(),
                traffic: team.peers.traffic(),
            },
            Some(standing) => WorkerReport {
                rows: rows(standing),
                usage: part.as_ref().map(|it| it.usage.clone()).unwrap_or_default(),
                traffic: part.as_ref().map(|it| it.traffic).unwrap_or_default(),
            },
        };
        team.standings.iter().zip(&team.parts).filter(|_| team.leads()).map(report).collect()
    }

    /// What each stage has done so far.
    pub fn stage_counts(&self) -> Vec<StageCounts> {
        self.pipeline.graph.counts()
    }
}
