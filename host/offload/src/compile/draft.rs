//! A draft: the operators of a superbox, with every expression rewritten over its input rows.
//!
//! It grows by one operator at a time, and refuses one that does not fit the fabric's order of
//! cores, or whose fusing would change which rows raise errors.

use symbiote_model::plan::{Aggregate, BoundedSort, Changes, Join, Node, Op, Shed};
use symbiote_model::{Expr, Schema};

use super::{Chain, Reason};

/// What the legs of a superbox run into.
#[derive(Clone)]
pub enum Meeting {
    None,
    /// What follows a union is folded into both legs.
    Union,
    Sort {
        sort: BoundedSort,
        after: Chain,
    },
    Changes {
        changes: Changes,
        after: Chain,
    },
    /// `after` reads pairs of the legs' input rows.
    Join {
        join: Join,
        after: Chain,
    },
}

/// The core whose counters tell of an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Core {
    Front,
    Junction,
    Back,
    Aggregate,
}

#[derive(Clone)]
pub struct Draft {
    /// One for each input.
    pub legs: Vec<Chain>,
    pub meeting: Meeting,
    pub aggregate: Option<Aggregate>,
    /// The join and the nodes after it, as the plan has them.
    pub from_join: Vec<Node>,
    pub output: Schema,
}

impl Draft {
    /// A superbox with nothing in it yet.
    pub fn reading(input: &Schema) -> Self {
        let legs = vec![Chain::identity(input)];
        Self {
            legs,
            meeting: Meeting::None,
            aggregate: None,
            from_join: Vec::new(),
            output: input.clone(),
        }
    }

    /// The drafts of a node's inputs, with that node added. Of a filter, only the first
    /// `offloaded` conjuncts are for the device.
    pub fn grow(inputs: Vec<Self>, node: &Node, offloaded: usize) -> Result<Self, Reason> {
        if let Some(reason) = why_no_core(&node.op) {
            return Err(reason.into());
        }
        if inputs.iter().any(|input| input.aggregate.is_some()) {
            return Err("the host builds windows from the aggregate's partials".into());
        }
        let mut draft = match &node.op {
            Op::Filter(conjuncts) => Self::chained(inputs, |all| all.filter(conjuncts, offloaded))?,
            Op::Map(exprs) => Self::chained(inputs, |chain| chain.map(exprs, &node.schema))?,
            Op::Shed(shed) => Self::shedding(inputs, *shed)?,
            Op::Aggregate(plan) => {
                Self { aggregate: Some(plan.clone()), ..Self::chained(inputs, |_| Ok(()))? }
            }
            _ => Self::met(inputs, node)?,
        };
        draft.output = node.schema.clone();
        if matches!(draft.meeting, Meeting::Join { .. }) {
            draft.from_join.push(node.clone());
        }
        draft.require_order_of_cores()?;
        Ok(draft)
    }

    fn shedding(mut inputs: Vec<Self>, shed: Shed) -> Result<Self, Reason> {
        let mut draft = inputs.swap_remove(0);
        match (&draft.meeting, &mut draft.legs[..]) {
            (Meeting::None, [leg]) if leg.is_empty() => leg.shed = Some(shed),
            _ => return Err("the fabric sheds rows only as they enter it".into()),
        }
        Ok(draft)
    }

    fn chained(
        mut inputs: Vec<Self>,
        add: impl Fn(&mut Chain) -> Result<(), Reason>,
    ) -> Result<Self, Reason> {
        let mut draft = inputs.swap_remove(0);
        match &mut draft.meeting {
            Meeting::None | Meeting::Union => draft.legs.iter_mut().try_for_each(add)?,
            Meeting::Sort { after, .. }
            | Meeting::Changes { after, .. }
            | Meeting::Join { after, .. } => add(after)?,
        }
        Ok(draft)
    }

