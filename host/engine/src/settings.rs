//! How a query runs, and how much it may hold.

use symbiote_video::Vision;

/// Rows in a batch, unless the user says otherwise.
pub const DEFAULT_BATCH_ROWS: usize = 4096;

/// The state that a query may hold, unless the user says otherwise.
pub const DEFAULT_MAX_STATE_BYTES: u64 = 2 << 30;

/// How a query runs.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The most rows in a batch.
    pub batch_rows: usize,
    /// The threads that work, the caller's among them.
    pub threads: usize,
    /// The rows after which each source is taken to have ended.
    pub rows_a_source: u64,
    /// The most memory that the state of all operators may take.
    pub max_state_bytes: u64,
    /// Whether `INSERT INTO` writes its files. If not, its rows go where the results do.
    pub writes_files: bool,
    /// What finds the regions in the frames of a video.
    pub vision: Vision,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            batch_rows: DEFAULT_BATCH_ROWS,
            threads: 1,
            rows_a_source: u64::MAX,
            max_state_bytes: DEFAULT_MAX_STATE_BYTES,
            writes_files: false,
            vision: Vision::TWIN,
        }
    }
}
