//! What a user may tell the tracker about the road.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The tracker's options. None is needed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The edges of the lanes, rising, so one more than there are lanes. Each is a fraction of the
    /// way across the picture, through its middle: from the left if traffic goes up and down, and
    /// from the top if it goes left and right. If there are none, the lanes are learnt.
    pub lanes: Vec<f64>,
    /// The metres of road that the picture's width spans, at its middle. Without it, a car is
    /// taken to be 1.8 m wide.
    pub metres_across: Option<f64>,
    /// The length in metres from which a vehicle is mid-size.
    pub mid_size_from: f64,
    /// The length in metres from which a vehicle is large.
    pub large_from: f64,
    /// How long a vehicle stands before it counts as stopped.
    pub stopped_after: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            lanes: Vec::new(),
            metres_across: None,
            mid_size_from: 4.0,
            large_from: 6.0,
            stopped_after: Duration::from_secs(3),
        }
    }
}

impl Options {
    /// Refuses options that are out of range.
    pub fn check(&self) -> Result<(), Error> {
        let positive = |metres: f64| metres.is_finite() && metres > 0.0;
        let fault = if self.lanes.len() == 1
            || !self.lanes.iter().all(|edge| (0.0..=1.0).contains(edge))
            || !self.lanes.is_sorted_by(|a, b| a < b)
        {
            "the lanes' edges must be two or more rising fractions, from 0 to 1"
        } else if !self.metres_across.is_none_or(positive) {
            "the picture's width must be more than 0 metres"
        } else if !(positive(self.mid_size_from) && self.mid_size_from < self.large_from) {
            "a mid-size vehicle's length must be more than 0, and less than that of a large one"
        } else if self.stopped_after.is_zero() {
            "the time after which a vehicle counts as stopped must be more than 0"
        } else {
            return Ok(());
        };
        Err(Error::Options(fault.into()))
    }
}
