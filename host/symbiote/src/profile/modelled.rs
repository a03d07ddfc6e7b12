//! A device that answers as the simulated fabric does, at the time at which a board would.
//!
//! Every answer comes from the Verilog: straight from Verilator, or from the recording of a run
//! that sent the same parcels.

mod pipeline;
mod recorder;

pub use pipeline::Occupancy;
pub use recorder::Recorder;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use symbiote_abi::{Capacities, Command, Counters, Layout, Opcode, Word};
use symbiote_device::{Block, Device, DeviceError};
use symbiote_model::lock;

use super::timeline::Timeline;
use crate::platform::Platform;
use pipeline::Pipeline;

/// The most words that one exchange gives, as with a real driver.
const OUTPUT_WORDS: usize = 4096;

/// What a fabric gave for one parcel.
pub struct Answer {
    words_in: usize,
    /// Its records, of which the last is the reply.
    words: Vec<Word>,
    /// The counters before and after.
    readings: [Counters; 2],
}

/// What the trial and its device both see.
#[derive(Default)]
pub struct Log {
    pub answers: Vec<Answer>,
    /// The parcels that have been sent, and that have come back whole.
    pub sent: usize,
    pub answered: usize,
    pub occupancy: Occupancy,
    pub simulator_seconds: f64,
}

pub struct Modelled {
    capacities: Capacities,
    /// There is none if the log already has the answers.
    recorder: Option<Recorder>,
    log: Arc<Mutex<Log>>,
    timeline: Timeline,
    pipeline: Pipeline,
    /// The words of the parcel that is being sent.
    posted_words: usize,
    /// When each parcel in flight was sent, and its words.
    in_flight: VecDeque<(f64, usize)>,
    /// The words of the oldest one's answer that have been given.
    given: usize,
}

impl Modelled {
    pub fn new(
        capacities: Capacities,
        recorder: Option<Recorder>,
        log: &Arc<Mutex<Log>>,
        timeline: &Timeline,
        platform: &Platform,
    ) -> Self {
        Self {
            capacities,
            recorder,
            log: log.clone(),
            timeline: timeline.clone(),
            pipeline: Pipeline::new(platform.clone()),
            posted_words: 0,
            in_flight: VecDeque::new(),
            given: 0,
        }
    }

    /// Waits for the answer to the oldest parcel.
    fn await_answer(&mut self, log: &mut Log) -> Result<(), DeviceError> {
        let strayed =
            || DeviceError("a run strayed from its recording: has an input changed?".into());
        let (sent_at, words_in) = self.in_flight.pop_front().ok_or_else(strayed)?;
        let back_at = self.timeline.pause(|| {
            if let Some(recorder) = &mut self.recorder {
                let start = std::time::Instant::now();
                log.answers.push(recorder.answer(words_in)?);
                log.simulator_seconds += start.elapsed().as_secs_f64();
            }
            let answer = log.answers.get(log.answered).filter(|it| it.words_in == words_in);
            Ok(self.pipeline.pass(sent_at, answer.ok_or_else(strayed)?, &mut log.occupancy))
        })?;
        self.timeline.wait_until(back_at);
        self.drive(log.answers[log.answered].words.len(), log);
        Ok(())
    }

    /// Spends the time that the host's driver would take for these words.
    fn drive(&self, words: usize, log: &mut Log) {
        let seconds = self.pipeline.platform.link.driver_seconds(words * size_of::<Word>());
        log.occupancy.driver += seconds;
        self.timeline.spend(seconds);
    }
}

impl Device for Modelled {
    fn reset(&mut self) -> Result<(), DeviceError> {
        Ok(())
    }

    fn capacities(&self) -> Option<Capacities> {
        Some(self.capacities)
    }

    fn post(&mut self, block: Block) -> Result<(), Block> {
        let words = block.words();
        if let Some(recorder) = &mut self.recorder {
            self.timeline.pause(|| recorder.send(words));
        }
        self.posted_words += words.len();
        let commands = std::iter::successors(Some(words), |rest| {
            rest.get(1 + usize::from(Command::unpack(rest)?.words)..)
        });
        if commands
            .filter_map(Command::unpack)
            .last()
            .is_some_and(|last| last.opcode == Opcode::Sync)
        {
            let (log, words) = (&mut *lock(&self.log), std::mem::take(&mut self.posted_words));
            self.drive(words, log);
            self.in_flight.push_back((self.timeline.now(), words));
            log.sent += 1;
        }
        Ok(())
    }

    fn exchange(&mut self, _: &[Word], output: &mut Vec<Word>) -> Result<usize, DeviceError> {
        let log = self.log.clone();
        let log = &mut *lock(&log);
        if self.given == 0 {
            self.await_answer(log)?;
        }
        let rest = &log.answers[log.answered].words[self.given..];
        output.extend_from_slice(&rest[..rest.len().min(OUTPUT_WORDS)]);
        self.given += OUTPUT_WORDS;
        if rest.len() <= OUTPUT_WORDS {
            (self.given, log.answered) = (0, log.answered + 1);
        }
        Ok(0)
    }
}
