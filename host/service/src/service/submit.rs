//! Takes a script: all of its streams and its query, or none of them.

use std::sync::Arc;

use symbiote_sql::Declaration;

use super::control::answer;
use super::review::{Admitted, Reviewed};
use super::{Catalog, Core, Service};
use crate::folder::{Folder, Kind};
use crate::query::{Document, Halt, Parts, Query};
use crate::stream::Stream;
use crate::{
    ColumnStatus, Error, ErrorKind, Explanation, Result, Submission, Submitted, Visibility, lock,
    name,
};

impl Service {
    /// Declares a script's streams and starts its query. If it is refused, nothing has changed.
    pub fn submit(&self, submission: &Submission) -> Result<Submitted> {
        self.take(submission, true)
    }

    /// The same for a script that may only declare.
    pub fn declare(&self, sql: &str) -> Result<Submitted> {
        self.take(&Submission { sql: sql.into(), ..Submission::default() }, false)
    }

    fn take(&self, submission: &Submission, may_run: bool) -> Result<Submitted> {
        let (core, _changing) = (&self.0, lock(&self.0.changing));
        let (folder, mut catalog) = (core.folder()?, Catalog::clone(&core.catalog()));
        let Reviewed { streams, script } = core.review(&submission.sql, &catalog)?;
        if script.is_some() && !may_run {
            return Err(Error::with_help(
                ErrorKind::BadQuery,
                "the script has a query",
                "submit it",
            ));
        }
        let new = core.admit_streams(&streams, &catalog)?;
        let admitted = script.map(|it| core.admit_query(submission, it, &catalog)).transpose()?;

        let mut entries: Vec<_> = new.iter().map(|it| (Kind::Stream, &*it.table.name)).collect();
        entries.extend(admitted.iter().map(|it| (Kind::Query, &*it.name)));
        let creation = folder.create(&entries)?;
        for Declaration { table, statement } in &new {
            let path = folder.path(Kind::Stream, &table.name);
            let stream = Stream::create(&path, statement, &core.config)?;
            catalog.streams.insert(name::key(&table.name), Ok(stream));
        }
        let query =
            admitted.map(|it| core.create(submission, it, &folder, &catalog)).transpose()?;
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

    /// What a script would do. It changes nothing.
    pub fn explain(&self, submission: &Submission) -> Result<Explanation> {
        let (core, catalog) = (&self.0, self.0.open_catalog()?);
        let script = core.review(&submission.sql, &catalog)?.script.ok_or_else(|| {
            let help = "end it with the query to explain";
            Error::with_help(ErrorKind::BadQuery, "the script has no SELECT", help)
        })?;
        let (name, device) = core.devices.choose(submission.device.as_deref(), &catalog)?;
        let offload = submission.offload.unwrap_or(device.usual_offload());
        let plan = device.explain(&script.cleared(&core.policy)?, offload);
        Ok(Explanation {
            device: name.clone(),
            columns: ColumnStatus::all(script.schema()),
            plan,
            fragments: Vec::new(),
            links: Vec::new(),
        })
    }
}

impl Core {
    /// Stores a new query and starts it. One that is slow to start is taken, and may yet fail.
    fn create(
        &self,
        &Submission { ref sql, offload, from, .. }: &Submission,
        Admitted { name, script, device }: Admitted,
        folder: &Folder,
        catalog: &Catalog,
    ) -> Result<Arc<Query>> {
        let (path, streams) = (folder.path(Kind::Query, &name), catalog.streams_of(&script)?);
        let early: Vec<_> = streams.values().map(|stream| stream.hold_all(None)).collect();
        let offload = offload.unwrap_or(device.1.usual_offload());
        let mut document = Document { name, sql: sql.clone(), offload, ..Document::default() };
        document.device.clone_from(&device.0);
        for (key, stream) in &streams {
            document.starts.insert(key.clone(), stream.log.offset(from, Visibility::Committed)?);
        }
        document.create(&path)?;
        let result_bytes = self.config.limits.result_bytes;
        let parts = Parts::open((&path, &document), script, streams, result_bytes)?;
        let query = Query::new(path, document, Ok(parts));
        let holds = query.hold_streams();
        drop(early);
        answer(&self.launch(&query, device, offload, holds)?, self.deadline()).transpose()?;
        Ok(query)
    }
}
