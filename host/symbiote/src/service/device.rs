//! A device, as the service's core sees it.

use symbiote_model::plan::Plan;
use symbiote_offload::Placement;
use symbiote_service::Offload;
use symbiote_video::Vision;

use crate::Device;

/// A newtype, so that the core's trait is no part of [`Device`]'s interface.
pub struct Shared(pub Device);

impl symbiote_service::Device for Shared {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn usual_offload(&self) -> Offload {
        if self.0.is_board() { Offload::Cost } else { Offload::All }
    }

    fn vision(&self) -> Vision {
        self.0.vision()
    }

    fn place(&self, plan: &Plan, offload: Offload, warn: &mut dyn FnMut(&str)) -> Placement {
        self.0.place(plan, public(offload), warn)
    }

    fn explain(&self, plan: &Plan, offload: Offload) -> String {
        self.0.explain(plan, public(offload))
    }
}

fn public(offload: Offload) -> crate::Offload {
    match offload {
        Offload::All => crate::Offload::All,
        Offload::Cost => crate::Offload::Cost,
    }
}
