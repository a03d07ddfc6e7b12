//! Runs ffmpeg, with no shell, and sees that it is reaped.

mod arguments;
mod log;

pub use arguments::Sampling;
pub use log::Complaints;

use std::io::{BufReader, ErrorKind};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use symbiote_model::video::Source;
use symbiote_model::{Error, Result};

use crate::{lock, matroska, spawn};

/// Lets other threads watch and kill each ffmpeg of one video.
#[derive(Default)]
pub struct Leash {
    state: Mutex<State>,
    bytes: AtomicU64,
}

#[derive(Default)]
struct State {
    /// The running one, beside when it started or last gave a frame.
    child: Option<(Child, Instant)>,
    /// The silence for which it was killed.
    silence: Option<Duration>,
    is_closed: bool,
}

impl Leash {
    /// The bytes of compressed video that all have read.
    pub fn bytes(&self) -> u64 {
        self.bytes.load(Ordering::Relaxed)
    }

    /// Kills the running one, and lets no other start.
    pub fn close(&self) {
        let mut state = lock(&self.state);
        state.is_closed = true;
        state.kill();
    }

    pub fn hear_frame(&self) {
        lock(&self.state).child.iter_mut().for_each(|(_, heard)| *heard = Instant::now());
    }

    pub fn kill_if_silent_for(&self, silence: Duration) {
        let mut state = lock(&self.state);
        if state.child.as_ref().is_some_and(|(_, heard)| heard.elapsed() >= silence) {
            state.silence = Some(silence);
            state.kill();
        }
    }
}

impl State {
    fn kill(&mut self) {
        // It fails only if the child has ended.
        let _ = self.child.as_mut().map(|(child, _)| child.kill());
    }
}

/// A running ffmpeg. It is reaped in [`Self::finish`].
pub struct Ffmpeg {
    pub output: matroska::Reader<BufReader<ChildStdout>>,
    leash: Arc<Leash>,
    log: JoinHandle<Complaints>,
}

/// How ffmpeg ended.
pub struct Exit {
    /// Why it gave up, unless it read to the end.
    pub failure: Option<String>,
    pub complaints: Complaints,
}

impl Ffmpeg {
    pub fn start(source: &Source, sampling: Sampling, leash: &Arc<Leash>) -> Result<Self> {
        let mut state = lock(&leash.state);
        if state.is_closed {
            return Err(Error::Stopped);
        }
        let mut command = Command::new("ffmpeg");
        command.args(arguments::of(source, sampling));
        // A report would hold the URL, and colours would hide the lines that are counted.
        command.env_remove("FFREPORT").env("AV_LOG_FORCE_NOCOLOR", "1");
        // In our group it would hear Ctrl-C too, and stop as though the video had ended.
        command.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|why| unstartable(source, &why))?;
        let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).expect("piped");
        let (counter, source) = (leash.clone(), source.clone());
        let log = spawn("ffmpeg log", move || log::read(stderr, &source, &counter.bytes));
        let log = log.inspect_err(|_| drop((child.kill(), child.wait())))?;
        (state.child, state.silence) = (Some((child, Instant::now())), None);
        Ok(Self {
            output: matroska::Reader::new(BufReader::new(stdout)),
            leash: leash.clone(),
            log,
        })
    }

    /// Waits for it, and kills it first unless its output has ended.
    pub fn finish(self, has_ended: bool) -> Exit {
        if !has_ended {
            lock(&self.leash.state).kill();
        }
        // The log ends when ffmpeg does, and until then it can still be killed.
        let complaints = self.log.join().unwrap_or_default();
        let mut state = lock(&self.leash.state);
        let status = state.child.take().map(|(mut child, _)| child.wait());
        let failure = match (state.silence, status) {
            (Some(silence), _) => Some(format!("no frame came for {} s", silence.as_secs())),
            (_, Some(Ok(status))) if !status.success() => Some(
                (complaints.cause().filter(|_| status.code().is_some()))
                    .unwrap_or_else(|| format!("ffmpeg ended with {status}")),
            ),
            (_, Some(Err(why))) => Some(format!("cannot wait for ffmpeg: {why}")),
            _ => None,
        };
        Exit { failure, complaints }
    }
}

fn unstartable(source: &Source, why: &std::io::Error) -> Error {
    let cause = match why.kind() {
        ErrorKind::NotFound => "ffmpeg is not installed, or is not on the PATH".into(),
        _ => format!("cannot start ffmpeg: {why}"),
    };
    Error::Machine(format!(
        "cannot read {}: {cause}\n  help: install it, as with `apt-get install ffmpeg`",
        source.origin()
    ))
}
