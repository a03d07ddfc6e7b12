//! Function calls. Each scalar function is a shorthand for the plan's few operators.

use sqlparser::ast::{self, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Spanned};
use sqlparser::tokenizer::Span;
use symbiote_model::{Arithmetic, Comparison, DataType, Expr, ExprKind, Value};

use super::mismatch::{arithmetic, case, common_type, compare, mismatch};
use super::scope::Scope;
use super::{interval, literal, simple_name};
use crate::error::{QueryError, Result, nearest};
use crate::typing::{self, cast, is_null, not, null, predicate};

/// Each scalar function, and its parameters.
const SCALARS: [(&str, &str); 11] = [
    ("ABS", "x"),
    ("COALESCE", "a, b, …"),
    ("GREATEST", "a, b, …"),
    ("IF", "condition, a, b"),
    ("IFNULL", "a, b"),
    ("LEAST", "a, b, …"),
    ("MOD", "a, b"),
    ("NULLIF", "a, b"),
    ("ROUND", "x, digits"),
    ("TIMESTAMPADD", "unit, n, time"),
    ("TIMESTAMPDIFF", "unit, from, to"),
];

/// A `DOUBLE` of this many digits has none after its point.
const WHOLE_DOUBLE_DIGITS: u8 = 17;

fn names() -> impl Iterator<Item = &'static str> {
    SCALARS.iter().map(|(name, _)| *name).chain(super::aggregate::names())
}

/// What to say of a function that does not exist.
pub fn help() -> String {
    format!("the functions are {}", names().collect::<Vec<_>>().join(", "))
}

