//! The machine's clock.

use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use symbiote_model::{Clock, Moment};

/// The time of day when the process first asked, plus the monotonic time since.
#[derive(Clone, Copy, Debug, Default)]
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Moment {
        static ORIGIN: LazyLock<(Moment, Instant)> = LazyLock::new(|| {
            let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            (Moment(0) + since_1970, Instant::now())
        });
        ORIGIN.0 + ORIGIN.1.elapsed()
    }
}
