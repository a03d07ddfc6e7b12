//! A device, as the service's core sees it.

use symbiote_model::plan::Plan;
use symbiote_offload::{Placement, place, place_but};
use symbiote_service::Offload;

use crate::Device;
use crate::advice::Advice;

/// A newtype, so that the core's trait is no part of [`Device`]'s interface.
pub struct Shared(pub Device);

impl Shared {
    fn advice(&self, plan: &Plan) -> Option<Advice> {
        Some(Advice::new(plan, self.0.accelerator.as_ref()?, &self.0.platform()))
    }

    fn placement(&self, plan: &Plan, advice: Option<&Advice>) -> Placement {
        match (&self.0.accelerator, advice) {
            (Some(accelerator), Some(advice)) => place_but(plan, accelerator, &advice.costs.kept),
            (accelerator, _) => place(plan, accelerator.as_ref()),
        }
    }
}

impl symbiote_service::Device for Shared {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn place(&self, plan: &Plan, offload: Offload, warn: &mut dyn FnMut(&str)) -> Placement {
        let advice = (offload == Offload::Cost).then(|| self.advice(plan)).flatten();
        if let Some(warning) = advice.as_ref().and_then(Advice::warning) {
            warn(&warning);
        }
        self.placement(plan, advice.as_ref())
    }

    fn explain(&self, plan: &Plan, offload: Offload) -> String {
        let advice = self.advice(plan);
        let placement = self.placement(plan, advice.as_ref().filter(|_| offload == Offload::Cost));
        format!("{placement}{}", advice.map(|advice| advice.to_string()).unwrap_or_default())
    }
}
