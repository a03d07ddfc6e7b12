//! Runs scripts on the Verilated fabric, under each pattern of gaps and stalls.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use symbiote_abi::*;
use symbiote_device::{Device, DeviceError};
use symbiote_sim::Simulator;

use crate::script::Script;

/// The chance of a gap and of a stall, in percent.
const DISTURBANCES: [(u8, u8); 5] = [(0, 0), (50, 0), (0, 60), (30, 30), (5, 92)];

/// More than any script gives. A fabric that never stops must fail its test, and not hang it.
const MOST_RECORDS: usize = 20_000;

/// Every size that this build has.
pub const SIZES: &[Size] = &[
    Size::Tiny,
    Size::Small,
    #[cfg(feature = "large")]
    Size::Large,
];

/// A record with the words that follow it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// Its first word.
    pub record: Record,
    /// The others.
    pub body: Vec<Word>,
}

impl Output {
    /// The wide slots of a row, which must have come with two value words.
    pub fn wide_slots(&self) -> [Option<i64>; WIDE_SLOTS] {
        std::array::from_fn(|slot| {
            (self.record.nulls >> slot & 1 == 0).then(|| wide_value(&self.body, slot))
        })
    }
}

/// One of the values that lie two to a word.
pub fn wide_value(words: &[Word], slot: usize) -> i64 {
    (words[slot / 2] >> (slot % 2 * 64)) as i64
}

/// A fabric under test.
pub struct Rig {
    /// The fabric.
    pub simulator: Simulator,
    /// Its size.
    pub size: Size,
    /// Seeded random numbers, different for each pattern of gaps and stalls.
    pub random: ChaCha8Rng,
}

impl Rig {
    /// A fabric with no gaps or stalls.
    pub fn new(size: Size) -> Self {
        let simulator = Simulator::new(size).expect("the size is built");
        Self { simulator, size, random: ChaCha8Rng::seed_from_u64(0) }
    }

    /// Runs `test` on each size, under each pattern of gaps and stalls.
    pub fn each(mut test: impl FnMut(&mut Self)) {
        for &size in SIZES {
            let mut rig = Self::new(size);
            for (seed, (gaps, stalls)) in (0..).zip(DISTURBANCES) {
                println!("{} fabric, {gaps}% gaps, {stalls}% stalls", size.name());
                rig.simulator.disturb(seed, gaps, stalls);
                rig.random = ChaCha8Rng::seed_from_u64(seed);
                test(&mut rig);
            }
        }
    }

    /// Runs a script and a `Sync`, and gives the records before that reply.
    pub fn run(&mut self, script: &mut Script) -> Vec<Output> {
        let mut outputs = self.try_run(script.sync()).expect("the fabric keeps moving");
        assert_eq!(outputs.pop().map(|last| last.record.kind), Some(Kind::Reply));
        outputs
    }

    /// The counters now.
    pub fn counters(&mut self) -> Counters {
        let reply = self.try_run(Script::default().sync()).expect("the fabric keeps moving");
        Counters::unpack(&reply[0].body).expect("a reply to `Sync` holds counters")
    }

    /// Sends a whole script, and gives every record up to its last reply, or up to a fault.
    pub fn try_run(&mut self, script: &Script) -> Result<Vec<Output>, DeviceError> {
        let (mut unsent, mut words, mut outputs) = (&script.words[..], Vec::new(), Vec::new());
        let mut replies_due = script.replies;
        while replies_due > 0 || !unsent.is_empty() {
            unsent = &unsent[self.simulator.exchange(unsent, &mut words)?..];
            let mut unread = &words[..];
            while let Some(header) = unread.first() {
                let record = Record::unpack(&[*header]).expect("a record has a known kind");
                let Some(body) = unread[1..].get(..record.words.into()) else { break };
                outputs.push(Output { record, body: body.to_vec() });
                unread = &unread[1 + body.len()..];
                match record.kind {
                    Kind::Reply => replies_due -= 1,
                    Kind::Fault => replies_due = 0,
                    _ => {}
                }
            }
            words = unread.to_vec();
            assert!(outputs.len() <= MOST_RECORDS, "the fabric gives records without end");
        }
        Ok(outputs)
    }
}
