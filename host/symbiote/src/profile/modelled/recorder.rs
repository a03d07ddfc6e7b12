//! Runs parcels through Verilator, and cuts what comes back into an answer for each.

use std::collections::VecDeque;

use symbiote_abi::{Counters, Kind, Layout, Record, Word};
use symbiote_device::{Device, DeviceError};

use super::Answer;

pub struct Recorder {
    simulator: Box<dyn Device>,
    unsent: VecDeque<Word>,
    received: Vec<Word>,
    counters: Counters,
}

impl Recorder {
    pub fn new(simulator: Box<dyn Device>) -> Self {
        Self {
            simulator,
            unsent: VecDeque::new(),
            received: Vec::new(),
            counters: Counters::default(),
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
