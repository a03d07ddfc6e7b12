//! The service: its streams and queries, by name.

mod agent;
mod bindings;
mod catalog;
mod check;
mod control;
mod devices;
mod explain;
mod nodes;
mod profile;
mod review;
mod sampling;
mod submit;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::camera::{NodeCamera, Watching};
use crate::cores::Cores;
use crate::folder::{Folder, Kind};
use crate::link::Network;
use crate::node::{self, Inquiries, Registry};
use crate::policy::Policy;
use crate::query::{Premises, Query};
use crate::stream::Stream;
use crate::violations::Violations;
use crate::{
    Config, DeviceStatus, Error, ErrorKind, Limits, Pusher, QueryDetails, QueryStatus, Result,
    Start, StreamStatus, Subscription, Visibility, lock, name,
};
use agent::Outbox;
use catalog::Catalog;
use devices::Devices;

/// A running service. Clones share it, and it closes when the last is dropped.
#[derive(Clone)]
pub struct Service(Arc<Core>);

struct Core {
    config: Config,
    devices: Devices,
    policy: Arc<Policy>,
    premises: Premises,
    inquiries: Inquiries,
    /// That of its folder, which tells it from any other of its name or at its address.
    id: String,
    outbox: Mutex<Outbox>,
    /// There is none once the service is closed.
    folder: Mutex<Option<Arc<Folder>>>,
    /// Held by whoever adds or removes a stream, a binding or a query. Nothing else waits for it.
    changing: Mutex<()>,
    /// It is replaced and never changed, so that no lock is held while it is used.
    catalog: Mutex<Arc<Catalog>>,
}

impl Service {
    /// Locks the folder, and resumes every query that was running.
    pub fn open(config: Config) -> Result<Self> {
        config.node.iter().try_for_each(|it| node::check_name(&it.name))?;
        let watching = Watching::parse(config.node.as_ref().map_or(&[], |it| &it.camera_options))?;
        let folder = Arc::new(Folder::open(&config.folder)?);
        let id = match &config.node {
            Some(it) => node::identity(folder.root(), &it.name)?,
            None => node::server_identity(folder.root())?,
        };
        let policy = Arc::new(Policy::new(&config, folder.root())?);
        let registry = Registry::open(folder.root(), &config)?;
        let network = Arc::new(Network::new(registry, config.node.as_ref()));
        let source = config.node.as_ref().and_then(|node| node.camera.as_ref());
        let camera =
            source.map(|it| NodeCamera::open(&folder, it, watching, config.limits.stream_bytes));
        let premises = Premises {
            limits: config.limits,
            network,
            camera: camera.transpose()?,
            cores: Arc::new(Cores::available()),
            violations: Violations::new(config.site()),
        };
        let core = Core {
            id,
            devices: Devices::new(&config.devices, source.is_some()),
            catalog: Mutex::new(Arc::new(Catalog::load(&folder, &config, &premises)?)),
            folder: Mutex::new(Some(folder.clone())),
            changing: Mutex::default(),
            inquiries: Inquiries::default(),
            outbox: Mutex::default(),
            policy,
            premises,
            config,
        };
        if let Some(camera) = &core.premises.camera {
            camera.start(core.devices.first().vision(), folder)?;
        }
        core.resume()?;
        Ok(Self(Arc::new(core)))
    }

    /// How much it takes on.
    pub fn limits(&self) -> Limits {
        self.0.config.limits
    }

    /// Every query, in order of their names.
    pub fn queries(&self) -> Vec<QueryStatus> {
        self.0.catalog().queries.values().map(|query| query.status()).collect()
    }

    /// One query.
    pub fn query(&self, name: &str) -> Result<QueryDetails> {
        Ok(self.0.catalog().query(name)?.details())
    }

    /// Every stream, in order of their names.
    pub fn streams(&self) -> Vec<StreamStatus> {
        let catalog = self.0.catalog();
        catalog.streams.keys().filter_map(|key| catalog.stream_status(key).ok()).collect()
    }

    /// One stream.
    pub fn stream(&self, name: &str) -> Result<StreamStatus> {
        self.0.catalog().stream_status(name).map_err(self.0.or_on_a_node(name))
    }

    /// Some of the latest pushed rows that a stream could not read, oldest first.
    pub fn stream_rejects(&self, name: &str) -> Result<Vec<crate::RejectedRow>> {
        let stream = self.0.catalog().stream(name).cloned();
        Ok(stream.map_err(self.0.or_on_a_node(name))?.rejects())
    }

