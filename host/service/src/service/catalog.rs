//! The streams, bindings and queries that there are.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use symbiote_sql::Declaration;

use crate::binding::Binding;
use crate::folder::{Folder, Kind};
use crate::query::{Document, Parts, Premises, Query, Spread};
use crate::script::{self, Script, Seat};
use crate::stream::Stream;
use crate::{Config, Error, ErrorKind, LogStatus, QueryState, Result, StreamStatus, name};

/// All are by the keys of their names.
#[derive(Clone, Default)]
pub struct Catalog {
    /// Each stream, or how it is damaged.
    pub streams: BTreeMap<String, Result<Arc<Stream>>>,
    /// The same for bindings, none of which has a stream's name.
    pub bindings: BTreeMap<String, Result<Arc<Binding>>>,
    pub queries: BTreeMap<String, Arc<Query>>,
}

impl Catalog {
    /// Reads all that is stored. What is damaged is kept as it is, and shown as failed.
    pub fn load(folder: &Folder, config: &Config, premises: &Premises) -> Result<Self> {
        let mut catalog = Self::default();
        for key in folder.names(Kind::Stream)? {
            let stream = Stream::open(&folder.path(Kind::Stream, &key), config);
            if let Err(error) = &stream {
                tracing::error!(stream = key, %error, "stream is damaged");
            }
            catalog.streams.insert(key, stream);
        }
        for key in folder.names(Kind::Binding)? {
            let binding = Binding::open(&folder.path(Kind::Binding, &key));
            if let Err(error) = &binding {
                tracing::error!(binding = key, %error, "binding is damaged");
            }
            catalog.bindings.insert(key, binding);
        }
        for key in folder.names(Kind::Query)? {
            let path = folder.path(Kind::Query, &key);
            let stored = Document::load(&path);
            let parts = stored.clone().and_then(|it| catalog.parts(&path, &it, config, premises));
            if let Err(error) = &parts {
                tracing::error!(query = key, %error, "query is damaged");
            }
            let document = stored.unwrap_or(Document { name: key.clone(), ..Document::default() });
            catalog.queries.insert(key, Query::new(path, document, parts));
        }
        Ok(catalog)
    }

    pub fn query(&self, name: &str) -> Result<&Arc<Query>> {
        let known = self.queries.values().map(|query| &*query.name);
        let key = name::key(name);
        let other = self.table_kind(&key);
        self.queries.get(&key).ok_or_else(|| name::unknown(name, "query", other, known))
    }

    pub fn stream(&self, name: &str) -> Result<&Arc<Stream>> {
        self.entry(name)?.as_ref().map_err(Error::clone)
    }

    /// The tables that a script may name without declaring them.
    pub fn tables(&self) -> Vec<Declaration> {
        let bound = self.bindings.values().flatten().map(|binding| binding.declaration.clone());
        self.streams.values().flatten().map(|stream| stream.declaration()).chain(bound).collect()
    }

    /// Whether a key is a stream's or a binding's, in a word.
    pub fn table_kind(&self, key: &str) -> Option<&'static str> {
        let stream = self.streams.contains_key(key).then_some("stream");
        stream.or(self.bindings.contains_key(key).then_some("binding"))
    }

    /// The streams that a script reads.
    pub fn streams_of(&self, script: &Script) -> Result<BTreeMap<String, Arc<Stream>>> {
        script.streams().map(|it| Ok((name::key(it), self.stream(it)?.clone()))).collect()
    }

    pub fn stream_status(&self, name: &str) -> Result<StreamStatus> {
        let key = name::key(name);
        let readers = self.queries.values().filter(|query| query.reads(&key));
        let queries = readers.map(|query| query.name.clone()).collect();
        Ok(match self.entry(name)? {
            Ok(stream) => stream.status(queries),
            Err(error) => StreamStatus {
                name: key,
                error: Some(error.message.clone()),
                sql: String::new(),
                columns: Vec::new(),
                log: LogStatus::default(),
                pushes: 0,
                malformed: 0,
                waited_seconds: 0.0,
                queries,
            },
        })
    }

    /// Refuses a script that writes a file to which another query may still write.
    pub fn check_outputs(&self, script: &Script, name: &str) -> Result<()> {
        self.check_files("written", |other, theirs| {
            script.shared_output(theirs).filter(|_| other.name != name)
        })
    }

    /// Refuses a new script that would replace a file which another query may still read.
    pub fn check_unread(&self, script: &Script) -> Result<()> {
        self.check_files("read", |_, theirs| script.output_read_by(theirs))
    }

    fn check_files<'a>(
        &self,
        how: &str,
        clash: impl Fn(&Query, &Script) -> Option<&'a Path>,
    ) -> Result<()> {
        for other in self.queries.values() {
            let shared = other.parts().ok().and_then(|parts| clash(other, &parts.script));
            if let Some(path) = shared.filter(|_| other.standing().0 != QueryState::Finished) {
                let what = format!("{} is {how} by `{}`", path.display(), other.name);
                let help = "name another file, or drop that query";
                return Err(Error::with_help(ErrorKind::Conflict, what, help));
            }
        }
        Ok(())
    }

    fn entry(&self, name: &str) -> Result<&Result<Arc<Stream>>> {
        let known = self.streams.keys().map(String::as_str);
        let key = name::key(name);
        let other = self.table_kind(&key).or(self.queries.contains_key(&key).then_some("query"));
        self.streams.get(&key).ok_or_else(|| name::unknown(name, "stream", other, known))
    }

    fn parts(
        &self,
        path: &Path,
        document @ Document { sql, starts, bindings, .. }: &Document,
        config: &Config,
        premises: &Premises,
    ) -> Result<Parts> {
        // The planner would say of a damaged stream or binding only that it knows no such table.
        starts.keys().try_for_each(|key| self.stream(key).map(drop))?;
        let mut bound = bindings.iter().filter_map(|key| self.bindings.get(key));
        bound.try_for_each(|binding| binding.clone().map(drop))?;
        let Spread { node: ordered, pins, fingerprint, .. } =
            document.spread.clone().unwrap_or_default();
        let (is_ordered, node) = (ordered.is_some(), ordered.or(config.site()));
        let seat = Seat { node: node.as_deref(), is_ordered, pins: &pins };
        let script = Script::new(sql, &script::declarations(sql)?, &self.tables(), seat)?;
        let script = script.ok_or_else(|| Error::damaged(path, "it holds no query"))?;
        script.check_cut(&fingerprint, "drop the query, and submit it anew")?;
        let streams = self.streams_of(&script)?;
        if !streams.keys().eq(starts.keys()) {
            return Err(Error::damaged(path, "it does not say where its streams start"));
        }
        Parts::open((path, document), script, streams, premises)
    }
}
