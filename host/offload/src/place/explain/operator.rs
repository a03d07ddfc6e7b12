//! One line about an operator, wherever it runs.

use symbiote_model::plan::{
    Aggregate, AsOf, Call, Changes, Deadband, Exchange, Frame, Fuse, Join, Lookup, Measure,
    Nearest, Node, Op, Order, Over, Port, Route, Sessions, Shed, SortKey, Tagged,
};
use symbiote_model::{DataType, Expr, ExprKind, Interval, Location, Schema, Table, Value, Window};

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
        Op::Lookup(join) => describe_lookup(join, node),
        Op::AsOf(join) => describe_as_of(join, node),
        Op::Aggregate(Aggregate { time, window, keys, calls }) => {
            let windows = windows(*window, name(input, *time));
            format!("aggregate {windows}{}", groups(keys, calls, input))
        }
        Op::Totals(it) => format!("aggregate all rows{}", groups(&it.keys, &it.calls, input)),
        Op::Sessions(sessions) => describe_sessions(sessions, input),
        Op::Order(order) => describe_order(order, input),
        Op::Over(over) => describe_over(over, input),
        Op::Limit { skip: 0, take } => format!("limit to {take} rows"),
        Op::Limit { skip, take: u64::MAX } => format!("skip {skip} rows"),
        Op::Limit { skip, take } => format!("limit to {take} rows, after {skip}"),
        Op::Changes(changes) => describe_changes(changes, input),
        Op::Fuse(fuse) => describe_fuse(fuse, input),
        Op::Latest(latest) => format!("latest of {}", ports(&latest.inputs, input)),
        Op::Block(block) => {
            format!("block {}({})", block.name, list(block.arguments.iter().map(|it| it.1.clone())))
        }
        Op::Shed(shed) => describe_shed(*shed, input),
        Op::Shift(by) => format!("move the watermark by {by}"),
        Op::Exchange(exchange) => describe_exchange(exchange, input),
        Op::Combine(whole) => format!("from partials: {}", describe(whole)),
        Op::Write(table) => format!("write {} to {}", table.name, location(table)),
    }
}

fn describe_exchange(exchange: &Exchange, input: &Schema) -> String {
    let Exchange { route, keeps_rows, merges_by, .. } = exchange;
    let route = match route {
        Route::Key(key) => format!("by {}", list(key.iter().map(|&it| name(input, it).into()))),
        Route::Stripes(stripes) => format!("by stripes of {}", name(input, stripes.column)),
        Route::Dealt if *keeps_rows => "watermarks only".into(),
        Route::Dealt => "in turn".into(),
        Route::All => "to all".into(),
        Route::Leader => "to process 0".into(),
    };
    let order = merges_by.map(|time| format!(", in order of {}", name(input, time)));
    format!("exchange {route}{}", order.unwrap_or_default())
}

fn location(table: &Table) -> String {
    match &table.location {
        Location::Stdin => "standard input".into(),
        other => other.origin(),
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
    let [left, right] = names(node, join.time);
    let time = format!("{right} from {} to {} after {left}", join.lower, join.upper);
    let on = join_conditions(node, &join.keys, Some(time), &join.conditions);
    format!("{}{on}", join_kind(join.outer, join.marks))
}

fn describe_lookup(join: &Lookup, node: &Node) -> String {
    let on = join_conditions(node, &join.keys, None, &join.conditions);
    let side = ["left", "right"][join.table];
    format!("{} to the table on the {side}{on}", join_kind(join.outer, join.marks))
}

fn describe_as_of(join: &AsOf, node: &Node) -> String {
    let Nearest { time, comparison, offset } = join.nearest;
    let [left, right] = names(node, time);
    let offset = if offset.0 == 0 { String::new() } else { format!(" + {offset}") };
    let time = format!("{left} {comparison} {right}{offset}");
    let on = join_conditions(node, &join.keys, Some(time), &[]);
    format!("asof {}{on}", join_kind([join.is_outer, false], false))
}

fn join_kind(outer: [bool; 2], marks: bool) -> &'static str {
    match outer {
        _ if marks => "marking join",
        [false, false] => "join",
        [true, false] => "left join",
        [false, true] => "right join",
        [true, true] => "full join",
    }
}

fn join_conditions(
    node: &Node,
    keys: &[[usize; 2]],
    time: Option<String>,
    rest: &[Expr],
) -> String {
    let keys = keys.iter().map(|&key| names(node, key).join(" = "));
    let pair = node.inputs[0].schema.concat(&node.inputs[1].schema);
    let rest = (!rest.is_empty()).then(|| conjunction(rest, &pair));
    labelled(" on ", list(keys.chain(time).chain(rest)))
}

