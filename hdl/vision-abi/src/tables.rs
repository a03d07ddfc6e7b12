//! The tables that the vision core holds in ROM.

use std::sync::LazyLock;

/// 32 log₂ of each whole level of brightness, and 0 for 0: nine bits.
pub static LOG: LazyLock<[u16; 1024]> = LazyLock::new(|| {
    std::array::from_fn(|level| (32.0 * (level.max(1) as f64).log2()).round() as u16)
});

/// The 256ths by which to multiply a pixel to undo each exposure: thirteen bits.
pub static GAIN: LazyLock<[u16; 256]> = LazyLock::new(|| {
    std::array::from_fn(|exposure| {
        (256.0 * ((128.0 - exposure as f64) / 32.0).exp2()).round() as u16
    })
});
