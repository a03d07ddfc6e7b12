//! What a profile or a service hears of a running query. The engine itself reads no clock.

use symbiote_model::Phase;

/// Hears which stage has the thread. Stages call their readers, so their turns nest.
pub trait Watch {
    /// A stage starts on some rows, or on none. The sink counts as the stage after the last.
    fn enter(&mut self, stage: usize, rows: usize);

    /// The stage at work, which is a superbox, turns to another part of it.
    fn turn_to(&mut self, phase: Phase);

    /// The stage at work returns to its caller.
    fn leave(&mut self);

    /// The device has failed. From now on, the stages are those of the plan in software.
    fn fail_over(&mut self, _cause: &str) {}
}
