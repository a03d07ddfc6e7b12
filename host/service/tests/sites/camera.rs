//! A node's camera, which the real ffmpeg decodes.

#[path = "../../../symbiote/tests/video/clip.rs"]
pub mod clip;

use std::path::Path;
use std::sync::{Arc, Mutex};

use symbiote_model::plan::Plan;
use symbiote_offload::Placement;
use symbiote_video::{Core, Vision};
use symbiote_vision::{Detection, Detector, Frame, Settings, Twin};

use super::*;

pub const VEHICLES: &str = "CREATE TABLE v WITH ('connector' = 'video', 'node' = 'north');
    SELECT id, direction FROM v";

pub fn watching(clip: &Path) -> impl Fn(&mut Config) {
    |config| config.node.iter_mut().for_each(|it| it.camera = Some(clip.display().to_string()))
}

/// Whoever holds it keeps a [`Frail`] detector at its second frame.
static GATE: Mutex<()> = Mutex::new(());

/// A device whose detector breaks in the middle of the third car.
#[derive(Default)]
struct Frail {
    twin: Twin,
    frames: u32,
}

impl Core for Frail {}

impl Detector for Frail {
    fn detect(
        &mut self,
        frame: &Frame,
        settings: &Settings,
    ) -> Result<Detection, symbiote_vision::Error> {
        self.frames += 1;
        match self.frames {
            2 => drop(GATE.lock()),
            110 => return Err(symbiote_vision::Error::Device("the core is stuck".into())),
            _ => {}
        }
        self.twin.detect(frame, settings)
    }
}

impl Device for Frail {
    fn name(&self) -> &str {
        "frail"
    }

    fn vision(&self) -> Vision {
        Vision { name: "frail", start: || Ok(Box::new(Self::default())) }
    }

    fn place(&self, plan: &Plan, _: Offload, _: &mut dyn FnMut(&str)) -> Placement {
        symbiote_offload::place(plan, None)
    }
}

/// A node that watches four cars with a frail detector, and keeps so many bytes of them.
fn frail(folder: &Path, stream_bytes: u64) -> Cluster {
    let path = folder.join("road.y4m");
    std::fs::write(&path, clip::road(4)).unwrap();
    Cluster::with(&["north"], |config| {
        watching(&path)(config);
        config.devices = vec![Arc::new(Frail::default())];
        config.limits.stream_bytes = stream_bytes;
    })
}

#[test]
fn a_camera_outlives_its_vision_core_and_repeats_no_row() {
    let folder = tempfile::tempdir().unwrap();
    let cluster = frail(folder.path(), 1 << 20);
    cluster.server().submit(&named(VEHICLES)).unwrap();
    let ids: std::collections::BTreeSet<_> = results(&cluster.server(), None).into_iter().collect();
    let rows_out = cluster.server().query("q").unwrap().status.rows_out;
    let camera = cluster.server().node("north").unwrap().facts.camera.unwrap();
    assert_eq!((ids.len(), rows_out, &*camera.detector), (4, 4, Vision::TWIN.name));
    let vision = &cluster.server().query("q").unwrap().graph.operators[0];
    assert_eq!((&*vision.kind, vision.place), ("vision", Place::Host));
    assert_eq!(vision.counts.unwrap().rows_out, 4);
}

