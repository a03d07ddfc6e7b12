//! Finds the largest batch that gets through in a given time.

use std::time::Duration;

/// The least that is read while whole batches are being shed.
const FEW_ROWS: usize = 16;

/// It shrinks at once to fit, and grows by at most twice at a time.
pub struct BatchSize {
    rows: usize,
    most: usize,
    /// What even the smallest batch takes, such as a device's round trip.
    floor: Duration,
    is_skimming: bool,
}

impl BatchSize {
    /// One that never exceeds `most` rows.
    pub fn new(most: usize) -> Self {
        Self { rows: 1, most, floor: Duration::MAX, is_skimming: false }
    }

    /// The rows to read next.
    pub fn rows(&self) -> usize {
        if self.is_skimming { self.rows.max(FEW_ROWS).min(self.most) } else { self.rows }
    }

    /// Hears what a batch took, of whose rows only some were `kept`, and what it should have.
    pub fn observe(&mut self, read: usize, kept: usize, took: Duration, budget: Duration) {
        // Dropped rows say nothing of what the others cost.
        self.is_skimming = kept == 0;
        if self.is_skimming {
            return;
        }
        self.floor = if self.rows == 1 { took } else { self.floor.min(took) };
        // Below twice the floor, smaller batches lose more throughput than they gain time.
        let target = budget.max(self.floor * 2);
        let fitting = (kept as f64 * target.div_duration_f64(took)) as usize;
        if took > target {
            self.rows = fitting.clamp(1, self.rows);
        } else if read >= self.rows {
            self.rows = fitting.clamp(self.rows, self.rows * 2).min(self.most);
        }
    }
}
