//! Gives each operator a site.
//!
//! From the sources up, an operator stays with its rows if those are on one site, and a join to a
//! table goes to the table. The others *float*: from the sinks down, each goes to its reader, so
//! that rows cross the network once. Operators that are bound to each other move as one group.

mod pins;

use std::fmt;

use symbiote_model::SERVER;
use symbiote_model::plan::{Op, Plan};

use crate::demand::Demand;
use crate::kind::Kind;
use crate::{CutError, Pin};

/// Where an operator runs, and why.
#[derive(Clone)]
pub struct Seat {
    pub site: String,
    /// There is none where it goes without saying.
    pub reason: Option<Reason>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Camera,
    Table,
    Code,
    Pinned,
    /// It is bound to the operator of this index.
    With(usize),
    NearRows,
    ShrinksLater,
    JoinsTable,
    Gathers,
    Grows,
    Follows,
    Pushed,
    Partial,
    Final,
    Unsplit(String),
    Narrows,
}

impl Reason {
    pub fn floats(&self) -> bool {
        matches!(self, Self::Gathers | Self::Grows | Self::Follows)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Camera => "vision never leaves its camera",
            Self::Table => "its table is here",
            Self::Code => "its code is in the server's program",
            Self::Pinned => "it is pinned here",
            Self::With(index) => return write!(f, "it goes with operator {}", index + 1),
            Self::NearRows => "its rows are here",
            Self::ShrinksLater => "its rows are here, and a later operator makes them fewer",
            Self::JoinsTable => "the table that it joins is here",
            Self::Gathers => "its rows come from several sites, and are wanted here",
            Self::Grows => "it may give more than it takes, so its input is sent",
            Self::Follows => "its rows have come here",
            Self::Pushed => "it is moved through the union, to its rows",
            Self::Partial => "it sums up this site's rows by pane, so that only those cross",
            Self::Final => "it combines the panes of several sites",
            Self::Unsplit(why) => return write!(f, "it needs every row in one place: {why}"),
            Self::Narrows => "only what is needed crosses",
        })
    }
}

/// The plan, with each node's reader and group.
struct Tree<'a> {
    plan: &'a Plan,
    /// There is none for a sink, or for a part of a source.
    readers: Vec<Option<usize>>,
    /// For each node, the last of its group. For a part of a source, that is its scan instead.
    heads: Vec<usize>,
    /// For each head, its group in order.
    groups: Vec<Vec<usize>>,
}

pub fn assign(plan: &Plan, demand: &Demand, pins: &[Pin]) -> Result<Vec<Seat>, CutError> {
    let tree = Tree::new(plan, demand);
    let pinned = pins::resolve(&tree, pins)?;
    // For each head, its site unless it floats.
    let (mut sites, mut reasons) = (vec![None; pinned.len()], vec![Reason::Follows; pinned.len()]);
    for head in (0..pinned.len()).filter(|&index| tree.heads[index] == index) {
        (sites[head], reasons[head]) = match (tree.home(head), pinned[head]) {
            (Some(site), _) if Kind::of(plan, head) == Kind::Vision => (Some(site), Reason::Camera),
            (Some(site), _) => (Some(site), Reason::Table),
            (None, Some(pin)) => (Some(&*pin.site), Reason::Pinned),
            (None, None) => tree.choose(head, &sites, &pinned),
        };
    }
    for head in (0..pinned.len()).rev() {
        let reader = tree.readers[head].and_then(|reader| sites[tree.heads[reader]]);
        sites[head] = sites[head].or(reader).or(Some(SERVER));
    }
    let seat = |(index, &head): (usize, &usize)| {
        let principal = tree.principal(head);
        let reason = match index == principal {
            true => Some(reasons[head].clone()),
            false => (!Kind::of(plan, head).is_source()).then_some(Reason::With(principal)),
        };
        Seat { site: sites[head].unwrap_or(SERVER).into(), reason }
    };
    Ok(tree.heads.iter().enumerate().map(seat).collect())
}

