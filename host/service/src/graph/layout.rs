//! Makes one site's operators from its placement and its part of the cut.

use symbiote_fragment::{Cut, Fragment, OperatorExplanation, explain_uncut};
use symbiote_model::plan::{Node, Op, Plan};
use symbiote_model::{Location, Table};
use symbiote_offload::{Part, Placement, Role, place};
use symbiote_video::Vision;

use super::reasons::{self, Fabric};
use super::{Operator, Place};
use crate::node::{is_camera, node_of};
use crate::script::Script;
use crate::{Device, Offload};

/// The kinds that have no pin of their own, as they stay with a table, a link or an aggregate.
const FIXED: [&str; 6] = ["scan", "vision", "slack", "watermark", "shed", "write"];

/// What is known of a site's operators before they are placed.
#[derive(Clone)]
pub struct Setting<'a> {
    site: &'a str,
    /// Those of its plan, before that was fitted to its files.
    nodes: &'a [Node],
    /// One for each of those.
    explained: Vec<OperatorExplanation>,
    device: String,
    fabric: Fabric,
}

/// A site's operators, and where the counts of each are read.
pub struct Layout {
    pub operators: Vec<Operator>,
    pub wires: Vec<Wire>,
    pub stages: usize,
}

pub struct Wire {
    pub stage: usize,
    /// The stages that its stage reads.
    pub inputs: Vec<usize>,
    pub tap: Tap,
}

/// Sources are numbered as in the engine's report, and lines as in the fabric's usage.
#[derive(Clone, Copy, PartialEq)]
pub enum Tap {
    Source {
        source: usize,
        has_queue: bool,
    },
    Vision {
        source: usize,
        is_camera: bool,
        /// Whether it passes over frames by design.
        is_paced: bool,
    },
    Software,
    Write,
    Send {
        link: u32,
    },
    SplitChoose,
    Core {
        line: usize,
    },
    /// The line is that of the last core.
    Merge {
        line: usize,
    },
    Result,
}

impl<'a> Setting<'a> {
    pub fn new(script: &'a Script, (name, device): (&str, &dyn Device), offload: Offload) -> Self {
        let has_vision_core = device.vision().name != Vision::TWIN.name;
        Self { fabric: Fabric::Known { offload, has_vision_core }, ..Self::of_script(script, name) }
    }

    /// For a device of which only the name is known.
    pub fn of_script(script: &'a Script, device: &str) -> Self {
        let (site, plan) = (script.site(), script.plan());
        if let Some((cut, fragment)) = script.cut().and_then(|it| Some((it, it.fragment(site)?))) {
            return Self::of_fragment(cut, fragment, device);
        }
        let nodes = plan.map_or(&[][..], |plan| &plan.nodes);
        let explained = plan.map(explain_uncut).unwrap_or_default();
        Self { site, nodes, explained, device: device.into(), fabric: Fabric::Unknown }
    }

    /// The same, at any site.
    pub fn of_fragment(cut: &Cut, fragment: &'a Fragment, device: &str) -> Self {
        let (site, nodes) = (&fragment.site, &fragment.plan.nodes);
        let explained = cut.explain_operators(fragment);
        Self { site, nodes, explained, device: device.into(), fabric: Fabric::Unknown }
    }

    /// The operators, if it is not known how they are placed.
    pub fn unknown(&self, plan: &Plan) -> Vec<Operator> {
        self.lay_out(&place(plan, None)).operators
    }

    /// That in which a plan goes on in software.
    pub fn after_failure(&self, cause: &str) -> Self {
        Self { fabric: Fabric::Failed(cause.into()), ..self.clone() }
    }

    pub fn lay_out(&self, placement: &Placement) -> Layout {
        let Placement { plan, stages, .. } = placement;
        let (explained, parts) = (self.fitted_to(plan), placement.parts());
        let mut layout = Layout { operators: Vec::new(), wires: Vec::new(), stages: stages.len() };
        for part in &parts {
            let mut operator = self.operator(part, plan, &explained);
            operator.inputs.extend(part.inputs.iter().map(|&it| layout.operators[it].id.clone()));
            operator.inputs.dedup();
            let tap = tap(part, plan, &layout.wires);
            let inputs = stages[part.stage].inputs.clone();
            layout.wires.push(Wire { stage: part.stage, inputs, tap });
            layout.operators.push(operator);
        }
        if let Some(last) = layout.operators.last().filter(|_| plan.result().is_some()) {
            let (inputs, reasons) = (vec![last.id.clone()], reasons::of_result());
            let result = self.plain("result", "result", "result");
            layout.operators.push(Operator { inputs, reasons, ..result });
            let stage = stages.len() - 1;
            layout.wires.push(Wire { stage, inputs: Vec::new(), tap: Tap::Result });
        }
        layout
    }