/// A column of each input.
fn names(node: &Node, columns: [usize; 2]) -> [&str; 2] {
    [0, 1].map(|side| name(&node.inputs[side].schema, columns[side]))
}

fn groups(keys: &[usize], calls: &[Call], input: &Schema) -> String {
    let keys = list(keys.iter().map(|&key| name(input, key).into()));
    let calls = list(calls.iter().map(|call| call.map(|&it| name(input, it)).to_string()));
    labelled(" by ", keys) + &labelled(": ", calls)
}

fn describe_sessions(Sessions { time, gap, keys, calls }: &Sessions, input: &Schema) -> String {
    let kind = if calls.is_some() { "aggregate" } else { "windows" };
    let groups = groups(keys, calls.as_deref().unwrap_or_default(), input);
    format!("{kind} SESSION({}, {gap}){groups}", name(input, *time))
}

fn describe_order(order: &Order, input: &Schema) -> String {
    let when = if order.is_by_time { "as time passes" } else { "at the end" };
    let keeping = order.keep.map(|keep| match keep.group_keys {
        0 => format!(", keeping {} rows", keep.rows),
        _ => format!(", keeping {} rows of each partition", keep.rows),
    });
    format!("sort {when}{}{}", sort_keys(&order.keys, input), keeping.unwrap_or_default())
}

fn describe_over(over: &Over, input: &Schema) -> String {
    let Frame { measure, from, to } = over.frame;
    let is_time = |key: &SortKey| input.data_type(key.column) == DataType::Timestamp;
    let bound = |bound: Option<i64>, end: &str| match bound {
        None => end.into(),
        Some(it) if measure == Measure::Range && is_time(&over.order[0]) => {
            Interval(it).to_string()
        }
        Some(it) => it.to_string(),
    };
    let measure = format!("{measure:?}").to_lowercase();
    let (from, to) = (bound(from, "the first"), bound(to, "the last"));
    let rank = if over.numbers_peers { ", with DENSE_RANK" } else { "" };
    format!("over {measure} from {from} to {to}{}{rank}", groups(&over.keys, &over.calls, input))
}

fn describe_changes(Changes { keys, values, deadband }: &Changes, input: &Schema) -> String {
    let deadband = deadband.map(|deadband| {
        let (value, data_type) = match (deadband, input.data_type(values[0])) {
            (Deadband::Float(value), _) => (Value::Float(value), DataType::Double),
            (Deadband::Exact(value), DataType::Timestamp) => {
                (Value::Exact(value), DataType::Interval)
            }
            (Deadband::Exact(value), exact) => (Value::Exact(value), exact),
        };
        format!(", of at least {}", Expr::literal(value, data_type).display(input))
    });
    let values = list(values.iter().map(|&value| name(input, value).into()));
    format!("changes in {values}{}{}", groups(keys, &[], input), deadband.unwrap_or_default())
}

fn describe_fuse(Fuse { inputs, threshold, tolerance }: &Fuse, input: &Schema) -> String {
    let threshold = (*threshold > 0).then(|| format!(", with at least {threshold} optional"));
    let tolerance = tolerance.map(|tolerance| format!(", within {tolerance}"));
    let limits: String = [threshold, tolerance].into_iter().flatten().collect();
    format!("fuse {}{limits}", ports(inputs, input))
}

fn ports(Tagged { keys, ports, .. }: &Tagged, input: &Schema) -> String {
    let port = |it: &Port| format!("{}{}", if it.is_optional { "optional " } else { "" }, it.name);
    list(ports.iter().map(port)) + &groups(keys, &[], input)
}

fn describe_shed(shed: Shed, input: &Schema) -> String {
    match shed {
        Shed::Random => "shed at random".into(),
        Shed::Priority(column) => format!("shed the least {} first", name(input, column)),
        Shed::Windows { time, window } => {
            format!("shed whole windows of {}", windows(window, name(input, time)))
        }
        Shed::Spoilt(_) => "drop the windows that lost rows".into(),
    }
}

fn sort_keys(keys: &[SortKey], input: &Schema) -> String {
    let key = |key: &SortKey| {
        format!("{}{}", name(input, key.column), if key.is_descending { " DESC" } else { "" })
    };
    labelled(" by ", list(keys.iter().map(key)))
}

fn windows(Window { slide, size, zone }: Window, time: &str) -> String {
    let zone = zone.map(|zone| format!(" in {zone}")).unwrap_or_default();
    if slide == size {
        format!("TUMBLE({time}, {size}{zone})")
    } else {
        format!("HOP({time}, {slide}, {size}{zone})")
    }
}

fn labelled(label: &str, text: String) -> String {
    if text.is_empty() { text } else { format!("{label}{text}") }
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
