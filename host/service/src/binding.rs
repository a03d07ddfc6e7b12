//! A binding: a stored name for a node's camera, or for one of its streams.
//!
//! It is only a `CREATE TABLE` that scripts need not repeat, so queries are cut as for any other.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_sql::{Declaration, written_name};

use crate::script::stored_declaration;
use crate::{ColumnStatus, NodeFacts, Result, disk};

const DOCUMENT: &str = "binding";

/// The sources of a camera, each with its `'rows'`.
const OF_CAMERAS: [(&str, &str); 2] = [("camera", "vehicles"), ("camera-events", "events")];
const STREAM_PREFIX: &str = "stream:";

/// What a client asks to have bound.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BindingRequest {
    /// What scripts are to call it.
    pub name: String,
    /// The node's name.
    pub node: String,
    /// One of that node's [`sources`](crate::NodeStatus::sources).
    pub source: String,
}

/// A binding. This serializes to an HTTP reply, so the names stay.
#[derive(Clone, Debug, Default, Serialize)]
pub struct BindingStatus {
    /// What scripts call it.
    pub name: String,
    /// Its node.
    pub node: String,
    /// Which of that node's sources it is.
    pub source: String,
    /// The `CREATE TABLE` that it stands for.
    pub sql: String,
    /// Its columns.
    pub columns: Vec<ColumnStatus>,
    /// The queries that read it.
    pub queries: Vec<String>,
    /// How it is damaged.
    pub error: Option<String>,
}

pub struct Binding {
    pub declaration: Declaration,
    node: String,
    source: String,
}

#[derive(Serialize, Deserialize)]
struct Document {
    node: String,
    source: String,
    /// Its `CREATE TABLE`.
    sql: String,
}

impl Binding {
    /// Fills a new binding's empty folder.
    pub fn create(folder: &Path, request: &BindingRequest, sql: String) -> Result<Arc<Self>> {
        let BindingRequest { node, source, .. } = request.clone();
        disk::save(&folder.join(DOCUMENT), &Document { node, source, sql })?;
        Self::open(folder)
    }

    pub fn open(folder: &Path) -> Result<Arc<Self>> {
        let path = folder.join(DOCUMENT);
        let Document { node, source, sql } = disk::load(&path)?;
        let declaration = stored_declaration(&sql, &path)?;
        Ok(Arc::new(Self { declaration, node, source }))
    }

    pub fn status(&self, queries: Vec<String>) -> BindingStatus {
        let Declaration { table, statement } = &self.declaration;
        BindingStatus {
            name: table.name.clone(),
            node: self.node.clone(),
            source: self.source.clone(),
            sql: statement.clone(),
            columns: ColumnStatus::all(Some(&table.schema)),
            queries,
            error: None,
        }
    }
}

impl BindingRequest {
    /// Its `CREATE TABLE`, if its source is a camera's.
    pub(crate) fn camera_statement(&self) -> Option<String> {
        let (_, rows) = OF_CAMERAS.iter().find(|(source, _)| *source == self.source)?;
        let (name, node) = (written_name(&self.name), &self.node);
        Some(format!(
            "CREATE TABLE {name} WITH ('connector' = 'video', 'node' = '{node}', 'rows' = '{rows}')"
        ))
    }

    /// The node's stream, if its source is one.
    pub(crate) fn stream(&self) -> Option<&str> {
        self.source.strip_prefix(STREAM_PREFIX)
    }
}

/// What can be bound of a node.
pub fn sources(facts: &NodeFacts) -> Vec<String> {
    let camera = facts.camera.iter().flat_map(|_| OF_CAMERAS).map(|(source, _)| source.to_owned());
    camera.chain(facts.streams.iter().map(|it| format!("{STREAM_PREFIX}{it}"))).collect()
}
