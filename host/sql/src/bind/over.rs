//! `OVER`. Each of its functions is written as aggregates over a frame.

mod operators;
mod window;

use sqlparser::ast::{self, FunctionArgumentClause, FunctionArguments, NullTreatment, Spanned};
use sqlparser::tokenizer::Span;
use symbiote_model::plan::{Call, Frame, Measure, Pick};
use symbiote_model::{Arithmetic, Column, Comparison, DataType, Expr};

use super::aggregate::{self, Typed, result_type};
use super::derived::Derived;
use super::function::{unnamed, wrong_arguments};
use super::mismatch::{arithmetic, case, compare};
use super::scope::Scope;
use super::select::name_of;
use crate::error::{QueryError, Result};
use crate::typing::{cast, exact, null};
use window::Window;

/// The functions that are nothing without `OVER`.
pub const FUNCTIONS: [&str; 5] = ["ROW_NUMBER", "RANK", "DENSE_RANK", "LAG", "LEAD"];

pub struct OverCall {
    window: Window,
    /// With none, it numbers the groups of peers.
    call: Option<Call<()>>,
    arguments: Vec<Expr>,
    result: Column,
    span: Span,
}

impl OverCall {
    pub fn is_same(&self, other: &Self) -> bool {
        self.window == other.window && self.call == other.call && self.arguments == other.arguments
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        let order = self.window.order.iter_mut().map(|key| &mut key.value);
        self.window.partition.iter_mut().chain(order).chain(&mut self.arguments).collect()
    }
}

/// Makes the calls of one function.
struct Caller<'a> {
    window: Window,
    sql: &'a ast::Function,
}

impl Scope<'_> {
    pub fn over(&mut self, name: &str, sql: &ast::Function) -> Result<Expr> {
        if let Some(place) = self.forbids_over {
            let error = QueryError::unplaced(format!("{name}(…) OVER cannot be used in {place}"));
            return Err(error.help("select it in a subquery, or filter on it with QUALIFY"));
        }
        let Some(window) = &sql.over else {
            return Err(QueryError::unplaced(format!("{name} needs OVER"))
                .help(format!("write {name}(…) OVER (PARTITION BY key ORDER BY time)")));
        };
        self.forbids_over = Some("another OVER");
        let value =
            self.window(window).and_then(|it| self.function_over(name, Caller { window: it, sql }));
        self.forbids_over = None;
        value
    }

    fn function_over(&mut self, name: &str, caller: Caller) -> Result<Expr> {
        let up_to = |measure, to| Frame { measure, from: None, to: Some(to) };
        let sql = caller.sql;
        if let Some(function) = aggregate::find(name) {
            let Typed { call, data_type } = self.typed_call(function, sql)?;
            return Ok(cast(
                self.framed(&caller, caller.window.frame, Some(call.call))?,
                data_type,
            ));
        }
        match (name, arguments(sql).as_deref()) {
            ("ROW_NUMBER", Some([])) => {
                self.framed(&caller, up_to(Measure::Rows, 0), Some(Call::CountRows))
            }
            ("RANK", Some([])) => {
                let before =
                    self.framed(&caller, up_to(Measure::Peers, -1), Some(Call::CountRows))?;
                arithmetic(Arithmetic::Add, before, exact(1, DataType::BigInt))
            }
            ("DENSE_RANK", Some([])) => self.framed(&caller, up_to(Measure::Rows, 0), None),
            ("LAG" | "LEAD", Some([value, rest @ ..])) if rest.len() <= 2 => {
                let distance = self.distance(rest.first().copied())?;
                let distance = if name == "LAG" { -distance } else { distance };
                self.neighbour(&caller, value, distance, rest.get(1).copied())
            }
            _ if FUNCTIONS.contains(&name) => {
                let usage = if name.starts_with('L') { "x, rows, default" } else { "" };
                Err(wrong_arguments(name, &format!("{name}({usage}) OVER (…)")))
            }
            _ => {
                let instead = format!("use an aggregate, or one of {}", FUNCTIONS.join(", "));
                Err(QueryError::unsupported(Span::empty(), format!("{name}(…) OVER"), &instead))
            }
        }
    }

    fn distance(&mut self, rows: Option<&ast::Expr>) -> Result<i64> {
        let Some(rows) = rows else { return Ok(1) };
        let distance = self.integer(rows)?.and_then(|it| i32::try_from(it).ok());
        distance.map(i64::from).ok_or_else(|| {
            QueryError::new(rows.span(), "the distance must be a constant number of rows")
                .help("write a whole number of up to 9 digits")
        })
    }

    /// The value in the row at a distance, or the default if there is no such row.
    fn neighbour(
        &mut self,
        caller: &Caller,
        value: &ast::Expr,
        distance: i64,
        default: Option<&ast::Expr>,
    ) -> Result<Expr> {
        let (value, skips_nulls) = (self.expr(value)?, ignores_nulls(caller.sql));
        if skips_nulls && distance != -1 {
            let error = QueryError::unplaced("IGNORE NULLS looks only for the last value before");
            return Err(error.help("use LAG(x) IGNORE NULLS, or filter the NULLs out first"));
        }
        let from = (!skips_nulls).then_some(distance);
        let frame = Frame { measure: Measure::Rows, from, to: Some(distance) };
        let count = if skips_nulls { Call::Count(self.again(&value)?) } else { Call::CountRows };
        let pick = Pick { is_greatest: true, is_last: true, skips_nulls };
        let found = self.framed(caller, frame, Some(Call::Pick(value, None, pick)))?;
        match default.map(|default| self.expr(default)).transpose()? {
            Some(default) if default != null() => {
                let count = self.framed(caller, frame, Some(count))?;
                let is_missing = compare(Comparison::Equal, count, exact(0, DataType::BigInt))?;
                case(vec![(is_missing, default)], found)
            }
            _ => Ok(found),
        }
    }

    fn framed(&mut self, caller: &Caller, frame: Frame, call: Option<Call<Expr>>) -> Result<Expr> {
        let data_type = call.as_ref().map_or(DataType::BigInt, result_type);
        let call = OverCall {
            window: Window { frame, ..caller.window.clone() },
            arguments: call.as_ref().map(Call::columns).unwrap_or_default(),
            call: call.map(|call| call.map(|_| ())),
            result: Column::new(name_of(&caller.sql.name), data_type),
            span: caller.sql.name.span(),
        };
        self.derive(Derived::Over(call), data_type)
    }
}

/// The arguments of a function that takes no clause but one on NULLs.
fn arguments(call: &ast::Function) -> Option<Vec<&ast::Expr>> {
    let FunctionArguments::List(list) = &call.args else { return None };
    let is_on_nulls = |it| matches!(it, &FunctionArgumentClause::IgnoreOrRespectNulls(_));
    let is_plain = list.clauses.iter().all(is_on_nulls)
        && list.duplicate_treatment.is_none()
        && call.filter.is_none()
        && call.within_group.is_empty();
    list.args.iter().map(unnamed).collect::<Option<_>>().filter(|_| is_plain)
}

fn ignores_nulls(call: &ast::Function) -> bool {
    let clause = FunctionArgumentClause::IgnoreOrRespectNulls(NullTreatment::IgnoreNulls);
    call.null_treatment == Some(NullTreatment::IgnoreNulls)
        || matches!(&call.args, FunctionArguments::List(list) if list.clauses.contains(&clause))
}
