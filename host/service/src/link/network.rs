//! What a site knows of the others, and how it reaches them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{Inbox, Transport};
use crate::node::Registry;
use crate::{NodeConfig, Peer, lock, name};

pub struct Network {
    /// The nodes that report here.
    pub registry: Registry,
    /// Those of which the server has told.
    peers: Mutex<Vec<Peer>>,
    post: Mutex<Post>,
    /// This site's own, which it has for any sender of which it knows none.
    timeout: Duration,
}

#[derive(Default)]
struct Post {
    transport: Option<Arc<dyn Transport>>,
    /// The inboxes that were opened before there was one.
    waiting: Vec<Inbox>,
}

impl Network {
    pub fn new(registry: Registry, node: Option<&NodeConfig>) -> Self {
        let timeout = node.map_or(NodeConfig::TIMEOUT, |node| node.timeout);
        Self { registry, timeout, peers: Mutex::default(), post: Mutex::default() }
    }

    pub fn peer(&self, node: &str) -> Option<Peer> {
        let is_named = |peer: &&Peer| name::key(&peer.name) == name::key(node);
        let told = lock(&self.peers).iter().find(is_named).cloned();
        told.or_else(|| self.registry.peer(node))
    }

    /// How long a site holds windows open while it cannot be reached.
    pub fn timeout(&self, site: &str) -> Duration {
        let told = self.peer(site).map(|peer| Duration::try_from_secs_f64(peer.timeout_seconds));
        told.map_or(self.timeout, |told| told.unwrap_or(Duration::MAX))
    }

    /// Takes what a server tells of. It keeps the rest if another server's fragments may need them.
    pub fn learn(&self, peers: &[Peer], keeps_the_rest: bool) {
        let mut known = lock(&self.peers);
        known.retain(|old| keeps_the_rest && peers.iter().all(|new| new.name != old.name));
        known.extend_from_slice(peers);
    }

    pub fn attach(&self, transport: Arc<dyn Transport>) {
        let post = Post { transport: Some(transport.clone()), waiting: Vec::new() };
        let Post { waiting, .. } = std::mem::replace(&mut *lock(&self.post), post);
        waiting.into_iter().filter(|it| !it.is_closed()).for_each(|it| transport.receive(it));
    }

    /// Lets go of the transport, which may itself hold the service.
    pub fn detach(&self) {
        drop(std::mem::take(&mut *lock(&self.post)));
    }

    pub fn receive(&self, inbox: Inbox) {
        let mut post = lock(&self.post);
        match post.transport.clone() {
            Some(transport) => {
                drop(post);
                transport.receive(inbox);
            }
            None => {
                post.waiting.retain(|it| !it.is_closed());
                post.waiting.push(inbox);
            }
        }
    }
}
