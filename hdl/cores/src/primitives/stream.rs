//! The two ends of a stream.
//!
//! A word moves in a cycle in which `valid` and `ready` are both high. Once `valid` is high, it
//! and `data` hold until then, and `valid` never waits for `ready`.

use crate::prelude::*;

#[derive(Default, LogicInterface)]
#[join = "Outlet"]
pub struct Inlet<T: Synth> {
    pub data: Signal<In, T>,
    pub valid: Signal<In, bool>,
    pub ready: Signal<Out, bool>,
}

#[derive(Default, LogicInterface)]
#[join = "Inlet"]
pub struct Outlet<T: Synth> {
    pub data: Signal<Out, T>,
    pub valid: Signal<Out, bool>,
    pub ready: Signal<In, bool>,
}
