//! Stops, starts, moves and drops queries.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use symbiote_connect::Overseer;

use super::devices::Named;
use super::{Core, Service};
use crate::query::{Halt, Launch, Query};
use crate::stream::Hold;
use crate::{Error, ErrorKind, Offload, QueryState, QueryStatus, Restart, Result, lock, name};

impl Service {
    /// Stops a query with a checkpoint, unless it is not running.
    pub fn stop(&self, name: &str) -> Result<QueryStatus> {
        let query = self.0.open_catalog()?.query(name)?.clone();
        self.0.halt(&query, Halt::Stop)?;
        query.stay()?;
        Ok(query.status())
    }

    /// Starts a stopped or failed query from its checkpoint. A running one moves, if that is asked.
    pub fn start(&self, name: &str, restart: &Restart) -> Result<QueryStatus> {
        let (core, catalog) = (&self.0, self.0.open_catalog()?);
        let query = catalog.query(name)?;
        let (script, before) = (&query.parts()?.script, query.status());
        let device = match &restart.device {
            Some(name) => core.devices.choose(Some(name), &catalog)?,
            None => core.device_of(query)?,
        };
        let (offload, holds) = (restart.offload.unwrap_or(before.offload), query.hold_streams());
        if restart.offload.is_some() {
            query.spread(|spread| spread.offload = restart.offload);
        }
        if before.state != QueryState::Finished {
            catalog.check_outputs(script, &query.name)?;
        }
        if before.state == QueryState::Running {
            // After a failover, naming the same device is how to go back to it.
            let goes_back = restart.device.is_some() && before.failover.is_some();
            let moves = goes_back || device.0 != before.device || offload != before.offload;
            if !moves && !query.is_halting() {
                return Ok(before);
            }
            core.halt(query, Halt::Suspend)?;
        }
        answer(&core.launch(query, device, offload, holds)?, core.deadline()).unwrap_or_else(
            || {
                let what =
                    format!("`{}` did not start within {:?}", query.name, core.config.patience);
                Err(Error::with_help(
                    ErrorKind::Unavailable,
                    what,
                    "it is still trying; look later",
                ))
            },
        )?;
        // A fragment that is refused shows as the query's failure.
        let _ = core.await_nodes(query);
        Ok(query.status())
    }

    /// Stops a query, and deletes its checkpoints and results. The files that it wrote stay.
    pub fn drop_query(&self, name: &str) -> Result<()> {
        let query = self.0.open_catalog()?.query(name)?.clone();
        self.0.halt(&query, Halt::Stop)?;
        let _changing = lock(&self.0.changing);
        query.discard(&*self.0.folder()?)?;
        self.0.change(|catalog| drop(catalog.queries.remove(&name::key(name))));
        tracing::info!(query = query.name, "query dropped");
        Ok(())
    }
}

impl Core {
    /// Starts, side by side, all queries that were running. One that cannot start shows as failed.
    pub(super) fn resume(&self) -> Result<()> {
        let (catalog, mut starting) = (self.catalog(), Vec::new());
        for query in catalog.queries.values() {
            if let (QueryState::Running, _, offload) = query.standing() {
                let device = self.device_of(query)?;
                starting.push(self.launch(query, device, offload, query.hold_streams())?);
            }
        }
        let deadline = self.deadline();
        starting.iter().for_each(|start| drop(answer(start, deadline)));
        Ok(())
    }

    pub(super) fn launch(
        &self,
        query: &Arc<Query>,
        (device_name, device): &Named,
        offload: Offload,
        holds: Vec<Hold>,
    ) -> Result<Receiver<Result<()>>> {
        query.launch(Launch {
            device_name: device_name.clone(),
            device: device.clone(),
            offload,
            policy: self.policy.clone(),
            state_bytes: self.config.limits.state_bytes,
            checkpoint_every: self.config.checkpoint_every,
            holds,
            _folder: self.folder()?,
        })
    }

    pub(super) fn halt(&self, query: &Query, halt: Halt) -> Result<()> {
        query.ask(halt);
        if query.ends_by(self.deadline()) {
            return Ok(());
        }
        // Nobody will be there to start it again.
        query.ask(Halt::Stop);
        self.check_stopped(&[query], "it stops as soon as it can; look later")
    }

    /// The device on which a query last ran, or another if the service no longer has that.
    fn device_of(&self, query: &Query) -> Result<&Named> {
        let (catalog, (_, old, _)) = (self.catalog(), query.standing());
        self.devices.choose(Some(&old), &catalog).or_else(|_| {
            let device @ (new, _) = self.devices.choose(None, &catalog)?;
            query.warn(&format!("the service has no device `{old}`, so the query goes to `{new}`"));
            Ok(device)
        })
    }
}

/// How a start has gone, if that is known by the deadline.
pub(super) fn answer(start: &Receiver<Result<()>>, deadline: Instant) -> Option<Result<()>> {
    start.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
}
