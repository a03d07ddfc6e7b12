//! Each operator against a naive reference, on seeded streams.

mod aggregate;
mod harness;
mod join;
mod saved;
mod sort;
mod stateful;
mod stateless;
mod workers;
