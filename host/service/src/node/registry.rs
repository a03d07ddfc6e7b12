//! The nodes that have reported to a server.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use symbiote_model::SERVER;

use crate::{
    Config, Error, ErrorKind, NodeFacts, NodeState, NodeStatus, Peer, Probe, Report, Result,
    binding, disk, lock, name,
};

const DOCUMENT: &str = "nodes";
const IDENTITY: &str = "node";
const SERVER_IDENTITY: &str = "id";

/// The most that a node may say of itself, as JSON.
const MOST_BYTES: usize = 64 << 10;

pub struct Registry {
    path: PathBuf,
    limit: usize,
    silence: Duration,
    /// By the keys of their names.
    nodes: Mutex<BTreeMap<String, Node>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Node {
    name: String,
    id: String,
    address: String,
    facts: NodeFacts,
    #[serde(skip)]
    heard: Option<Instant>,
    #[serde(skip)]
    probes: Vec<Probe>,
}

impl Registry {
    pub fn open(folder: &Path, config: &Config) -> Result<Self> {
        let path = folder.join(DOCUMENT);
        let nodes = if path.exists() { disk::load(&path)? } else { BTreeMap::new() };
        let (limit, silence) = (config.limits.nodes, config.silence);
        Ok(Self { path, limit, silence, nodes: Mutex::new(nodes) })
    }

    /// Takes a report, unless another node has its name.
    pub fn hear(&self, Report { name, id, address, facts, probes, .. }: &Report) -> Result<()> {
        check_name(name)?;
        let (name, id, address, facts) = (name.clone(), id.clone(), address.clone(), facts.clone());
        let mut node =
            Node { name, id, address, facts, heard: Some(Instant::now()), probes: Vec::new() };
        if serde_json::to_vec(&node).map_or(true, |json| json.len() > MOST_BYTES) {
            let what = format!("node `{}` says more of itself than 64 KiB", node.name);
            return Err(Error::with_help(ErrorKind::Limit, what, "allow it fewer folders"));
        }
        let (key, mut nodes) = (name::key(&node.name), lock(&self.nodes));
        self.admit(&node, &nodes)?;
        if nodes.get(&key).is_none_or(|known| known.settings() != node.settings()) {
            let mut stored = nodes.clone();
            stored.insert(key.clone(), node.clone());
            disk::save(&self.path, &stored)?;
            tracing::info!(node = node.name, address = node.address, "node registered");
        }
        node.probes = nodes.remove(&key).map(|known| known.probes).unwrap_or_default();
        nodes.insert(key.clone(), node);
        drop(nodes);
        probes.iter().for_each(|probe| self.note_probe(&key, probe.clone()));
        Ok(())
    }

    /// Keeps a probe, if both of its sites are known.
    pub fn note_probe(&self, node: &str, probe: Probe) {
        let mut nodes = lock(&self.nodes);
        let peer = |it: &Probe| it.peer.as_deref().map(name::key);
        let is_known = peer(&probe).is_none_or(|peer| nodes.contains_key(&peer));
        if let Some(node) = nodes.get_mut(&name::key(node)).filter(|_| is_known) {
            match node.probes.iter_mut().find(|old| peer(old) == peer(&probe)) {
                Some(old) => *old = probe,
                None => node.probes.push(probe),
            }
        }
    }

    pub fn forget(&self, node: &str) -> Result<()> {
        let (key, mut nodes) = (name::key(node), lock(&self.nodes));
        let mut stored = nodes.clone();
        stored.remove(&key);
        for other in stored.values_mut() {
            other.probes.retain(|it| it.peer.as_deref().map(name::key).as_ref() != Some(&key));
        }
        disk::save(&self.path, &stored).map(|()| *nodes = stored)
    }

    /// Every node, without its queries.
    pub fn all(&self) -> Vec<NodeStatus> {
        lock(&self.nodes).values().map(|node| self.status_of(node)).collect()
    }

    /// One node, without its queries.
    pub fn status(&self, node: &str) -> Result<NodeStatus> {
        let nodes = lock(&self.nodes);
        let unknown = || name::unknown(node, "node", None, nodes.values().map(|it| &*it.name));
        nodes.get(&name::key(node)).map(|node| self.status_of(node)).ok_or_else(unknown)
    }

    pub fn peer(&self, node: &str) -> Option<Peer> {
        lock(&self.nodes).get(&name::key(node)).map(|node| Peer {
            name: node.name.clone(),
            address: node.address.clone(),
            is_lossy: node.facts.lossy,
            is_silent: self.is_silent(node),
            timeout_seconds: node.facts.timeout_seconds,
        })
    }

    fn admit(&self, node: &Node, nodes: &BTreeMap<String, Node>) -> Result<()> {
        match nodes.get(&name::key(&node.name)) {
            Some(known) if known.id != node.id => {
                let what =
                    format!("there is a node `{}` already, at {}", known.name, known.address);
                let help = "choose another name, or if this one replaces it, forget that node";
                Err(Error::with_help(ErrorKind::Conflict, what, help))
            }
            None if nodes.len() >= self.limit => {
                let what = format!("the server takes no more nodes: its limit is {}", self.limit);
                let help = "forget one, or have the limit raised";
                Err(Error::with_help(ErrorKind::Limit, what, help))
            }
            _ => Ok(()),
        }
    }

    fn is_silent(&self, node: &Node) -> bool {
        node.heard.is_none_or(|heard| heard.elapsed() >= self.silence)
    }

    fn status_of(&self, node: &Node) -> NodeStatus {
        NodeStatus {
            name: node.name.clone(),
            state: if self.is_silent(node) { NodeState::Silent } else { NodeState::Live },
            address: node.address.clone(),
            heard_seconds_ago: node.heard.map(|heard| heard.elapsed().as_secs_f64()),
            queries: Vec::new(),
            sources: binding::sources(&node.facts),
            probes: node.probes.clone(),
            facts: node.facts.clone(),
        }
    }
}

impl Node {
    /// What is worth a write to the disk when it changes, as its counts are not.
    fn settings(&self) -> impl PartialEq {
        let NodeFacts { device, camera, timeout_seconds, lossy, .. } = &self.facts;
        (&self.address, device, camera.as_ref().map(|it| &it.source), timeout_seconds, lossy)
    }
}

/// What tells a node from any other of its name. It is made once, and stays with its folder.
pub fn identity(folder: &Path, node: &str) -> Result<String> {
    #[derive(Serialize, Deserialize)]
    struct Identity {
        name: String,
        id: String,
    }
    let path = folder.join(IDENTITY);
    if !path.exists() {
        disk::save(&path, &Identity { name: node.into(), id: name::random()? })?;
    }
    let Identity { name, id } = disk::load(&path)?;
    if name::key(&name) != name::key(node) {
        let what = format!("{} is the folder of node `{name}`", folder.display());
        return Err(Error::with_help(
            ErrorKind::BadInput,
            what,
            "keep that name, or name another folder",
        ));
    }
    Ok(id)
}

/// What tells a server from any other at its address. It too stays with its folder.
pub fn server_identity(folder: &Path) -> Result<String> {
    let path = folder.join(SERVER_IDENTITY);
    if !path.exists() {
        disk::save(&path, &name::random()?)?;
    }
    disk::load(&path)
}

/// Refuses a name that no node can have.
pub fn check_name(node: &str) -> Result<()> {
    name::check(node, "node", ErrorKind::BadInput)?;
    if name::key(node) == SERVER {
        let what = format!("a node cannot be called `{node}`, which is what pins call the server");
        return Err(Error::with_help(ErrorKind::BadInput, what, "choose another name"));
    }
    Ok(())
}
