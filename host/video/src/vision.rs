//! What finds the regions of each frame.

use symbiote_model::Result;
use symbiote_vision::{Detector, Twin};

/// A kind of detector. Each video gets one of its own, for it keeps that video's background.
#[derive(Clone, Copy, Debug)]
pub struct Vision {
    /// What statistics call it.
    pub name: &'static str,
    /// Starts one, on the thread that will use it.
    pub start: fn() -> Result<Box<dyn Core>>,
}

impl Vision {
    /// The software twin of the vision core.
    pub const TWIN: Self = Self { name: "software", start: || Ok(Box::new(Twin::default())) };
}

/// A detector, which may be hardware.
pub trait Core: Detector {
    /// What it has counted, if it is hardware.
    fn counters(&self) -> Option<Counters> {
        None
    }
}

impl Core for Twin {}

/// The counters of a vision core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Cycles in which it worked.
    pub cycles: u64,
    /// Pixels that it took.
    pub pixels: u64,
    /// Regions that it gave.
    pub regions: u64,
}