impl Scope<'_> {
    pub fn function(&mut self, call: &Function) -> Result<Expr> {
        let ident = simple_name(&call.name)?;
        let (name, span) = (ident.value.to_uppercase(), ident.span);
        let Some((_, parameters)) = SCALARS.iter().find(|(known, _)| *known == name) else {
            return Err(unknown(&ident.value, span));
        };
        let arguments = plain_arguments(call).filter(|_| call.filter.is_none());
        let arguments =
            arguments.and_then(|all| all.iter().map(unnamed).collect::<Option<Vec<_>>>());
        let value = self.scalar(&name, &arguments.unwrap_or_default());
        value.map_err(|error| error.or_at(span))?.ok_or_else(|| {
            QueryError::new(span, format!("wrong arguments to {name}"))
                .help(format!("write {name}({parameters})"))
        })
    }

    /// The value of a call, unless the function takes other arguments.
    fn scalar(&mut self, name: &str, arguments: &[&ast::Expr]) -> Result<Option<Expr>> {
        Ok(Some(match (name, arguments) {
            ("ABS", [x]) => {
                let x = self.expr(x)?;
                let data_type = x.data_type;
                self.again(&x).and(self.again(&x))?;
                typing::abs(x)
                    .ok_or_else(|| mismatch(format!("cannot compute ABS({data_type})")))?
            }
            ("COALESCE", [_, ..]) | ("IFNULL", [_, _]) => {
                let values = self.all(arguments)?;
                self.coalesce(values)?
            }
            ("GREATEST", [_, ..]) => self.extreme(Comparison::GreaterOrEqual, arguments)?,
            ("LEAST", [_, ..]) => self.extreme(Comparison::LessOrEqual, arguments)?,
            ("IF", [when, then, otherwise]) => {
                case(vec![(self.condition(when)?, self.expr(then)?)], self.expr(otherwise)?)?
            }
            ("MOD", [a, b]) => arithmetic(Arithmetic::Remainder, self.expr(a)?, self.expr(b)?)?,
            ("NULLIF", [a, b]) => {
                let a = self.expr(a)?;
                let equal = compare(Comparison::Equal, self.again(&a)?, self.expr(b)?)?;
                case(vec![(equal, null())], a)?
            }
            ("ROUND", [x]) => self.round(x, None)?,
            ("ROUND", [x, digits]) => self.round(x, Some(digits))?,
            ("TIMESTAMPADD", [ast::Expr::Identifier(unit), n, time]) => {
                let unit = Value::Exact(interval::unit(&unit.value, unit.span)?);
                let unit = Expr::literal(unit, DataType::Interval);
                let length = arithmetic(Arithmetic::Multiply, self.expr(n)?, unit)?;
                arithmetic(Arithmetic::Add, self.time(time)?, length)?
            }
            ("TIMESTAMPDIFF", [ast::Expr::Identifier(unit), from, to]) => {
                let unit = Value::Exact(interval::unit(&unit.value, unit.span)?);
                let (from, to) = (self.time(from)?, self.time(to)?);
                let length = cast(arithmetic(Arithmetic::Subtract, to, from)?, DataType::BigInt);
                arithmetic(Arithmetic::Divide, length, Expr::literal(unit, DataType::BigInt))?
            }
            _ => return Ok(None),
        }))
    }

    fn all(&mut self, arguments: &[&ast::Expr]) -> Result<Vec<Expr>> {
        arguments.iter().map(|argument| self.expr(argument)).collect()
    }

    fn time(&mut self, argument: &ast::Expr) -> Result<Expr> {
        let time = literal::beside(self.expr(argument)?, DataType::Timestamp, || argument.span())?;
        if time.data_type != DataType::Timestamp && time != null() {
            let error = mismatch(format!("expected a TIMESTAMP, but this is {}", time.data_type));
            return Err(error.or_at(argument.span()));
        }
        Ok(cast(time, DataType::Timestamp))
    }

    pub fn coalesce(&self, mut values: Vec<Expr>) -> Result<Expr> {
        let last = values.pop().unwrap_or_else(null);
        let branch = |value: Expr| Ok((not(is_null(self.again(&value)?)), value));
        case(values.into_iter().map(branch).collect::<Result<_>>()?, last)
    }

    /// The first value that `beats` all after it. As in Flink, any NULL makes it NULL.
    fn extreme(&mut self, beats: Comparison, arguments: &[&ast::Expr]) -> Result<Expr> {
        let mut values = self.all(arguments)?;
        common_type(values.iter(), "the arguments")?;
        let nulls = values.iter().map(|value| self.again(value).map(is_null));
        let mut branches = vec![(predicate(ExprKind::Or(nulls.collect::<Result<_>>()?)), null())];
        while values.len() > 1 {
            let value = values.remove(0);
            let tests =
                values.iter().map(|other| compare(beats, self.again(&value)?, self.again(other)?));
            branches.push((predicate(ExprKind::And(tests.collect::<Result<_>>()?)), value));
        }
        case(branches, values.pop().unwrap_or_else(null))
    }

    /// Rounds half away from zero, as a cast to a decimal does.
    fn round(&mut self, x: &ast::Expr, digits: Option<&ast::Expr>) -> Result<Expr> {
        const MOST: u8 = DataType::MAX_PRECISION - WHOLE_DOUBLE_DIGITS;
        let x = self.expr(x)?;
        let scale = digits.map_or(Ok(Some(0)), |digits| self.integer(digits))?;
        let Some(Ok(scale @ 0..=MOST)) = scale.map(u8::try_from) else {
            let error = QueryError::unplaced("ROUND needs a constant number of digits");
            return Err(error.help(format!("give one from 0 to {MOST}")));
        };
        match x.data_type {
            DataType::Decimal { precision, scale: own } if own > scale => {
                Ok(cast(x, typing::decimal(precision - own + 1, scale)))
            }
            DataType::Double => {
                let limit = 10_f64.powi(WHOLE_DOUBLE_DIGITS.into()) / 10.0;
                let within = |op, limit| {
                    compare(
                        op,
                        self.again(&x)?,
                        Expr::literal(Value::Float(limit), DataType::Double),
                    )
                };
                let within =
                    vec![within(Comparison::Greater, -limit)?, within(Comparison::Less, limit)?];
                let rounded = cast(self.again(&x)?, typing::decimal(WHOLE_DOUBLE_DIGITS, scale));
                case(vec![(predicate(ExprKind::And(within)), rounded)], x)
            }
            exact if typing::is_exact_number(exact) || x == null() => Ok(x),
            other => Err(mismatch(format!("cannot compute ROUND({other})"))),
        }
    }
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
    if let Some(window @ ("TUMBLE" | "HOP")) = upper.split('_').next() {
        let instead = format!(
            "select FROM {window}(TABLE t, DESCRIPTOR(time), …), \
             and GROUP BY window_start, window_end"
        );
        return QueryError::unsupported(span, format!("{upper} outside FROM"), &instead);
    }
    let help = nearest(name, names()).map_or_else(help, |near| format!("did you mean `{near}`?"));
    QueryError::unsupported(span, format!("the function `{name}`"), &help)
}
