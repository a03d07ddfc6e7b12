//! Prints a case as a script, with a view for each operator. Column `n` of anything is `cn`.

mod aggregate;
mod expr;
mod join;
mod order;

use std::path::Path;

use crate::tree::{Case, Operator, Relation, Table};
use crate::{files, zone};
pub use expr::literal;
use expr::{conjunction, expr, shifted, type_name};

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
    let watermark =
        table.delay.map(|it| format!(",\n  WATERMARK FOR c0 AS {}", shifted("c0", -it)));
    let mut options = format!("'path' = '{}'", files::path(folder, index, table, None).display());
    if table.slack > 0 {
        options += &format!(", 'slack' = '{}'", table.slack);
    }
    if table.is_local {
        options += &format!(", 'timezone' = '{}'", zone::NAME);
    }
    format!("CREATE TABLE t{index} ({columns}{}) WITH ({options})", watermark.unwrap_or_default())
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
    let sides = || [input_names(0, "a."), input_names(1, "b.")];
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
        Operator::Join(on) => join::join(on, &from, &sides()),
        Operator::Subquery(subquery) => join::subquery(subquery, &from, &sides()),
        Operator::Windows(by) => aggregate::windows(by, &from[0], &input_names(0, "s.")),
        Operator::Aggregate(by) => aggregate::aggregate(by, &from[0], &input_names(0, "s.")),
        Operator::Distinct => format!("SELECT DISTINCT * FROM {}", from[0]),
        Operator::Over(over) => order::over(over, &from[0], &input_names(0, "s.")),
        Operator::OrderBy(order) => order::order_by(order, &from[0]),
    }
}

fn select_list(items: &[String]) -> String {
    list(items.iter().enumerate().map(|(n, item)| format!("{item} AS c{n}")))
}

/// A keyword and its text, or nothing if there is no text.
fn clause(keyword: &str, text: String) -> String {
    if text.is_empty() { text } else { format!(" {keyword} {text}") }
}

pub fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
