//! `LIKE`, regular expressions and JSON paths.

use sqlparser::ast::Spanned;
use symbiote_model::DataType::{Boolean, Varchar};
use symbiote_model::Expr;
use symbiote_model::function::{Function, JsonPath, Like, Regex, Replacement};

use super::call::apply;
use super::{Call, Definition};
use crate::error::Result;

pub const FUNCTIONS: &[Definition] = &[
    ("REGEXP REGEXP_LIKE REGEXP_MATCHES", "text, pattern[, options]", |it| test(it, ["", ""])),
    ("REGEXP_FULL_MATCH", "text, pattern[, options]", |it| test(it, [r"\A(?:", r")\z"])),
    ("REGEXP_EXTRACT", "text, pattern[, group[, options]]", extract),
    ("REGEXP_REPLACE", "text, pattern, replacement[, options]", replace),
    ("JSON_VALUE JSON_EXTRACT_STRING", "json, path", json_value),
];

/// The bytes of a compiled expression that cost one term of the query's budget.
const BYTES_A_TERM: usize = 128;

/// `text LIKE pattern [ESCAPE character]`.
pub fn like(call: &mut Call, ignores_case: bool) -> Result<Expr> {
    let operands = [call.text(0)?, call.text(1)?];
    let escape = if call.has(2) { call.constant(2, "ESCAPE")? } else { String::new() };
    if escape.chars().count() > 1 {
        let error = call.error(2, "ESCAPE takes one character".into());
        return Err(error.help(r"write it as ESCAPE '\'"));
    }
    let like = Like { escape: escape.chars().next(), ignores_case };
    Ok(apply(Function::Like(like), operands, Boolean))
}

fn test(call: &mut Call, around: [&str; 2]) -> Result<Expr> {
    let (text, options) = (call.text(0)?, options(call, 2)?);
    Ok(apply(Function::RegexpLike(regex(call, around, &options)?), [text], Boolean))
}

fn extract(call: &mut Call) -> Result<Expr> {
    let (text, options) = (call.text(0)?, options(call, 3)?);
    let regex = regex(call, ["", ""], &options)?;
    let group = if call.has(2) { call.scope.integer(call.arguments[2])? } else { Some(0) };
    let group = check_group(call, &regex, group.and_then(|it| it.try_into().ok()))?;
    Ok(apply(Function::RegexpExtract(regex, group), [text], Varchar))
}

/// Flink, which has no options, replaces every match. DuckDB does so only with `g`.
fn replace(call: &mut Call) -> Result<Expr> {
    let (text, options) = (call.text(0)?, options(call, 3)?);
    let regex = regex(call, ["", ""], &options)?;
    let is_global = !call.has(3) || options.contains('g');
    let replacement = Replacement::new(&call.constant(2, "replacement")?, is_global);
    check_group(call, &regex, Some(replacement.last_group()))?;
    Ok(apply(Function::RegexpReplace(regex, replacement), [text], Varchar))
}

fn options(call: &mut Call, index: usize) -> Result<String> {
    let options =
        if call.has(index) { call.constant(index, "set of options")? } else { String::new() };
    match options.chars().find(|option| !"cgis".contains(*option)) {
        Some(option) => Err(call.error(index, format!("unknown option `{option}`")).help(
            "give i to ignore case, s for `.` to match a line's end, or g to replace every match",
        )),
        None => Ok(options),
    }
}

/// The second argument, compiled with some text `around` it.
fn regex(call: &mut Call, [before, after]: [&str; 2], options: &str) -> Result<Regex> {
    let flags = ['i', 's'].into_iter().filter(|flag| options.contains(*flag));
    let flags: String = flags.map(|flag| format!("(?{flag})")).collect();
    let pattern = call.constant(1, "pattern")?;
    let regex = Regex::new(&format!("{flags}{before}{pattern}{after}")).map_err(|why| {
        call.error(1, format!("bad regular expression: {why}")).help(
            r"write \ before a symbol that stands for itself; patterns cannot look around or back",
        )
    })?;
    call.scope.budget.spend(regex.bytes() / BYTES_A_TERM, call.arguments[1].span())?;
    Ok(regex)
}

/// The group that the third argument names.
fn check_group(call: &Call, regex: &Regex, group: Option<usize>) -> Result<usize> {
    let last = regex.last_group();
    group.filter(|group| *group <= last).ok_or_else(|| {
        call.error(2, "the pattern has no such group".into())
            .help(format!("name a constant one from 0, which is the whole match, to {last}"))
    })
}

fn json_value(call: &mut Call) -> Result<Expr> {
    let (json, path) = (call.text(0)?, call.constant(1, "path")?);
    let path = JsonPath::new(&path).ok_or_else(|| {
        call.error(1, format!("cannot read the path '{path}'"))
            .help(r#"write it as '$.order.items[0]."unit price"'"#)
    })?;
    Ok(apply(Function::JsonValue(path), [json], Varchar))
}
