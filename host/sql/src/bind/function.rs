//! Calls of scalar functions. Each family lists its functions in a table.

mod call;
mod choice;
mod maths;
mod pattern;
mod text;
mod time;
mod time_text;

pub use call::{Call, apply};
pub use pattern::like;
pub use text::concatenate;
pub use time::{extract, midnight, month_shift, round_time, shift_months};

use sqlparser::ast::{self, Function, FunctionArg, FunctionArgExpr, FunctionArguments};
use sqlparser::tokenizer::Span;
use symbiote_model::Expr;

use super::scope::Scope;
use super::simple_name;
use crate::error::{QueryError, Result};
use crate::wording::nearest;

/// A function's names with spaces between, its parameters, and what binds a call of it.
///
/// The parameters also settle the number of arguments: those after a `[` may be left out, and `…`
/// allows any more.
type Definition = (&'static str, &'static str, fn(&mut Call<'_, '_>) -> Result<Expr>);

const FAMILIES: [&[Definition]; 6] = [
    choice::FUNCTIONS,
    maths::FUNCTIONS,
    pattern::FUNCTIONS,
    text::FUNCTIONS,
    time::FUNCTIONS,
    time_text::FUNCTIONS,
];

/// Functions whose answer would depend on the run, and what to do instead.
const UNREPEATABLE: [(&str, &str); 2] = [
    (
        "NOW CURRENT_TIMESTAMP CURRENT_DATE CURRENT_TIME LOCALTIME LOCALTIMESTAMP PROCTIME TODAY",
        "use a row's event time, or a literal such as TIMESTAMP '2024-05-13 15:00:00'",
    ),
    ("RAND RANDOM RAND_INTEGER UUID", "to sample rows, test a column, as in `id % 100 = 0`"),
];

fn definitions() -> impl Iterator<Item = (&'static str, &'static Definition)> {
    let all = FAMILIES.into_iter().flatten();
    all.flat_map(|definition| definition.0.split(' ').map(move |name| (name, definition)))
}

/// What to say of a function that does not exist.
pub fn help() -> String {
    "docs/functions.md lists the functions, and docs/queries.md the aggregates".into()
}

impl Scope<'_> {
    pub fn function(&mut self, call: &Function) -> Result<Expr> {
        let ident = simple_name(&call.name)?;
        let name = ident.value.to_uppercase();
        let Some((name, (_, parameters, _))) = definitions().find(|(known, _)| *known == name)
        else {
            return Err(unknown(&ident.value, ident.span));
        };
        let arguments = plain_arguments(call).filter(|_| call.filter.is_none());
        let arguments: Option<Vec<_>> = arguments.and_then(|all| all.iter().map(unnamed).collect());
        let arguments =
            arguments.ok_or_else(|| wrong_arguments(name, &format!("{name}({parameters})")));
        arguments.and_then(|all| self.call(name, &all)).map_err(|error| error.or_at(ident.span))
    }

    /// A call of a function that exists.
    pub fn call(&mut self, name: &'static str, arguments: &[&ast::Expr]) -> Result<Expr> {
        let found = definitions().find(|(known, _)| *known == name);
        let (_, (_, parameters, bind)) = found.expect("the function exists");
        let count = |list: &str| list.split_terminator(',').filter(|it| !it.contains('…')).count();
        let least = count(parameters.split('[').next().unwrap_or_default());
        let most = if parameters.contains('…') { usize::MAX } else { count(parameters) };
        if !(least..=most).contains(&arguments.len()) {
            return Err(wrong_arguments(name, &format!("{name}({parameters})")));
        }
        bind(&mut Call { scope: self, name, arguments })
    }
}

pub fn wrong_arguments(name: &str, usage: &str) -> QueryError {
    QueryError::unplaced(format!("wrong arguments to {name}")).help(format!("write {usage}"))
}

/// The arguments of a call that has nothing unusual in or after its parentheses, bar a `FILTER`.
pub fn plain_arguments(call: &Function) -> Option<&[FunctionArg]> {
    let FunctionArguments::List(list) = &call.args else {
        return None;
    };
    let plain = list.clauses.is_empty()
        && list.duplicate_treatment != Some(ast::DuplicateTreatment::Distinct)
        && call.within_group.is_empty()
        && call.null_treatment.is_none()
        && call.over.is_none();
    plain.then_some(&list.args)
}

pub fn unnamed(argument: &FunctionArg) -> Option<&ast::Expr> {
    match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    }
}

fn unknown(name: &str, span: Span) -> QueryError {
    let upper = name.to_uppercase();
    if let Some(window @ ("TUMBLE" | "HOP" | "SESSION")) = upper.split('_').next() {
        let instead = format!(
            "select FROM {window}(TABLE t, DESCRIPTOR(time), …), \
             and GROUP BY window_start, window_end"
        );
        return QueryError::unsupported(span, format!("{upper} outside FROM"), &instead);
    }
    let lists = |names: &str| names.split(' ').any(|known| known == upper);
    if let Some((_, instead)) = UNREPEATABLE.iter().find(|(names, _)| lists(names)) {
        let message = format!("{upper} is not supported: the answer would depend on the run");
        return QueryError::new(span, message).help(*instead);
    }
    let names = definitions().map(|(known, _)| known).chain(super::aggregate::names());
    let help = nearest(name, names).map_or_else(help, |near| format!("did you mean `{near}`?"));
    QueryError::unsupported(span, format!("the function `{name}`"), &help)
}
