//! Prints joins and subqueries. The left input is `a`, and the right `b`.

use super::aggregate::call;
use super::expr::{comparison_sign, expr, shifted};
use super::{clause, select_list};
use crate::tree::{Expr, Join, Pairing, Question, Subquery};

pub fn join(join: &Join, from: &[String], names: &[Vec<String>; 2]) -> String {
    let kind = match (join.keeps_left, join.keeps_right) {
        (false, false) => "",
        (true, false) => "LEFT ",
        (false, true) => "RIGHT ",
        (true, true) => "FULL ",
    };
    let as_of = if matches!(join.pairing, Pairing::AsOf { .. }) { "ASOF " } else { "" };
    let names = names.concat();
    let on = conditions(join.pairing, &join.conjuncts, &names);
    let on = if on.is_empty() { "TRUE" } else { &on };
    let items = select_list(&names);
    format!("SELECT {items}\n  FROM {} a {as_of}{kind}JOIN {} b ON {on}", from[0], from[1])
}

pub fn subquery(subquery: &Subquery, from: &[String], names: &[Vec<String>; 2]) -> String {
    let correlation = conditions(subquery.pairing, &subquery.conjuncts, &names.concat());
    let rows = format!("FROM {} b{}", from[1], clause("WHERE", correlation));
    let not = if subquery.is_negated { "NOT " } else { "" };
    let answer = match &subquery.question {
        Question::Exists => format!("{not}EXISTS (SELECT 1 {rows})"),
        Question::In([a, b]) => format!("a.c{a} {not}IN (SELECT b.c{b} {rows})"),
        Question::Scalar(it) => format!("(SELECT {} {rows})", call(it, &names[1])),
    };
    if subquery.filters {
        return format!("SELECT * FROM {} a WHERE {answer}", from[0]);
    }
    format!("SELECT *, {answer} AS c{} FROM {} a", names[0].len(), from[0])
}

fn conditions(pairing: Pairing, conjuncts: &[Expr], names: &[String]) -> String {
    let others = conjuncts.iter().map(|conjunct| expr(conjunct, names));
    on_times(pairing).into_iter().chain(others).collect::<Vec<_>>().join(" AND ")
}

fn on_times(pairing: Pairing) -> Option<String> {
    Some(match pairing {
        Pairing::Any => return None,
        Pairing::AsOf { times: [a, b], how } => format!("a.c{a} {} b.c{b}", comparison_sign(how)),
        Pairing::Within { times: [a, b], low, high, strict } => {
            let [low, high] = [low, high].map(|by| shifted(&format!("a.c{a}"), by));
            match strict {
                true => format!("b.c{b} > {low} AND b.c{b} < {high}"),
                false if low == high => format!("b.c{b} = {low}"),
                false => format!("b.c{b} BETWEEN {low} AND {high}"),
            }
        }
    })
}
