//! What a profile may take of the machine. A server's has limits, and the command's has none.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use symbiote_engine::DEFAULT_MAX_STATE_BYTES;
use symbiote_model::{Error, Result};

pub struct Bounds {
    pub state_bytes: u64,
    /// For the results of one side, which are held to be compared.
    pub result_bytes: u64,
    /// Timed runs look at it, so it is no more than a flag.
    pub is_abandoned: Arc<AtomicBool>,
}

impl Default for Bounds {
    fn default() -> Self {
        let (state_bytes, result_bytes) = (DEFAULT_MAX_STATE_BYTES, u64::MAX);
        Self { state_bytes, result_bytes, is_abandoned: Arc::default() }
    }
}

impl Bounds {
    /// Fails once nobody waits for the profile.
    pub fn check_wanted(&self) -> Result<()> {
        if self.is_abandoned.load(Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }

    pub fn check_results(&self, bytes: u64) -> Result<()> {
        if bytes <= self.result_bytes {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "the query gives more than {} of results, which a profile must hold\n  \
             help: lower `rows`",
            symbiote_engine::Size(self.result_bytes)
        )))
    }
}
