//! A thread that talks to a broker, and that a dead broker cannot make anyone wait for.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

use symbiote_model::{Error, Result};

use crate::link::{Link, Refusal};

/// How long a thread has to say goodbye to its broker, before it is left to end by itself.
const FAREWELL: Duration = Duration::from_secs(2);

/// Stops its thread when it is dropped.
pub struct Worker {
    stop: Option<Sender<()>>,
    ended: Receiver<()>,
}

/// How the thread hears that it is to stop.
pub struct Stop(Receiver<()>);

impl Worker {
    /// The job's failure is the link's.
    pub fn spawn(
        link: &Arc<Link>,
        job: impl FnOnce(&Stop) -> Result<(), Refusal> + Send + 'static,
    ) -> Result<Self> {
        let ((stop, heard), (running, ended), link) = (channel(), channel(), link.clone());
        let spawned = thread::Builder::new().name("broker".into()).spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| job(&Stop(heard))));
            let crash = |_| Err(Refusal::new("the client has crashed", "start the query again"));
            outcome.unwrap_or_else(crash).unwrap_or_else(|refusal| link.refuse(refusal));
            drop(running);
        });
        spawned.map_err(|why| Error::Machine(format!("cannot start a thread: {why}")))?;
        Ok(Self { stop: Some(stop), ended })
    }

    /// Tells the thread to stop, and does not wait.
    pub fn stop(&mut self) {
        self.stop = None;
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
        let _ = self.ended.recv_timeout(FAREWELL);
    }
}

impl Stop {
    /// Waits for up to this long, and says whether the thread is to stop.
    pub fn comes_within(&self, pause: Duration) -> bool {
        self.0.recv_timeout(pause) != Err(RecvTimeoutError::Timeout)
    }
}
