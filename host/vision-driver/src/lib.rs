//! Drives the vision core over its two streams. The host sends pixels, and computes nothing.

use symbiote_device::{Device, DeviceError};
use symbiote_vision::{Detection, Detector, Error, Frame, Pixel, Region, Settings};
use symbiote_vision_abi::{
    Finding, MAX_REGIONS, METER_STRIDE, PIXELS_A_WORD, Picture, Summary, Tuning, VISION_MAGIC,
};

/// What the core has done, summed from its own registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// The frames answered.
    pub frames: u64,
    /// The clock cycles from the first word of each to the last of its answer.
    pub cycles: u64,
    /// The pixels segmented.
    pub pixels: u64,
    /// The regions given, of both masks.
    pub regions: u64,
}

/// A [`Detector`] that is a vision core. After a failure, the next frame starts a new background.
pub struct VisionCore {
    device: Box<dyn Device>,
    /// The size of the background that the core holds. With none, the core's state is unknown.
    size: Option<(usize, usize)>,
    counters: Counters,
}

impl VisionCore {
    /// Drives the core at the end of a link. The first frame resets it.
    pub fn new(device: Box<dyn Device>) -> Self {
        Self { device, size: None, counters: Counters::default() }
    }

    /// What it has done so far.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// Sends a frame's words, and gives the findings and the summary that answer them.
    fn ask(&mut self, mut unsent: &[u128]) -> Result<(Vec<u128>, Summary), DeviceError> {
        let mut answer = Vec::new();
        loop {
            unsent = &unsent[self.device.exchange(unsent, &mut answer)?..];
            let last = answer.last().map(|&word| Summary::unpack(word));
            if let Some(summary) = last.filter(|summary| summary.is_summary) {
                answer.pop();
                return Ok((answer, summary));
            }
            if answer.len() > 2 * MAX_REGIONS {
                return Err(DeviceError("it gave more regions than a frame can have".into()));
            }
        }
    }
}

impl Detector for VisionCore {
    fn detect(&mut self, frame: &Frame, settings: &Settings) -> Result<Detection, Error> {
        let failure = |why: DeviceError| Error::Device(why.0);
        let (held, size) = (self.size.take(), Some((frame.width(), frame.height())));
        if held.is_none() {
            self.device.reset().map_err(failure)?;
        }
        let settings = Settings { restart: settings.restart || held != size, ..*settings };
        let (findings, summary) = self.ask(&words(frame, &settings)).map_err(failure)?;
        check(summary, frame, findings.len()).map_err(Error::Device)?;
        self.size = size;
        self.counters.frames += 1;
        self.counters.cycles += u64::from(summary.cycles);
        self.counters.pixels += u64::from(summary.pixels);
        self.counters.regions += u64::from(summary.regions);

        let mut detection = Detection { exposure: summary.exposure, ..Detection::default() };
        for word in findings {
            let Finding { is_changed, left, top, right, bottom, area, .. } = Finding::unpack(word);
            let list = if is_changed { &mut detection.changed } else { &mut detection.solid };
            list.push(Region { left, top, right, bottom, area });
        }
        Ok(detection)
    }
}

fn check(summary: Summary, frame: &Frame, findings: usize) -> Result<(), String> {
    let (counted, sent) = ([summary.pixels, summary.regions], frame.pixels().len());
    if summary.is_refused {
        Err(format!("it refused the header of a {}×{} frame", frame.width(), frame.height()))
    } else if counted.map(usize::from) != [sent, findings] {
        let [pixels, regions] = counted;
        Err(format!(
            "it counted {pixels} pixels and {regions} regions, but {sent} were sent and \
             {findings} came"
        ))
    } else {
        Ok(())
    }
}

/// A frame as the core takes it.
fn words(frame: &Frame, settings: &Settings) -> Vec<u128> {
    let (width, height) = (frame.width() as u8, frame.height() as u8);
    let picture = Picture { magic: VISION_MAGIC, width, height, restart: settings.restart };
    let metered: Vec<_> = frame.pixels().iter().copied().step_by(METER_STRIDE).collect();
    let mut words = vec![picture.pack(), tuning(settings).pack()];
    for pass in [&metered, frame.pixels()] {
        words.extend(pass.chunks(PIXELS_A_WORD).map(pack));
    }
    words
}

fn tuning(settings: &Settings) -> Tuning {
    let [spot_left, spot_top, spot_right, spot_bottom] = settings.spot;
    Tuning {
        luma_floor: settings.luma_floor,
        luma_slope: settings.luma_slope,
        chroma_floor: settings.chroma_floor,
        shadow: settings.shadow,
        step: settings.step,
        ticks: settings.ticks,
        patience: settings.patience,
        spot_left,
        spot_top,
        spot_right,
        spot_bottom,
        spot_patience: settings.spot_patience,
    }
}

fn pack(pixels: &[Pixel]) -> u128 {
    let mut word = 0;
    for &Pixel { y, u, v } in pixels.iter().rev() {
        word = word << 32 | u128::from(v) << 16 | u128::from(u) << 8 | u128::from(y);
    }
    word
}
