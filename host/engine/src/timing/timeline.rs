//! Time as the engine meets it: a clock, waits, and work that goes on meanwhile.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::Duration;

use symbiote_connect::Bell;
use symbiote_model::{Clock, Error, Moment, Result, RowBatch};
use symbiote_realtime::SystemClock;

/// The machine's time, or a model of it.
pub trait Timeline: Clock {
    /// Lets up to `longest` pass, and says whether something came first. `listen` sleeps for a
    /// time or until there is input or a bell, and says the same.
    fn wait(&self, longest: Duration, listen: &dyn Fn(Duration) -> Result<bool>) -> Result<bool>;

    /// A new lane, which rings the bell after each job.
    fn lane(&self, name: &str, bell: Bell) -> Result<Box<dyn Lane>>;
}

/// Does jobs in order, beside the engine's own work.
pub trait Lane {
    /// Adds a job. The caller bounds their number.
    fn start(&mut self, job: Job);

    /// The oldest job that is unfinished, if it is done now or the caller `waits` for that.
    fn finished(&mut self, waits: bool) -> Result<Option<Finished>>;
}

/// A block's work on one batch.
pub type Job = Box<dyn FnOnce() -> Result<Vec<Arc<RowBatch>>> + Send>;

/// What came of a [`Job`].
pub struct Finished {
    /// Its results.
    pub batches: Result<Vec<Arc<RowBatch>>>,
    /// When its work began.
    pub began: Moment,
    /// When that ended.
    pub ended: Moment,
}

impl Timeline for SystemClock {
    fn wait(&self, longest: Duration, listen: &dyn Fn(Duration) -> Result<bool>) -> Result<bool> {
        listen(longest)
    }

    fn lane(&self, name: &str, bell: Bell) -> Result<Box<dyn Lane>> {
        let ((jobs, started), (ending, finished)) = (mpsc::channel::<Job>(), mpsc::channel());
        let work = move || {
            // Dropped last, even in a panic, so that the engine wakes to find the channel closed.
            let (bell, ending) = (RingsAtEnd(bell), ending);
            for job in started {
                let began = Self.now();
                if ending.send(Finished { batches: job(), began, ended: Self.now() }).is_err() {
                    break;
                }
                bell.0.ring();
            }
        };
        let spawned = std::thread::Builder::new().spawn(work);
        spawned
            .map_err(|why| Error::Machine(format!("cannot start a thread for `{name}`: {why}")))?;
        Ok(Box::new(Thread { name: name.into(), jobs, finished }))
    }
}

/// It ends with the job in hand, once this is dropped.
struct Thread {
    name: String,
    jobs: Sender<Job>,
    finished: Receiver<Finished>,
}

impl Lane for Thread {
    fn start(&mut self, job: Job) {
        // That the thread has gone shows when the job is awaited.
        let _ = self.jobs.send(job);
    }

    fn finished(&mut self, waits: bool) -> Result<Option<Finished>> {
        let finished = match waits {
            true => self.finished.recv().map_err(TryRecvError::from),
            false => self.finished.try_recv(),
        };
        match finished {
            Ok(finished) => Ok(Some(finished)),
            Err(TryRecvError::Empty) => Ok(None),
            Err(_) => Err(Error::Evaluation(format!("block `{}` has panicked", self.name))),
        }
    }
}

struct RingsAtEnd(Bell);

impl Drop for RingsAtEnd {
    fn drop(&mut self) {
        self.0.ring();
    }
}
