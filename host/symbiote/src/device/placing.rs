//! Gives a plan's operators their sites on a device.

use symbiote_model::plan::Plan;
use symbiote_offload::{Placement, place, place_but};

use crate::advice::Advice;
use crate::{Device, Offload};

impl Device {
    /// Takes a share of the device for a plan. It tells `warn` if the device will stay idle.
    pub(crate) fn place(
        &self,
        plan: &Plan,
        offload: Offload,
        warn: &mut dyn FnMut(&str),
    ) -> Placement {
        self.place_like([plan, plan], offload, warn)
    }

    /// The same for one worker's plan, whose costs are taken to be those of the plan beside it.
    pub(crate) fn place_like(
        &self,
        [plan, model]: [&Plan; 2],
        offload: Offload,
        warn: &mut dyn FnMut(&str),
    ) -> Placement {
        let advice = (offload == Offload::Cost).then(|| self.advice(model)).flatten();
        if let Some(warning) = advice.as_ref().and_then(Advice::warning) {
            warn(&warning);
        }
        if self.node_for(plan).is_some_and(|node| node.is_traced) {
            warn("a query that reads video runs on the node fabric, which writes no waveform");
        }
        self.placement(plan, advice.as_ref())
    }

    /// Where each operator would run and why, and what the cost model expects of that.
    pub(crate) fn explain(&self, plan: &Plan, offload: Offload) -> String {
        self.place_and_explain(plan, offload).1
    }

    /// The same, beside the placement that it tells of.
    pub(crate) fn place_and_explain(&self, plan: &Plan, offload: Offload) -> (Placement, String) {
        let advice = self.advice(plan);
        let placement = self.placement(plan, advice.as_ref().filter(|_| offload == Offload::Cost));
        let advice = advice.map(|advice| advice.to_string()).unwrap_or_default();
        let text = format!("{placement}{}{advice}", self.explain_vision(plan));
        (placement, text)
    }

    /// The cost model knows rows, and on the node fabric nearly all the work is frames.
    fn advice(&self, plan: &Plan) -> Option<Advice> {
        let accelerator = self.accelerator.as_ref().filter(|_| self.node_for(plan).is_none())?;
        Some(Advice::new(plan, accelerator, &self.platform()))
    }

    fn placement(&self, plan: &Plan, advice: Option<&Advice>) -> Placement {
        match (self.accelerator_for(plan), advice) {
            (Some(accelerator), Some(advice)) => place_but(plan, accelerator, &advice.costs.kept),
            (accelerator, _) => place(plan, accelerator),
        }
    }
}
