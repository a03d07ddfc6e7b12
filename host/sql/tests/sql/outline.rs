//! A plan as text: one line a node, in the plan's order.

use symbiote_model::plan::{
    Aggregate, AsOf, Block, Call, Changes, Fuse, Join, Latest, Lookup, Nearest, Node, Op, Order,
    Over, Plan, Port, Sessions, Shed, SortKey, Tagged, Totals,
};
use symbiote_model::{Expr, Schema, Table, Timing, Window};

pub fn outline(plan: &Plan) -> String {
    let line = |(index, node): (usize, &Node)| {
        let inputs: Vec<_> = node.inputs.iter().map(|input| input.node.to_string()).collect();
        let follows = node.inputs.is_empty() || inputs == [(index - 1).to_string()];
        let inputs = if follows { String::new() } else { format!("({}) ", inputs.join(", ")) };
        format!("{index} {inputs}{}\n", describe(node))
    };
    let result = plan.nodes.last().expect("a plan has a node").schema.columns();
    let result = list(result.iter().map(|column| format!("{} {}", column.name, column.data_type)));
    let timing = Some(plan.timing).filter(|timing| *timing != Timing::default());
    let timing = labelled("keeping", list(timing.iter().map(|timing| format!("{timing:?}"))));
    plan.nodes.iter().enumerate().map(line).collect::<String>() + "= " + &result + &timing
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
        Op::Lookup(Lookup { table, outer, keys, conditions, marks }) => {
            format!("{} join to input {table}{}", kind(*outer, *marks), on(node, keys, conditions))
        }
        Op::AsOf(AsOf { is_outer, keys, nearest: Nearest { time, comparison, offset } }) => {
            let ([left, right], kind) = (pair(node, *time), kind([*is_outer, false], false));
            format!(
                "{kind} asof join {left} {comparison} {right} + {offset}{}",
                on(node, keys, &[])
            )
        }
        Op::Aggregate(details) => aggregate(details, input),
        Op::Totals(Totals { keys, calls }) => format!("totals{}", groups(keys, calls, input)),
        Op::Sessions(Sessions { time, gap, keys, calls }) => {
            let what = if calls.is_some() { "aggregate" } else { "rows" };
            let groups = groups(keys, calls.as_deref().unwrap_or_default(), input);
            format!("{what} of sessions {gap} apart in {}{groups}", name(input, *time))
        }
        Op::Order(Order { keys, is_by_time, keep }) => {
            let when = if *is_by_time { "as time passes" } else { "at the end" };
            let keep = labelled("only", list(keep.iter().map(|keep| format!("{keep:?}"))));
            format!("order {when} by {}{keep}", sort_keys(keys, input))
        }
        Op::Over(Over { keys, order, is_by_time, frame, numbers_peers, calls }) => format!(
            "over {:?} {:?}..={:?}{}{}{}{}",
            frame.measure,
            frame.from,
            frame.to,
            if *is_by_time { ", by time" } else { "" },
            if *numbers_peers { ", numbering peers" } else { "" },
            labelled("order", sort_keys(order, input)),
            groups(keys, calls, input),
        ),
        Op::Limit { skip, take } => format!("limit {take} after {skip}"),
        Op::Exchange(_) | Op::Combine(_) => panic!("the planner divides no plan"),
        Op::Shift(by) => format!("shift {by}"),
        Op::Changes(Changes { keys, values, deadband }) => {
            let deadband = labelled("deadband", list(deadband.iter().map(|it| format!("{it:?}"))));
            format!("changes in {}{}{deadband}", names(input, values), groups(keys, &[], input))
        }
        Op::Fuse(Fuse { inputs, threshold, tolerance }) => {
            let tolerance = labelled("within", list(tolerance.iter().map(ToString::to_string)));
            format!("fuse with {threshold} optional {}{tolerance}", tagged(inputs, input))
        }
        Op::Latest(Latest { inputs, values }) => {
            format!("latest {}{}", tagged(inputs, input), labelled("values", names(input, values)))
        }
        Op::Block(Block { name: block, arguments, carried }) => {
            let arguments = arguments.iter().map(|(at, it)| format!("{it} = {}", name(input, *at)));
            let carried = labelled("carrying", names(input, carried));
            format!("block {block}({}){carried}", list(arguments))
        }
        Op::Shed(Shed::Random) => "shed at random".into(),
        Op::Shed(Shed::Priority(column)) => format!("shed by {}", name(input, *column)),
        Op::Shed(Shed::Spoilt(column)) => format!("shed the spoilt by {}", name(input, *column)),
        Op::Shed(Shed::Windows { time, window }) => {
            format!("shed windows {}", windows(input, *time, *window))
        }
    }
}

