//! Compiles the two halves of a node's fabric with Verilator, and binds them.
//!
//! They share no wire but the clock, so each is a model of its own, and costs nothing while idle.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::NonNull;

use verilator_sys::Fabric;

unsafe extern "C" {
    safe fn symbiote_vision_new() -> NonNull<c_void>;
    safe fn symbiote_filter_new() -> NonNull<c_void>;
}

/// A vision core that has been reset.
pub fn vision_core() -> Fabric {
    // SAFETY: the model is new, and is of the shim that `Fabric` binds.
    unsafe { Fabric::adopt(symbiote_vision_new()) }
}

/// A query fabric that has been reset.
pub fn filter_fabric() -> Fabric {
    // SAFETY: the model is new, and is of the shim that `Fabric` binds.
    unsafe { Fabric::adopt(symbiote_filter_new()) }
}
