//! Ctrl-C and `SIGTERM`: the run gets a moment to end its files, and the command then dies of it.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

const STOPPING: [c_int; 2] = [SIGINT, SIGTERM];

/// How long a run may take to stop. One that waits for a reader of its results never would.
const GRACE: Duration = Duration::from_secs(5);

/// The signal that asked the command to stop, or zero.
#[derive(Default)]
pub struct Stop(Arc<AtomicUsize>);

impl Stop {
    /// Catches the signals from now on. Until then, they end the command at once.
    pub fn listen(&self) -> io::Result<()> {
        // Caught, this one makes a write past `ulimit -f` fail as on a full disk.
        signal_hook::flag::register(SIGXFSZ, Arc::default())?;
        for signal in STOPPING {
            signal_hook::flag::register_usize(signal, self.0.clone(), signal as usize)?;
        }
        let mut signals = Signals::new(STOPPING)?;
        let watchdog = move || {
            let signal = signals.forever().next()?;
            thread::sleep(GRACE);
            emulate_default_handler(signal).ok()
        };
        thread::Builder::new().spawn(watchdog).map(drop)
    }

    pub fn is_asked(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }

    /// Dies of the signal, if one came, so that a shell sees why and ends its script too.
    pub fn obey(&self) {
        if self.is_asked() {
            let _ = emulate_default_handler(self.0.load(Ordering::Relaxed) as c_int);
        }
    }
}
