//! Functions that have a syntax of their own.

use std::fmt::Display;

use sqlparser::ast::{self, CastKind, CeilFloorKind, DateTimeField, TrimWhereField};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Span;
use symbiote_model::function::{Function, Period};
use symbiote_model::{DataType, Expr, ExprKind};

use super::function::{self, Call};
use super::scope::Scope;
use super::{data_type, interval, mismatch};
use crate::error::{QueryError, Result};
use crate::typing::not;

/// Whether a cast or a sum needs the calendar, and so is a special form.
pub fn needs_calendar(expr: &ast::Expr) -> bool {
    matches!(expr, ast::Expr::Cast { data_type: ast::DataType::Date, .. })
        || function::month_shift(expr).is_some()
}

impl<'s> Scope<'s> {
    /// A form that is no name, literal, operator, `CASE` or call.
    pub fn special_form(&mut self, expr: &ast::Expr) -> Result<Expr> {
        use ast::Expr as Sql;
        let bound = match expr {
            Sql::Like { any: false, negated, expr: text, pattern, escape_char }
            | Sql::ILike { any: false, negated, expr: text, pattern, escape_char } => {
                let arguments: Vec<_> =
                    [text, pattern].into_iter().chain(escape_char).map(|it| &**it).collect();
                let ignores_case = matches!(expr, Sql::ILike { .. });
                let like = function::like(&mut self.form_of("LIKE", &arguments), ignores_case);
                if *negated { like.map(not) } else { like }
            }
            Sql::RLike { negated, expr, pattern, .. } => {
                let test = self.call("REGEXP", &[expr, pattern]);
                if *negated { test.map(not) } else { test }
            }
            Sql::Position { expr, r#in } => self.call("POSITION", &[expr, r#in]),
            Sql::Substring { expr, substring_from, substring_for, .. } => {
                self.substring(expr, substring_from.as_deref(), substring_for.as_deref())
            }
            Sql::Trim { expr, trim_where, trim_what, trim_characters } => {
                let characters =
                    trim_what.as_deref().into_iter().chain(trim_characters.iter().flatten());
                self.call(
                    trim(trim_where),
                    &[&**expr].into_iter().chain(characters).collect::<Vec<_>>(),
                )
            }
            Sql::Extract { field, expr, .. } => {
                function::extract(&mut self.form_of("EXTRACT", &[expr]), &word(field), 0)
            }
            Sql::Floor { expr, field } => self.round("FLOOR", Function::Floor, expr, field),
            Sql::Ceil { expr, field } => self.round("CEIL", Function::Ceil, expr, field),
            Sql::AtTimeZone { timestamp, time_zone } => {
                self.call("TIMEZONE", &[time_zone, timestamp])
            }
            Sql::Cast { kind, expr, data_type, format: None } => {
                self.special_cast(kind, expr, data_type)
            }
            _ => match function::month_shift(expr) {
                Some((time, months)) => {
                    function::shift_months(&mut self.form_of("adding months", &[time]), months)
                }
                None => Err(unsupported(expr)),
            },
        };
        // An error that has a place already is about an operand.
        bound.map_err(|error| if error.is_placed() { error } else { error.opened_by(opener(expr)) })
    }

    fn form_of<'a>(&'a mut self, name: &'static str, arguments: &'a [&ast::Expr]) -> Call<'a, 's> {
        Call { scope: self, name, arguments }
    }

    fn substring(
        &mut self,
        text: &ast::Expr,
        from: Option<&ast::Expr>,
        count: Option<&ast::Expr>,
    ) -> Result<Expr> {
        let first = ast::Expr::value(ast::Value::Number("1".into(), false));
        let from = from.or(count.map(|_| &first));
        self.call("SUBSTRING", &[Some(text), from, count].into_iter().flatten().collect::<Vec<_>>())
    }

    fn round(
        &mut self,
        name: &'static str,
        way: fn(Period) -> Function,
        value: &ast::Expr,
        to: &CeilFloorKind,
    ) -> Result<Expr> {
        match to {
            CeilFloorKind::DateTimeField(DateTimeField::NoDateTime) => self.call(name, &[value]),
            CeilFloorKind::Scale(digits) => {
                self.call(name, &[value, &ast::Expr::Value(digits.clone())])
            }
            CeilFloorKind::DateTimeField(unit) => {
                let period = interval::period(&word(unit), Span::empty())?;
                function::round_time(period, way, &mut self.form_of(name, &[value]), 0)
            }
        }
    }

