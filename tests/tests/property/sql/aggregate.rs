//! Prints windows, groups and calls. The input is `s`.

use super::expr::{condition, expr, interval};
use super::{clause, list, select_list};
use crate::tree::{Aggregate, Call, Function, Shape, Windows};

const EDGES: [&str; 3] = ["window_start", "window_end", "window_time"];

pub fn windows(windows: &Windows, from: &str, names: &[String]) -> String {
    let items = [names, &EDGES.map(String::from)].concat();
    format!("SELECT {}\n  FROM {} s", select_list(&items), table_function(windows, from))
}

pub fn aggregate(aggregate: &Aggregate, from: &str, names: &[String]) -> String {
    let mut items: Vec<_> =
        aggregate.windows.iter().flat_map(|_| EDGES.map(String::from)).collect();
    items.extend(aggregate.keys.iter().map(|&key| names[key].clone()));
    let keys = items.join(", ");
    items.extend(aggregate.calls.iter().map(|it| call(it, names)));
    format!(
        "SELECT {}\n  FROM {} s{}{}{}",
        select_list(&items),
        aggregate.windows.as_ref().map_or(from.into(), |windows| table_function(windows, from)),
        condition("WHERE", &aggregate.filter, names),
        clause("GROUP BY", keys),
        condition("HAVING", &aggregate.having, &items),
    )
}

pub fn call(call: &Call, names: &[String]) -> String {
    let name = call.function.name();
    let argument = call.argument.as_ref().map_or("*".into(), |argument| expr(argument, names));
    let text = match call.function {
        Function::Percentile { percent, .. } => {
            format!("{name}({}) WITHIN GROUP (ORDER BY {argument})", percent as f64 / 100.0)
        }
        _ if call.is_distinct => format!("{name}(DISTINCT {argument})"),
        _ => format!("{name}({argument})"),
    };
    match &call.filter {
        Some(filter) => format!("{text} FILTER (WHERE {})", expr(filter, names)),
        None => text,
    }
}

fn table_function(Windows { time, shape }: &Windows, from: &str) -> String {
    let time = format!("DESCRIPTOR(c{time})");
    match *shape {
        Shape::Fixed { slide, size } | Shape::LocalDays { slide, size } => match slide == size {
            true => format!("TUMBLE(TABLE {from}, {time}, {})", interval(size)),
            false => format!("HOP(TABLE {from}, {time}, {}, {})", interval(slide), interval(size)),
        },
        Shape::Sessions { gap, ref keys } => {
            let names = list(keys.iter().map(|key| format!("c{key}")));
            let keys = if keys.len() > 1 { format!("({names})") } else { names };
            let partition = clause("PARTITION BY", keys);
            format!("SESSION(TABLE {from}{partition}, {time}, {})", interval(gap))
        }
    }
}