fn tagged(Tagged { time, keys, ports, .. }: &Tagged, input: &Schema) -> String {
    let port = |Port { name, is_optional, columns }: &Port| {
        format!("{name}{}({})", if *is_optional { "?" } else { "" }, names(input, columns))
    };
    let ports = labelled("ports", list(ports.iter().map(port)));
    format!("by {}{}{ports}", name(input, *time), groups(keys, &[], input))
}

fn names(schema: &Schema, columns: &[usize]) -> String {
    list(columns.iter().map(|&column| name(schema, column)))
}

fn scan(table: &Table) -> String {
    let Table { name, location, format, on_error, .. } = table;
    let kept = table.scanned.iter().map(|&column| table.schema.columns()[column].name.clone());
    format!("scan {name} ({}): {location:?}, {format:?}, {on_error:?}", list(kept))
}

fn join(join: &Join, node: &Node) -> String {
    let ([left, right], kind) = (pair(node, join.time), kind(join.outer, join.marks));
    let [left_shift, right_shift] = join.watermark_shift;
    let parts = [
        format!("{kind} join {right} - {left} in [{}, {}]", join.lower, join.upper),
        on(node, &join.keys, &join.conditions),
        labelled("shift", format!("{left_shift}, {right_shift}")),
    ];
    parts.concat()
}

fn kind([left, right]: [bool; 2], marks: bool) -> &'static str {
    let kinds = [["inner", "right"], ["left", "full"]];
    if marks { "marking" } else { kinds[usize::from(left)][usize::from(right)] }
}

fn on(node: &Node, keys: &[[usize; 2]], conditions: &[Expr]) -> String {
    let both = node.inputs[0].schema.concat(&node.inputs[1].schema);
    labelled("keys", list(keys.iter().map(|key| pair(node, *key).join(" = "))))
        + &labelled("if", exprs(conditions, &both))
}

fn pair(node: &Node, columns: [usize; 2]) -> [String; 2] {
    [0, 1].map(|side| name(&node.inputs[side].schema, columns[side]))
}

fn aggregate(aggregate: &Aggregate, input: &Schema) -> String {
    let windows = windows(input, aggregate.time, aggregate.window);
    format!("aggregate {windows}{}", groups(&aggregate.keys, &aggregate.calls, input))
}

fn groups(keys: &[usize], calls: &[Call], input: &Schema) -> String {
    let call = |call: &Call| {
        let text = call.map(|&column| name(input, column)).to_string();
        let (function, arguments) = text.split_once('(').expect("a call has parentheses");
        format!("{}({arguments}", function.to_lowercase())
    };
    labelled("keys", names(input, keys)) + &labelled("calls", list(calls.iter().map(call)))
}

fn sort_keys(keys: &[SortKey], input: &Schema) -> String {
    list(keys.iter().map(|key| {
        let direction = if key.is_descending { " desc" } else { "" };
        let nulls = if key.nulls_first { " nulls first" } else { "" };
        format!("{}{direction}{nulls}", name(input, key.column))
    }))
}

fn windows(input: &Schema, time: usize, window: Window) -> String {
    let zone = window.zone.map(|zone| format!(" in {zone}")).unwrap_or_default();
    format!("{} of {} every {}{zone}", window.size, name(input, time), window.slide)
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
