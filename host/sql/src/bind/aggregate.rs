//! Calls of aggregate functions.

use sqlparser::ast::{self, DuplicateTreatment, FunctionArg, FunctionArgExpr, FunctionArguments};
use sqlparser::tokenizer::Span;
use symbiote_model::plan::Call;
use symbiote_model::{Column, DataType, Expr};

use super::function::{plain_arguments, unnamed};
use super::mismatch::{case, mismatch};
use super::scope::Scope;
use super::select::name_of;
use crate::error::{QueryError, Result};
use crate::relation::check_width;
use crate::simplify::unwiden;
use crate::typing::{cast, exact_literal, is_number, null, truth};

#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    Count,
    Sum,
    Min,
    Max,
    Avg,
}

pub const AGGREGATES: [(&str, Function); 5] = [
    ("COUNT", Function::Count),
    ("SUM", Function::Sum),
    ("MIN", Function::Min),
    ("MAX", Function::Max),
    ("AVG", Function::Avg),
];

pub struct AggregateCall {
    pub function: Function,
    /// Its argument, over the scope's fields. `COUNT(*)` has none.
    pub argument: Option<Expr>,
    pub result: Column,
}

impl AggregateCall {
    /// The call, given the column that holds its argument.
    pub fn over(&self, column: Option<usize>) -> Call {
        match (self.function, column) {
            (_, None) => Call::CountRows,
            (Function::Count, Some(column)) => Call::Count(column),
            (Function::Sum, Some(column)) => Call::Sum(column),
            (Function::Min, Some(column)) => Call::Min(column),
            (Function::Max, Some(column)) => Call::Max(column),
            (Function::Avg, Some(column)) => Call::Avg(column),
        }
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    AGGREGATES.iter().map(|(name, _)| *name)
}

impl Scope<'_> {
    /// The value of a call that reads more than one row, if this is one.
    pub fn aggregate_or_over(&mut self, call: &ast::Function) -> Option<Result<Expr>> {
        let ident = super::simple_name(&call.name).ok()?;
        let (name, span) = (ident.value.to_uppercase(), ident.span);
        if call.over.is_some() {
            let instead = "aggregate over TUMBLE or HOP windows";
            return Some(Err(QueryError::unsupported(span, format!("{name}(…) OVER"), instead)));
        }
        let (_, function) = AGGREGATES.iter().find(|(known, _)| *known == name)?;
        Some(self.aggregate(*function, call).map_err(|error| error.or_at(span)))
    }

    /// Records a call, and gives the column that stands for its result.
    pub fn aggregate(&mut self, function: Function, call: &ast::Function) -> Result<Expr> {
        if let Some(place) = self.forbids_calls {
            let error = QueryError::unplaced(format!("{} cannot be used in {place}", call.name));
            return Err(error.help("use it in SELECT or HAVING, if need be those of a subquery"));
        }
        let mut inner = Scope {
            depth: self.depth,
            ..Scope::new(self.fields, "another aggregate", self.budget)
        };
        let argument = inner.argument(function, call)?;
        // Intervals are added up as counts of nanoseconds.
        let is_length = matches!(function, Function::Sum | Function::Avg)
            && argument.data_type == DataType::Interval;
        let argument = if is_length { cast(argument, DataType::BigInt) } else { argument };
        let data_type = result_type(function, argument.data_type).ok_or_else(|| {
            mismatch(format!("cannot compute {}({})", call.name, argument.data_type))
        })?;
        let index = self.record(AggregateCall {
            function,
            argument: least_argument(function, argument, data_type),
            result: Column::new(name_of(call), data_type),
        })?;
        let result = Expr::column(self.fields.len() + index, data_type);
        Ok(if is_length { cast(result, DataType::Interval) } else { result })
    }

    /// What a call reads: NULL in the rows that its `FILTER` rejects.
    fn argument(&mut self, function: Function, call: &ast::Function) -> Result<Expr> {
        let value = match plain_arguments(call) {
            Some([FunctionArg::Unnamed(FunctionArgExpr::Wildcard)])
                if function == Function::Count =>
            {
                truth(true)
            }
            Some([only]) => self.expr(unnamed(only).ok_or_else(|| misuse(call))?)?,
            _ => return Err(misuse(call)),
        };
        let value = if value == null() { cast(value, DataType::Int) } else { value };
        match &call.filter {
            Some(filter) => case(vec![(self.condition(filter)?, value)], null()),
            None => Ok(value),
        }
    }

    fn record(&mut self, call: AggregateCall) -> Result<usize> {
        let same = |known: &AggregateCall| {
            known.function == call.function
                && known.argument == call.argument
                && known.result.data_type == call.result.data_type
        };
        if let Some(index) = self.calls.iter().position(same) {
            return Ok(index);
        }
        self.calls.push(call);
        check_width(self.calls.len(), Span::empty())?;
        Ok(self.calls.len() - 1)
    }
}

fn result_type(function: Function, argument: DataType) -> Option<DataType> {
    match (function, argument) {
        (Function::Count, _) => Some(DataType::BigInt),
        (Function::Min | Function::Max, _) => Some(argument),
        _ if !is_number(argument) => None,
        (Function::Avg, _) | (Function::Sum, DataType::Double) => Some(DataType::Double),
        (Function::Sum, DataType::Decimal { scale, .. }) => {
            Some(DataType::Decimal { precision: DataType::MAX_PRECISION, scale })
        }
        (Function::Sum, _) => Some(DataType::BigInt),
    }
}

/// Spares a map where it can: `COUNT(1)` is `COUNT(*)`, and `SUM(CAST(n AS BIGINT))` is `SUM(n)`.
fn least_argument(function: Function, argument: Expr, result: DataType) -> Option<Expr> {
    if function == Function::Count && exact_literal(&argument).is_some() {
        return None;
    }
    let narrow = unwiden(argument.clone());
    Some(if result_type(function, narrow.data_type) == Some(result) { narrow } else { argument })
}

fn misuse(call: &ast::Function) -> QueryError {
    let name = &call.name;
    match &call.args {
        FunctionArguments::List(list)
            if list.duplicate_treatment == Some(DuplicateTreatment::Distinct) =>
        {
            let instead = "GROUP BY the value too in a subquery, then aggregate that by window";
            QueryError::unsupported(Span::empty(), format!("{name}(DISTINCT …)"), instead)
        }
        _ => QueryError::unplaced(format!("wrong arguments to {name}"))
            .help(format!("write {name}(x)")),
    }
}
