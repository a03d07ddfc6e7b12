//! The node fabric: a vision core, beside a query fabric that has only a filter and a map.

use symbiote_model::plan::Plan;
use symbiote_offload::Accelerator;
use symbiote_video::Vision;

use crate::Device;

/// What a device is loaded with for a query that reads video.
#[derive(Clone)]
#[cfg_attr(not(feature = "sim"), allow(dead_code))]
pub struct NodeFabric {
    pub vision: Vision,
    pub filter: Accelerator,
    /// Whether a waveform was asked for, which only the usual fabric writes.
    pub is_traced: bool,
}

impl Device {
    /// What finds the regions in the frames of a video.
    pub(crate) fn vision(&self) -> Vision {
        self.node.as_ref().map_or(Vision::TWIN, |node| node.vision)
    }

    /// The fabric on which a plan's operators run. Vision gets the device's area first.
    pub(crate) fn accelerator_for(&self, plan: &Plan) -> Option<&Accelerator> {
        self.node_for(plan).map(|node| &node.filter).or(self.accelerator.as_ref())
    }

    /// The device of a node whose camera keeps the node fabric loaded, if it has that.
    #[cfg(feature = "service")]
    pub(crate) fn beside_vision(&self) -> Option<Self> {
        Some(Self { accelerator: Some(self.node.as_ref()?.filter.clone()), ..self.clone() })
    }

    pub(super) fn node_for(&self, plan: &Plan) -> Option<&NodeFabric> {
        self.node.as_ref().filter(|_| videos(plan).next().is_some())
    }

    /// Where the frames of each video are watched, as `explain` says it.
    pub(crate) fn explain_vision(&self, plan: &Plan) -> String {
        let finder = match (&self.node, &self.accelerator) {
            (Some(_), _) => "the fabric's vision core",
            (None, Some(_)) => "software, as the device has no vision core",
            (None, None) => "software",
        };
        let line = |name| format!("\nThe regions in the frames of {name} are found by {finder}.");
        let lines: String = videos(plan).map(line).collect();
        if lines.is_empty() { lines } else { lines + "\n" }
    }
}

fn videos(plan: &Plan) -> impl Iterator<Item = &str> {
    plan.scanned().filter(|table| table.location.video().is_some()).map(|table| &*table.name)
}
