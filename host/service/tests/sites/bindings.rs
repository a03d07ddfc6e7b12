//! Names for the sources of nodes.

use std::path::Path;

use super::*;

/// `vehicles` is the camera of north, and `cars` is its stream `north`.
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sites/version-1-bindings");

const CARS: &str = "CREATE TABLE cars (seen TIMESTAMP, speed INT, WATERMARK FOR seen AS seen)
    WITH ('connector' = 'stream');";

fn bind(cluster: &Cluster, name: &str, node: &str, source: &str) -> Result<BindingStatus> {
    let request = BindingRequest { name: name.into(), node: node.into(), source: source.into() };
    cluster.server().bind(&request, |node, stream| Ok(cluster.site(&node.name).stream(stream)?.sql))
}

fn with_camera(folder: &Path, adjust: impl Fn(&mut Config)) -> Cluster {
    let path = folder.join("road.y4m");
    std::fs::write(&path, camera::clip::road(2)).unwrap();
    Cluster::with(&["north"], |config| {
        camera::watching(&path)(config);
        adjust(config);
    })
}

#[test]
fn a_query_of_bound_streams_is_cut_as_if_it_declared_them_and_resumes() {
    let nodes = ["north", "south"];
    let cluster = Cluster::new(&nodes);
    for node in nodes {
        cluster.site(node).declare(CARS).unwrap();
        bind(&cluster, node, node, "stream:cars").unwrap();
    }
    let declared = stream("north") + &stream("south") + SUMS;
    let [bound, written] = [SUMS, &declared].map(|sql| {
        let links = cluster.server().explain(&named(sql)).unwrap().links;
        links.into_iter().map(|it| format!("{:?} {:?}", it.from, it.columns)).collect::<Vec<_>>()
    });
    assert!(bound == written && !bound.concat().contains("seen"), "{bound:?} {written:?}");

    cluster.server().submit(&named(SUMS)).unwrap();
    nodes.iter().for_each(|node| push(&cluster.site(node), "cars", 0..90));
    results(&cluster.server(), Some(1));
    [SERVER, "north"].iter().for_each(|site| cluster.restart(site));
    nodes.iter().for_each(|node| push(&cluster.site(node), "cars", 90..200));
    let server = cluster.server();
    assert_eq!(results(&server, Some(3)), alone(&declared, &nodes, 0..200, 3));
    assert_eq!(cluster.site("north").streams().len(), 1);

    assert_eq!(server.bindings()[0].queries, ["q"]);
    refused(server.drop_binding("North"), ErrorKind::Conflict, "binding `north` is read by q");
    server.drop_query("q").unwrap();
    server.drop_binding("North").unwrap();
    cluster.restart(SERVER);
    refused(cluster.server().submit(&named(SUMS)), ErrorKind::BadQuery, "unknown table `north`");
}

#[test]
fn a_camera_is_bound_as_vehicles_or_as_events() {
    let folder = tempfile::tempdir().unwrap();
    let cluster = with_camera(folder.path(), |_| ());
    let server = cluster.server();
    assert_eq!(server.node("north").unwrap().sources, ["camera", "camera-events"]);
    bind(&cluster, "left-side", "NORTH", "camera").unwrap();
    let events = bind(&cluster, "events", "north", "camera-events").unwrap();
    assert_eq!(events.columns[1].name, "kind");
    server.submit(&named("SELECT id FROM `left-side` WHERE direction = 'left'")).unwrap();
    assert_eq!(results(&server, None).len(), 1);
    assert_eq!(server.query("q").unwrap().status.links[0].rows_received, 1);
}

