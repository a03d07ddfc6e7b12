//! Prints a case as a script, with a view for each operator. Column `n` of anything is `cn`.

use std::path::Path;

use crate::files;
use crate::tree::{Aggregate, Arithmetic, Case, Comparison, Expr, Join, Operator, Relation, Table};
use crate::value::{DAY, SECOND, Type, Value};

pub fn script(case: &Case, folder: &Path) -> String {
    let mut lines = Vec::new();
    for (index, table) in case.tables.iter().enumerate() {
        if case.query.reads(index) {
            lines.push(create_table(index, table, folder));
        }
    }
    let mut views = Vec::new();
    let result = select(&case.query, &mut views);
    lines.extend(views.iter().enumerate().map(|(n, view)| format!("CREATE VIEW v{n} AS {view}")));
    lines.push(result);
    lines.join(";\n") + ";\n"
}

fn create_table(index: usize, table: &Table, folder: &Path) -> String {
    let columns = table.columns.iter().enumerate();
    let columns = list(columns.map(|(n, column)| format!("c{n} {}", type_name(column.of))));
    let watermark = shifted("c0", -table.delay);
    let mut options = format!("'path' = '{}'", files::path(folder, index).display());
    if table.slack > 0 {
        options += &format!(", 'slack' = '{}'", table.slack);
    }
    format!(
        "CREATE TABLE t{index} ({columns},\n  WATERMARK FOR c0 AS {watermark}) WITH ({options})"
    )
}

/// The name of a table or a view. A relation that occurs twice is one view.
fn name(relation: &Relation, views: &mut Vec<String>) -> String {
    if let Operator::Scan(table) = relation.operator {
        return format!("t{table}");
    }
    let view = select(relation, views);
    let index = views.iter().position(|known| *known == view).unwrap_or_else(|| {
        views.push(view);
        views.len() - 1
    });
    format!("v{index}")
}

fn select(relation: &Relation, views: &mut Vec<String>) -> String {
    let from: Vec<_> = relation.inputs.iter().map(|input| name(input, views)).collect();
    let input_names = |input: usize, prefix| -> Vec<_> {
        (0..relation.inputs[input].columns.len()).map(|n| format!("{prefix}c{n}")).collect()
    };
    match &relation.operator {
        Operator::Scan(table) => format!("SELECT * FROM t{table}"),
        Operator::Filter(conjuncts) => {
            let condition = conjunction(conjuncts, &input_names(0, ""));
            format!("SELECT * FROM {} WHERE {condition}", from[0])
        }
        Operator::Map(exprs) => {
            let names = input_names(0, "");
            let items: Vec<_> = exprs.iter().map(|item| expr(item, &names)).collect();
            format!("SELECT {} FROM {}", select_list(&items), from[0])
        }
        Operator::Union => format!("SELECT * FROM {}", from.join(" UNION ALL SELECT * FROM ")),
        Operator::Bsort { column, held } => {
            format!("SELECT * FROM BSORT(TABLE {}, DESCRIPTOR(c{column}), {held})", from[0])
        }
        Operator::Join(on) => {
            join(on, &from, &[input_names(0, "a."), input_names(1, "b.")].concat())
        }
        Operator::Aggregate(by) => aggregate(by, &from[0], &input_names(0, "s.")),
    }
}

fn join(join: &Join, from: &[String], names: &[String]) -> String {
    let kind = match (join.keeps_left, join.keeps_right) {
        (false, false) => "INNER",
        (true, false) => "LEFT",
        (false, true) => "RIGHT",
        (true, true) => "FULL",
    };
    let (left, right) = (format!("a.c{}", join.left_time), format!("b.c{}", join.right_time));
    let (low, high) = (shifted(&left, join.low), shifted(&left, join.high));
    let mut on = match join.strict {
        true => format!("{right} > {low} AND {right} < {high}"),
        false if low == high => format!("{right} = {low}"),
        false => format!("{right} BETWEEN {low} AND {high}"),
    };
    if !join.conjuncts.is_empty() {
        on += &format!(" AND {}", conjunction(&join.conjuncts, names));
    }
    format!("SELECT {}\n  FROM {} a {kind} JOIN {} b ON {on}", select_list(names), from[0], from[1])
}

