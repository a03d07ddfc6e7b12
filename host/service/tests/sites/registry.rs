//! Which nodes a server knows.

use std::path::Path;

use super::*;

fn node(folder: &Path, name: &str) -> Result<Service> {
    Service::open(Config { node: Some(NodeConfig::new(name)), ..config(folder) })
}

#[test]
fn a_name_belongs_to_one_node_until_it_is_forgotten() {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits { nodes: 1, ..Limits::default() };
    let open =
        || Service::open(Config { limits, ..config(&folder.path().join("server")) }).unwrap();
    let report = |own: &str, name| node(&folder.path().join(own), name).unwrap().report().unwrap();
    let server = open();
    server.hear(report("first", "north")).unwrap();
    assert_eq!(server.node("NORTH").unwrap().state, NodeState::Live);
    drop(server);

    let server = open();
    assert_eq!(server.node("north").unwrap().state, NodeState::Silent);
    refused(server.hear(report("second", "North")), ErrorKind::Conflict, "`north` already");
    refused(server.hear(report("third", "south")), ErrorKind::Limit, "its limit is 1");
    server.hear(report("first", "north")).unwrap();
    server.forget_node("north").unwrap();
    server.hear(report("second", "North")).unwrap();
}

#[test]
fn a_node_has_a_sound_name_and_keeps_it() {
    let folder = tempfile::tempdir().unwrap();
    refused(node(folder.path(), "../up"), ErrorKind::BadInput, "cannot be called");
    refused(node(folder.path(), "Server"), ErrorKind::BadInput, "what pins call the server");
    node(folder.path(), "north").unwrap();
    refused(node(folder.path(), "south"), ErrorKind::BadInput, "the folder of node `north`");
}
