//! Splits a window aggregate: each site sums up its panes, and one builds the windows from those.
//!
//! A pane's time is its last instant, for which the watermark speaks as it does for the rows. An
//! exact partial sum has 38 digits, which no count of 64-bit values fills, so only the final sum
//! can overflow.

use symbiote_model::number::power_of_ten;
use symbiote_model::plan::{Aggregate, Call, Node, Op};
use symbiote_model::{
    Arithmetic, Column, DataType, Expr, ExprKind, Interval, Schema, Value, Window,
};
use symbiote_operators::PartialLayout;

use super::spread::Spread;
use super::{Emitter, Rows, identity};
use crate::assign::Reason;
use crate::cut::Note;
use crate::demand::Wants;
use crate::kind::Kind;

/// `window_start` and `window_end`.
const EDGES: usize = 2;
const MOST_PANES_A_SLIDE: i64 = 16;

pub(super) struct Split<'p> {
    index: usize,
    node: &'p Node,
    whole: &'p Aggregate,
    panes: Window,
    /// The calls of each site, and what they give.
    partials: Vec<(Call, Column)>,
    /// The calls over those, and what they give.
    finals: Vec<(Call, Column)>,
    /// Each call of the whole aggregate, over the columns of the final one.
    results: Vec<Expr>,
}

impl<'p> Split<'p> {
    /// The split of a node, or why it has none.
    pub fn new(index: usize, whole: &'p Aggregate, node: &'p Node) -> Result<Self, String> {
        let (partials, finals, results) = Default::default();
        let panes = panes(whole.window)?;
        let mut split = Self { index, node, whole, panes, partials, finals, results };
        let given = &node.schema.columns()[EDGES + whole.keys.len()..];
        for (&call, column) in whole.calls.iter().zip(given) {
            let result = split.call(call, column)?;
            split.results.push(result);
        }
        Ok(split)
    }

    /// What the final aggregate asks of the partials: their time, keys and calls.
    pub fn wants(&self) -> Wants {
        let columns = (0..1 + self.whole.keys.len() + self.partials.len()).collect();
        Wants { columns, awaited: Some(0), bond: None }
    }

    fn call(&mut self, call: Call, given: &Column) -> Result<Expr, String> {
        let input = &self.node.inputs[0].schema;
        let spelt = |call| spelt(call, input);
        let partial = |call, data_type| (call, Column::new(spelt(call), data_type));
        Ok(match call {
            Call::CountRows | Call::Count(_) => {
                self.add(partial(call, DataType::BigInt), Call::Sum, given.clone())
            }
            Call::Min(_) => self.add(partial(call, given.data_type), Call::Min, given.clone()),
            Call::Max(_) => self.add(partial(call, given.data_type), Call::Max, given.clone()),
            _ if PartialLayout::might_overflow(call, input) => {
                return Err(format!("a part of {} might overflow", spelt(call)));
            }
            Call::Sum(it) => {
                // An overflow is reported by the name of what is summed.
                let Column { name, data_type } = &input.columns()[it];
                let sum = Column::new(name, sum_type(*data_type, data_type.scale()));
                self.add((call, sum), Call::Sum, given.clone())
            }
            Call::Avg(it) => {
                // The stored values are summed, and then divided once, as the whole would do.
                let of = input.data_type(it);
                let parts = [(Call::Sum(it), sum_type(of, 0)), (Call::Count(it), DataType::BigInt)];
                let [sum, count] = parts.map(|(call, data_type)| {
                    let part = partial(call, data_type);
                    self.add(part.clone(), Call::Sum, part.1)
                });
                mean(sum, count, of.scale())
            }
            _ => return Err(format!("{} has no partial form", spelt(call))),
        })
    }

    /// Adds a partial and the call that combines it, unless they are there. Gives the result.
    fn add(&mut self, part: (Call, Column), combine: fn(usize) -> Call, given: Column) -> Expr {
        let (keys, data_type) = (self.whole.keys.len(), given.data_type);
        let part = find_or_add(&mut self.partials, part);
        let result = find_or_add(&mut self.finals, (combine(1 + keys + part), given));
        Expr::column(EDGES + keys + result, data_type)
    }

