//! Prints expressions, types and lengths of time. `names` holds the text for each column.

use super::{clause, list};
use crate::files;
use crate::tree::{Arithmetic, Comparison, Expr};
use crate::value::{DAY, SECOND, Type, Value};

pub fn conjunction(conjuncts: &[Expr], names: &[String]) -> String {
    conjuncts.iter().map(|conjunct| expr(conjunct, names)).collect::<Vec<_>>().join(" AND ")
}

pub fn expr(whole: &Expr, names: &[String]) -> String {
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

pub fn comparison_sign(how: Comparison) -> &'static str {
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

pub fn type_name(of: Type) -> String {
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

pub fn shifted(time: &str, by: i128) -> String {
    match by {
        0 => time.into(),
        ..0 => format!("{time} - {}", interval(-by)),
        _ => format!("{time} + {}", interval(by)),
    }
}

pub fn interval(length: i128) -> String {
    let units = [(DAY, "DAY"), (SECOND, "SECOND"), (SECOND / 1000, "MILLISECOND")];
    let whole = units.into_iter().find(|(unit, _)| length % unit == 0);
    let (unit, name) = whole.unwrap_or((1, "NANOSECOND"));
    format!("INTERVAL '{}' {name}", length / unit)
}

/// A clause such as `WHERE`, or nothing if it has no conjuncts.
pub fn condition(keyword: &str, conjuncts: &[Expr], names: &[String]) -> String {
    clause(keyword, conjunction(conjuncts, names))
}
