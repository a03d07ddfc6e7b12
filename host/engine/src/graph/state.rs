//! Saves and restores the operators, by the nodes of the plan whose work they do.

use symbiote_fragment::States;
use symbiote_model::{Downstream, Operator, Phase, Result, Stored};
use symbiote_offload::{Site, Stage};

use super::fanout::enter;
use super::{Exits, Graph, Work};
use crate::checkpoint::is_stateful;

/// A vertex whose operator has state.
pub(super) struct Keeper {
    vertex: usize,
    is_superbox: bool,
    /// Its stateful nodes.
    nodes: Vec<usize>,
}

impl Graph {
    /// Gives every result that the rows so far allow, and stores what the operators then hold.
    pub fn save(&mut self, exits: &mut Exits<'_>) -> Result<States> {
        self.settle(exits)?;
        let mut all = States::new();
        for keeper in 0..self.keepers.len() {
            let state = self.with_operator(keeper, exits, |operator| operator.save())?;
            let Keeper { is_superbox, nodes, .. } = &self.keepers[keeper];
            let states = if *is_superbox { state.read()? } else { vec![state] };
            all.extend(nodes.iter().copied().zip(states));
        }
        Ok(all)
    }

    /// Takes back what was saved, before any input. It gives no row.
    ///
    /// Each source must then give its last watermark again, or its end.
    pub fn restore(&mut self, mut all: States, exits: &mut Exits<'_>) -> Result<()> {
        for keeper in 0..self.keepers.len() {
            let Keeper { is_superbox, nodes, .. } = &self.keepers[keeper];
            let states = nodes.iter().map(|node| all.remove(node).ok_or_else(Stored::misfit));
            let mut states: Vec<_> = states.collect::<Result<_>>()?;
            let state = if *is_superbox { Stored::of(&states) } else { states.swap_remove(0) };
            self.with_operator(keeper, exits, |operator| operator.restore(&state))?;
        }
        // A limit that has been reached tells its readers so again.
        self.settle(exits)
    }

    fn with_operator<T>(
        &mut self,
        keeper: usize,
        exits: &mut Exits<'_>,
        work: impl FnOnce(&mut dyn Operator) -> Result<T>,
    ) -> Result<T> {
        let Keeper { vertex, is_superbox, .. } = self.keepers[keeper];
        match enter(&mut self.vertices, 0, vertex, exits) {
            (Work::Operator(operator), mut out) => out.watched(0, |out| {
                // It tells of no phase meanwhile, and waits for its device.
                if is_superbox {
                    out.turns_to(Phase::Link);
                }
                work(&mut **operator)
            }),
            (Work::Station(station), _) => work(&mut **station.operator()),
            _ => unreachable!("only an operator does the work of a stateful node"),
        }
    }
}

impl Keeper {
    pub fn all(stages: &[Stage]) -> Vec<Self> {
        let keeper = |(vertex, Stage { site, duties, .. }): (usize, &Stage)| {
            let (nodes, is_superbox) = match site {
                Site::Host { node, .. } => (std::slice::from_ref(&**node), false),
                Site::Device(superbox) => (&superbox.nodes[..], true),
            };
            let nodes = duties.iter().zip(nodes).filter(|(_, node)| is_stateful(node));
            Self { vertex, is_superbox, nodes: nodes.map(|(duty, _)| duty.node).collect() }
        };
        stages.iter().enumerate().map(keeper).filter(|keeper| !keeper.nodes.is_empty()).collect()
    }
}
