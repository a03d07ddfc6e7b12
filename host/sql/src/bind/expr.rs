//! Operators and the other forms of expression.

use sqlparser::ast::{self, BinaryOperator, CaseWhen, CastKind, InTarget, Spanned, UnaryOperator};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Span;
use symbiote_model::{Arithmetic, Comparison, DataType, Expr, ExprKind, Interval};

use super::form::{needs_calendar, unknown_operator};
use super::function::concatenate;
use super::mismatch::{arithmetic, case, cast, compare, mismatch};
use super::scope::Scope;
use super::subquery::Unknown;
use super::{data_type, interval, literal};
use crate::error::{QueryError, Result};
use crate::limits;
use crate::simplify::simplify;
use crate::typing::{self, exact_literal, is_null, not, null, predicate, truth};

impl Scope<'_> {
    /// A typed expression over the scope's columns.
    pub fn expr(&mut self, expr: &ast::Expr) -> Result<Expr> {
        if self.depth > limits::EXPRESSION_DEPTH {
            return Err(limits::too_deep(expr.span()));
        }
        self.depth += 1;
        let bound = self.form(expr);
        self.depth -= 1;
        // Finding a span walks the whole expression, so it is done only for an error.
        let checked =
            bound.and_then(|bound| limits::check_expression(&bound, Span::empty()).map(|()| bound));
        checked.map_err(|error| error.or_else_at(|| expr.span()))
    }

    /// An expression that must be `BOOLEAN`.
    pub fn condition(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let bound = self.expr(expr)?;
        if bound.data_type != DataType::Boolean {
            let message = format!("a condition must be BOOLEAN, but this is {}", bound.data_type);
            return Err(QueryError::new(expr.span(), message).help("compare it with something"));
        }
        Ok(bound)
    }

    /// An expression that must be a constant `INTERVAL`.
    pub fn length(&mut self, expr: &ast::Expr, what: &str) -> Result<Interval> {
        let bound = simplify(self.expr(expr)?);
        match (exact_literal(&bound).map(i64::try_from), bound.data_type) {
            (Some(Ok(length)), DataType::Interval) => Ok(Interval(length)),
            _ => Err(QueryError::new(expr.span(), format!("{what} must be a constant INTERVAL"))
                .help("write it as INTERVAL '5' MINUTE")),
        }
    }

    /// The value of an expression, if it is a constant integer.
    pub fn integer(&mut self, expr: &ast::Expr) -> Result<Option<i128>> {
        let bound = simplify(self.expr(expr)?);
        Ok(exact_literal(&bound).filter(|_| bound.data_type.is_integer()))
    }

    /// One more use of a value, in a shorthand that is written out.
    pub fn again(&self, value: &Expr) -> Result<Expr> {
        self.budget.copy(value, Span::empty())
    }

    fn form(&mut self, expr: &ast::Expr) -> Result<Expr> {
        use ast::Expr as Sql;
        match expr {
            Sql::Identifier(name) => self.column(None, name),
            Sql::CompoundIdentifier(parts) if parts.len() > 1 => self.path(parts),
            Sql::Value(value) => literal::value(value),
            Sql::TypedString(typed) => literal::typed(typed),
            Sql::Interval(length) => interval::bind(length),
            Sql::Nested(inner) => self.expr(inner),
            _ if needs_calendar(expr) => self.special_form(expr),
            Sql::UnaryOp { op, expr } => self.unary(op, expr),
            Sql::BinaryOp { op: op @ (BinaryOperator::And | BinaryOperator::Or), .. } => {
                self.chain(op, expr)
            }
            Sql::BinaryOp { left, op, right } => self.binary(left, op, right),
            Sql::IsNull(tested) => self.expr(tested).map(is_null),
            Sql::IsNotNull(tested) => self.expr(tested).map(is_null).map(not),
            Sql::IsUnknown(tested) => self.condition(tested).map(is_null),
            Sql::IsNotUnknown(tested) => self.condition(tested).map(is_null).map(not),
            Sql::IsTrue(tested) => self.condition(tested).map(is_true),
            Sql::IsNotTrue(tested) => self.condition(tested).map(is_true).map(not),
            Sql::IsFalse(tested) => self.condition(tested).map(not).map(is_true),
            Sql::IsNotFalse(tested) => self.condition(tested).map(not).map(is_true).map(not),
            Sql::IsNotDistinctFrom(a, b) => self.not_distinct(a, b),
            Sql::IsDistinctFrom(a, b) => self.not_distinct(a, b).map(not),
            Sql::Between { expr, negated, low, high } => {
                let tests =
                    [(Comparison::GreaterOrEqual, &**low), (Comparison::LessOrEqual, &**high)];
                Ok(negate_if(*negated, ExprKind::And(self.compare_each(expr, tests)?)))
            }
            Sql::In { expr, target: InTarget::List(list), negated, .. } => {
                let tests = list.iter().map(|item| (Comparison::Equal, item));
                Ok(negate_if(*negated, ExprKind::Or(self.compare_each(expr, tests)?)))
            }
            Sql::In { expr, target: InTarget::Subquery(query), negated, .. } => {
                let is_in = self.in_subquery(expr, query, Unknown::IsNull)?;
                Ok(if *negated { not(is_in) } else { is_in })
            }
            Sql::Exists { subquery, negated } => {
                self.exists(subquery).map(|exists| if *negated { not(exists) } else { exists })
            }
            Sql::Subquery(query) => self.scalar_subquery(query),
            Sql::Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            Sql::Cast {
                kind: kind @ (CastKind::Cast | CastKind::DoubleColon),
                expr,
                data_type,
                format: None,
            } => self.cast(kind, expr, data_type),
            Sql::Function(call) => {
                self.aggregate_or_over(call).unwrap_or_else(|| self.function(call))
            }
            other => self.special_form(other),
        }
    }

    fn cast(&mut self, kind: &CastKind, value: &ast::Expr, to: &ast::DataType) -> Result<Expr> {
        let value = self.expr(value)?;
        let converted = data_type::bind(to, Span::empty()).and_then(|to| cast(value, to));
        let opener = (*kind == CastKind::Cast).then_some(Keyword::CAST);
        converted.map_err(|error| error.opened_by(opener))
    }

    fn unary(&mut self, op: &UnaryOperator, operand: &ast::Expr) -> Result<Expr> {
        // The least BIGINT has no positive twin to negate.
        if let (UnaryOperator::Minus, ast::Expr::Value(value)) = (op, operand)
            && let ast::Value::Number(digits, _) = &value.value
        {
            return literal::number(&format!("-{digits}"), value.span);
        }
        let signed = match op {
            UnaryOperator::Not => return self.condition(operand).map(not),
            UnaryOperator::Minus => typing::negate,
            UnaryOperator::Plus => |value: Expr| typing::zero(value.data_type).map(|_| value),
            _ => return Err(unknown_operator(op)),
        };
        let value = self.expr(operand)?;
        let data_type = value.data_type;
        signed(value).ok_or_else(|| mismatch(format!("cannot compute {op}{data_type}")))
    }

    /// `a AND b AND …`, which is as deep in the syntax tree as it is long, but is flat here.
    fn chain(&mut self, op: &BinaryOperator, mut rest: &ast::Expr) -> Result<Expr> {
        let mut operands = Vec::new();
        while let ast::Expr::BinaryOp { left, op: next, right } = rest
            && next == op
        {
            operands.push(&**right);
            rest = left;
        }
        let operands = operands.into_iter().chain([rest]).rev();
        let operands = operands.map(|operand| self.condition(operand)).collect::<Result<_>>()?;
        let connective = if *op == BinaryOperator::And { ExprKind::And } else { ExprKind::Or };
        Ok(predicate(connective(operands)))
    }

    fn binary(&mut self, left: &ast::Expr, op: &BinaryOperator, right: &ast::Expr) -> Result<Expr> {
        let (a, b) = (self.expr(left)?, self.expr(right)?);
        let comparison = match op {
            BinaryOperator::Plus => return arithmetic(Arithmetic::Add, a, b),
            BinaryOperator::Minus => return arithmetic(Arithmetic::Subtract, a, b),
            BinaryOperator::Multiply => return arithmetic(Arithmetic::Multiply, a, b),
            BinaryOperator::Divide => return arithmetic(Arithmetic::Divide, a, b),
            BinaryOperator::Modulo => return arithmetic(Arithmetic::Remainder, a, b),
            BinaryOperator::StringConcat => return Ok(concatenate([a, b])),
            BinaryOperator::Eq => Comparison::Equal,
            BinaryOperator::NotEq => Comparison::NotEqual,
            BinaryOperator::Lt => Comparison::Less,
            BinaryOperator::LtEq => Comparison::LessOrEqual,
            BinaryOperator::Gt => Comparison::Greater,
            BinaryOperator::GtEq => Comparison::GreaterOrEqual,
            _ => return Err(unknown_operator(op)),
        };
        compare(comparison, a, b)
    }

    /// Comparisons of one value with several others.
    fn compare_each<'e>(
        &mut self,
        value: &ast::Expr,
        tests: impl IntoIterator<Item = (Comparison, &'e ast::Expr)>,
    ) -> Result<Vec<Expr>> {
        let value = self.expr(value)?;
        let test = |(op, other): (Comparison, &ast::Expr)| {
            let test = compare(op, self.again(&value)?, self.expr(other)?);
            test.map_err(|error| error.or_else_at(|| other.span()))
        };
        tests.into_iter().map(test).collect()
    }

    fn not_distinct(&mut self, a: &ast::Expr, b: &ast::Expr) -> Result<Expr> {
        let (a, b) = (self.expr(a)?, self.expr(b)?);
        let equal = compare(Comparison::Equal, self.again(&a)?, self.again(&b)?)?;
        let both_null = predicate(ExprKind::And(vec![is_null(a), is_null(b)]));
        Ok(predicate(ExprKind::Or(vec![is_true(equal), both_null])))
    }

    fn case(
        &mut self,
        operand: Option<&ast::Expr>,
        branches: &[CaseWhen],
        otherwise: Option<&ast::Expr>,
    ) -> Result<Expr> {
        let whens = branches.iter().map(|branch| &branch.condition);
        let whens = match operand {
            Some(operand) => {
                self.compare_each(operand, whens.map(|when| (Comparison::Equal, when)))?
            }
            None => whens.map(|when| self.condition(when)).collect::<Result<_>>()?,
        };
        let thens = branches.iter().map(|branch| self.expr(&branch.result));
        let thens = thens.collect::<Result<Vec<_>>>()?;
        let otherwise = otherwise.map_or(Ok(null()), |otherwise| self.expr(otherwise))?;
        case(whens.into_iter().zip(thens).collect(), otherwise)
    }
}

/// An expression without the parentheses around it.
pub fn unnest(mut expr: &ast::Expr) -> &ast::Expr {
    while let ast::Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

fn is_true(condition: Expr) -> Expr {
    predicate(ExprKind::Case(vec![(condition, truth(true))], truth(false).into()))
}

fn negate_if(negated: bool, condition: ExprKind) -> Expr {
    if negated { not(predicate(condition)) } else { predicate(condition) }
}
