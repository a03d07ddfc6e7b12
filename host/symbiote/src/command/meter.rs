//! The line of progress on a terminal. It is wiped before anything else is written there.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use symbiote::Progress;

/// How long the terminal must have been quiet before the line shows.
const QUIET: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(200);

/// Goes to the start of the line, and clears it.
const WIPE: &str = "\r\x1b[K";

pub struct Meter<W>(Mutex<Line<W>>);

struct Line<W> {
    terminal: W,
    started: Instant,
    due: Instant,
    is_shown: bool,
}

/// A writer whose text may reach the meter's terminal.
pub struct Beside<'a, T, W>(pub &'a Meter<T>, pub W);

impl<W: Write> Meter<W> {
    pub fn new(terminal: W, now: Instant) -> Self {
        Self(Mutex::new(Line { terminal, started: now, due: now + QUIET, is_shown: false }))
    }

    /// Draws the line, if that is due.
    pub fn show(&self, progress: Progress, now: Instant) {
        let mut line = self.line();
        if now >= line.due {
            let text = format!("{WIPE}{}", progress.summary(now - line.started));
            line.is_shown = line.terminal.write_all(text.as_bytes()).is_ok();
            line.due = now + REDRAW;
        }
    }

    /// Takes the line away, until the terminal has been quiet for a while again.
    pub fn wipe(&self, now: Instant) {
        let mut line = self.line();
        if std::mem::take(&mut line.is_shown) {
            // A terminal that has gone needs no wiping.
            let _ = line.terminal.write_all(WIPE.as_bytes());
        }
        line.due = now + QUIET;
    }

    fn line(&self) -> MutexGuard<'_, Line<W>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Write, W: Write> Write for Beside<'_, T, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.wipe(Instant::now());
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_shows_after_a_quiet_second_and_is_wiped_once() {
        let (mut terminal, start) = (Vec::new(), Instant::now());
        let (meter, at) =
            (Meter::new(&mut terminal, start), |ms| start + Duration::from_millis(ms));
        let mut progress = Progress::default();
        (progress.rows, progress.share) = (3_000_000, Some(0.25));
        for ms in [900, 2000, 2100] {
            meter.show(progress, at(ms));
        }
        meter.wipe(at(2200));
        meter.wipe(at(2300));
        meter.show(progress, at(3200));
        let expected = format!("{WIPE}25%, 3,000,000 rows, 1.50 M a second{WIPE}");
        assert_eq!(String::from_utf8(terminal).unwrap(), expected);
    }
}