#[test]
fn one_stream_may_be_read_under_two_names_but_not_once_it_has_changed() {
    let cluster = Cluster::new(&["north"]);
    let (server, north) = (cluster.server(), cluster.site("north"));
    north.declare(&stream("north").replace("TABLE north", "TABLE /* é */ `cars`")).unwrap();
    for name in ["cars", "again"] {
        bind(&cluster, name, "north", "stream:CARS").unwrap();
    }
    server.submit(&named("SELECT speed FROM cars UNION ALL SELECT speed FROM again")).unwrap();
    push(&north, "cars", 0..3);
    assert_eq!(results(&server, Some(6)).len(), 6);
    server.drop_query("q").unwrap();
    eventually(|| north.drop_stream("cars"), Result::is_ok).unwrap();

    let again = || server.submit(&named("SELECT * FROM again"));
    refused(again(), ErrorKind::BadQuery, "table `again` reads an unknown stream `cars`");
    north.declare(&CARS.replace("speed", "pace")).unwrap();
    refused(again(), ErrorKind::BadQuery, "bind `again` anew");
}

#[test]
fn names_are_shared_with_streams_and_limited() {
    let cluster = Cluster::with(&["north"], |config| config.limits.bindings = 1);
    let server = cluster.server();
    server.declare(CARS).unwrap();
    cluster.site("north").declare(CARS).unwrap();
    eventually(|| server.node("north").unwrap().sources, |it| *it == ["stream:cars"]);
    for ([name, node, source], kind, words) in [
        (["../a", "north", "stream:cars"], ErrorKind::BadInput, "cannot be called `../a`"),
        (["Cars", "north", "stream:cars"], ErrorKind::Conflict, "a stream `Cars` already"),
        (["a", "west", "camera"], ErrorKind::NotFound, "unknown node `west`"),
        (["a", "north", "camera"], ErrorKind::NotFound, "unknown source `camera`"),
        (["a", "north", "stream:vans"], ErrorKind::NotFound, "choose from stream:cars"),
        (["a", "north", "stream:a b"], ErrorKind::NotFound, "unknown source `stream:a b`"),
    ] {
        refused(bind(&cluster, name, node, source), kind, words);
    }
    bind(&cluster, "a", "north", "stream:cars").unwrap();
    refused(bind(&cluster, "A", "north", "stream:cars"), ErrorKind::Conflict, "a binding `A`");
    refused(bind(&cluster, "b", "north", "stream:cars"), ErrorKind::Limit, "no more bindings");
    refused(server.declare(&CARS.replace("cars", "a")), ErrorKind::Conflict, "a binding `a`");
    refused(server.pusher("a"), ErrorKind::NotFound, "that is a binding");
    refused(server.drop_binding("cars"), ErrorKind::NotFound, "that is a stream");

    // A script's own table hides it, and so does not hold it.
    let own = "CREATE TABLE a (seen TIMESTAMP, speed INT)
        WITH ('connector' = 'stream', 'stream' = 'cars'); SELECT speed FROM a";
    server.submit(&named(own)).unwrap();
    server.drop_binding("a").unwrap();
    push(&server, "cars", 0..2);
    assert_eq!(results(&server, Some(2)).len(), 2);
}

#[test]
fn bindings_of_version_1_are_read_and_damage_to_one_spares_the_other() {
    let folder = tempfile::tempdir().unwrap();
    let cluster = with_camera(folder.path(), |config| {
        if config.node.is_none() {
            storage::copy(Path::new(VERSION_1), &config.folder);
        }
    });
    cluster.site("north").declare(&stream("north")).unwrap();
    cluster.server().submit(&named("SELECT speed FROM cars")).unwrap();
    push(&cluster.site("north"), "north", 0..2);
    assert_eq!(results(&cluster.server(), Some(2)).len(), 2);

    let path = cluster.state(SERVER).join("bindings/cars/binding");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("INT", "TNI")).unwrap();
    cluster.restart(SERVER);
    let server = cluster.server();
    for error in [server.bindings().remove(0).error, server.queries().remove(0).error] {
        assert!(error.unwrap().contains("binding is damaged: its checksum is wrong"));
    }
    server.drop_query("q").unwrap();
    server.drop_binding("cars").unwrap();
    server.submit(&named("SELECT id FROM vehicles")).unwrap();
    assert_eq!(results(&server, None).len(), 2);
}
