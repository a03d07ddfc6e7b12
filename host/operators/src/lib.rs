//! The software operators.

use symbiote_model::Operator;
use symbiote_model::plan::Node;

/// The operator for a node of a plan. Scans and their watermarks have none: the engine runs those.
pub fn build(_node: &Node, _batch_rows: usize) -> Option<Box<dyn Operator>> {
    None
}
