//! A run that is one process of a cluster.

use std::ops::ControlFlow;

use symbiote_cluster::{Terms, Worker};
use symbiote_connect::Sink;
use symbiote_engine::{Membership, Surroundings};
use symbiote_fragment::{check_divisible, divide};
use symbiote_model::plan::Plan;
use symbiote_offload::place;

use super::Batches;
use crate::cluster::check_processes;
use crate::query::fitted;
use crate::{Cluster, Device, Error, Progress, Query, Result, Run, Statistics};

impl Run<'_> {
    /// Shares the query with the other processes of a cluster, and waits a minute for them to join.
    ///
    /// Only the leader's [`state`](Self::state) and [`rejects`](Self::rejects) count, and only it
    /// gives rows. Its statistics are those of all. If any process fails or is lost, all fail. A
    /// checkpoint suits any number of processes.
    pub fn cluster(mut self, cluster: Cluster) -> Self {
        self.cluster = Some(cluster).filter(|cluster| cluster.processes() > 1);
        self
    }

    pub(super) fn pour_among(
        mut self,
        cluster: Cluster,
        sink: &mut dyn Sink,
    ) -> Result<Statistics> {
        let leads = cluster.leads();
        if !leads {
            (self.state, self.rejects, self.rejects_file) = (None, None, None);
        }
        let recovery = if leads { self.recovery()? } else { None };
        divisible(&self.query.plan)?;
        let (keeps_rejects, batch_rows) = (self.keeps_rejects(), self.settings.batch_rows);
        let own = Terms { keeps_rejects, is_live: self.query.is_live(), batch_rows };
        fitted(&self.query.plan)?;

        let mut goes_on = |warning: Option<&str>| {
            warning.into_iter().for_each(&mut self.warn);
            match (self.goes_on)(Progress { rows: 0, share: None }) {
                ControlFlow::Continue(()) => Ok(()),
                ControlFlow::Break(()) => Err(symbiote_model::Error::Stopped),
            }
        };
        let met = cluster.meet((&self.query.essence()?, own), &mut goes_on);
        let (meeting, _children) = met.map_err(Error::running)?;
        let (Terms { keeps_rejects, is_live, .. }, share) = (meeting.terms(), meeting.share());
        let division = divide(&self.plan_for(keeps_rejects)?, share.count, is_live);
        let mut worker =
            Worker::start(meeting, &division.plan, self.settings).map_err(Error::running)?;

        let plans = [&division.plan_of(share.index), &division.plan];
        let placement = self.device.place_like(plans, self.offload, &mut self.warn);
        let membership =
            Membership { peers: &mut worker, division: &division, is_live, keeps_rejects };
        let around = Surroundings { recovery, membership: Some(membership), ..Default::default() };
        let mut nowhere = Batches(|_: &_| ControlFlow::Continue(()));
        let (ran, statistics) =
            self.drive(placement, if leads { sink } else { &mut nowhere }, around);
        if let Err(failure) = &ran {
            worker.fail(failure);
        }
        super::pour::outcome(ran, statistics)
    }
}

impl Query {
    /// As [`explain`](Self::explain), for a cluster of so many processes, each with such a device.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`](crate::ErrorKind::Usage) if a cluster cannot run the query.
    pub fn explain_cluster(&self, device: &Device, processes: usize) -> Result<String> {
        check_processes(processes)?;
        if processes == 1 {
            return Ok(self.explain(device));
        }
        divisible(&self.plan)?;
        let division = divide(&fitted(&self.plan)?, processes, self.is_live());
        let mut text = place(&division.plan, device.accelerator_for(&division.plan)).to_string();
        text.truncate(text.trim_end().len());
        text.push('\n');
        for (table, reader) in division.plan.scanned().zip(division.readers()) {
            text += &match reader {
                Some(process) => format!("\nProcess {process} reads {}.", table.name),
                None => format!("\nEach process reads its files or partitions of {}.", table.name),
            };
        }
        Ok(text)
    }
}

fn divisible(plan: &Plan) -> Result<()> {
    check_divisible(plan).map_err(|what| Error::usage(what, "run this query in one process"))
}