fn aggregate(aggregate: &Aggregate, from: &str, names: &[String]) -> String {
    let mut items = ["window_start", "window_end", "window_time"].map(String::from).to_vec();
    items.extend(aggregate.keys.iter().map(|&key| names[key].clone()));
    let keys = items.join(", ");
    items.extend(aggregate.calls.iter().map(|call| {
        let argument = call.argument.as_ref().map_or("*".into(), |argument| expr(argument, names));
        format!("{}({argument})", format!("{:?}", call.function).to_uppercase())
    }));
    let input = format!("TABLE {from}, DESCRIPTOR(c{})", aggregate.time);
    let (slide, size) = (interval(aggregate.slide), interval(aggregate.size));
    let windows = match slide == size {
        true => format!("TUMBLE({input}, {size})"),
        false => format!("HOP({input}, {slide}, {size})"),
    };
    let mut text = format!("SELECT {}\n  FROM {windows} s GROUP BY {keys}", select_list(&items));
    if !aggregate.having.is_empty() {
        text += &format!(" HAVING {}", conjunction(&aggregate.having, &items));
    }
    text
}

fn select_list(items: &[String]) -> String {
    list(items.iter().enumerate().map(|(n, item)| format!("{item} AS c{n}")))
}

fn conjunction(conjuncts: &[Expr], names: &[String]) -> String {
    conjuncts.iter().map(|conjunct| expr(conjunct, names)).collect::<Vec<_>>().join(" AND ")
}

fn expr(whole: &Expr, names: &[String]) -> String {
    let show = |part: &Expr| expr(part, names);
    let infix = |a, sign, b| format!("({} {sign} {})", show(a), show(b));
    match whole {
        Expr::Column(column) => names[*column].clone(),
        Expr::Literal(value) => literal(value),
        Expr::Arithmetic(a, how, b) => infix(a, arithmetic_sign(*how), b),
        Expr::Cast(a, to) => format!("CAST({} AS {})", show(a), type_name(*to)),
        Expr::Case { when, then, otherwise, .. } => {
            format!("CASE WHEN {} THEN {} ELSE {} END", show(when), show(then), show(otherwise))
        }
        Expr::Compare(a, how, b) => infix(a, comparison_sign(*how), b),
        Expr::Between(a, low, high) => {
            format!("({} BETWEEN {} AND {})", show(a), show(low), show(high))
        }
        Expr::In(a, values) => format!("({} IN ({}))", show(a), list(values.iter().map(literal))),
        Expr::IsNull(a) => format!("({} IS NULL)", show(a)),
        Expr::Not(a) => format!("(NOT {})", show(a)),
        Expr::And(a, b) => infix(a, "AND", b),
        Expr::Or(a, b) => infix(a, "OR", b),
    }
}

fn arithmetic_sign(how: Arithmetic) -> &'static str {
    match how {
        Arithmetic::Add => "+",
        Arithmetic::Subtract => "-",
        Arithmetic::Multiply => "*",
        Arithmetic::Divide => "/",
    }
}

fn comparison_sign(how: Comparison) -> &'static str {
    match how {
        Comparison::Equal => "=",
        Comparison::Unequal => "<>",
        Comparison::Less => "<",
        Comparison::AtMost => "<=",
        Comparison::Greater => ">",
        Comparison::AtLeast => ">=",
    }
}

pub fn literal(value: &Value) -> String {
    match value {
        Value::Text(text) => format!("'{}'", text.replace('\'', "''")),
        Value::Timestamp(_) => format!("TIMESTAMP '{}'", files::text(value)),
        _ => files::text(value),
    }
}

fn type_name(of: Type) -> String {
    match of {
        Type::Boolean => "BOOLEAN".into(),
        Type::Integer { bits: 8 } => "TINYINT".into(),
        Type::Integer { bits: 16 } => "SMALLINT".into(),
        Type::Integer { bits: 32 } => "INT".into(),
        Type::Integer { .. } => "BIGINT".into(),
        Type::Decimal { precision, scale } => format!("DECIMAL({precision}, {scale})"),
        Type::Double => "DOUBLE".into(),
        Type::Text => "VARCHAR".into(),
        Type::Timestamp => "TIMESTAMP".into(),
    }
}

fn shifted(time: &str, by: i128) -> String {
    match by {
        0 => time.into(),
        ..0 => format!("{time} - {}", interval(-by)),
        _ => format!("{time} + {}", interval(by)),
    }
}

fn interval(length: i128) -> String {
    let units = [(DAY, "DAY"), (SECOND, "SECOND"), (SECOND / 1000, "MILLISECOND")];
    let whole = units.into_iter().find(|(unit, _)| length % unit == 0);
    let (unit, name) = whole.unwrap_or((1, "NANOSECOND"));
    format!("INTERVAL '{}' {name}", length / unit)
}

pub fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
