//! Takes a script: all of its streams and its query, or none of them.

use std::sync::Arc;
use std::time::Instant;

use symbiote_model::Clock;
use symbiote_realtime::SystemClock;
use symbiote_sql::Declaration;

use super::control::answer;
use super::review::{Admitted, Reviewed};
use super::{Catalog, Core, Service};
use crate::folder::{Folder, Kind};
use crate::node::{Order, is_camera};
use crate::query::{Document, Ends, Halt, Parts, Query, Spread};
use crate::stream::Stream;
use crate::{Error, ErrorKind, Result, Start, Submission, Submitted, Visibility, lock, name};

impl Service {
    /// Declares a script's streams and starts its query. If it is refused, nothing has changed.
    pub fn submit(&self, submission: &Submission) -> Result<Submitted> {
        let before = self.0.catalog();
        let mut submitted = self.take(submission, None, true)?;
        let Some(status) = submitted.query.as_mut().filter(|it| !it.fragments.is_empty()) else {
            return Ok(submitted);
        };
        let query = self.0.catalog().query(&status.name)?.clone();
        if let Err(refusal) = self.0.await_nodes(&query) {
            self.drop_query(&query.name)?;
            let new = submitted.streams.iter().filter(|it| before.stream(&it.name).is_err());
            // One that another query has come to read stays.
            new.for_each(|stream| drop(self.drop_stream(&stream.name)));
            return Err(refusal);
        }
        *status = query.status();
        Ok(submitted)
    }

    /// The same for a script that may only declare.
    pub fn declare(&self, sql: &str) -> Result<Submitted> {
        self.take(&Submission { sql: sql.into(), ..Submission::default() }, None, false)
    }

    /// The same for a fragment of a server's query.
    pub(super) fn take_order(&self, order: &Order) -> Result<()> {
        self.take(&order.submission(), Some(order), true).map(drop)
    }

    fn take(
        &self,
        submission: &Submission,
        order: Option<&Order>,
        may_run: bool,
    ) -> Result<Submitted> {
        let (core, _changing) = (&self.0, lock(&self.0.changing));
        let (folder, mut catalog) = (core.folder()?, Catalog::clone(&core.catalog()));
        let Reviewed { streams, script } = core.review(submission, order, &catalog)?;
        if script.is_some() && !may_run {
            return Err(Error::with_help(
                ErrorKind::BadQuery,
                "the script has a query",
                "submit it",
            ));
        }
        let new = core.admit_streams(&streams, &catalog)?;
        let admitted = script.map(|it| core.admit_query(submission, it, &catalog)).transpose()?;
        admitted.iter().try_for_each(|it| it.script.cleared(&core.policy).map(drop))?;

        let mut entries: Vec<_> = new.iter().map(|it| (Kind::Stream, &*it.table.name)).collect();
        entries.extend(admitted.iter().map(|it| (Kind::Query, &*it.name)));
        let creation = folder.create(&entries)?;
        for Declaration { table, statement } in &new {
            let path = folder.path(Kind::Stream, &table.name);
            let stream = Stream::create(&path, statement, &core.config)?;
            catalog.streams.insert(name::key(&table.name), Ok(stream));
        }
        let query = admitted
            .map(|it| core.create((submission, order), it, &folder, &catalog))
            .transpose()?;
        if let Err(error) = creation.commit() {
            query.iter().try_for_each(|query| core.halt(query, Halt::Stop))?;
            return Err(error);
        }

        new.iter().for_each(|it| tracing::info!(stream = it.table.name, "stream declared"));
        catalog.queries.extend(query.iter().map(|query| (name::key(&query.name), query.clone())));
        core.change(|current| current.clone_from(&catalog));
        let streams = streams.iter().map(|it| catalog.stream_status(&it.table.name));
        let streams = streams.collect::<Result<_>>()?;
        Ok(Submitted { query: query.map(|query| query.status()), streams })
    }
}

impl Core {
    /// Waits for a query's nodes to start its fragments, and fails if one refuses.
    pub(super) fn await_nodes(&self, query: &Query) -> Result<()> {
        query.await_start(self.network(), Instant::now() + self.node_patience())
    }

    /// Stores a new query and starts it. One that is slow to start is taken, and may yet fail.
    fn create(
        &self,
        (submission, order): (&Submission, Option<&Order>),
        Admitted { name, script, device }: Admitted,
        folder: &Folder,
        catalog: &Catalog,
    ) -> Result<Arc<Query>> {
        let &Submission { ref sql, offload, from, .. } = submission;
        let (path, streams) = (folder.path(Kind::Query, &name), catalog.streams_of(&script)?);
        let early: Vec<_> = streams.values().map(|stream| stream.hold_all(None)).collect();
        let offload = offload.unwrap_or(device.1.usual_offload());
        let mut document = Document { name, sql: sql.clone(), offload, ..Document::default() };
        document.device.clone_from(&device.0);
        document.bindings =
            script.borrowed().filter(|it| catalog.bindings.contains_key(it)).collect();
        document.pins.clone_from(&submission.pins);
        for (key, stream) in &streams {
            document.starts.insert(key.clone(), stream.log.offset(from, Visibility::Committed)?);
        }
        if from == Start::Now {
            document.violations_since = SystemClock.now().0;
        }
        let camera = self.premises.camera.as_ref().filter(|_| script.inputs().any(is_camera));
        document.outset = camera.map(|camera| camera.outset(from)).transpose()?;
        if let Some(cut) = script.cut() {
            document.spread = Some(Spread {
                id: order.map_or_else(name::random, |order| Ok(order.query_id.clone()))?,
                server: order.map(|order| order.server.clone()).unwrap_or_default(),
                node: order.and(self.config.site()),
                pins: submission.pins.clone(),
                fingerprint: cut.fingerprint(),
                offload: submission.offload,
                attempt: order.map_or(0, |order| order.attempt),
                from,
                ..Spread::default()
            });
        }
        document.create(&path)?;
        Ends::create(&path, &script)?;
        let parts = Parts::open((&path, &document), script, streams, &self.premises)?;
        let query = Query::new(path, document, Ok(parts));
        let holds = query.hold_streams();
        drop(early);
        answer(&self.launch(&query, device, offload, holds)?, self.deadline()).transpose()?;
        Ok(query)
    }
}
