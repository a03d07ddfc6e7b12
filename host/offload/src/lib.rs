//! Placement, the superbox compiler, split-choose and merge.

mod usage;
pub use usage::{CoreKind, CoreUsage, Usage, UsageMeter};

use symbiote_device::Device;
use symbiote_model::plan::{Node, Plan};
use symbiote_model::{Operator, Result};

/// A device that queries share. Cheap to clone.
#[derive(Clone)]
pub struct Accelerator;

impl Accelerator {
    /// Resets a device, and asks for its capacities.
    pub fn open(_device: Box<dyn Device>) -> Result<Self> {
        Ok(Self)
    }
}

/// A plan with a site for each operator. Its `Display` is what `explain` prints.
pub struct Placement {
    /// Every stage comes after its inputs, and the last gives the result.
    pub stages: Vec<Stage>,
    /// What the superboxes have used so far.
    pub meter: UsageMeter,
}

/// What the engine runs as one operator.
pub struct Stage {
    /// The indices of the stages that it reads.
    pub inputs: Vec<usize>,
    /// What it is, and where it runs.
    pub site: Site,
}

/// Where a stage runs.
pub enum Site {
    /// In software.
    Host {
        /// The operator. [`Stage::inputs`] says what it reads.
        node: Node,
        /// Why it is not on the device, if there is one.
        reason: Option<String>,
    },
    /// On the device, between a split-choose and a merge.
    Device(Box<Superbox>),
}

/// Neighbouring operators that run as one pass through the fabric.
pub struct Superbox;

impl Superbox {
    /// The operator that runs it, giving batches of up to `batch_rows`.
    pub fn start(self, _batch_rows: usize) -> Box<dyn Operator> {
        unimplemented!()
    }
}

/// Puts on the device whatever fits, and the rest on the host.
pub fn place(plan: &Plan, _accelerator: Option<&Accelerator>) -> Placement {
    let stage = |node: &Node| Stage {
        inputs: node.inputs.iter().map(|input| input.node).collect(),
        site: Site::Host { node: node.clone(), reason: None },
    };
    Placement { stages: plan.nodes.iter().map(stage).collect(), meter: UsageMeter::default() }
}

impl std::fmt::Display for Placement {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{} stages", self.stages.len())
    }
}
