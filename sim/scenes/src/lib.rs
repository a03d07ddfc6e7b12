//! Synthetic traffic video whose truth is known, and the scoring of a tracker on it.
//!
//! A seed decides everything: the road, the camera, the light and the traffic.

mod camera;
mod score;
mod traffic;
mod truth;

use std::io::{self, Write};
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use symbiote_vision::{Error, Frame, Options, Rows, Tracker, Twin};

use camera::Camera;
pub use score::{Score, Tally};
use traffic::{Body, Road};
pub use truth::{TrueEvent, TrueVehicle, Truth};

/// A stretch of road, and what passes on it.
pub struct Scene {
    camera: Camera,
    /// The vehicles near the picture in each frame.
    moments: Vec<Vec<Body>>,
    rate: u32,
    truth: Truth,
}

impl Scene {
    /// About a minute of traffic with changes of lane, a jam and a crash.
    pub fn new(seed: u64) -> Self {
        Self::generate(seed, 55.0, true)
    }

    /// Traffic that flows freely for `seconds`, and then clears. Some of it changes lane.
    pub fn flowing(seed: u64, seconds: f64) -> Self {
        Self::generate(seed, seconds, false)
    }

    fn generate(seed: u64, seconds: f64, has_incidents: bool) -> Self {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let road = Road::new(random);
        let camera = Camera::new(&road, random);
        let rate = [10, 12, 15][random.random_range(0..3)];
        let moments = traffic::drive(&road, rate, seconds, has_incidents, random);
        let truth = Truth::of(&moments, rate, &camera);
        Self { camera, moments, rate, truth }
    }

    /// What really happens.
    pub fn truth(&self) -> &Truth {
        &self.truth
    }

    /// The metres of road that the picture's width spans at its middle.
    pub fn metres_across(&self) -> f64 {
        self.camera.metres_across()
    }

    /// Each frame, with its time.
    pub fn frames(&self) -> impl Iterator<Item = (Duration, Frame)> {
        self.moments.iter().zip(0..).map(|(bodies, index)| {
            let time = Duration::from_secs(index) / self.rate;
            (time, self.camera.shoot(bodies, time.as_secs_f64(), index))
        })
    }

    /// What the tracker makes of the scene, with the software twin.
    pub fn watch(&self, options: Options) -> Result<Rows, Error> {
        let (mut twin, mut tracker) = (Twin::default(), Tracker::new(options)?);
        let mut rows = Rows::default();
        for (time, frame) in self.frames() {
            rows.extend(tracker.watch(&mut twin, &frame, time)?);
        }
        rows.extend(tracker.finish());
        Ok(rows)
    }

    /// Writes the video as YUV4MPEG2, which ffmpeg reads.
    pub fn write_y4m(&self, mut out: impl Write) -> io::Result<()> {
        let ([width, height], rate) = (self.camera.size, self.rate);
        writeln!(out, "YUV4MPEG2 W{width} H{height} F{rate}:1 Ip A1:1 C444 XCOLORRANGE=FULL")?;
        for (_, frame) in self.frames() {
            let mut bytes = b"FRAME\n".to_vec();
            bytes.extend(frame.pixels().iter().map(|pixel| pixel.y));
            bytes.extend(frame.pixels().iter().map(|pixel| pixel.u));
            bytes.extend(frame.pixels().iter().map(|pixel| pixel.v));
            out.write_all(&bytes)?;
        }
        out.flush()
    }
}
