//! A device, as the service's core sees it.

use std::collections::BTreeMap;
use std::sync::Arc;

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

    fn beside_vision(&self) -> Option<Arc<dyn symbiote_service::Device>> {
        Some(Arc::new(Self(self.0.beside_vision()?)))
    }

    fn free(&self) -> BTreeMap<String, u64> {
        let free = self.0.accelerator.iter().flat_map(|accelerator| accelerator.free());
        free.map(|(name, count)| (name.into(), count as u64)).collect()
    }

    fn place(&self, plan: &Plan, offload: Offload, warn: &mut dyn FnMut(&str)) -> Placement {
        self.0.place(plan, public(offload), warn)
    }

    fn explain(&self, plan: &Plan, offload: Offload) -> (Placement, String) {
        self.0.place_and_explain(plan, public(offload))
    }

    fn explain_vision(&self, plan: &Plan) -> String {
        self.0.explain_vision(plan)
    }
}

pub(super) fn public(offload: Offload) -> crate::Offload {
    match offload {
        Offload::All => crate::Offload::All,
        Offload::Cost => crate::Offload::Cost,
    }
}
