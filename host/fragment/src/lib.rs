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

mod assign;
mod columns;
mod combine;
mod cut;
mod demand;
mod emit;
mod explain;
mod kind;
mod pin;

pub use cut::{Cut, Fragment, Link, cut};
pub use explain::{
    Explanation, LinkExplanation, OperatorExplanation, Rates, SiteExplanation, SourceRate,
    explain_uncut,
};
pub use pin::{CutError, Pin};
