//! Placement: decides where each operator runs, and remembers why.
//!
//! It goes from the sources down. Each operator joins the superbox of its input if the two compile
//! together, or else starts one of its own, or else stays on the host.

mod budget;
mod explain;
mod group;
mod parts;

pub use explain::{Outline, describe, describe_bounds};
pub use parts::{Part, Role};

use symbiote_model::plan::{Node, Op, Plan};

use crate::compile::Reason;
use crate::superbox::{Account, Superbox};
use crate::{Accelerator, UsageMeter};
use budget::Budget;
use group::{Group, Member, Source};

/// Why a map that computes nothing is on the host, if no superbox is around it.
pub const ONLY_PICKS: &str = "it only picks columns";

/// A plan with a site for each operator. Its `Display` is what `explain` prints.
pub struct Placement {
    /// What was placed.
    pub plan: Plan,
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
    /// The nodes of the plan whose work it does. Two stages may share a filter.
    pub duties: Vec<Duty>,
}

/// A node of the plan, in a stage.
#[derive(Clone, Copy, Debug)]
pub struct Duty {
    /// Its index in the plan.
    pub node: usize,
    /// Its line among [`Usage::operators`](crate::Usage::operators), if a core does its work.
    pub line: Option<usize>,
}

/// Where a stage runs.
pub enum Site {
    /// In software.
    Host {
        /// The operator. [`Stage::inputs`] says what it reads.
        node: Box<Node>,
        /// Why it is not on the device, if there is one.
        reason: Option<String>,
    },
    /// On the device, between a split-choose and a merge.
    Device(Box<Superbox>),
}

/// Puts on the device whatever fits, and the rest on the host.
pub fn place(plan: &Plan, accelerator: Option<&Accelerator>) -> Placement {
    let Some(accelerator) = accelerator else {
        let stage = |(index, node): (usize, &Node)| Stage {
            duties: vec![Duty { node: index, line: None }],
            inputs: node.inputs.iter().map(|input| input.node).collect(),
            site: Site::Host { node: node.clone().into(), reason: None },
        };
        return Placement {
            plan: plan.clone(),
            stages: plan.nodes.iter().enumerate().map(stage).collect(),
            meter: UsageMeter::default(),
        };
    };
    place_but(plan, accelerator, &[])
}

/// The same, but that the nodes in `kept` stay on the host, as software is faster for them.
pub fn place_but(plan: &Plan, accelerator: &Accelerator, kept: &[usize]) -> Placement {
    let mut placer =
        Placer { accelerator, kept, budget: Budget::new(accelerator, plan), steps: Vec::new() };
    let mut sources: Vec<Source> = Vec::new();
    for (index, node) in plan.nodes.iter().enumerate() {
        let inputs = node.inputs.iter().map(|input| sources[input.node].take()).collect();
        let source = placer.add(index, node, inputs);
        // A group can join only one reader, so one that has several is a stage at once.
        let reads = plan.nodes.iter().flat_map(|it| &it.inputs).filter(|it| it.node == index);
        sources.push(if reads.count() > 1 { Source::Stage(placer.close(source)) } else { source });
    }
    if let Some(last) = sources.pop() {
        placer.close(last);
    }
    placer.finish(plan)
}

struct Placer<'a> {
    accelerator: &'a Accelerator,
    kept: &'a [usize],
    budget: Budget,
    /// The stages so far, each beside its inputs. Superboxes have no memory yet.
    steps: Vec<(Vec<usize>, Step)>,
}

enum Step {
    Host(usize, Box<Node>, Reason),
    Device(Box<Group>),
}

