//! Where a query runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use symbiote_model::plan::Plan;
use symbiote_offload::{Placement, place};
use symbiote_video::Vision;

/// A named place that turns a plan into a placement.
pub trait Device: Send + Sync {
    /// What requests call it.
    fn name(&self) -> &str;

    /// What goes to it, unless a submission says.
    fn usual_offload(&self) -> Offload {
        Offload::All
    }

    /// What finds the regions in the frames of a video.
    fn vision(&self) -> Vision {
        Vision::TWIN
    }

    /// Takes a share of the device for a plan. It tells `warn` if the device will stay idle.
    fn place(&self, plan: &Plan, offload: Offload, warn: &mut dyn FnMut(&str)) -> Placement;

    /// Where each operator would run and why, and that as `symbiote explain` prints it.
    fn explain(&self, plan: &Plan, offload: Offload) -> (Placement, String) {
        let placement = self.place(plan, offload, &mut |_| ());
        let text = placement.to_string();
        (placement, text)
    }

    /// The lines of [`Self::explain`] that say what finds the regions in each video.
    fn explain_vision(&self, _: &Plan) -> String {
        String::new()
    }

    /// What is left of it for queries, if a camera has its area first and that leaves less.
    fn beside_vision(&self) -> Option<Arc<dyn Device>> {
        None
    }

    /// How many it has left of each thing that queries share, by name.
    fn free(&self) -> BTreeMap<String, u64> {
        BTreeMap::new()
    }
}

/// Which operators go to the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Offload {
    /// All that fit.
    #[default]
    All,
    /// Those that the cost model expects to be faster there.
    Cost,
}

/// The device that every service has.
pub(crate) struct Cpu;

impl Device for Cpu {
    fn name(&self) -> &str {
        "cpu"
    }

    fn place(&self, plan: &Plan, _: Offload, _: &mut dyn FnMut(&str)) -> Placement {
        place(plan, None)
    }
}
