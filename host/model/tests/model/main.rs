//! Packed rows, text conversion and expressions, through the crate's interface.

mod batch;
mod evaluator;
mod like;
mod naive;
mod text;