impl Placer<'_> {
    fn add(&mut self, index: usize, node: &Node, inputs: Vec<Source>) -> Source {
        let (node, offloaded) = self.choose_conjuncts(node);
        let grown = match self.kept.contains(&index) {
            true => Err("software is faster, by the cost model".into()),
            false => {
                self.budget.check(&node.op).and_then(|()| self.grow(&node, offloaded, &inputs))
            }
        };
        let (mut group, fused) = match grown {
            Ok(grown) => grown,
            Err(reason) => {
                let inputs = inputs.into_iter().map(|input| self.close(input)).collect();
                return Source::Stage(self.push(inputs, Step::Host(index, node.into(), reason)));
            }
        };
        group.members.last_mut().expect("it ends with the node").index = index;
        self.budget.spend(&node.op);
        for (input, is_fused) in inputs.into_iter().zip(fused) {
            match input {
                Source::Open(earlier) if is_fused => group.inputs.extend(earlier.inputs),
                input => group.inputs.push(self.close(input)),
            }
        }
        let source = Source::Open(Box::new(group));
        match &node.op {
            Op::Filter(conjuncts) if offloaded < conjuncts.len() => {
                let rest = Node { op: Op::Filter(conjuncts[offloaded..].to_vec()), ..node.clone() };
                let reason = self.grow_alone(&node, offloaded + 1).err().unwrap_or_default();
                let input = self.close(source);
                Source::Stage(self.push(vec![input], Step::Host(index, rest.into(), reason)))
            }
            _ => source,
        }
    }

    /// Moves to the front the conjuncts of a filter that fit the device together, and counts them.
    fn choose_conjuncts(&self, node: &Node) -> (Node, usize) {
        let Op::Filter(conjuncts) = &node.op else { return (node.clone(), 0) };
        let filter = |conjuncts| Node { op: Op::Filter(conjuncts), ..node.clone() };
        let (mut fitting, mut rest) = (Vec::new(), Vec::new());
        for conjunct in conjuncts {
            fitting.push(conjunct.clone());
            if self.grow_alone(&filter(fitting.clone()), fitting.len()).is_err() {
                rest.extend(fitting.pop());
            }
        }
        // If none fits, trying the first gives the reason.
        let offloaded = fitting.len().max(1).min(conjuncts.len());
        (filter([fitting, rest].concat()), offloaded)
    }

    /// The largest group that ends with a node, and which of its inputs are fused into that.
    fn grow(
        &self,
        node: &Node,
        offloaded: usize,
        inputs: &[Source],
    ) -> Result<(Group, Vec<bool>), Reason> {
        let mut cut = None;
        for wanted in [[true, true], [true, false], [false, true], [false, false]] {
            let open = inputs
                .iter()
                .zip(wanted)
                .map(|(input, is_wanted)| input.open().filter(|_| is_wanted));
            let open: Vec<_> = open.collect();
            match Group::grow(&open, node, offloaded, self.accelerator.capacities()) {
                Ok(mut group) => {
                    let is_cut = |(input, fused): (&Source, &Option<_>)| {
                        fused.is_none() && input.open().is_some_and(Group::has_work)
                    };
                    if inputs.iter().zip(&open).any(is_cut) {
                        group.cuts.extend(cut);
                    }
                    return Ok((group, open.iter().map(Option::is_some).collect()));
                }
                Err(reason) if open.iter().all(Option::is_none) => return Err(reason),
                Err(reason) => cut = cut.or(Some(reason)),
            }
        }
        unreachable!("the last try fuses nothing")
    }

    fn grow_alone(&self, node: &Node, offloaded: usize) -> Result<Group, Reason> {
        Group::grow(&[None], node, offloaded, self.accelerator.capacities())
    }

    /// Makes a group a stage, and gives the stage's index.
    fn close(&mut self, source: Source) -> usize {
        match source {
            Source::Stage(index) => index,
            Source::Open(group) if group.has_work() => {
                self.push(group.inputs.clone(), Step::Device(group))
            }
            Source::Open(group) => {
                group.members.into_iter().fold(group.inputs[0], |input, member| {
                    self.push(
                        vec![input],
                        Step::Host(member.index, member.node.into(), ONLY_PICKS.into()),
                    )
                })
            }
        }
    }

    fn push(&mut self, inputs: Vec<usize>, step: Step) -> usize {
        self.steps.push((inputs, step));
        self.steps.len() - 1
    }

    fn finish(mut self, plan: &Plan) -> Placement {
        let meter = UsageMeter::default();
        let stage = |(inputs, step)| match step {
            Step::Host(index, node, reason) => {
                let is_edge = matches!(
                    node.op,
                    Op::Scan(_) | Op::Watermark(_) | Op::Write(_) | Op::Shift(_) | Op::Exchange(_)
                );
                let site = Site::Host { node, reason: (!is_edge).then_some(reason) };
                Stage { inputs, site, duties: vec![Duty { node: index, line: None }] }
            }
            Step::Device(group) => {
                let (outline, account) = (
                    Outline::of(&group),
                    Account::open(&meter, group.entries(), group.blueprint.passes()),
                );
                let duty = |it: &Member| Duty {
                    node: it.index,
                    line: it.entry().and_then(|entry| account.line(entry)),
                };
                let duties = group.members.iter().map(duty).collect();
                let Group { draft, mut blueprint, members, .. } = *group;
                let nodes = members.into_iter().map(|member| member.node).collect();
                let leases = self.budget.grant(&mut blueprint.program);
                let accelerator = self.accelerator.clone();
                let superbox =
                    Superbox { nodes, accelerator, draft, blueprint, outline, leases, account };
                Stage { inputs, site: Site::Device(Box::new(superbox)), duties }
            }
        };
        Placement { plan: plan.clone(), stages: self.steps.into_iter().map(stage).collect(), meter }
    }
}
