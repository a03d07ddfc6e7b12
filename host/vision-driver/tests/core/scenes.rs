//! Generated traffic, under the settings that the tracker chooses from what the core finds.

use symbiote_scenes::Scene;
use symbiote_vision::{Detection, Detector, Error, Frame, Options, Settings, Tracker};

use crate::{Pair, TROUBLES};

struct Watcher {
    pair: Pair,
    regions: usize,
}

impl Detector for Watcher {
    fn detect(&mut self, frame: &Frame, settings: &Settings) -> Result<Detection, Error> {
        let found = self.pair.detect(frame, settings);
        self.regions += found.solid.len();
        Ok(found)
    }
}

#[test]
fn generated_traffic_gives_the_twins_regions() {
    for (seed, trouble) in [(1, TROUBLES[0]), (2, TROUBLES[2])] {
        let mut tracker = Tracker::new(Options::default()).unwrap();
        let mut watcher = Watcher { pair: Pair::new(trouble), regions: 0 };
        for (time, frame) in Scene::flowing(seed, 10.0).frames().take(60) {
            tracker.watch(&mut watcher, &frame, time).unwrap();
        }
        assert!(watcher.regions > 20, "scene {seed} has {} regions", watcher.regions);
    }
}
