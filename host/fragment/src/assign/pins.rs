//! Finds the group of operators that each pin holds, and refuses the pins that cannot be.

use symbiote_model::plan::Op;

use super::Tree;
use crate::kind::{Kind, is_camera};
use crate::pin::Scope;
use crate::{CutError, Pin};

/// For each head of a group, its pin.
pub(super) fn resolve<'p>(tree: &Tree, pins: &'p [Pin]) -> Result<Vec<Option<&'p Pin>>, CutError> {
    let mut held: Vec<Option<(&Pin, usize)>> = vec![None; tree.heads.len()];
    let mut pins: Vec<_> = pins.iter().collect();
    pins.sort_by_key(|pin| pin.scope());
    for pin in pins {
        for node in pin.nodes(tree.plan)? {
            let head = tree.heads[node];
            if pin.scope() == Scope::All && tree.home(head).is_some() {
                continue;
            }
            check_home(tree, pin, node)?;
            let (other, other_node) = *held[head].get_or_insert((pin, node));
            if other.site != pin.site && other.scope() == pin.scope() {
                return Err(conflict([other, pin], [other_node, node]));
            }
        }
    }
    Ok(held.into_iter().map(|held| Some(held?.0)).collect())
}

/// Refuses to take the reading or the writing of a table from its site.
fn check_home(tree: &Tree, pin: &Pin, node: usize) -> Result<(), CutError> {
    let (Op::Scan(table) | Op::Write(table)) = &tree.plan.nodes[tree.heads[node]].op else {
        return Ok(());
    };
    let (name, site) = (&table.name, table.site());
    let why = match Kind::of(tree.plan, node) {
        _ if site == pin.site => return Ok(()),
        Kind::Write => format!("`{name}` is written on {site}"),
        Kind::Watermark => {
            format!("the late rows of `{name}` are found where it is read, on {site}")
        }
        Kind::Shed => format!("the rows of `{name}` are shed where it is read, on {site}"),
        _ if is_camera(table) => format!("vision never leaves its camera, which is on {site}"),
        _ => format!("`{name}` is read on {site}"),
    };
    let help = format!("pin another operator, or change the 'node' of `{name}`");
    Err(CutError::new(format!("cannot pin `{pin}`: {why}"), help))
}

fn conflict([first, second]: [&Pin; 2], nodes: [usize; 2]) -> CutError {
    let why = match nodes.map(|node| node + 1) {
        [one, other] if one == other => format!("operator {one} runs on one site"),
        [one, other] => format!("operators {one} and {other} must run on the same site"),
    };
    CutError::new(format!("cannot pin both `{first}` and `{second}`: {why}"), "remove one of them")
}
