//! A model of time, in which lanes work side by side though one thread runs them all.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use symbiote_connect::Bell;
use symbiote_engine::{Finished, Job, Lane, Timeline};
use symbiote_model::{Clock, Moment, Result};

pub const START: Moment = Moment(1_700_000_000_000_000_000);

#[derive(Default)]
pub struct VirtualTime(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    elapsed: Duration,
    /// When each job ends that has yet to be taken.
    ends: Vec<Duration>,
}

impl VirtualTime {
    pub fn spend(&self, time: Duration) {
        self.0.lock().unwrap().elapsed += time;
    }

    /// Gives the time that it was.
    fn set(&self, elapsed: Duration) -> Duration {
        std::mem::replace(&mut self.0.lock().unwrap().elapsed, elapsed)
    }
}

impl Clock for VirtualTime {
    fn now(&self) -> Moment {
        START + self.0.lock().unwrap().elapsed
    }
}

impl Timeline for VirtualTime {
    fn wait(&self, longest: Duration, listen: &dyn Fn(Duration) -> Result<bool>) -> Result<bool> {
        if listen(Duration::ZERO)? {
            return Ok(true);
        }
        let mut state = self.0.lock().unwrap();
        let limit = state.elapsed + longest;
        let end = state.ends.iter().copied().min().filter(|&end| end <= limit);
        state.elapsed = end.unwrap_or(limit).max(state.elapsed);
        Ok(end.is_some())
    }

    fn lane(&self, _: &str, _: Bell) -> Result<Box<dyn Lane>> {
        Ok(Box::new(VirtualLane { time: Self(self.0.clone()), jobs: VecDeque::new() }))
    }
}

struct VirtualLane {
    time: VirtualTime,
    jobs: VecDeque<Finished>,
}

impl Lane for VirtualLane {
    /// Does the job at once, with the clock set to when the lane would be free.
    fn start(&mut self, job: Job) {
        let began = self.time.now().max(self.jobs.back().map_or(START, |last| last.ended));
        let present = self.time.set(began.since(START));
        let batches = job();
        let ended = self.time.set(present);
        self.time.0.lock().unwrap().ends.push(ended);
        self.jobs.push_back(Finished { batches, began, ended: START + ended });
    }

    fn finished(&mut self, waits: bool) -> Result<Option<Finished>> {
        let mut state = self.time.0.lock().unwrap();
        let end = self.jobs.front().map(|job| job.ended.since(START));
        let Some(end) = end.filter(|&end| waits || end <= state.elapsed) else { return Ok(None) };
        state.elapsed = state.elapsed.max(end);
        let place = state.ends.iter().position(|&it| it == end).unwrap();
        state.ends.swap_remove(place);
        Ok(self.jobs.pop_front())
    }
}
