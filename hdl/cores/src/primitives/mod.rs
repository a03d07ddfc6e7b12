//! The few parts from which every core is built.
//!
//! Those that rust-hdl cannot express have a Verilog body of their own.

mod arbiter;
mod arithmetic;
mod constant;
mod crc;
mod fifo;
mod fork;
mod gather;
mod lowest;
mod memory;
mod pipe;
mod select;
mod spread;
mod stage;
mod stream;
mod tour;
mod wiring;

pub use arbiter::Arbiter;
pub use arithmetic::{Less, Multiplier};
pub use constant::{Constant, low_bits};
pub use crc::Crc;
pub use fifo::Fifo;
pub use fork::Fork;
pub use gather::Gather;
pub use lowest::Lowest;
pub use memory::{BlockRam, LutRam};
pub use pipe::{Delay, Pipe};
pub use select::Select;
pub use spread::Spread;
pub use stage::Stage;
pub use stream::{Inlet, Outlet};
pub use tour::Tour;
pub use wiring::{Concat, SignExtend, Split};

/// `count` signals or blocks of one kind.
pub fn several<T: Default>(count: usize) -> Vec<T> {
    (0..count).map(|_| T::default()).collect()
}
