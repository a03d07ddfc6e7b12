//! The arguments of table functions.

use sqlparser::ast::{self, FunctionArg, FunctionArgExpr, Spanned};
use sqlparser::tokenizer::Span;

use super::expr::unnest;
use super::function::{plain_arguments, unnamed};
use super::{Binder, same_name, simple_name};
use crate::error::{QueryError, Result};
use crate::relation::Relation;
use crate::syntax::partitioned;

impl Binder<'_> {
    /// A table, a subquery or a table function, with or without `TABLE` in front.
    pub(super) fn table_argument(&self, argument: &ast::Expr) -> Result<Relation> {
        match unnest(argument) {
            ast::Expr::Prefixed { value, .. } => self.table_argument(value),
            ast::Expr::Identifier(name) => self.lookup(name),
            ast::Expr::Subquery(query) => self.query(query, Span::empty()),
            ast::Expr::Function(call) => {
                let list = plain_arguments(call).filter(|_| call.filter.is_none());
                self.table_function(simple_name(&call.name)?, list.unwrap_or_default())
            }
            other if !partitioned(other).1.is_empty() => {
                let message = "only SESSION, CHANGES, FUSE and LATEST take PARTITION BY";
                Err(QueryError::new(other.span(), message)
                    .help("remove it; GROUP BY gives the keys of other windows"))
            }
            other => Err(QueryError::new(other.span(), "expected a table")
                .help("write `TABLE name`, or a subquery in parentheses")),
        }
    }

    /// The same, with the fields of its `PARTITION BY`. They are the keys of `what`.
    pub(super) fn keyed_table(
        &self,
        argument: &ast::Expr,
        what: &str,
    ) -> Result<(Relation, Vec<usize>)> {
        let (table, keys) = partitioned(argument);
        let input = self.table_argument(table)?;
        let key = |key: &ast::Expr| {
            self.scope(&input.fields, "PARTITION BY").expr(key)?.as_column().ok_or_else(|| {
                QueryError::new(key.span(), format!("the keys of {what} must be columns"))
                    .help("compute this one in a view or a subquery")
            })
        };
        let keys = keys.iter().map(key).collect::<Result<_>>()?;
        Ok((input, keys))
    }

    /// The fields that `DESCRIPTOR(a, b)` names, each with its place, if the argument is that.
    pub(super) fn described(
        &self,
        argument: &ast::Expr,
        input: &Relation,
    ) -> Result<Option<Vec<(usize, Span)>>> {
        let field = |argument| match unnamed(argument) {
            Some(name @ (ast::Expr::Identifier(_) | ast::Expr::CompoundIdentifier(_))) => {
                let value = self.scope(&input.fields, "DESCRIPTOR").expr(name)?;
                Ok(value.as_column().map(|field| (field, name.span())))
            }
            _ => Ok(None),
        };
        match wrapped(argument, "DESCRIPTOR") {
            Some(list @ [_, ..]) => list.iter().map(field).collect(),
            _ => Ok(None),
        }
    }

    /// The field that `DESCRIPTOR(column)` names, and the place of the name.
    pub(super) fn descriptor(
        &self,
        argument: &ast::Expr,
        input: &Relation,
    ) -> Result<(usize, Span)> {
        match self.described(argument, input)?.as_deref() {
            Some(&[only]) => Ok(only),
            _ => Err(QueryError::new(argument.span(), "expected a DESCRIPTOR of one column")
                .help("write DESCRIPTOR(column)")),
        }
    }

    pub(super) fn event_time(&self, descriptor: &ast::Expr, input: &Relation) -> Result<usize> {
        let (time, span) = self.descriptor(descriptor, input)?;
        let Some(help) = input.why_not_event_time(time) else { return Ok(time) };
        let message = format!("`{}` is not an event time", input.fields[time].name);
        Err(QueryError::new(span, message).help(help))
    }
}

/// What stands in the parentheses, if an argument is written as a call of this word.
pub fn wrapped<'a>(argument: &'a ast::Expr, word: &str) -> Option<&'a [FunctionArg]> {
    match argument {
        ast::Expr::Function(call) if same_name(&call.name.to_string(), word) => {
            plain_arguments(call)
        }
        _ => None,
    }
}

/// A call of a table function.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub list: &'a [FunctionArg],
    /// How it should be written.
    pub usage: &'a str,
    /// The place of its name.
    pub span: Span,
}

impl<'a> Call<'a> {
    pub fn wrong(self, fault: impl Into<String>) -> QueryError {
        QueryError::new(self.span, fault).help(format!("write {}", self.usage))
    }

    /// The argument for each parameter, given by position or as `NAME => value`.
    pub fn matched(self, parameters: &[&str]) -> Result<Vec<&'a ast::Expr>> {
        let (expected, given) = (parameters.len(), self.list.len());
        if given != expected {
            let is_offset = given == expected + 1 && parameters.contains(&"TIMECOL");
            let note = if is_offset { ": a window offset is not supported" } else { "" };
            let noun = if expected == 1 { "argument" } else { "arguments" };
            return Err(self.wrong(format!("expected {expected} {noun}, found {given}{note}")));
        }
        let mut found = vec![None; expected];
        for (position, argument) in self.list.iter().enumerate() {
            match argument {
                FunctionArg::Named { name, arg: FunctionArgExpr::Expr(value), .. } => {
                    let mut known = parameters.iter().copied();
                    let position = known.clone().position(|known| same_name(known, &name.value));
                    let unknown =
                        || QueryError::unknown(name.span, "parameter", &name.value, &mut known);
                    found[position.ok_or_else(unknown)?] = Some(value);
                }
                other => found[position] = unnamed(other),
            }
        }
        let missing = |name| self.wrong(format!("the argument {name} is missing"));
        found
            .into_iter()
            .zip(parameters)
            .map(|(it, name)| it.ok_or_else(|| missing(name)))
            .collect()
    }

    /// The same, of a function whose parameters are always these.
    pub fn arguments<const N: usize>(self, parameters: [&str; N]) -> Result<[&'a ast::Expr; N]> {
        self.matched(&parameters).map(|found| std::array::from_fn(|at| found[at]))
    }

    /// The same, where one more parameter may follow them.
    pub fn arguments_and<const N: usize>(
        self,
        parameters: [&str; N],
        last: &str,
    ) -> Result<([&'a ast::Expr; N], Option<&'a ast::Expr>)> {
        let last = (self.list.len() > N).then_some(last);
        let found = self.matched(&Vec::from_iter(parameters.into_iter().chain(last)))?;
        Ok((std::array::from_fn(|at| found[at]), found.get(N).copied()))
    }
}
