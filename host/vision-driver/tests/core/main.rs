//! The vision core's Verilog, through its ports, against its software twin.

mod background;
mod regions;
mod scenes;
mod streams;

use symbiote_sim::Simulator;
use symbiote_vision::{Detection, Detector, Frame, Pixel, Settings, Twin};
use symbiote_vision_driver::VisionCore;

/// The percentages of gaps in the input, and of stalls on the output.
const TROUBLES: [(u8, u8); 3] = [(0, 0), (85, 0), (60, 70)];

/// A core and its twin, which see the same frames.
struct Pair {
    core: VisionCore,
    twin: Twin,
}

impl Pair {
    fn new((gaps, stalls): (u8, u8)) -> Self {
        let mut simulator = Simulator::vision_core();
        simulator.disturb(8, gaps, stalls);
        Self { core: VisionCore::new(Box::new(simulator)), twin: Twin::default() }
    }

    /// What both find.
    fn detect(&mut self, frame: &Frame, settings: &Settings) -> Detection {
        let expected = self.twin.detect(frame, settings).unwrap();
        let (number, size) = (self.core.counters().frames, (frame.width(), frame.height()));
        let found = self.core.detect(frame, settings).unwrap();
        assert_eq!(found, expected, "in frame {number}, of {size:?}, with {settings:?}");
        found
    }

    /// What both find when a mask lights up on a black road. Black pixels meter as even.
    fn show(
        &mut self,
        size: (usize, usize),
        is_set: impl FnMut(usize, usize) -> bool,
    ) -> Detection {
        let (mut is_set, red) = (is_set, Pixel { y: 0, u: 128, v: 200 });
        self.detect(&paint(size, |_, _| Pixel::grey(0)), &Settings { restart: true, ..calm() });
        self.detect(&paint(size, |x, y| if is_set(x, y) { red } else { Pixel::grey(0) }), &calm())
    }
}

/// Settings under which the background stays as it is.
fn calm() -> Settings {
    Settings { step: 0, patience: u8::MAX, spot_patience: u8::MAX, ..Settings::default() }
}

fn paint((width, height): (usize, usize), mut pixel: impl FnMut(usize, usize) -> Pixel) -> Frame {
    let pixels = (0..width * height).map(|at| pixel(at % width, at / width));
    Frame::new(width, height, pixels.collect()).unwrap()
}
