//! rust-hdl's constant, with a default, so that a core's constructor names only what it sizes.

use crate::prelude::*;

pub struct Constant<T: Synth>(rust_hdl::prelude::Constant<T>);

impl<T: Synth> Constant<T> {
    pub fn new(value: T) -> Self {
        Self(rust_hdl::prelude::Constant::new(value))
    }

    pub fn val(&self) -> T {
        self.0.val()
    }
}

/// A constant with its low `count` bits set.
pub fn low_bits<const N: usize>(count: usize) -> Constant<Bits<N>> {
    Constant::new((u64::MAX >> (64 - count)).into())
}

impl<T: Synth> Default for Constant<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Synth> Logic for Constant<T> {
    fn update(&mut self) {}
}

impl<T: Synth> block::Block for Constant<T> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn probe::Probe) {
        self.0.accept(name, probe);
    }
}
