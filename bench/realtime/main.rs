//! Measures pacing and shedding on the wall clock, and counts the work of a change network.
//!
//! Its arguments are the parts to run, and the seconds for each run.

mod changes;
mod network;
mod pacing;
mod shedding;

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use symbiote::Progress;
use symbiote::blocks::Outcome;

type Part = fn(Duration) -> Outcome;

const PARTS: [(&str, Part); 3] =
    [("pacing", pacing::show), ("shedding", shedding::show), ("changes", changes::show)];

fn main() -> Outcome {
    let (mut length, mut chosen) = (Duration::from_secs(10), Vec::new());
    for argument in std::env::args().skip(1) {
        match (PARTS.iter().find(|(name, _)| *name == argument), argument.parse()) {
            (Some(part), _) => chosen.push(*part),
            (None, Ok(seconds @ 1.0..=3600.0)) => length = Duration::from_secs_f64(seconds),
            _ => {
                return Err(format!(
                    "`{argument}` is not pacing, shedding, changes or 1 to 3600 seconds"
                )
                .into());
            }
        }
    }
    let parts = if chosen.is_empty() { &PARTS[..] } else { &chosen };
    parts.iter().try_for_each(|(_, show)| show(length))
}

/// Stops a run once this time has passed.
fn stop_after(length: Duration) -> impl FnMut(Progress) -> ControlFlow<()> + Send {
    let start = Instant::now();
    move |_| {
        if start.elapsed() < length { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn verdict(holds: bool) -> &'static str {
    if holds { "met" } else { "MISSED" }
}
