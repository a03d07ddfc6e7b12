//! A placement as a list of parts, from which both `explain` and the service's graph are drawn.

use std::collections::HashMap;

use symbiote_abi::WAYS;
use symbiote_model::plan::Op;

use super::explain::{Outline, SIDES};
use super::{Placement, Site, Stage, describe};
use crate::superbox::Superbox;

/// A software operator, or one piece of a superbox.
#[derive(Clone, Debug)]
pub struct Part {
    /// The index of its stage.
    pub stage: usize,
    /// What it is in that stage.
    pub role: Role,
    /// The indices of the parts that it reads. All come before it.
    pub inputs: Vec<usize>,
    /// What it does, in one line.
    pub text: String,
    /// Why a software operator is not on the device, if there is one and it has a core.
    pub reason: Option<String>,
    /// What a split-choose ships, or what a merge still does.
    pub notes: Vec<String>,
    /// What a core has room for, if it has memory.
    pub room: Option<String>,
}

/// What a part is in its stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The whole of a stage in software.
    Host {
        /// Its index in the plan.
        node: usize,
    },
    /// The start of a superbox.
    SplitChoose,
    /// An operator in the fabric.
    Core {
        /// Its index in the plan.
        node: usize,
        /// Its line among [`Usage::operators`](crate::Usage::operators).
        line: usize,
        /// Whether that line counts the rows of two inputs together, though it may be on only one.
        counts_both_legs: bool,
        /// Whether it reads a join, the rest of whose condition its core then tests as well.
        follows_join: bool,
    },
    /// The end of a superbox.
    Merge,
}

impl Part {
    fn new(stage: usize, role: Role, inputs: Vec<usize>, text: String) -> Self {
        Self { stage, role, inputs, text, reason: None, notes: Vec::new(), room: None }
    }
}

impl Placement {
    /// The parts of each stage in turn. A map that only picks columns in a superbox has none.
    pub fn parts(&self) -> Vec<Part> {
        // For each stage, the part that gives its rows.
        let (mut parts, mut ends) = (Vec::new(), Vec::new());
        for (index, stage) in self.stages.iter().enumerate() {
            let inputs = stage.inputs.iter().map(|&input| ends[input]).collect();
            match &stage.site {
                Site::Host { node, reason } => {
                    let role = Role::Host { node: stage.duties[0].node };
                    let part = Part::new(index, role, inputs, describe(node));
                    parts.push(Part { reason: reason.clone(), ..part });
                }
                Site::Device(superbox) => {
                    parts.push(split_choose(index, inputs, &superbox.outline));
                    add_cores_and_merge(&mut parts, (index, stage), superbox);
                }
            }
            ends.push(parts.len() - 1);
        }
        parts
    }
}

fn split_choose(stage: usize, inputs: Vec<usize>, Outline { cuts, shipped, .. }: &Outline) -> Part {
    let cuts = cuts.iter().map(|cut| format!("cut from the superbox before: {cut}"));
    let ships = SIDES.iter().zip(shipped).map(|(side, columns)| match shipped.len() {
        2 => format!("ships {side}: {columns}"),
        _ => format!("ships {columns}"),
    });
    let part = Part::new(stage, Role::SplitChoose, inputs, "split-choose".into());
    Part { notes: cuts.chain(ships).collect(), ..part }
}

/// Goes on from a split-choose, which is the last part so far.
fn add_cores_and_merge(parts: &mut Vec<Part>, (index, stage): (usize, &Stage), of: &Superbox) {
    let (split_choose, mut cores) = (parts.len() - 1, of.outline.cores.iter());
    // For each node of the plan that is in the superbox, the part that gives its rows.
    let (mut givers, mut join) = (HashMap::new(), None);
    for (duty, node) in stage.duties.iter().zip(&of.nodes) {
        let giver = |node| givers.get(&node).copied().unwrap_or(split_choose);
        let inputs: Vec<_> = node.inputs.iter().map(|input| giver(input.node)).collect();
        let Some((line, core)) = duty.line.and_then(|line| Some((line, cores.next()?))) else {
            givers.insert(duty.node, inputs[0]);
            continue;
        };
        let (counts_both_legs, follows_join) = (core.counts_both_legs, join == Some(inputs[0]));
        let role = Role::Core { node: duty.node, line, counts_both_legs, follows_join };
        if matches!(node.op, Op::Join(_)) {
            join = Some(parts.len());
        }
        givers.insert(duty.node, parts.len());
        let part = Part::new(index, role, inputs, core.text.clone());
        parts.push(Part { room: room(&node.op, of), ..part });
    }
    let text = format!("merge {}", of.outline.merged);
    let merge = Part::new(index, Role::Merge, vec![parts.len() - 1], text);
    parts.push(Part { notes: of.outline.notes.clone(), ..merge });
}

fn room(op: &Op, superbox: &Superbox) -> Option<String> {
    let (program, sizes) = (&superbox.blueprint.program, superbox.accelerator.capacities());
    let (count, what) = match op {
        Op::Join(_) => {
            (usize::from(program.join.pages.count) * usize::from(sizes.lanes), "join rows")
        }
        Op::Aggregate(_) => (usize::from(program.aggregate.sets.count) * WAYS, "groups"),
        Op::Changes(_) => (program.changes.keys.count.into(), "keys"),
        _ => return None,
    };
    (count > 0).then(|| format!("{count} {what}"))
}
