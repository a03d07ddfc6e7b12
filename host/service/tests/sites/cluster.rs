//! A server and its nodes in one process, joined by a transport that can be cut.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use symbiote_service::*;
use tempfile::TempDir;

use crate::{PATIENCE, eventually};

pub const SERVER: &str = "server";
const TICK: Duration = Duration::from_millis(10);

pub struct Cluster {
    wires: Arc<Wires>,
    configs: Mutex<BTreeMap<String, Config>>,
    folder: TempDir,
}

#[derive(Default)]
struct Wires {
    sites: Mutex<BTreeMap<String, Service>>,
    /// The sites that reach no other.
    cut: Mutex<BTreeSet<String>>,
    /// So many of the next batches of rows are lost.
    losses: AtomicU64,
    /// The microseconds that each row takes to cross.
    row_time: AtomicU64,
}

/// The transport of one site.
struct Wire {
    wires: Weak<Wires>,
    site: String,
}

impl Cluster {
    pub fn new(nodes: &[&str]) -> Self {
        Self::with(nodes, |_| ())
    }

    pub fn with(nodes: &[&str], adjust: impl Fn(&mut Config)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let cluster = Self { wires: Arc::default(), configs: Mutex::default(), folder };
        for &site in [SERVER].iter().chain(nodes) {
            std::fs::create_dir_all(cluster.data(site)).unwrap();
            let mut config = Config {
                allowed_folders: vec![cluster.data(site)],
                node: (site != SERVER).then(|| NodeConfig::new(site)),
                silence: PATIENCE,
                ..config(&cluster.state(site))
            };
            adjust(&mut config);
            cluster.configs.lock().unwrap().insert(site.into(), config);
            cluster.open(site);
        }
        eventually(|| cluster.server().nodes(), |heard| heard.len() == nodes.len());
        cluster
    }

    /// The only folder that a site's queries may reach.
    pub fn data(&self, site: &str) -> PathBuf {
        self.folder.path().join("data").join(site)
    }

    pub fn state(&self, site: &str) -> PathBuf {
        self.folder.path().join(site)
    }

    pub fn server(&self) -> Service {
        self.site(SERVER)
    }

    pub fn site(&self, site: &str) -> Service {
        self.wires.sites.lock().unwrap()[site].clone()
    }

    pub fn cut(&self, site: &str) {
        self.wires.cut.lock().unwrap().insert(site.into());
    }

    pub fn restore(&self, site: &str) {
        self.wires.cut.lock().unwrap().remove(site);
    }

    pub fn lose(&self, batches: u64) {
        self.wires.losses.store(batches, Relaxed);
    }

    pub fn slow_down(&self, row_time: Duration) {
        self.wires.row_time.store(row_time.as_micros() as u64, Relaxed);
    }

    pub fn close(&self, site: &str) {
        let service = self.wires.sites.lock().unwrap().remove(site);
        service.unwrap().close().unwrap();
    }

    pub fn open(&self, site: &str) {
        let config = self.configs.lock().unwrap()[site].clone();
        let service = reopen(&config).unwrap();
        let wire = || Wire { wires: Arc::downgrade(&self.wires), site: site.into() };
        service.attach(Arc::new(wire()));
        self.wires.sites.lock().unwrap().insert(site.into(), service.clone());
        if site != SERVER {
            let wire = wire();
            thread::spawn(move || {
                while !service.is_closed() {
                    wire.report(&service);
                    thread::sleep(2 * TICK);
                }
            });
        }
    }

    /// Restarts the server on the folder of this name.
    pub fn move_server(&self, folder: &str) {
        self.configs.lock().unwrap().get_mut(SERVER).unwrap().folder = self.state(folder);
        self.restart(SERVER);
    }

    pub fn restart(&self, site: &str) {
        self.close(site);
        self.open(site);
    }
}

/// Waits for the folder, which a call that is under way keeps locked after its service has closed.
pub fn reopen(config: &Config) -> Result<Service> {
    let is_locked = |it: &Result<Service>| matches!(it, Err(it) if it.kind == ErrorKind::Conflict);
    let mut tries = (0..1000).map(|_| Service::open(config.clone()));
    tries.find(|it| is_locked(it).then(|| thread::sleep(TICK)).is_none()).unwrap()
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let sites = std::mem::take(&mut *self.wires.sites.lock().unwrap());
        sites.values().for_each(|service| drop(service.close()));
    }
}

impl Wire {
    fn reach(&self, other: &str) -> Option<Service> {
        let wires = self.wires.upgrade()?;
        let is_cut = [other, &self.site].iter().any(|it| wires.cut.lock().unwrap().contains(*it));
        wires.sites.lock().unwrap().get(other).filter(|_| !is_cut).cloned()
    }

    fn report(&self, node: &Service) -> Option<()> {
        let reply = self.reach(SERVER)?.hear(sent(&node.report().ok()?)).ok()?;
        node.obey(&sent(&reply)).ok()
    }

    /// Carries entries for as long as one connection lasts.
    fn carry(&self, inbox: &Inbox) -> Option<()> {
        let sender = inbox.sender().unwrap_or(SERVER);
        let opened = self.reach(sender)?.read_link(&sent(&inbox.ticket()));
        opened.iter().for_each(|reader| inbox.connected(reader.channel()));
        if let Err(Error { kind: ErrorKind::Gone, message, .. }) = &opened {
            inbox.fail(message);
        }
        let mut reader = opened.ok()?;
        let ear = reader.ear(inbox.peer().is_some_and(|peer| peer.is_lossy));
        while !inbox.is_closed() {
            reader.catch_up().ok()?;
            ear.iter().for_each(|ear| ear.hear(sent(&inbox.feedback())));
            let entry = if inbox.has_room() { reader.poll().ok()? } else { None };
            self.reach(sender)?;
            match entry {
                Some((_, Entry::Rows(_))) if self.loses()? => {}
                Some((offset, entry)) => {
                    let bytes = if let Entry::Rows(rows) = &entry { rows.used_bytes() } else { 8 };
                    let row_time = self.wires.upgrade()?.row_time.load(Relaxed);
                    thread::sleep(Duration::from_micros(row_time * entry.span()));
                    inbox.deliver(offset, entry, reader.arrived(), bytes as u64);
                }
                None => thread::sleep(TICK),
            }
        }
        Some(())
    }

    fn loses(&self) -> Option<bool> {
        let fewer = |losses: u64| losses.checked_sub(1);
        Some(self.wires.upgrade()?.losses.fetch_update(Relaxed, Relaxed, fewer).is_ok())
    }
}

impl Transport for Wire {
    fn receive(&self, inbox: Inbox) {
        let wire = Self { wires: self.wires.clone(), site: self.site.clone() };
        thread::spawn(move || {
            while !inbox.is_closed() {
                wire.carry(&inbox);
                inbox.disconnected("the wire is cut");
                thread::sleep(TICK);
            }
        });
    }
}

pub fn config(folder: &Path) -> Config {
    Config { checkpoint_every: 3 * TICK, patience: PATIENCE, ..Config::new(folder) }
}

/// A message, as it is after it has crossed a network.
pub fn sent<T: Serialize + DeserializeOwned>(message: &T) -> T {
    serde_json::from_slice(&serde_json::to_vec(message).unwrap()).unwrap()
}
