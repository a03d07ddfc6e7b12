//! Placement, the superbox compiler, split-choose and merge.
//!
//! [`place`] gathers neighbouring operators into *superboxes*, for as long as the compiler can turn
//! them into one program of the fabric. To the engine, a running superbox is one more operator:
//!
//! ```text
//! rows ─▶ split-choose ═ Arrow columns ═▶ fabric ═ row ids, values ═▶ merge ─▶ rows
//!              └───────────────── the rows themselves ─────────────────┘
//! ```

mod compile;
pub mod cost;
mod device;
mod merge;
mod place;
mod split;
mod superbox;
mod usage;

pub use device::Accelerator;
pub use place::{
    Duty, ONLY_PICKS, Part, Placement, Role, Site, Stage, describe, describe_bounds, place,
    place_but,
};
pub use superbox::Superbox;
pub use usage::{CoreKind, CoreUsage, Overflows, Usage, UsageMeter};
