//! Expressions as SQL, for plans and messages.

use std::fmt::{self, Display, Formatter};

use crate::function::Function;
use crate::{Arithmetic, Comparison, DataType, Expr, ExprKind, Interval, Schema, Value, text};

impl Expr {
    /// The expression as SQL over the columns of `schema`, with only the parentheses it needs.
    pub fn display<'a>(&'a self, schema: &'a Schema) -> impl Display + 'a {
        Sql { expr: self, schema }
    }
}

impl Value {
    /// The value as a SQL literal of a type.
    pub fn display(&self, data_type: DataType) -> impl Display + '_ {
        Literal(self, data_type)
    }
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Atom,
}

#[derive(Clone, Copy)]
struct Sql<'a> {
    expr: &'a Expr,
    schema: &'a Schema,
}

impl<'a> Sql<'a> {
    fn of(self, expr: &'a Expr) -> Self {
        Self { expr, ..self }
    }

    fn precedence(self) -> Precedence {
        match &self.expr.kind {
            ExprKind::Or(_) => Precedence::Or,
            ExprKind::And(_) => Precedence::And,
            ExprKind::Not(operand) if matches!(operand.kind, ExprKind::IsNull(_)) => {
                Precedence::Comparison
            }
            ExprKind::Not(_) => Precedence::Not,
            ExprKind::Compare(..) | ExprKind::IsNull(_) => Precedence::Comparison,
            ExprKind::Call(Function::Like(_), _) => Precedence::Comparison,
            ExprKind::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, ..) => Precedence::Sum,
            ExprKind::Arithmetic(..) => Precedence::Product,
            _ => Precedence::Atom,
        }
    }

    /// Writes an operand, in parentheses if it binds more loosely than `least`.
    fn operand(self, f: &mut Formatter<'_>, operand: &'a Expr, least: Precedence) -> fmt::Result {
        match self.of(operand) {
            operand if operand.precedence() < least => write!(f, "({operand})"),
            operand => operand.fmt(f),
        }
    }

    fn list(self, f: &mut Formatter<'_>, operands: &'a [Expr], separator: &str) -> fmt::Result {
        operands.iter().enumerate().try_for_each(|(index, operand)| {
            f.write_str(if index == 0 { "" } else { separator })?;
            self.operand(f, operand, self.precedence())
        })
    }

    fn call(self, f: &mut Formatter<'_>, function: &Function, operands: &'a [Expr]) -> fmt::Result {
        if let (Function::Like(like), [text, pattern]) = (function, operands) {
            self.operand(f, text, Precedence::Sum)?;
            f.write_str(if like.ignores_case { " ILIKE " } else { " LIKE " })?;
            self.operand(f, pattern, Precedence::Sum)?;
            return like.escape.map_or(Ok(()), |it| write!(f, " ESCAPE {}", quoted(it)));
        }
        let operands: Vec<_> = operands.iter().map(|it| self.of(it).to_string()).collect();
        f.write_str(&function.spell(&operands, self.expr.data_type))
    }
}

impl Display for Sql<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.expr.kind {
            ExprKind::Column(index) => f.write_str(&self.schema.columns()[*index].name),
            ExprKind::Literal(value) => value.display(self.expr.data_type).fmt(f),
            ExprKind::Arithmetic(op, a, b) => {
                self.operand(f, a, self.precedence())?;
                write!(f, " {op} ")?;
                match self.precedence() {
                    Precedence::Sum => self.operand(f, b, Precedence::Product),
                    _ => self.operand(f, b, Precedence::Atom),
                }
            }
            ExprKind::Compare(op, a, b) => {
                self.operand(f, a, Precedence::Sum)?;
                write!(f, " {op} ")?;
                self.operand(f, b, Precedence::Sum)
            }
            ExprKind::And(operands) => self.list(f, operands, " AND "),
            ExprKind::Or(operands) => self.list(f, operands, " OR "),
            ExprKind::Not(operand) => match &operand.kind {
                ExprKind::IsNull(tested) => {
                    self.operand(f, tested, Precedence::Sum)?;
                    f.write_str(" IS NOT NULL")
                }
                _ => {
                    f.write_str("NOT ")?;
                    self.operand(f, operand, Precedence::Not)
                }
            },
            ExprKind::IsNull(tested) => {
                self.operand(f, tested, Precedence::Sum)?;
                f.write_str(" IS NULL")
            }
            ExprKind::Case(branches, otherwise) => {
                f.write_str("CASE")?;
                for (when, then) in branches {
                    write!(f, " WHEN {} THEN {}", self.of(when), self.of(then))?;
                }
                if otherwise.kind != ExprKind::Literal(Value::Null) {
                    write!(f, " ELSE {}", self.of(otherwise))?;
                }
                f.write_str(" END")
            }
            ExprKind::Cast(operand) => {
                write!(f, "CAST({} AS {})", self.of(operand), self.expr.data_type)
            }
            ExprKind::Call(function, operands) => self.call(f, function, operands),
        }
    }
}

/// Text as a SQL literal.
pub(super) fn quoted(text: impl ToString) -> String {
    format!("'{}'", text.to_string().replace('\'', "''"))
}

struct Literal<'a>(&'a Value, DataType);

impl Display for Literal<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut plain = String::new();
        text::print_value(&mut plain, self.0, self.1);
        match (self.0, self.1) {
            (Value::Text(_), _) => f.write_str(&quoted(plain)),
            (Value::Exact(_), DataType::Boolean) => f.write_str(&plain.to_uppercase()),
            (Value::Exact(_), DataType::Timestamp) => write!(f, "TIMESTAMP '{plain}'"),
            (Value::Exact(length), DataType::Interval) => {
                write!(f, "INTERVAL '{}'", Interval(*length as i64))
            }
            _ => f.write_str(&plain),
        }
    }
}

impl Display for Arithmetic {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
        })
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Equal => "=",
            Self::NotEqual => "<>",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
        })
    }
}