impl<'a> Tree<'a> {
    fn new(plan: &'a Plan, demand: &Demand) -> Self {
        let count = plan.nodes.len();
        let (mut readers, mut heads) = (vec![None; count], Vec::from_iter(0..count));
        for (index, node) in plan.nodes.iter().enumerate().rev() {
            for (input, wants) in node.inputs.iter().zip(demand.of_node(index)) {
                readers[input.node] = (!Kind::of(plan, input.node).is_source()).then_some(index);
                if wants.bond.is_some() {
                    heads[input.node] = heads[index];
                }
            }
        }
        let mut groups = vec![Vec::new(); count];
        for (index, node) in plan.nodes.iter().enumerate() {
            if let Some(input) = node.inputs.first().filter(|_| Kind::of(plan, index).is_source()) {
                heads[index] = heads[input.node];
            }
            groups[heads[index]].push(index);
        }
        Self { plan, readers, heads, groups }
    }

    /// The member of a group for whose sake the others are there.
    fn principal(&self, head: usize) -> usize {
        let leads = |&&member: &&usize| {
            let kind = Kind::of(self.plan, member);
            matches!(kind, Kind::Aggregate | Kind::Windows | Kind::Join | Kind::Over)
                || matches!(kind, Kind::Fuse | Kind::Latest)
        };
        *self.groups[head].iter().rfind(leads).unwrap_or(&self.groups[head][0])
    }

    /// The site of the table that a group reads or writes, if it does.
    fn home(&self, head: usize) -> Option<&'a str> {
        match &self.plan.nodes[head].op {
            Op::Scan(table) | Op::Write(table) => Some(table.site()),
            _ => None,
        }
    }

    /// The site of a group that is not pinned, unless it floats.
    fn choose(
        &self,
        head: usize,
        sites: &[Option<&'a str>],
        pinned: &[Option<&Pin>],
    ) -> (Option<&'a str>, Reason) {
        let node = &self.plan.nodes[head];
        let members = self.groups[head].iter().map(|&member| &self.plan.nodes[member]);
        let inputs = members.clone().flat_map(|it| &it.inputs).map(|it| self.heads[it.node]);
        let inputs: Vec<_> = inputs.filter(|&it| it != head).map(|it| sites[it]).collect();
        if let Op::Lookup(join) = &node.op
            && let Some(site) = inputs[join.table]
        {
            return (Some(site), Reason::JoinsTable);
        }
        if members.clone().any(|it| matches!(it.op, Op::Block(_))) {
            return (Some(SERVER), Reason::Code);
        }
        match inputs[..] {
            [None] => (None, Reason::Follows),
            [first, ..] if first.is_some() && inputs.iter().all(|site| *site == first) => {
                if !members.clone().any(|it| grows(&it.op)) || first == Some(SERVER) {
                    (first, Reason::NearRows)
                } else if self.shrinks_later(head, pinned) {
                    (first, Reason::ShrinksLater)
                } else {
                    (None, Reason::Grows)
                }
            }
            _ => (None, Reason::Gathers),
        }
    }

    /// Whether a group's rows become fewer before they meet any others, or a pin.
    fn shrinks_later(&self, head: usize, pinned: &[Option<&Pin>]) -> bool {
        let next = |&index: &usize| {
            let is_free = |&it: &usize| pinned[self.heads[it]].is_none();
            self.readers[index].filter(|&it| self.plan.nodes[it].inputs.len() == 1).filter(is_free)
        };
        let mut later = std::iter::successors(Some(self.principal(head)), next);
        later.any(|it| {
            let kind = Kind::of(self.plan, it);
            matches!(kind, Kind::Aggregate | Kind::Filter | Kind::Limit | Kind::Changes)
        })
    }
}

/// Whether an operator repeats its rows, or pairs them, or adds columns to each.
fn grows(op: &Op) -> bool {
    match op {
        Op::Windows { .. } | Op::Over(_) | Op::AsOf(_) => true,
        Op::Sessions(sessions) => sessions.calls.is_none(),
        Op::Join(join) => !join.marks,
        _ => false,
    }
}
