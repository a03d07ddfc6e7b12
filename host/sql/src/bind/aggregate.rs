//! Calls of aggregate functions.

mod function;
mod parts;

use sqlparser::ast::{self, Spanned};
use symbiote_model::plan::{Call, Fraction, Pick, Spread};
use symbiote_model::{Column, DataType, Expr, Storage, Value};

use super::derived::Derived;
use super::mismatch::{case, mismatch};
use super::scope::Scope;
use super::select::name_of;
use super::{over, simple_name};
use crate::error::{QueryError, Result};
use crate::simplify::{simplify, unwiden};
use crate::typing::{self, cast, exact_literal, is_number, null, truth};
pub use function::{Function, find, names};
use parts::Parts;

#[derive(Clone)]
pub struct AggregateCall {
    /// Its arguments are over the scope's fields.
    pub call: Call<Expr>,
    pub result: Column,
}

/// A call, and the type that its result must be cast to. Intervals are added up as nanoseconds.
pub struct Typed {
    pub call: AggregateCall,
    pub data_type: DataType,
}

impl Scope<'_> {
    /// The value of a call that reads more than one row, if this is one.
    pub fn aggregate_or_over(&mut self, call: &ast::Function) -> Option<Result<Expr>> {
        let ident = simple_name(&call.name).ok()?;
        let name = ident.value.to_uppercase();
        let value = if call.over.is_some() || over::FUNCTIONS.contains(&&*name) {
            self.over(&name, call)
        } else {
            self.aggregate(find(&name)?, call)
        };
        Some(value.map_err(|error| error.or_at(ident.span)))
    }

    fn aggregate(&mut self, function: Function, call: &ast::Function) -> Result<Expr> {
        if let Some(place) = self.forbids_calls {
            let error = QueryError::unplaced(format!("{} cannot be used in {place}", call.name));
            return Err(error.help("use it in SELECT or HAVING, if need be those of a subquery"));
        }
        let mut inner = Scope {
            depth: self.depth,
            binder: self.binder,
            arguments: self.arguments,
            derived: std::mem::take(&mut self.derived),
            ..Scope::new(self.fields, "another aggregate", self.budget)
        };
        let Typed { call, data_type } = inner.typed_call(function, call)?;
        self.derived = inner.derived;
        let result = call.result.data_type;
        Ok(cast(self.derive(Derived::Aggregate(call), result)?, data_type))
    }

    pub fn typed_call(&mut self, function: Function, sql: &ast::Function) -> Result<Typed> {
        let parts = Parts::new(function, sql)?;
        let filter = sql.filter.as_ref().map(|filter| self.condition(filter)).transpose()?;
        let value = match (function, parts.value) {
            (_, None) => truth(true),
            (Function::CountIf, Some(it)) => {
                case(vec![(self.condition(it)?, truth(true))], null())?
            }
            (Function::Every | Function::Any, Some(condition)) => self.condition(condition)?,
            (_, Some(value)) => self.expr(value)?,
        };
        let value = if value == null() { cast(value, DataType::Int) } else { value };
        let given = value.data_type;
        let is_length = given == DataType::Interval && function.computes();
        let value = if is_length { cast(value, DataType::BigInt) } else { value };
        if function.computes() && !is_number(value.data_type) {
            let error = mismatch(format!("cannot compute {}({given})", sql.name));
            return Err(match given {
                DataType::Timestamp => error.help("use PERCENTILE_DISC, or take EPOCH(x) first"),
                _ => error,
            });
        }
        // A call skips the rows in which this makes what it reads NULL.
        let filtered = |value| match &filter {
            Some(filter) => case(vec![(filter.clone(), value)], null()),
            None => Ok(value),
        };
        let call = self.call_of(function, &parts, filtered(value)?)?;
        if let (Call::Pick(.., Pick { skips_nulls: false, .. }), Some(_)) = (&call, &filter) {
            let error = QueryError::unplaced("FILTER cannot tell a rejected row from a NULL here");
            return Err(error.help("add IGNORE NULLS, or move the condition to WHERE"));
        }
        let result = result_type(&call);
        let is_length =
            is_length && !matches!(call, Call::Spread(_, Spread { is_root: false, .. }));
        let data_type = if is_length { DataType::Interval } else { result };
        Ok(Typed {
            call: AggregateCall { call, result: Column::new(name_of(sql), result) },
            data_type,
        })
    }

    fn call_of(&mut self, function: Function, parts: &Parts, value: Expr) -> Result<Call<Expr>> {
        let is_distinct = parts.is_distinct || function == Function::ApproximateDistinct;
        let (is_descending, skips_nulls) = (parts.is_descending, parts.skips_nulls);
        let call = match function {
            Function::Count | Function::ApproximateDistinct if is_distinct => {
                Call::CountDistinct(value)
            }
            Function::Count if exact_literal(&value).is_some() => Call::CountRows,
            Function::Count | Function::CountIf | Function::ApproximateDistinct => {
                Call::Count(value)
            }
            Function::Sum if is_distinct => Call::SumDistinct(value),
            Function::Sum => Call::Sum(value),
            Function::Avg if is_distinct => Call::AvgDistinct(value),
            Function::Avg => Call::Avg(value),
            Function::Min | Function::Every => Call::Min(value),
            Function::Max | Function::Any => Call::Max(value),
            Function::Spread { is_sample, is_root } => {
                return Ok(Call::Spread(
                    cast(value, DataType::Double),
                    Spread { is_sample, is_root },
                ));
            }
            Function::Median => Call::Interpolated(value, Fraction(Fraction::WHOLE.0 / 2)),
            Function::Percentile { interpolates } => match self.fraction(parts.second)? {
                at if !interpolates => Call::Percentile(value, at, is_descending),
                at if is_descending => {
                    Call::Interpolated(value, Fraction(Fraction::WHOLE.0 - at.0))
                }
                at => Call::Interpolated(value, at),
            },
            Function::Edge { is_last } => {
                let pick = Pick { is_greatest: is_last != is_descending, is_last, skips_nulls };
                Call::Pick(value, self.rank(parts.second)?, pick)
            }
            Function::By { is_greatest } => {
                let pick = Pick { is_greatest, is_last: false, skips_nulls };
                Call::Pick(value, self.rank(parts.second)?, pick)
            }
        };
        // This spares a map where it can: `SUM(CAST(n AS BIGINT))` is `SUM(n)`.
        let narrow = call.map(|argument| unwiden(argument.clone()));
        Ok(if result_type(&narrow) == result_type(&call) { narrow } else { call })
    }

    fn fraction(&mut self, sql: Option<&ast::Expr>) -> Result<Fraction> {
        let sql = sql.expect("a percentile has one");
        let value = self.expr(sql)?;
        let scaled = is_number(value.data_type)
            .then(|| simplify(cast(value, typing::decimal(1, Fraction::SCALE))).constant());
        match scaled.flatten() {
            Some(Value::Exact(parts)) if (0..=Fraction::WHOLE.0.into()).contains(&parts) => {
                Ok(Fraction(parts as u64))
            }
            _ => Err(QueryError::new(sql.span(), "a percentile must be a constant from 0 to 1")
                .help("write the 95th as 0.95")),
        }
    }

    /// What a row is chosen by.
    fn rank(&mut self, sql: Option<&ast::Expr>) -> Result<Option<Expr>> {
        let rank = sql.map(|sql| self.expr(sql)).transpose()?;
        if rank.as_ref().is_some_and(|rank| rank.data_type.storage() == Storage::Text) {
            let error = QueryError::unplaced("a row cannot be chosen by text here");
            return Err(error.help("use a number or a time, or else ROW_NUMBER() OVER (…)"));
        }
        Ok(rank)
    }
}

pub fn result_type(call: &Call<Expr>) -> DataType {
    match call {
        Call::CountRows | Call::Count(_) | Call::CountDistinct(_) => DataType::BigInt,
        Call::Avg(_) | Call::AvgDistinct(_) | Call::Spread(..) | Call::Interpolated(..) => {
            DataType::Double
        }
        Call::Min(it) | Call::Max(it) => it.data_type,
        Call::Percentile(it, ..) | Call::Pick(it, ..) => it.data_type,
        Call::Sum(it) | Call::SumDistinct(it) => match it.data_type {
            DataType::Decimal { scale, .. } => {
                DataType::Decimal { precision: DataType::MAX_PRECISION, scale }
            }
            DataType::Double => DataType::Double,
            _ => DataType::BigInt,
        },
    }
}
