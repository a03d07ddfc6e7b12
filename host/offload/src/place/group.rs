//! The operators that placement has gathered for one superbox.

use symbiote_abi::Capacities;
use symbiote_model::plan::{Node, Op};

use crate::CoreKind;
use crate::compile::{Blueprint, Core, Draft, Ending, Meeting, Reason, compile, is_picked};
use crate::superbox::Entry;

/// Where a node's rows come from.
pub enum Source {
    Stage(usize),
    /// A group that its reader may still join.
    Open(Box<Group>),
}

impl Source {
    pub fn open(&self) -> Option<&Group> {
        match self {
            Self::Stage(_) => None,
            Self::Open(group) => Some(group),
        }
    }

    /// A stage stays for its other readers.
    pub fn take(&mut self) -> Self {
        match *self {
            Self::Stage(index) => Self::Stage(index),
            Self::Open(_) => std::mem::replace(self, Self::Stage(usize::MAX)),
        }
    }
}

pub struct Group {
    /// The stage that each leg reads.
    pub inputs: Vec<usize>,
    pub members: Vec<Member>,
    /// Why superboxes before this one are not part of it.
    pub cuts: Vec<Reason>,
    pub draft: Draft,
    pub blueprint: Blueprint,
}

#[derive(Clone)]
pub struct Member {
    /// Its place in the plan, which the placer fills in.
    pub index: usize,
    /// A filter has only its offloaded conjuncts.
    pub node: Node,
    pub core: Core,
    /// The leg that it is on, if it is before a join or union.
    pub leg: Option<usize>,
}

impl Group {
    /// The group of a node and those of its inputs that are given. It has no `inputs` yet.
    pub fn grow(
        inputs: &[Option<&Self>],
        node: &Node,
        offloaded: usize,
        sizes: Capacities,
    ) -> Result<Self, Reason> {
        let drafts = node.inputs.iter().zip(inputs).map(|(input, group)| {
            group.map_or_else(|| Draft::reading(&input.schema), |group| group.draft.clone())
        });
        let draft = Draft::grow(drafts.collect(), node, offloaded)?;
        let blueprint = compile(&draft, sizes)?;
        if let (Op::Map(_), Ending::Rows(rebuilds)) = (&node.op, &blueprint.ending)
            && rebuilds.iter().all(|rebuild| rebuild.value_columns.is_empty())
            && let Some((_, reason)) = rebuilds.iter().flat_map(|it| &it.left_to_merge).next()
        {
            return Err(reason.clone());
        }

        let (mut members, mut cuts) = (Vec::new(), Vec::new());
        for (leg, group) in inputs.iter().enumerate().filter_map(|(leg, it)| Some((leg, (*it)?))) {
            let leg = (inputs.len() == 2).then_some(leg);
            members.extend(
                group.members.iter().map(|it| Member { leg: leg.or(it.leg), ..it.clone() }),
            );
            cuts.extend_from_slice(&group.cuts);
        }
        let (op, core) = match (&node.op, &draft.meeting) {
            (Op::Filter(all), meeting) => {
                (Op::Filter(all[..offloaded].to_vec()), filter_map_after(meeting))
            }
            (op @ Op::Map(_), meeting) => (op.clone(), filter_map_after(meeting)),
            (op @ Op::Shed(_), _) => (op.clone(), Core::Front),
            (op @ Op::Aggregate(_), _) => (op.clone(), Core::Aggregate),
            (op, _) => (op.clone(), Core::Junction),
        };
        members.push(Member { index: 0, node: Node { op, ..node.clone() }, core, leg: None });
        Ok(Self { inputs: Vec::new(), members, cuts, draft, blueprint })
    }

    pub fn has_work(&self) -> bool {
        self.members.iter().any(|member| member.kind().is_some())
    }

    /// The operators whose work the cores count.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries: Vec<_> = self.members.iter().filter_map(Member::entry).collect();
        entries.sort_by_key(|entry| (entry.core, entry.kind as u8));
        entries.dedup();
        entries
    }
}

fn filter_map_after(meeting: &Meeting) -> Core {
    if matches!(meeting, Meeting::Join { .. }) { Core::Back } else { Core::Front }
}

impl Member {
    pub fn entry(&self) -> Option<Entry> {
        Some(Entry { core: self.core, kind: self.kind()? })
    }

    /// There is none for a map that only picks columns and constants, which merge does anyway.
    pub fn kind(&self) -> Option<CoreKind> {
        match &self.node.op {
            Op::Shed(_) => Some(CoreKind::Shed),
            Op::Filter(_) => Some(CoreKind::Filter),
            Op::Map(exprs) => (!exprs.iter().all(is_picked)).then_some(CoreKind::Map),
            Op::Union => Some(CoreKind::Union),
            Op::BoundedSort(_) => Some(CoreKind::Bsort),
            Op::Changes(_) => Some(CoreKind::Changes),
            Op::Join(_) => Some(CoreKind::Join),
            Op::Aggregate(_) => Some(CoreKind::Aggregate),
            _ => None,
        }
    }
}