    /// What is known of each node of a fitted plan. Fitting drops only sorts that a scan takes over.
    fn fitted_to(&self, plan: &Plan) -> Vec<&OperatorExplanation> {
        let mut fitted = plan.nodes.iter().peekable();
        let kept = self.nodes.iter().zip(&self.explained).filter(|(node, _)| {
            let is_sort = matches!(node.op, Op::BoundedSort(_));
            fitted.next_if(|next| !is_sort || next.op == node.op).is_some()
        });
        kept.map(|(_, explained)| explained).collect()
    }

    fn operator(&self, part: &Part, plan: &Plan, explained: &[&OperatorExplanation]) -> Operator {
        let stage = part.stage + 1;
        let mut operator = match part.role {
            Role::Host { node } => {
                self.software(part, &plan.nodes[node], explained[node], &stage.to_string())
            }
            Role::Core { node, .. } => Operator {
                place: Place::Fabric,
                reasons: vec![reasons::of_site(explained[node]), self.fabric.takes()],
                ..self.planned(&format!("{stage}.{}", node + 1), explained[node], &part.text)
            },
            Role::SplitChoose | Role::Merge => {
                let kind = if part.role == Role::Merge { "merge" } else { "split-choose" };
                let plain = self.plain(&format!("{stage}.{kind}"), kind, &part.text);
                Operator { reasons: reasons::of_superbox_end(part.role), ..plain }
            }
        };
        if !matches!(part.role, Role::Host { .. }) {
            operator.superbox = Some(format!("{}:{stage}", self.site));
            operator.notes = reasons::notes(part);
        }
        operator
    }

    fn software(
        &self,
        part: &Part,
        node: &Node,
        explained: &OperatorExplanation,
        name: &str,
    ) -> Operator {
        let mut operator = self.planned(name, explained, &part.text);
        let (place, why) = self.fabric.leaves(&explained.kind, part.reason.as_deref());
        (operator.place, operator.reasons) = (place, vec![reasons::of_site(explained), why]);
        // The two ends of a link are laid out apart, and must agree on the sender's id.
        if let Some(link) = link_of(node) {
            operator.id = format!("{}-{link}", explained.kind);
            operator.inputs.extend(node.inputs.is_empty().then(|| format!("send-{link}")));
            (operator.link, operator.text) = (Some(link), explained.text.clone());
        }
        operator
    }

    /// One that does the work of a node of the plan.
    fn planned(&self, name: &str, explained: &OperatorExplanation, text: &str) -> Operator {
        let pin = explained.number.filter(|_| !FIXED.contains(&&*explained.kind));
        Operator { pin, ..self.plain(name, &explained.kind, text) }
    }

    fn plain(&self, name: &str, kind: &str, text: &str) -> Operator {
        Operator {
            id: format!("{}:{name}", self.site),
            kind: kind.into(),
            text: text.into(),
            node: node_of(self.site).map(String::from),
            device: self.device.clone(),
            ..Operator::default()
        }
    }
}

fn link_of(node: &Node) -> Option<u32> {
    let (Op::Scan(table) | Op::Write(table)) = &node.op else { return None };
    let Location::Link(link) = table.location else { return None };
    Some(link as u32)
}

fn tap(part: &Part, plan: &Plan, earlier: &[Wire]) -> Tap {
    let node = match part.role {
        Role::Host { node } => &plan.nodes[node],
        Role::SplitChoose => return Tap::SplitChoose,
        Role::Core { line, .. } => return Tap::Core { line },
        Role::Merge => match earlier[part.inputs[0]].tap {
            Tap::Core { line } => return Tap::Merge { line },
            _ => unreachable!("a superbox has work for a core"),
        },
    };
    match &node.op {
        Op::Scan(table) => {
            source_tap(table, earlier.iter().filter(|it| it.inputs.is_empty()).count())
        }
        Op::Write(_) => link_of(node).map_or(Tap::Write, |link| Tap::Send { link }),
        _ => Tap::Software,
    }
}

fn source_tap(table: &Table, source: usize) -> Tap {
    match table.location {
        Location::Video(_) => {
            Tap::Vision { source, is_camera: is_camera(table), is_paced: table.reading.is_paced }
        }
        Location::File(_) | Location::Stdin => Tap::Source { source, has_queue: false },
        _ => Tap::Source { source, has_queue: true },
    }
}
