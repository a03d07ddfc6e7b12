//! The parts of an aggregate call, in whichever of its spellings.

use sqlparser::ast::{
    self, DuplicateTreatment, FunctionArg, FunctionArgExpr, FunctionArgumentClause,
    FunctionArguments, NullTreatment, OrderByExpr,
};

use super::Function;
use crate::bind::function::{unnamed, wrong_arguments};
use crate::bind::order::is_descending;
use crate::error::Result;

pub struct Parts<'a> {
    /// There is none for `COUNT(*)`.
    pub value: Option<&'a ast::Expr>,
    /// A percentile's fraction, or what a row is chosen by.
    pub second: Option<&'a ast::Expr>,
    pub is_distinct: bool,
    pub is_descending: bool,
    /// As in Flink, groups skip NULL unless told. As in standard SQL, `OVER` keeps it unless told.
    pub skips_nulls: bool,
}

impl<'a> Parts<'a> {
    pub fn new(function: Function, call: &'a ast::Function) -> Result<Self> {
        Self::parse(function, call).ok_or_else(|| {
            let name = &call.name;
            let usage = match function {
                Function::Percentile { .. } => {
                    format!("{name}(x, 0.95), or {name}(0.95) WITHIN GROUP (ORDER BY x)")
                }
                Function::Edge { .. } => format!("{name}(x), or {name}(x ORDER BY y) with one key"),
                Function::By { .. } => format!("{name}(x, y)"),
                Function::Count => {
                    format!(
                        "{name}(x), or for several values {name}(DISTINCT CONCAT_WS('|', x, y))"
                    )
                }
                Function::Sum | Function::Avg => {
                    format!("{name}(x), or {name}(DISTINCT x)")
                }
                _ => format!("{name}(x)"),
            };
            wrong_arguments(&name.to_string(), &usage)
        })
    }

    fn parse(function: Function, call: &'a ast::Function) -> Option<Self> {
        use Function::{Avg, By, Count, Edge, Max, Min, Percentile, Sum};
        let FunctionArguments::List(list) = &call.args else { return None };
        let (mut order, mut nulls) = (call.within_group.as_slice(), call.null_treatment);
        for clause in &list.clauses {
            match clause {
                FunctionArgumentClause::OrderBy(keys) => order = keys,
                FunctionArgumentClause::IgnoreOrRespectNulls(it) => nulls = Some(*it),
                _ => return None,
            }
        }
        let is_distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
        if is_distinct && !matches!(function, Count | Sum | Avg | Min | Max)
            || nulls.is_some() && !matches!(function, Edge { .. } | By { .. })
        {
            return None;
        }
        let (value, second) = match (function, list.args.as_slice(), order) {
            (Count, [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)], []) if !is_distinct => {
                (None, None)
            }
            (Percentile { .. }, [at], [OrderByExpr { expr, .. }]) => {
                (Some(expr), Some(unnamed(at)?))
            }
            (Edge { .. }, [value], [by]) => (Some(unnamed(value)?), Some(&by.expr)),
            (Percentile { .. } | By { .. }, [value, second], []) => {
                (Some(unnamed(value)?), Some(unnamed(second)?))
            }
            (Percentile { .. } | By { .. }, ..) => return None,
            (_, [value], []) => (Some(unnamed(value)?), None),
            _ => return None,
        };
        let keeps_nulls = call.over.is_some() && matches!(function, Edge { .. });
        Some(Self {
            value,
            second,
            is_distinct,
            is_descending: order.first().is_some_and(|key| is_descending(&key.options)),
            skips_nulls: nulls.map_or(!keeps_nulls, |it| it == NullTreatment::IgnoreNulls),
        })
    }
}
