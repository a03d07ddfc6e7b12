//! `FUSE` and `LATEST`: their arguments.

mod tagged;

use sqlparser::ast::{self, FunctionArg, FunctionArgExpr, Ident, Spanned};
use sqlparser::tokenizer::Span;
use symbiote_model::Interval;
use symbiote_model::plan::{Fuse, Latest, Tagged};

use super::argument::{Call, wrapped};
use super::expr::unnest;
use super::function::unnamed;
use super::{Binder, same_name};
use crate::error::{QueryError, Result};
use crate::limits::too_large;
use crate::relation::{Relation, Step};
use crate::syntax::partitioned;
use tagged::Merged;

const TOLERANCE: &str = "TOLERANCE";
const THRESHOLD: &str = "THRESHOLD";

struct Input {
    name: String,
    is_optional: bool,
    rows: Relation,
    time: usize,
    keys: Vec<usize>,
    span: Span,
}

/// A call's inputs, and the arguments for its other parameters.
type Sorted<'a, const N: usize> = (Vec<Input>, [Option<&'a ast::Expr>; N]);

impl Binder<'_> {
    pub(super) fn fuse(&self, call: Call) -> Result<Relation> {
        let (inputs, [tolerance, threshold]) = self.inputs(call, [TOLERANCE, THRESHOLD])?;
        let tolerance = tolerance.map(|it| self.tolerance(it)).transpose()?;
        let threshold = self.threshold(threshold, &inputs)?;
        let merged = Merged::new(inputs, self.budget, call.span)?;
        merged.read_by(|inputs| Step::Fuse(Fuse { inputs, threshold, tolerance }))
    }

    pub(super) fn latest(&self, call: Call) -> Result<Relation> {
        let (inputs, []) = self.inputs(call, [])?;
        let merged = Merged::new(inputs, self.budget, call.span)?;
        let values = merged.values.clone();
        merged.read_by(|inputs| Step::Latest(Latest { inputs, values }))
    }

    fn inputs<'a, const N: usize>(
        &self,
        call: Call<'a>,
        parameters: [&str; N],
    ) -> Result<Sorted<'a, N>> {
        let (mut inputs, mut others) = (Vec::new(), [None; N]);
        for argument in call.list {
            let (name, value) = match argument {
                FunctionArg::Named { name, arg: FunctionArgExpr::Expr(value), .. } => {
                    (Some(name), value)
                }
                other => (None, unnamed(other).ok_or_else(|| call.wrong("expected a table"))?),
            };
            let named = |it: &&str| name.is_some_and(|name| same_name(it, &name.value));
            if let Some(at) = parameters.iter().position(named) {
                if others[at].replace(value).is_some() {
                    return Err(call.wrong(format!("{} is given twice", parameters[at])));
                }
            } else if matches!(unnest(value), ast::Expr::Value(_) | ast::Expr::Interval(_)) {
                return Err(stray(call, name, value, &parameters));
            } else if inputs.len() == Tagged::MOST_PORTS {
                return Err(too_large(call.span, "the call", Tagged::MOST_PORTS, "inputs"));
            } else {
                let input = self.input(name, value).map_err(|error| error.or_at(call.span))?;
                check_beside(&input, &inputs)?;
                inputs.push(input);
            }
        }
        if inputs.len() < 2 {
            return Err(call.wrong(format!("expected two inputs or more, found {}", inputs.len())));
        }
        Ok((inputs, others))
    }

    fn input(&self, name: Option<&Ident>, argument: &ast::Expr) -> Result<Input> {
        let (table, keys) = partitioned(argument);
        let optional = wrapped(table, "OPTIONAL");
        let span = name.map_or_else(|| table.span(), |name| name.span);
        let inner = match (optional, keys) {
            (None, _) => Some(argument),
            (Some([only]), []) => unnamed(only),
            _ => None,
        };
        let inner = inner.ok_or_else(|| {
            QueryError::new(span, "OPTIONAL must hold one whole input")
                .help("write OPTIONAL(TABLE t), or name => OPTIONAL(TABLE t PARTITION BY key)")
        })?;
        let (rows, keys) = self.keyed_table(inner, "an input")?;
        let time = rows.best_event_time(0..rows.fields.len()).ok_or_else(|| {
            QueryError::new(span, "this input has no event time").help(rows.how_to_get_event_time())
        })?;
        let name = name.map(|name| &name.value).or(rows.fields[time].qualifier.as_ref());
        let name = name.cloned().ok_or_else(|| {
            QueryError::new(span, "this input has no name")
                .help("write `name => …` before it, and its columns as name.column")
        })?;
        Ok(Input { name, is_optional: optional.is_some(), rows, time, keys, span })
    }

    fn tolerance(&self, sql: &ast::Expr) -> Result<Interval> {
        let length = self.scope(&[], TOLERANCE).length(sql, "the tolerance")?;
        Some(length).filter(|length| length.0 >= 0).ok_or_else(|| {
            QueryError::new(sql.span(), format!("the tolerance is {length}"))
                .help("make it zero, to fuse only rows of one instant, or longer")
        })
    }

    fn threshold(&self, sql: Option<&ast::Expr>, inputs: &[Input]) -> Result<usize> {
        let most = inputs.iter().filter(|input| input.is_optional).count();
        let least = usize::from(most == inputs.len());
        let Some(sql) = sql else { return Ok(least) };
        let given = self.scope(&[], THRESHOLD).integer(sql)?.and_then(|it| it.try_into().ok());
        given.filter(|given| (least..=most).contains(given)).ok_or_else(|| {
            let message = format!("the threshold must be a whole number from {least} to {most}");
            QueryError::new(sql.span(), message)
                .help("it counts the inputs that are written as OPTIONAL(TABLE t)")
        })
    }
}

/// The error for a constant that is the argument of no parameter.
fn stray(call: Call, name: Option<&Ident>, value: &ast::Expr, parameters: &[&str]) -> QueryError {
    match name {
        Some(Ident { value, span, .. }) if !parameters.is_empty() => {
            QueryError::unknown(*span, "parameter", value, parameters.iter().copied())
        }
        Some(Ident { value, span, .. }) => {
            Call { span: *span, ..call }.wrong(format!("there is no parameter `{value}`"))
        }
        None => Call { span: value.span(), ..call }.wrong("expected a table").or_at(call.span),
    }
}

fn check_beside(input: &Input, earlier: &[Input]) -> Result<()> {
    let Input { name, keys, span, .. } = input;
    if earlier.iter().any(|other| same_name(&other.name, name)) {
        return Err(QueryError::new(*span, format!("two inputs are called `{name}`"))
            .help(format!("name this one, as in `other => TABLE {name}`")));
    }
    match earlier.first().filter(|first| first.keys.len() != keys.len()) {
        None => Ok(()),
        Some(first) => {
            let (other, counts) = (&first.name, [first.keys.len(), keys.len()]);
            let message = format!(
                "the keys of `{other}` and `{name}` have {} and {} columns",
                counts[0], counts[1]
            );
            Err(QueryError::new(*span, message).help("give every input a PARTITION BY, or none"))
        }
    }
}
