//! A plan as text: one line a node, in the plan's order.

use symbiote_model::plan::{Aggregate, Call, Join, Node, Op, Plan};
use symbiote_model::{Expr, Schema, Table, Window};

pub fn outline(plan: &Plan) -> String {
    let line = |(index, node): (usize, &Node)| {
        let inputs: Vec<_> = node.inputs.iter().map(|input| input.node.to_string()).collect();
        let follows = node.inputs.is_empty() || inputs == [(index - 1).to_string()];
        let inputs = if follows { String::new() } else { format!("({}) ", inputs.join(", ")) };
        format!("{index} {inputs}{}\n", describe(node))
    };
    let result = plan.nodes.last().expect("a plan has a node").schema.columns();
    let result = list(result.iter().map(|column| format!("{} {}", column.name, column.data_type)));
    plan.nodes.iter().enumerate().map(line).collect::<String>() + "= " + &result
}

fn describe(node: &Node) -> String {
    let input = node.inputs.first().map_or(&node.schema, |input| &input.schema);
    match &node.op {
        Op::Scan(table) => scan(table),
        Op::Watermark(table) => {
            format!("watermark less {}", table.event_time.expect("it has one").delay)
        }
        Op::Filter(conjuncts) => format!("filter {}", exprs(conjuncts, input)),
        Op::Map(values) => format!("map {}", exprs(values, input)),
        Op::Write(table) => format!("write {}", table.name),
        Op::Union => "union".into(),
        Op::BoundedSort(sort) => {
            let holding = sort.time.map(|time| format!(", holding back {}", name(input, time)));
            format!(
                "sort {} rows by {}{}",
                sort.slack,
                name(input, sort.key),
                holding.unwrap_or_default()
            )
        }
        Op::Windows { time, window } => format!("windows {}", windows(input, *time, *window)),
        Op::Join(details) => join(details, node),
        Op::Aggregate(details) => aggregate(details, input),
    }
}

fn scan(table: &Table) -> String {
    let Table { name, location, format, on_error, .. } = table;
    let kept = table.scanned.iter().map(|&column| table.schema.columns()[column].name.clone());
    format!("scan {name} ({}): {location:?}, {format:?}, {on_error:?}", list(kept))
}

fn join(join: &Join, node: &Node) -> String {
    let pair =
        |columns: [usize; 2]| [0, 1].map(|side| name(&node.inputs[side].schema, columns[side]));
    let kind = [["inner", "right"], ["left", "full"]][usize::from(join.outer[0])]
        [usize::from(join.outer[1])];
    let [left, right] = pair(join.time);
    let [left_shift, right_shift] = join.watermark_shift;
    let parts = [
        format!("{kind} join {right} - {left} in [{}, {}]", join.lower, join.upper),
        labelled("keys", list(join.keys.iter().map(|key| pair(*key).join(" = ")))),
        labelled("if", exprs(&join.conditions, &node.schema)),
        labelled("shift", format!("{left_shift}, {right_shift}")),
    ];
    parts.concat()
}

fn aggregate(aggregate: &Aggregate, input: &Schema) -> String {
    let call = |call: &Call| match *call {
        Call::CountRows => "count(*)".into(),
        Call::Count(column) => format!("count({})", name(input, column)),
        Call::Sum(column) => format!("sum({})", name(input, column)),
        Call::Min(column) => format!("min({})", name(input, column)),
        Call::Max(column) => format!("max({})", name(input, column)),
        Call::Avg(column) => format!("avg({})", name(input, column)),
    };
    let parts = [
        format!("aggregate {}", windows(input, aggregate.time, aggregate.window)),
        labelled("keys", list(aggregate.keys.iter().map(|&key| name(input, key)))),
        labelled("calls", list(aggregate.calls.iter().map(call))),
    ];
    parts.concat()
}

fn windows(input: &Schema, time: usize, window: Window) -> String {
    format!("{} of {} every {}", window.size, name(input, time), window.slide)
}

fn labelled(label: &str, text: String) -> String {
    if text.is_empty() { text } else { format!("\n    {label} {text}") }
}

fn exprs(exprs: &[Expr], input: &Schema) -> String {
    list(exprs.iter().map(|expr| expr.display(input).to_string()))
}

fn name(schema: &Schema, column: usize) -> String {
    schema.columns()[column].name.clone()
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
