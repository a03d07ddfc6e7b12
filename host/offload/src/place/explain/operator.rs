//! One line about an operator, wherever it runs.

use symbiote_model::plan::{Aggregate, Call, Join, Node, Op};
use symbiote_model::{Expr, ExprKind, Location, Schema, Table, Window};

pub fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// What a node does, in one line.
pub fn describe(node: &Node) -> String {
    let input = node.inputs.first().map_or(&node.schema, |input| &input.schema);
    match &node.op {
        Op::Scan(table) => describe_scan(table),
        Op::Watermark(table) => table.event_time.map_or("watermark".into(), |time| {
            format!("watermark {} behind {}", time.delay, name(&table.schema, time.column))
        }),
        Op::Filter(conjuncts) => format!("filter {}", conjunction(conjuncts, input)),
        Op::Map(exprs) => {
            let output = |(index, expr): (usize, &Expr)| {
                let (value, name) = (expr.display(input).to_string(), name(&node.schema, index));
                let is_same = unqualified(&value) == unqualified(name);
                if is_same { value } else { format!("{value} AS {name}") }
            };
            format!("map {}", list(exprs.iter().enumerate().map(output)))
        }
        Op::Union => "union".into(),
        Op::BoundedSort(sort) => {
            format!("bsort by {}, holding {} rows", name(input, sort.key), sort.slack)
        }
        Op::Windows { time, window } => format!("windows {}", windows(*window, name(input, *time))),
        Op::Join(join) => describe_join(join, node),
        Op::Aggregate(aggregate) => describe_aggregate(aggregate, input),
        Op::Write(table) => format!("write {} to {}", table.name, location(table)),
    }
}

fn location(table: &Table) -> String {
    match &table.location {
        Location::File(path) => path.display().to_string(),
        Location::Stdin => "standard input".into(),
    }
}

fn describe_scan(table: &Table) -> String {
    let kept = match table.scanned.len() {
        all if all == table.schema.width() => String::new(),
        0 => ", keeping no column".into(),
        _ => format!(
            ", keeping {}",
            list(table.scanned.iter().map(|&it| name(&table.schema, it).into()))
        ),
    };
    format!("scan {} from {}{kept}", table.name, location(table))
}

fn describe_join(join: &Join, node: &Node) -> String {
    let kind = match join.outer {
        [false, false] => "join",
        [true, false] => "left join",
        [false, true] => "right join",
        [true, true] => "full join",
    };
    let of = |side: usize, columns: [usize; 2]| name(&node.inputs[side].schema, columns[side]);
    let keys = join.keys.iter().map(|&key| format!("{} = {}", of(0, key), of(1, key)));
    let (left, right) = (of(0, join.time), of(1, join.time));
    let time = format!("{right} from {} to {} after {left}", join.lower, join.upper);
    let others = (!join.conditions.is_empty()).then(|| conjunction(&join.conditions, &node.schema));
    format!("{kind} on {}", list(keys.chain([time]).chain(others)))
}

fn describe_aggregate(aggregate: &Aggregate, input: &Schema) -> String {
    let call = |call: &Call| {
        let function = match call {
            Call::CountRows | Call::Count(_) => "COUNT",
            Call::Sum(_) => "SUM",
            Call::Min(_) => "MIN",
            Call::Max(_) => "MAX",
            Call::Avg(_) => "AVG",
        };
        format!("{function}({})", call.column().map_or("*", |column| name(input, column)))
    };
    let mut text = format!("aggregate {}", windows(aggregate.window, name(input, aggregate.time)));
    if !aggregate.keys.is_empty() {
        text += &format!(" by {}", list(aggregate.keys.iter().map(|&key| name(input, key).into())));
    }
    if !aggregate.calls.is_empty() {
        text += &format!(": {}", list(aggregate.calls.iter().map(call)));
    }
    text
}

fn windows(Window { slide, size }: Window, time: &str) -> String {
    if slide == size {
        format!("TUMBLE({time}, {size})")
    } else {
        format!("HOP({time}, {slide}, {size})")
    }
}

fn conjunction(conjuncts: &[Expr], schema: &Schema) -> String {
    let conjunct = |expr: &Expr| match expr.kind {
        ExprKind::Or(_) if conjuncts.len() > 1 => format!("({})", expr.display(schema)),
        _ => expr.display(schema).to_string(),
    };
    conjuncts.iter().map(conjunct).collect::<Vec<_>>().join(" AND ")
}

fn name(schema: &Schema, column: usize) -> &str {
    &schema.columns()[column].name
}

/// A column's name without its table's. Any other text stays as it is.
fn unqualified(text: &str) -> &str {
    let is_name = |part: &str| part.chars().all(|c| c.is_alphanumeric() || c == '_');
    text.split_once('.')
        .filter(|(a, b)| is_name(a) && is_name(b))
        .map_or(text, |(_, column)| column)
}
