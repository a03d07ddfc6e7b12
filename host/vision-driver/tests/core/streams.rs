//! The core's rate, its counters, and what it and its driver do when a stream goes wrong.

use symbiote_device::{Device, DeviceError};
use symbiote_sim::Simulator;
use symbiote_vision::{Detector, Error, Pixel, Twin};
use symbiote_vision_abi::{METER_STRIDE, Picture, Summary, VISION_MAGIC};
use symbiote_vision_driver::VisionCore;

use crate::{Pair, calm, paint};

#[test]
fn a_pixel_takes_one_cycle_whatever_the_mask() {
    let (width, height) = (192, 108);
    let shapes: [fn(usize, usize) -> bool; 3] =
        [|_, _| false, |x, y| (x + y) % 2 == 0, |x, y| x % 6 < 4 && y % 5 < 3];
    for shape in shapes {
        let simulator = Simulator::vision_core();
        let stopwatch = simulator.stopwatch();
        let mut pair = Pair { core: VisionCore::new(Box::new(simulator)), twin: Twin::default() };
        let found = pair.show((width, height), shape);
        let (counters, regions) = (pair.core.counters(), found.solid.len() + found.changed.len());
        assert_eq!((counters.frames, counters.pixels), (2, 2 * (width * height) as u64));
        assert_eq!(counters.regions, regions as u64);

        // As docs/vision-core.md has it.
        let frame = (width + 4) * (height + 2) + (width * height).div_ceil(METER_STRIDE) + 291;
        assert_eq!(counters.cycles, (2 * frame + 3 * regions) as u64);
        let unseen = stopwatch.cycles() - counters.cycles;
        assert!(unseen <= 8, "the core's count is {unseen} cycles short of the simulator's");
    }
}

#[test]
fn a_wrong_magic_or_size_is_refused_and_later_input_is_discarded() {
    let (mut core, magic) = (Simulator::vision_core(), VISION_MAGIC);
    let sizes = [(15, 16), (16, 15), (193, 16), (16, 193), (192, 129), (0, 0), (255, 255)];
    let headers = sizes.map(|(width, height)| Picture { magic, width, height, restart: true });
    let sound = Picture { magic, width: 16, height: 16, restart: true };
    for header in headers.into_iter().chain([Picture { magic: !magic, ..sound }]) {
        let (mut words, mut answer) = (vec![sound.pack(); 2000], Vec::new());
        words[0] = header.pack();
        core.reset().unwrap();
        assert_eq!(core.exchange(&words, &mut answer).unwrap(), words.len());
        let summaries = answer.into_iter().map(Summary::unpack);
        let flags: Vec<_> = summaries.map(|it| (it.is_summary, it.is_refused)).collect();
        assert_eq!(flags, [(true, true)], "{header:?}");
    }
}

/// A link on which something goes wrong in one exchange.
struct Unsound {
    core: Simulator,
    sound_exchanges: isize,
    fault: Fault,
}

type Fault = fn(&mut Simulator, &[u128], &mut Vec<u128>) -> Result<usize, DeviceError>;

impl Device for Unsound {
    fn reset(&mut self) -> Result<(), DeviceError> {
        self.core.reset()
    }

    fn exchange(&mut self, input: &[u128], output: &mut Vec<u128>) -> Result<usize, DeviceError> {
        self.sound_exchanges -= 1;
        match self.sound_exchanges {
            -1 => (self.fault)(&mut self.core, input, output),
            _ => self.core.exchange(input, output),
        }
    }
}

#[test]
fn a_failure_is_named_and_the_next_frame_starts_afresh() {
    fn cut<const WORDS: usize>() -> Fault {
        |core, input, output| {
            core.exchange(&input[..WORDS], output).and(Err(DeviceError("unplugged".into())))
        }
    }
    let faults: [(isize, Fault, &str); 4] = [
        (2, cut::<9>(), "unplugged"),
        (2, cut::<150>(), "unplugged"),
        (2, |core, input, output| core.exchange(&input[1..], output), "refused the header"),
        (3, |core, _, output| core.exchange(&[], output).inspect(|_| _ = output.remove(0)), "came"),
    ];
    let size = (32, 32);
    let car = paint(size, |x, y| Pixel::grey(if x % 16 < 6 && y < 24 { 200 } else { 50 }));
    let road = paint(size, |_, _| Pixel::grey(50));
    for (sound_exchanges, fault, message) in faults {
        let link = Unsound { core: Simulator::vision_core(), sound_exchanges, fault };
        let mut core = VisionCore::new(Box::new(link));
        core.detect(&road, &calm()).unwrap();
        let Err(Error::Device(why)) = core.detect(&car, &calm()) else { panic!("no {message}") };
        assert!(why.contains(message), "{why}");

        let mut pair = Pair { core, twin: Twin::default() };
        pair.detect(&road, &calm());
        assert_eq!(pair.detect(&car, &calm()).solid.len(), 2);
    }
}
