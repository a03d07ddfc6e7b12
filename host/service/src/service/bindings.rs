//! Makes, lists and drops bindings.

use super::review::check_room;
use super::{Catalog, Core, Service};
use crate::binding::Binding;
use crate::folder::Kind;
use crate::{BindingRequest, BindingStatus, Error, ErrorKind, NodeStatus, Result, lock, name};

impl Service {
    /// Gives a node's source a name that any later script can read.
    ///
    /// Only the node knows a stream's `CREATE TABLE`, so `ask` is to fetch that from it. It is given
    /// the stream's name, which is safe in a URL.
    pub fn bind(
        &self,
        request: &BindingRequest,
        ask: impl FnOnce(&NodeStatus, &str) -> Result<String>,
    ) -> Result<BindingStatus> {
        let core = &self.0;
        core.admit_binding(&request.name, &*core.open_catalog()?)?;
        let node = self.node(&request.node)?;
        let (name, source) = (request.name.clone(), name::key(&request.source));
        let request = BindingRequest { name, node: node.name.clone(), source };
        let sql = statement(&request, &node, ask)?;

        // Nothing was locked while the node was asked, so the name may have been taken.
        let _changing = lock(&core.changing);
        let (folder, BindingRequest { name, node, source }) = (core.folder()?, &request);
        core.admit_binding(name, &core.catalog())?;
        let creation = folder.create(&[(Kind::Binding, name)])?;
        let binding = Binding::create(&folder.path(Kind::Binding, name), &request, sql)?;
        creation.commit()?;
        core.change(|catalog| drop(catalog.bindings.insert(name::key(name), Ok(binding))));
        tracing::info!(binding = name, node, source, "source bound");
        core.catalog().binding_status(name)
    }

    /// Every binding, in order of their names.
    pub fn bindings(&self) -> Vec<BindingStatus> {
        let catalog = self.0.catalog();
        catalog.bindings.keys().filter_map(|key| catalog.binding_status(key).ok()).collect()
    }

    /// Deletes a binding that no query reads. Its source stays.
    pub fn drop_binding(&self, name: &str) -> Result<()> {
        let _changing = lock(&self.0.changing);
        let folder = self.0.folder()?;
        let BindingStatus { name, queries, .. } = self.0.catalog().binding_status(name)?;
        if !queries.is_empty() {
            let what = format!("binding `{name}` is read by {}", queries.join(", "));
            let help = "drop each query that reads it first";
            return Err(Error::with_help(ErrorKind::Conflict, what, help));
        }
        folder.discard(&folder.path(Kind::Binding, &name))?;
        self.0.change(|catalog| drop(catalog.bindings.remove(&name::key(&name))));
        tracing::info!(binding = name, "binding dropped");
        Ok(())
    }
}

impl Core {
    fn admit_binding(&self, name: &str, catalog: &Catalog) -> Result<()> {
        name::check(name, "binding", ErrorKind::BadInput)?;
        catalog.check_untaken(name)?;
        check_room(catalog.bindings.len(), 1, self.config.limits.bindings, "bindings")
    }
}

impl Catalog {
    /// Refuses a name that a stream or a binding has, as scripts could not tell them apart.
    pub(super) fn check_untaken(&self, name: &str) -> Result<()> {
        let Some(thing) = self.table_kind(&name::key(name)) else { return Ok(()) };
        let what = format!("there is a {thing} `{name}` already");
        let help = format!("choose another name, or drop that {thing}");
        Err(Error::with_help(ErrorKind::Conflict, what, &help))
    }

    fn binding_status(&self, name: &str) -> Result<BindingStatus> {
        let (key, known) = (name::key(name), self.bindings.keys().map(String::as_str));
        let unknown = || name::unknown(name, "binding", self.table_kind(&key), known);
        let binding = self.bindings.get(&key).ok_or_else(unknown)?;
        let readers = self.queries.values().filter(|query| query.reads_binding(&key));
        let queries = readers.map(|query| query.name.clone()).collect();
        Ok(match binding {
            Ok(binding) => binding.status(queries),
            Err(error) => {
                let error = Some(error.message.clone());
                BindingStatus { name: key, queries, error, ..BindingStatus::default() }
            }
        })
    }
}

/// The `CREATE TABLE` that a binding stands for.
fn statement(
    request @ BindingRequest { name, source, .. }: &BindingRequest,
    node: &NodeStatus,
    ask: impl FnOnce(&NodeStatus, &str) -> Result<String>,
) -> Result<String> {
    let on_node = |it: Error| Error::new(it.kind, format!("on node `{}`: {it}", node.name));
    let known = node.sources.iter().map(String::as_str);
    let unknown = on_node(name::unknown(source, "source", None, known));
    if let Some(sql) = request.camera_statement().filter(|_| node.facts.camera.is_some()) {
        return Ok(sql);
    }
    // A stream may be newer than the node's last report, so the node has the last word.
    let Some(stream) = request.stream().filter(|it| name::is_sound(it)) else {
        return Err(unknown);
    };
    let declared = ask(node, stream)
        .map_err(|it| if it.kind == ErrorKind::NotFound { unknown } else { it })?;
    symbiote_sql::restated(&declared, name, &[("node", &node.name), ("stream", stream)]).map_err(
        |_| {
            let what = format!("the declaration of stream `{stream}` cannot be read");
            let help = "see whether `symbiote inspect --stream` at the node shows it as damaged";
            on_node(Error::with_help(ErrorKind::Conflict, what, help))
        },
    )
}
