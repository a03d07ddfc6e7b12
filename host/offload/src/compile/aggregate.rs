//! Puts an aggregate's keys in the narrow slots, and its calls in the wide ones.

use symbiote_abi::{Fold, NARROW_SLOTS, Program, WIDE_SLOTS};
use symbiote_model::plan::{Aggregate, Call};
use symbiote_model::{Expr, ExprKind, Value};

use super::cells::{INT, Operand};
use super::filter_map::FilterMap;
use super::slots::{Binding, Columns, Literals};
use super::{Chain, Encoding, Ending, Grouping, Reason, Shipment};

pub struct Plan<'a> {
    aggregate: &'a Aggregate,
    /// The fold of each lane, and the column that it reads.
    lanes: Vec<(Fold, usize)>,
    calls: Vec<Option<usize>>,
    /// As [`Grouping::keys`], once a side is routed.
    keys: Option<Vec<(usize, bool)>>,
}

impl<'a> Plan<'a> {
    /// Finds a lane for each call, if rows may be sent up to `passes` times.
    pub fn new(aggregate: &'a Aggregate, passes: usize) -> Result<Self, Reason> {
        let (mut lanes, mut calls) = (Vec::new(), vec![None; aggregate.calls.len()]);
        let order = aggregate.calls.iter().enumerate().map(|(at, &call)| Ok((at, lane_of(call)?)));
        let mut order = order.collect::<Result<Vec<_>, Reason>>()?;
        // Every lane counts its values, so a count goes last, and takes any lane of its column.
        order.sort_by_key(|(_, lane)| lane.is_some_and(|(fold, _)| fold == Fold::Count));
        for (call, wanted) in order.into_iter().filter_map(|(call, lane)| Some((call, lane?))) {
            let serves = |lane: &(Fold, usize)| *lane == wanted || (Fold::Count, lane.1) == wanted;
            calls[call] = lanes.iter().position(serves).or(Some(lanes.len()));
            if calls[call] == Some(lanes.len()) {
                lanes.push(wanted);
            }
        }
        if lanes.len() > passes * WIDE_SLOTS {
            return Err(format!(
                "the core keeps {WIDE_SLOTS} values a pass, and this needs {}",
                lanes.len()
            ));
        }
        Ok(Self { aggregate, lanes, calls, keys: None })
    }

    pub fn passes(&self) -> usize {
        self.lanes.len().div_ceil(WIDE_SLOTS).max(1)
    }

    /// Routes the outputs of `chain` to the aggregate, for the rows of one side.
    pub fn route<B: Binding>(
        &mut self,
        core: &mut FilterMap,
        side: usize,
        chain: &Chain,
        columns: &mut Columns<B>,
    ) -> Result<(), Reason> {
        let is_read = |output| self.lanes.iter().any(|lane| lane.1 == output);
        chain.require_used(|output| is_read(output) || self.aggregate.keys.contains(&output))?;
        let mut keys = Vec::new();
        for &key in &self.aggregate.keys {
            let first = slots_taken(&keys);
            keys.push((first, route_key(core, side, first, &chain.outputs[key], columns)?));
        }
        if self.keys.replace(keys.clone()).is_some_and(|other| other != keys) {
            return Err("a key has 32 bits on one side of the union and 64 on the other".into());
        }
        let pass = if self.passes() == 2 { side } else { 0 };
        for (slot, &(fold, output)) in
            self.lanes.iter().skip(pass * WIDE_SLOTS).take(WIDE_SLOTS).enumerate()
        {
            let expr = &chain.outputs[output];
            let operand = match fold {
                Fold::Count => core.presence(expr, columns)?,
                _ => core.value(expr, columns)?,
            };
            core.route(side, slot, operand);
        }
        Ok(())
    }

    pub fn finish(self, program: &mut Program, times: Vec<Option<usize>>) -> Ending {
        let passes = self.passes();
        let keys = self.keys.unwrap_or_default();
        let slots = slots_taken(&keys);
        program.aggregate.enabled = true;
        program.aggregate.keys = (1 << slots) - 1;
        for (fold, lane) in program.aggregate.folds.iter_mut().zip(&self.lanes) {
            *fold = lane.0;
        }
        program.value_words = self.lanes.len().min(WIDE_SLOTS).div_ceil(2) as u8;
        Ending::Partials(Grouping { times, keys, lanes: self.calls, passes })
    }
}

fn slots_taken(keys: &[(usize, bool)]) -> usize {
    keys.last().map_or(0, |&(first, is_wide)| first + 1 + usize::from(is_wide))
}

fn lane_of(call: Call) -> Result<Option<(Fold, usize)>, Reason> {
    Ok(match call {
        Call::CountRows => None,
        Call::Count(column) => Some((Fold::Count, column)),
        Call::Sum(column) | Call::Avg(column) => Some((Fold::Sum, column)),
        Call::Min(column) => Some((Fold::Min, column)),
        Call::Max(column) => Some((Fold::Max, column)),
        _ => return Err(format!("the aggregate core has no {}", call.map(|_| "…"))),
    })
}

fn constant_key(key: &Expr, literals: &mut Literals) -> Option<Encoding> {
    let value = match &key.kind {
        ExprKind::Literal(Value::Text(text)) => literals.code(text),
        ExprKind::Literal(Value::Exact(value)) => *value,
        _ => return None,
    };
    value.try_into().ok().map(Encoding::Constant)
}

/// Routes a key to the narrow slots from `first` on, and says whether it takes two.
fn route_key<B: Binding>(
    core: &mut FilterMap,
    side: usize,
    first: usize,
    key: &Expr,
    columns: &mut Columns<B>,
) -> Result<bool, Reason> {
    let schema = columns.binding.schema().clone();
    let operands = match key.as_column().and_then(|column| Shipment::as_key(column, &schema)) {
        Some(shipment) if INT.holds(shipment.bounds(&schema)) => {
            vec![columns.binding.bind(shipment)?]
        }
        Some(shipment) => {
            let halves = columns.binding.halves(shipment.column)?;
            halves.map(|number| Operand { number, bounds: INT, risks: 0 }).into()
        }
        None => vec![match constant_key(key, columns.literals) {
            Some(encoding) => columns.binding.bind(Shipment { column: 0, encoding })?,
            None => core.value(key, columns)?,
        }],
    };
    if !INT.holds(operands[0].bounds) {
        return Err(format!("the computed key `{}` may need over 32 bits", key.display(&schema)));
    }
    if first + operands.len() > NARROW_SLOTS {
        return Err(format!("the keys of a group hold {} bits in all", 32 * NARROW_SLOTS));
    }
    for (slot, &operand) in (WIDE_SLOTS + first..).zip(&operands) {
        core.route(side, slot, operand);
    }
    Ok(operands.len() == 2)
}
