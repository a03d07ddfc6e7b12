//! A node's camera, which the real ffmpeg decodes.

#[path = "../../../symbiote/tests/video/clip.rs"]
mod clip;

use std::path::Path;

use super::*;

pub const VEHICLES: &str = "CREATE TABLE v WITH ('connector' = 'video', 'node' = 'north');
    SELECT id, direction FROM v";

pub fn watching(clip: &Path) -> impl Fn(&mut Config) {
    |config| config.node.iter_mut().for_each(|it| it.camera = Some(clip.display().to_string()))
}

#[test]
fn a_clip_is_watched_once_across_restarts_and_its_end_ends_its_queries() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("road.y4m");
    std::fs::write(&path, clip::road(4)).unwrap();
    let alone = Config {
        allowed_folders: vec![folder.path().into()],
        ..config(&folder.path().join("state"))
    };
    let (alone, own) = (Service::open(alone).unwrap(), format!("'path' = '{}'", path.display()));
    alone.submit(&named(&VEHICLES.replace("'node' = 'north'", &own))).unwrap();
    let expected = results(&alone, None);
    assert_eq!(expected.len(), 4);

    let cluster = Cluster::with(&["north"], watching(&path));
    let server = cluster.server();
    server.submit(&named(VEHICLES)).unwrap();
    results(&server, Some(1));
    cluster.restart("north");
    assert_eq!(results(&server, None), expected);
    let link = &server.query("q").unwrap().status.links[0];
    assert!(link.source_bytes > 100 * link.bytes_received, "{link:?}");
    let camera = server.node("north").unwrap().facts.camera.unwrap();
    assert_eq!((camera.state, camera.vehicles), (QueryState::Finished, 4));
    assert_eq!(camera.frame_rate.round(), 10.0);

    cluster.restart("north");
    for (from, rows) in [(Start::Oldest, &expected[..]), (Start::Now, &[])] {
        server.drop_query("q").unwrap();
        server.submit(&Submission { from, ..named(VEHICLES) }).unwrap();
        assert_eq!(results(&server, None), rows);
    }
}

#[test]
fn a_camera_that_cannot_be_read_is_refused_at_the_start() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("road.mp4");
    let mut config = config(&folder.path().join("state"));
    config.node = Some(NodeConfig::new("north"));
    watching(&path)(&mut config);
    refused(Service::open(config.clone()), ErrorKind::BadInput, "road.mp4");
    std::fs::write(&path, "no video").unwrap();
    refused(Service::open(config), ErrorKind::BadInput, "road.mp4");
}
