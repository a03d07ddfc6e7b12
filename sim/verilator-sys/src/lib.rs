//! Compiles the fabric with Verilator, and binds it.
//!
//! The binding sees the fabric's ports and nothing else. One call runs many cycles.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::io;
use std::ptr::NonNull;

use symbiote_abi::{Size, Word};

/// The arguments and results of one run. It has a twin in `shim/fabric.h`.
#[repr(C)]
struct Run {
    input: *const Word,
    input_words: usize,
    output: *mut Word,
    output_room: usize,
    patience: u64,
    random: u64,
    gap_percent: u8,
    stall_percent: u8,
    sent: usize,
    received: usize,
    cycles: u64,
    waveform_error: c_int,
}

unsafe extern "C" {
    #[cfg(feature = "tiny")]
    safe fn fabric_new_tiny() -> NonNull<c_void>;
    safe fn fabric_new_small() -> NonNull<c_void>;
    #[cfg(feature = "large")]
    safe fn fabric_new_large() -> NonNull<c_void>;
    fn fabric_delete(fabric: NonNull<c_void>);
    fn fabric_reset(fabric: NonNull<c_void>);
    fn fabric_trace(fabric: NonNull<c_void>, file: *const c_char) -> bool;
    fn fabric_run(fabric: NonNull<c_void>, run: &mut Run);
}

/// Seeded random trouble on both streams. The default is none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disturbance {
    /// The state of the random numbers.
    pub random: u64,
    /// The chance, in each cycle, that no new word is offered.
    pub gap_percent: u8,
    /// The chance, in each cycle, that the output is not ready.
    pub stall_percent: u8,
}

/// What one [`Fabric::run`] did.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The words of input that the fabric took.
    pub sent: usize,
    /// The words that it gave.
    pub received: usize,
    /// The cycles that passed.
    pub cycles: u64,
}

/// The SHA-256 of the Verilog that was compiled, unless the build left that size out.
pub fn verilog_sha256(size: Size) -> Option<&'static str> {
    match size {
        Size::Tiny => option_env!("TINY_SHA256"),
        Size::Small => option_env!("SMALL_SHA256"),
        Size::Large => option_env!("LARGE_SHA256"),
    }
}

/// A Verilated fabric. Its clock runs only inside a call.
pub struct Fabric(NonNull<c_void>);

// SAFETY: a model owns its Verilator context, and each call makes that the current thread's.
unsafe impl Send for Fabric {}

impl Fabric {
    /// A fabric that has been reset, unless the build left that size out.
    pub fn new(size: Size) -> Option<Self> {
        let model = match size {
            #[cfg(feature = "tiny")]
            Size::Tiny => fabric_new_tiny(),
            Size::Small => fabric_new_small(),
            #[cfg(feature = "large")]
            Size::Large => fabric_new_large(),
            #[allow(unreachable_patterns)]
            _ => return None,
        };
        // SAFETY: the model is new, and is of this crate's shim.
        Some(unsafe { Self::adopt(model) })
    }

    /// Takes over a model of any design that has a fabric's ports, and resets it.
    ///
    /// # Safety
    ///
    /// `model` comes from the `MODEL_NEW` of `shim/model.cpp`, and has no other owner.
    pub unsafe fn adopt(model: NonNull<c_void>) -> Self {
        let mut fabric = Self(model);
        fabric.reset();
        fabric
    }

    /// Holds `aresetn` low for a few cycles.
    pub fn reset(&mut self) {
        // SAFETY: the model lives until `drop`.
        unsafe { fabric_reset(self.0) }
    }

    /// Writes a VCD waveform from now on, and says whether the file could be opened.
    #[must_use]
    pub fn trace(&mut self, file: &CStr) -> bool {
        // SAFETY: the model lives until `drop`, and it copies the name.
        unsafe { fabric_trace(self.0, file.as_ptr()) }
    }

    /// Runs until all of `input` is taken or, if there is none, until a word marked `tlast` has
    /// come. It stops sooner if `output` fills, or if no word moves for `patience` cycles.
    ///
    /// It fails only if the waveform cannot be written.
    pub fn run(
        &mut self,
        input: &[Word],
        output: &mut [Word],
        patience: u64,
        disturbance: &mut Disturbance,
    ) -> io::Result<Progress> {
        let mut run = Run {
            input: input.as_ptr(),
            input_words: input.len(),
            output: output.as_mut_ptr(),
            output_room: output.len(),
            patience,
            random: disturbance.random,
            gap_percent: disturbance.gap_percent,
            stall_percent: disturbance.stall_percent,
            sent: 0,
            received: 0,
            cycles: 0,
            waveform_error: 0,
        };
        // SAFETY: the model lives until `drop`, and stays within the lengths that `run` gives.
        unsafe { fabric_run(self.0, &mut run) };
        disturbance.random = run.random;
        match run.waveform_error {
            0 => Ok(Progress { sent: run.sent, received: run.received, cycles: run.cycles }),
            code => Err(io::Error::from_raw_os_error(code)),
        }
    }
}

impl Drop for Fabric {
    fn drop(&mut self) {
        // SAFETY: nothing else points to the model, and this is its last use.
        unsafe { fabric_delete(self.0) }
    }
}