    /// `TRY_CAST`, or any cast to `DATE`.
    fn special_cast(
        &mut self,
        kind: &CastKind,
        value: &ast::Expr,
        to: &ast::DataType,
    ) -> Result<Expr> {
        let is_date = *to == ast::DataType::Date;
        let to = if is_date { DataType::Timestamp } else { data_type::bind(to, Span::empty())? };
        let operand = self.expr(value)?;
        let is_converted = operand.data_type != to;
        let cast = match mismatch::cast(operand, to)? {
            Expr { kind: ExprKind::Cast(operand), .. }
                if is_converted && matches!(kind, CastKind::TryCast | CastKind::SafeCast) =>
            {
                function::apply(Function::TryCast, [*operand], to)
            }
            cast => cast,
        };
        if is_date { function::midnight(&self.form_of("CAST", &[value]), cast) } else { Ok(cast) }
    }
}

fn trim(side: &Option<TrimWhereField>) -> &'static str {
    match side {
        Some(TrimWhereField::Leading) => "LTRIM",
        Some(TrimWhereField::Trailing) => "RTRIM",
        Some(TrimWhereField::Both) | None => "TRIM",
    }
}

fn word(field: &DateTimeField) -> String {
    match field {
        DateTimeField::Custom(word) => word.value.clone(),
        _ => field.to_string(),
    }
}

pub fn unknown_operator(op: &dyn Display) -> QueryError {
    let instead = "the operators are + - * / %, ||, = <> < <= > >=, AND, OR and NOT";
    QueryError::unsupported(Span::empty(), format!("the operator `{op}`"), instead)
}

fn unsupported(expr: &ast::Expr) -> QueryError {
    use ast::Expr as Sql;
    let functions = &function::help();
    let (what, instead): (_, &str) = match expr {
        Sql::AnyOp { compare_op: ast::BinaryOperator::Eq, .. } => {
            ("`= ANY`", "write `x IN (…)`, which means the same")
        }
        Sql::AllOp { compare_op: ast::BinaryOperator::NotEq, .. } => {
            ("`<> ALL`", "write `x NOT IN (…)`, which means the same")
        }
        Sql::AnyOp { .. } | Sql::AllOp { .. } => (
            "a comparison with ANY or ALL",
            "compare with the subquery's MIN or MAX, or put the comparison inside an EXISTS",
        ),
        Sql::In { .. } => {
            ("IN with a table or an array", "write `IN (SELECT …)`, or list the values")
        }
        Sql::Like { .. } | Sql::ILike { .. } => ("LIKE ANY", "write each LIKE, with OR between"),
        Sql::SimilarTo { .. } => ("SIMILAR TO", "use LIKE, or REGEXP_FULL_MATCH(text, pattern)"),
        Sql::Cast { .. } => ("CAST with a FORMAT", "use DATE_FORMAT or TO_TIMESTAMP"),
        Sql::Rollup(_) | Sql::Cube(_) | Sql::GroupingSets(_) => (
            "ROLLUP, CUBE or GROUPING SETS",
            "write a query for each grouping, with UNION ALL between",
        ),
        Sql::Tuple(_) => ("a row of values", "treat its values one by one"),
        Sql::Prefixed { .. } => ("TABLE as a value", "pass it to TUMBLE, HOP or BSORT, in FROM"),
        _ => ("this kind of expression", functions),
    };
    QueryError::unsupported(Span::empty(), what, instead)
}

/// The first word of a form for which sqlparser records only the place of the operands.
fn opener(expr: &ast::Expr) -> Option<Keyword> {
    use ast::Expr as Sql;
    Some(match expr {
        Sql::Cast { kind: CastKind::TryCast, .. } => Keyword::TRY_CAST,
        Sql::Cast { kind: CastKind::Cast, .. } => Keyword::CAST,
        Sql::Rollup(_) => Keyword::ROLLUP,
        Sql::Cube(_) => Keyword::CUBE,
        Sql::GroupingSets(_) => Keyword::GROUPING,
        Sql::Extract { .. } => Keyword::EXTRACT,
        Sql::Floor { .. } => Keyword::FLOOR,
        Sql::Ceil { .. } => Keyword::CEIL,
        Sql::Substring { shorthand: false, .. } => Keyword::SUBSTRING,
        Sql::Trim { .. } => Keyword::TRIM,
        _ => return None,
    })
}