    /// Deletes a stream that no query reads.
    pub fn drop_stream(&self, name: &str) -> Result<()> {
        let _changing = lock(&self.0.changing);
        let (folder, catalog) = (self.0.folder()?, self.0.catalog());
        let StreamStatus { name, queries, .. } = self.stream(name)?;
        if !queries.is_empty() {
            let what = format!("stream `{name}` is read by {}", queries.join(", "));
            return Err(Error::with_help(
                ErrorKind::Conflict,
                what,
                "drop each query that reads it first",
            ));
        }
        catalog.stream(&name).iter().for_each(|stream| stream.log.abandon(&stream.log.title));
        folder.discard(&folder.path(Kind::Stream, &name))?;
        self.0.change(|catalog| drop(catalog.streams.remove(&name::key(&name))));
        tracing::info!(stream = name, "stream dropped");
        Ok(())
    }

    /// Every device.
    pub fn devices(&self) -> Vec<DeviceStatus> {
        self.0.devices.status(&self.0.catalog())
    }

    /// A way into a stream.
    pub fn pusher(&self, stream: &str) -> Result<Pusher> {
        Ok(Pusher { stream: self.0.open_stream(stream)?, limits: self.limits() })
    }

    /// Reads a query's results.
    pub fn subscribe(&self, query: &str, from: Start, sees: Visibility) -> Result<Subscription> {
        let catalog = self.0.open_catalog()?;
        let query = catalog.query(query)?;
        let results = query.parts()?.results.as_ref().ok_or_else(|| {
            let what = format!("`{}` only inserts, so it has no results", query.name);
            Error::with_help(
                ErrorKind::BadInput,
                what,
                "subscribe to a query that ends in a SELECT",
            )
        })?;
        Subscription::new(results, from, sees)
    }

    /// Reads a stream's rows.
    pub fn subscribe_to_stream(&self, stream: &str, from: Start) -> Result<Subscription> {
        Subscription::new(&self.0.open_stream(stream)?.log, from, Visibility::Committed)
    }

    /// Whether it has been closed, or is closing.
    pub fn is_closed(&self) -> bool {
        self.0.folder().is_err()
    }

    /// Stops all queries with a checkpoint, to resume when the folder is next opened. It fails if
    /// some have not stopped within [`Config::patience`].
    pub fn close(&self) -> Result<()> {
        self.0.close()
    }
}

impl Core {
    fn folder(&self) -> Result<Arc<Folder>> {
        lock(&self.folder).clone().ok_or_else(Error::closed)
    }

    fn network(&self) -> &Network {
        &self.premises.network
    }

    fn catalog(&self) -> Arc<Catalog> {
        lock(&self.catalog).clone()
    }

    fn open_catalog(&self) -> Result<Arc<Catalog>> {
        self.folder().map(|_| self.catalog())
    }

    fn open_stream(&self, name: &str) -> Result<Arc<Stream>> {
        self.open_catalog()?.stream(name).cloned().map_err(self.or_on_a_node(name))
    }

    fn change(&self, change: impl FnOnce(&mut Catalog)) {
        change(Arc::make_mut(&mut lock(&self.catalog)));
    }

    /// When the wait for a query to start or stop is given up.
    fn deadline(&self) -> Instant {
        Instant::now() + self.config.patience
    }

    fn close(&self) -> Result<()> {
        let (_folder, deadline) = (lock(&self.folder).take(), self.deadline());
        self.catalog().queries.values().for_each(|query| query.retire());
        // A submission that is under way may add one more.
        let _changing = lock(&self.changing);
        let catalog = self.catalog();
        catalog.queries.values().for_each(|query| query.retire());
        catalog.streams.values().flatten().for_each(|stream| stream.log.close());
        let mut slow = Vec::new();
        for query in catalog.queries.values() {
            if !query.ends_by(deadline) {
                slow.push(&**query);
            }
            query.logs().for_each(|log| log.close());
        }
        self.premises.camera.iter().for_each(|camera| camera.close());
        self.network().detach();
        self.check_stopped(&slow, "the next opening resumes from the last checkpoint")
    }

    fn check_stopped(&self, slow: &[&Query], help: &str) -> Result<()> {
        if slow.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = slow.iter().map(|query| &*query.name).collect();
        let what =
            format!("`{}` did not stop within {:?}", names.join("`, `"), self.config.patience);
        Err(Error::with_help(ErrorKind::Unavailable, what, help))
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        if self.folder().is_ok()
            && let Err(error) = self.close()
        {
            tracing::warn!(%error, "the service did not close cleanly");
        }
    }
}