#[test]
fn a_query_whose_camera_has_overrun_it_fails_and_says_so() {
    let (folder, gate) = (tempfile::tempdir().unwrap(), GATE.lock());
    let cluster = frail(folder.path(), 100);
    // Bound again, so that a failure lets it go before the cluster waits for its camera.
    let (server, gate) = (cluster.server(), gate);
    server.submit(&named(VEHICLES)).unwrap();
    server.stop("q").unwrap();
    until(&cluster.site("north"), |it| it.state == QueryState::Stopped);
    let held = cluster.site("north").still().unwrap();
    assert_eq!((held.frame, held.lanes.len(), held.detections.len()), (1, 0, 0));
    drop(gate);
    let state = || server.node("north").unwrap().facts.camera.unwrap().state;
    eventually(state, |state| *state == QueryState::Finished);
    server.start("q", &Restart::default()).unwrap();
    let error = until(&server, |it| it.state == QueryState::Failed).status.error.unwrap();
    assert!(error.contains("of the camera's vehicles, which are no longer kept"), "{error}");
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

#[test]
fn a_clip_is_watched_with_its_nodes_options_and_goes_on_with_no_others() {
    let folder = tempfile::tempdir().unwrap();
    let (path, state) = (folder.path().join("road.y4m"), folder.path().join("state"));
    std::fs::write(&path, clip::road(2)).unwrap();
    let open = |options: &[&str]| {
        let camera_options = options.iter().map(|it| it.to_string()).collect();
        let node = NodeConfig { camera_options, ..NodeConfig::new("north") };
        let mut config = Config { node: Some(node), ..config(&state) };
        watching(&path)(&mut config);
        cluster::reopen(&config)
    };
    let lanes = |options: &[&str]| {
        let node = open(options).unwrap();
        node.submit(&named(&VEHICLES.replace("id, direction", "lane"))).unwrap();
        let lanes = results(&node, None);
        node.drop_query("q").unwrap();
        node.close().unwrap();
        lanes
    };
    let faults: [(&[&str], &str); 5] = [
        (&["lanes"], "write KEY=VALUE"),
        (&["lane=0,1"], "did you mean `lanes`?"),
        (&["path=a.mp4"], "choose from frame-rate"),
        (&["frame-rate=0"], "'frame-rate' must be from 1 to 60"),
        (&["scale=9", "scale=8"], "given twice"),
    ];
    for (options, words) in faults {
        refused(open(options), ErrorKind::BadInput, words);
    }
    assert!(!state.exists());

    let in_one_lane = lanes(&["lanes=0,1"]);
    assert_eq!(in_one_lane, [&*in_one_lane[0]; 2]);
    refused(open(&[]), ErrorKind::BadInput, "give --camera-option 'lanes=0,1', or remove");
    assert_eq!(lanes(&["Lanes = 0.0, 1.0"]), in_one_lane);
    std::fs::remove_dir_all(state.join("camera")).unwrap();
    let in_two_lanes = lanes(&["lanes=0,0.5,1"]);
    assert_ne!(in_two_lanes[0], in_two_lanes[1]);
}

#[test]
fn a_finished_clip_shows_its_last_whole_vehicle_until_the_node_restarts() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("road.y4m");
    std::fs::write(&path, clip::road(2)).unwrap();
    let cluster = Cluster::with(&["north"], watching(&path));
    cluster.server().submit(&named(VEHICLES)).unwrap();
    results(&cluster.server(), None);

    let still = cluster.site("north").still().unwrap();
    let [car] = &still.detections[..] else { panic!("{:?}", still.detections) };
    assert_eq!([car.x, car.y, car.width, car.height], [4.0, 32.0, 20.0, 9.0]);
    assert_eq!((car.id, car.lane, still.frame, still.time_ms), (Some(2), Some(2), 74, 7300));
    let ways = still.lanes.iter().map(|it| (it.lane, it.direction.unwrap().name()));
    assert_eq!(ways.collect::<Vec<_>>(), [(1, "right"), (2, "left")]);
    // The box is of this very frame: the car moves by four pixels in each.
    let is_blue = |x: usize| still.rgb[3 * (36 * still.width + x) + 2] > 200;
    assert_eq!([3, 4, 23, 24].map(is_blue), [false, true, true, false]);

    cluster.restart("north");
    refused(cluster.site("north").still(), ErrorKind::Gone, "the clip had ended");
    refused(cluster.server().still(), ErrorKind::NotFound, "there is no camera");
}

/// Whoever holds it keeps a [`Blind`] detector from starting.
static BLINDFOLD: Mutex<()> = Mutex::new(());

/// A device whose detector never sees a frame.
struct Blind;

impl Device for Blind {
    fn name(&self) -> &str {
        "blind"
    }

    fn vision(&self) -> Vision {
        let start = || {
            drop(BLINDFOLD.lock());
            Err(symbiote_model::Error::Machine("it cannot see".into()))
        };
        Vision { name: "blind", start }
    }

    fn place(&self, plan: &Plan, _: Offload, _: &mut dyn FnMut(&str)) -> Placement {
        symbiote_offload::place(plan, None)
    }
}

#[test]
fn a_camera_with_no_frame_says_whether_one_may_come() {
    let (folder, blindfold) = (tempfile::tempdir().unwrap(), BLINDFOLD.lock());
    let path = folder.path().join("road.y4m");
    std::fs::write(&path, clip::road(1)).unwrap();
    let cluster = Cluster::with(&["north"], |config| {
        watching(&path)(config);
        config.devices = vec![Arc::new(Blind)];
    });
    let waiting = cluster.site("north").still();
    drop(blindfold);
    refused(waiting, ErrorKind::Unavailable, "no frame yet");
    let why = || cluster.site("north").still().unwrap_err();
    let failure = eventually(why, |it| it.kind == ErrorKind::Failed);
    assert_eq!(failure.message, "the camera has failed: it cannot see");
}