    /// The edges and the keys, and then what these calls give.
    fn schema(&self, calls: &[(Call, Column)]) -> Schema {
        let identity = &self.node.schema.columns()[..EDGES + self.whole.keys.len()];
        Schema::new(identity.iter().chain(calls.iter().map(|(_, column)| column)).cloned())
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn split(&mut self, split: &Split, spread: Spread, site: &'a str) -> Rows<'a> {
        let Split { index, node, whole, finals, results, .. } = split;
        let partials = self.gather(spread, site, &self.demand.of_node(*index)[0], Some(split));
        let (keys, calls) =
            ((1..=whole.keys.len()).collect(), finals.iter().map(|it| it.0).collect());
        let op = Op::Aggregate(Aggregate { time: 0, window: whole.window, keys, calls });
        let note = Note { reason: Some(Reason::Final), ..self.note(*index) };
        let mut rows = self.push(site, op, &[partials], split.schema(finals), note);
        rows.columns.truncate(EDGES + whole.keys.len());
        rows.columns.extend(results.iter().cloned().map(Some));
        Rows { schema: node.schema.clone(), ..rows }
    }

    /// Sums up one site's rows by pane. It gives each pane's time, the keys, and the partials.
    pub(super) fn partial(&mut self, split: &Split, rows: Rows<'a>) -> Rows<'a> {
        let calls = split.partials.iter().map(|(call, _)| *call).collect();
        let op = Op::Aggregate(Aggregate { window: split.panes, calls, ..split.whole.clone() });
        let note = Note { reason: Some(Reason::Partial), ..self.note(split.index) };
        let panes = self.push(rows.site, op, &[rows], split.schema(&split.partials), note);

        let mut exprs: Vec<_> = identity(&panes.schema).into_iter().skip(1).flatten().collect();
        let instant = Expr::literal(Value::Exact(1), DataType::Interval);
        exprs[0] = arithmetic(Arithmetic::Subtract, exprs[0].clone(), instant);
        let time = Column::new("pane_time", DataType::Timestamp);
        let schema = Schema::new([time].iter().chain(&panes.schema.columns()[EDGES..]).cloned());
        let note = Note { origin: None, kind: Kind::Map, reason: None };
        self.map(&panes, &exprs, &schema, note)
    }
}

/// A call as SQL has it.
pub(crate) fn spelt(call: Call, input: &Schema) -> String {
    call.map(|&it| &input.columns()[it].name).to_string()
}

/// The longest tumbling windows of which every window is made.
pub(crate) fn panes(window: Window) -> Result<Window, String> {
    let (mut length, mut rest) = (window.size.0, window.slide.0);
    while rest != 0 {
        (length, rest) = (rest, length % rest);
    }
    if window == Window::INSTANTS {
        Err("its groups are single instants".into())
    } else if window.slide > window.size {
        Err("its windows have gaps between them".into())
    } else if window.slide.0 / length > MOST_PANES_A_SLIDE {
        Err(format!("its panes would last only {}", Interval(length)))
    } else {
        Ok(Window { slide: Interval(length), size: Interval(length), ..window })
    }
}

pub(crate) fn sum_type(summed: DataType, scale: u8) -> DataType {
    match summed {
        DataType::Double => summed,
        _ => DataType::Decimal { precision: DataType::MAX_PRECISION, scale },
    }
}

/// The sum is NULL if the count is zero, and so is the mean.
fn mean(sum: Expr, count: Expr, scale: u8) -> Expr {
    let double = |expr: Expr| match expr.data_type {
        DataType::Double => expr,
        _ => Expr { kind: ExprKind::Cast(expr.into()), data_type: DataType::Double },
    };
    let mut divisor = double(count);
    if scale > 0 {
        let unit = Expr::literal(Value::Float(power_of_ten(scale) as f64), DataType::Double);
        divisor = arithmetic(Arithmetic::Multiply, divisor, unit);
    }
    arithmetic(Arithmetic::Divide, double(sum), divisor)
}

fn arithmetic(op: Arithmetic, left: Expr, right: Expr) -> Expr {
    Expr { data_type: left.data_type, kind: ExprKind::Arithmetic(op, left.into(), right.into()) }
}

fn find_or_add(all: &mut Vec<(Call, Column)>, new: (Call, Column)) -> usize {
    all.iter().position(|known| *known == new).unwrap_or_else(|| {
        all.push(new);
        all.len() - 1
    })
}
