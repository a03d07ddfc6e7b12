//! What each operator asks of the order of its rows, and so by which key it can be divided.
//!
//! An operator that takes rows in order gets each key's from one sender. So a run of such operators,
//! each relying on the order that the last one gives, is divided by the key that they all share.

use symbiote_model::plan::{Call, Fuse, Latest, Node, Op, Plan, Tagged};

/// What its readers ask of a node's rows.
#[derive(Clone, Default)]
pub struct Need {
    /// Rows that agree in these columns must come in the order that one process would give them.
    pub ordered_within: Option<Vec<usize>>,
    /// Whether an `OVER` asks that. No other operator relies on the order of an `OVER`'s rows.
    is_of_over: bool,
    /// Whether a user sees their order, in which windows must come by their end.
    pub is_shown: bool,
}

/// One for each node.
pub fn needs(plan: &Plan) -> Vec<Need> {
    let mut needs = vec![Need::default(); plan.nodes.len()];
    needs.last_mut().into_iter().for_each(|result| result.is_shown = true);
    for (index, node) in plan.nodes.iter().enumerate().rev() {
        for (side, input) in node.inputs.iter().enumerate() {
            needs[input.node] = needs[index].of_input(node, side);
        }
    }
    needs
}

impl Need {
    /// The columns of an input by which a node that takes its rows in order can be divided.
    /// With none in the list, one worker must have them all.
    pub fn key(&self, node: &Node, side: usize) -> Option<Vec<usize>> {
        let asked = self.ordered_within.as_ref();
        let shared = |keys: &[usize]| {
            keys.iter().copied().filter(|key| asked.is_none_or(|it| it.contains(key))).collect()
        };
        let in_order = |calls: &[Call]| calls.iter().any(Call::needs_order);
        Some(match &node.op {
            Op::Order(_) => asked.cloned().unwrap_or_default(),
            Op::Limit { .. } | Op::BoundedSort(_) | Op::Block(_) => Vec::new(),
            Op::Changes(changes) => shared(&changes.keys),
            Op::Over(over) if self.is_of_over => shared(&over.keys),
            Op::Over(over) => over.keys.clone(),
            Op::Fuse(Fuse { inputs, .. }) | Op::Latest(Latest { inputs, .. }) => {
                let is_asked = |key| asked.is_none_or(|it| it.contains(&given_key(inputs, key)));
                inputs.keys.iter().copied().filter(|&key| is_asked(key)).collect()
            }
            Op::AsOf(join) => join.keys.iter().map(|key| key[side]).collect(),
            Op::Sessions(sessions) => sessions.keys.clone(),
            Op::Aggregate(aggregate) if in_order(&aggregate.calls) => aggregate.keys.clone(),
            Op::Totals(totals) if in_order(&totals.calls) => totals.keys.clone(),
            _ => return None,
        })
    }

    fn of_input(&self, node: &Node, side: usize) -> Self {
        let asked = |below: &dyn Fn(usize) -> Option<usize>| {
            Some(self.ordered_within.as_ref()?.iter().filter_map(|&it| below(it)).collect())
        };
        match &node.op {
            Op::Filter(_) | Op::Shift(_) => self.clone(),
            Op::Map(exprs) => Self { ordered_within: asked(&|it| exprs[it].as_column()), ..*self },
            Op::Windows { .. } => {
                let width = node.inputs[0].schema.width();
                Self { ordered_within: asked(&|it| (it < width).then_some(it)), ..*self }
            }
            Op::Union => Self { is_shown: self.is_shown, ..Self::default() },
            op => Self {
                ordered_within: self.key(node, side),
                is_of_over: matches!(op, Op::Over(_)),
                is_shown: matches!(op, Op::Write(_) | Op::Limit { .. }),
            },
        }
    }
}

/// Where among the columns of a fusion's result a column of its key is.
pub fn given_key(inputs: &Tagged, key: usize) -> usize {
    1 + inputs.keys.iter().take_while(|&&it| it != key).count()
}
