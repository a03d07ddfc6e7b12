//! Cuts a plan into a *fragment* for each *site*, the server or a node, and the links between them.
//!
//! [`cut`] depends on the plan and the pins alone, so every site finds the same cut for itself.
//!
//! ```text
//! plan ─▶ demand ─▶ assign ─▶ emit ─▶ fragments and links ─▶ explain
//!         what each  a site    senders, receivers,
//!         reader     for each  and partial aggregates
//!         needs      operator
//! ```
//!
//! [`divide`] does the like for the workers of a cluster, which all run the same plan.

mod assign;
mod columns;
mod combine;
mod cut;
mod demand;
mod divide;
mod emit;
mod explain;
mod kind;
mod pin;

pub use cut::{Cut, Fragment, Link, cut};
pub use divide::{Division, States, check_divisible, divide};
pub use explain::{
    Explanation, LinkExplanation, OperatorExplanation, Rates, SiteExplanation, SourceRate,
    explain_uncut,
};
pub use pin::{CutError, Pin};
