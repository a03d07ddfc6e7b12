//! Runs parcels through Verilator, and cuts what comes back into an answer for each.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use symbiote_abi::{Counters, Kind, Layout, Record, Word};
use symbiote_device::{Device, DeviceError};

use super::Answer;

pub struct Recorder {
    simulator: Box<dyn Device>,
    unsent: VecDeque<Word>,
    received: Vec<Word>,
    counters: Counters,
    /// One parcel of a join can take the simulator minutes.
    is_abandoned: Arc<AtomicBool>,
}

impl Recorder {
    pub fn new(simulator: Box<dyn Device>, is_abandoned: Arc<AtomicBool>) -> Self {
        Self {
            simulator,
            unsent: VecDeque::new(),
            received: Vec::new(),
            counters: Counters::default(),
            is_abandoned,
        }
    }

    pub fn send(&mut self, words: &[Word]) {
        self.unsent.extend(words);
    }

    /// The answer to the oldest parcel. Later ones follow it into the fabric, as on a board.
    pub fn answer(&mut self, words_in: usize) -> Result<Answer, DeviceError> {
        let unsound = || DeviceError("the fabric gave a record that makes no sense".into());
        let mut at = 0;
        loop {
            let rest = &self.received[at..];
            let record =
                rest.first().map(|_| Record::unpack(rest).ok_or_else(unsound)).transpose()?;
            match record.and_then(|it| Some((it.kind, rest[1..].get(..it.words.into())?))) {
                Some((Kind::Fault, _)) => return Err(unsound()),
                Some((Kind::Reply, body)) => {
                    let after = Counters::unpack(body).ok_or_else(unsound)?;
                    let readings = [std::mem::replace(&mut self.counters, after), after];
                    let words = self.received.drain(..at + 1 + body.len()).collect();
                    return Ok(Answer { words_in, words, readings });
                }
                Some((_, body)) => at += 1 + body.len(),
                None if self.is_abandoned.load(Relaxed) => {
                    return Err(DeviceError("nobody waits for the profile".into()));
                }
                None => {
                    let sent = self
                        .simulator
                        .exchange(self.unsent.make_contiguous(), &mut self.received)?;
                    self.unsent.drain(..sent);
                }
            }
        }
    }
}