    fn met(inputs: Vec<Self>, node: &Node) -> Result<Self, Reason> {
        if inputs.iter().any(|input| !matches!(input.meeting, Meeting::None)) {
            let is_changes = |it: &Self| matches!(it.meeting, Meeting::Changes { .. });
            return Err(match matches!(node.op, Op::Changes(_)) || inputs.iter().any(is_changes) {
                true => "the changes-only core shares a pass with no other but the filter".into(),
                false => "one pass has room for one join, union or sort".into(),
            });
        }
        let legs: Vec<_> = inputs.into_iter().flat_map(|input| input.legs).collect();
        let after = side_by_side(&legs, &node.schema);
        let meeting = match &node.op {
            Op::BoundedSort(sort) => Meeting::Sort { sort: *sort, after },
            Op::Changes(changes) => Meeting::Changes { changes: changes.clone(), after },
            Op::Join(join) => Meeting::Join { join: over_inputs(join, &legs, &after)?, after },
            _ => Meeting::Union,
        };
        Ok(Self {
            legs,
            meeting,
            aggregate: None,
            from_join: Vec::new(),
            output: node.schema.clone(),
        })
    }

    fn require_order_of_cores(&self) -> Result<(), Reason> {
        let (after, why) = match &self.meeting {
            Meeting::Sort { after, .. } => {
                (after, "the sort core holds keys, and gives back no values")
            }
            Meeting::Changes { after, .. } => (after, "the changes-only core gives back no values"),
            Meeting::Join { join, after } if join.outer.contains(&true) => {
                (after, "the host adds an outer join's NULL rows")
            }
            _ => return Ok(()),
        };
        if self.works_after(after) { Err(why.into()) } else { Ok(()) }
    }

    /// Whether more than a choice of columns follows the junction.
    pub fn works_after(&self, after: &Chain) -> bool {
        !after.conjuncts.is_empty() || after.computes() || self.aggregate.is_some()
    }
}

fn why_no_core(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::Join(Join { marks: true, .. }) => "the join core gives pairs, and not each row once",
        Op::Shed(Shed::Spoilt(_)) => "the host builds windows from the aggregate's partials",
        Op::Filter(_) | Op::Map(_) | Op::Union | Op::BoundedSort(_) => return None,
        Op::Join(_) | Op::Aggregate(_) | Op::Changes(_) | Op::Shed(_) => return None,
        Op::Scan(_) | Op::Watermark(_) | Op::Write(_) => "files are read and written on the host",
        Op::Windows { .. } => "no core repeats a row for each window",
        Op::Lookup(_) | Op::AsOf(_) => "the join core holds rows only within time bounds",
        Op::Totals(_) | Op::Sessions(_) => "the aggregate core holds only windows with fixed edges",
        Op::Order(_) => "the sort core holds a few rows, by one key",
        Op::Over(_) => "no core reads a row's neighbours",
        Op::Limit { .. } => "no core stops after a number of rows",
        Op::Shift(_) | Op::Exchange(_) => "it does no work on rows",
        Op::Combine(_) => "the host builds results from partials",
        Op::Fuse(_) | Op::Latest(_) => "no core holds whole rows for each key",
        Op::Block(_) => "it is the program's own code",
    })
}

/// The chain that turns the legs' input rows, side by side, into their outputs side by side.
fn side_by_side(legs: &[Chain], output: &Schema) -> Chain {
    let (mut input, mut outputs) = (Schema::new([]), Vec::new());
    for leg in legs {
        let shifted = |column, data_type| Expr::column(input.width() + column, data_type);
        outputs.extend(leg.outputs.iter().map(|output| output.substitute(&shifted)));
        input = input.concat(&leg.input);
    }
    // The names of the result say which side a column is from, and so make clearer reasons.
    let mut columns = input.columns().to_vec();
    for (expr, named) in outputs.iter().zip(output.columns()) {
        if let Some(column) = expr.as_column() {
            columns[column].name.clone_from(&named.name);
        }
    }
    Chain { outputs, output: output.clone(), ..Chain::identity(&Schema::new(columns)) }
}

/// The same join, of the legs' input rows.
fn over_inputs(join: &Join, legs: &[Chain], pairs: &Chain) -> Result<Join, Reason> {
    let columns = |[left, right]: [usize; 2]| -> Result<_, Reason> {
        Ok([legs[0].plain_column(left)?, legs[1].plain_column(right)?])
    };
    Ok(Join {
        keys: join.keys.iter().copied().map(columns).collect::<Result<_, _>>()?,
        time: columns(join.time)?,
        conditions: join.conditions.iter().map(|condition| pairs.rewrite(condition)).collect(),
        ..join.clone()
    })
}
