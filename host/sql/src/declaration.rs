//! A script's tables, each with the statement that declares it, so that it can outlive the script.

use std::sync::Arc;

use sqlparser::tokenizer::{Location, Span};
use symbiote_model::Table;

use crate::bind::declared_table;
use crate::error::Result;
use crate::limits::Budget;
use crate::syntax::{Script, Statement};
use crate::{QueryError, written_name};

/// A `CREATE TABLE` of a script.
#[derive(Clone)]
pub struct Declaration {
    /// What it declares.
    pub table: Arc<Table>,
    /// A script that declares this table alone.
    pub statement: String,
}

pub fn all(text: &str, script: &Script) -> Result<Vec<Declaration>> {
    let (budget, mut places, mut declarations) = (Budget::new(), places(text), Vec::new());
    let mut byte_at = |wanted| places.find(|&(it, _)| it == wanted).map_or(text.len(), |it| it.1);
    for statement in &script.statements {
        if let Statement::Table(create) = statement
            && let Some(table) = declared_table(create, &budget).map_err(|it| script.widen(it))?
        {
            let body = &text[byte_at(create.span.start)..byte_at(create.span.end)];
            declarations.push(Declaration { table, statement: format!("CREATE TABLE {body}") });
        }
    }
    Ok(declarations)
}

pub fn restated(text: &str, script: &Script, name: &str, set: &[(&str, &str)]) -> Result<String> {
    let unfit = || QueryError::unplaced("expected one CREATE TABLE, with options");
    let [Statement::Table(create)] = &script.statements[..] else { return Err(unfit()) };
    let end = create.options.last().ok_or_else(unfit)?.value.span.end;
    let mut edits = vec![(create.name.span, written_name(name))];
    for (key, value) in set {
        let value = format!("'{}'", value.replace('\'', "''"));
        edits.push(match create.options.iter().find(|it| it.key.value.eq_ignore_ascii_case(key)) {
            Some(option) => (option.value.span, value),
            None => (Span::new(end, end), format!(", '{key}' = {value}")),
        });
    }
    edits.sort_by_key(|(span, _)| span.start);
    let byte_at = |wanted| places(text).find(|&(it, _)| it == wanted).map_or(text.len(), |it| it.1);
    let mut restated = text.to_owned();
    for (span, new) in edits.iter().rev() {
        restated.replace_range(byte_at(span.start)..byte_at(span.end), new);
    }
    Ok(restated)
}

/// The place of each character as the tokenizer counts it, and its first byte.
fn places(text: &str) -> impl Iterator<Item = (Location, usize)> {
    text.char_indices().scan(Location::new(1, 1), |next, (byte, character)| {
        let Location { line, column } = *next;
        let (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
        Some((std::mem::replace(next, Location::new(line, column)), byte))
    })
}

#[cfg(test)]
mod tests {
    use crate::{declarations, plan_among};

    const CARS: &str =
        "CREATE TABLE `cárs` (\r\n  speed INT -- é;\n) WITH ('connector' = 'stream')";

    #[test]
    fn a_statement_is_cut_whole_from_its_script() {
        let other = "CREATE TABLE b (x INT) WITH ('path' = 'ü.csv')";
        let found = declarations(&format!("\u{feff}/* ž */ {CARS} ; {other}")).unwrap();
        assert_eq!(found.iter().map(|it| &it.statement).collect::<Vec<_>>(), [CARS, other]);
    }

    #[test]
    fn a_known_table_needs_no_declaration_and_moves_no_error() {
        let known = [declarations(CARS).unwrap().remove(0).table];
        let select = "SELECT speed FROM `CÁRS`";
        let declared = crate::plan(&format!("{CARS}; {select}")).unwrap();
        assert_eq!(plan_among(select, &known), Ok(Some(declared)));
        assert_eq!(plan_among(CARS, &known), Ok(None));

        let refusal = |sql| plan_among(sql, &known).unwrap_err().to_string();
        assert_eq!(refusal("SELECT sped FROM `cárs`"), "1:8: unknown column `sped`");
        assert!(refusal("INSERT INTO `cárs` SELECT 1").contains("a stream for pushes"));
    }
}
