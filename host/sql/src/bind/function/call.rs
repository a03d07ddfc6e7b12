//! A call's arguments, each bound as what its function takes.

use sqlparser::ast::{self, Spanned};
use sqlparser::tokenizer::Span;
use symbiote_model::function::{Function, Period};
use symbiote_model::{DataType, Expr, ExprKind, Value};

use crate::bind::mismatch::mismatch;
use crate::bind::scope::Scope;
use crate::bind::{interval, literal};
use crate::error::{QueryError, Result};
use crate::simplify::simplify;
use crate::typing::{cast, fold, is_number, null};

/// A call that has as many arguments as its function takes. Bind each of them once only.
pub struct Call<'a, 's> {
    pub scope: &'a mut Scope<'s>,
    pub name: &'static str,
    pub arguments: &'a [&'a ast::Expr],
}

/// A call in the plan, or its value if that is constant.
pub fn apply(function: Function, operands: impl Into<Vec<Expr>>, data_type: DataType) -> Expr {
    fold(Expr { kind: ExprKind::Call(function, operands.into()), data_type })
}

pub fn text_literal(text: &str) -> Expr {
    Expr::literal(Value::Text(text.into()), DataType::Varchar)
}

impl Call<'_, '_> {
    pub fn has(&self, index: usize) -> bool {
        index < self.arguments.len()
    }

    pub fn any(&mut self, index: usize) -> Result<Expr> {
        self.scope.expr(self.arguments[index])
    }

    pub fn all(&mut self) -> Result<Vec<Expr>> {
        (0..self.arguments.len()).map(|index| self.any(index)).collect()
    }

    /// An argument as a type, to which a bare `NULL` and the types that it `takes` are cast.
    fn typed(
        &mut self,
        index: usize,
        to: DataType,
        takes: fn(DataType) -> bool,
        what: &str,
    ) -> Result<Expr> {
        match self.any(index)? {
            value if takes(value.data_type) || value == null() => Ok(cast(value, to)),
            value => Err(self.expected(index, what, &value)),
        }
    }

    pub fn text(&mut self, index: usize) -> Result<Expr> {
        self.typed(index, DataType::Varchar, |it| it == DataType::Varchar, "text")
    }

    pub fn text_or(&mut self, index: usize, default: &str) -> Result<Expr> {
        if self.has(index) { self.text(index) } else { Ok(text_literal(default)) }
    }

    pub fn integer(&mut self, index: usize) -> Result<Expr> {
        self.typed(index, DataType::BigInt, DataType::is_integer, "an integer")
    }

    pub fn double(&mut self, index: usize) -> Result<Expr> {
        self.typed(index, DataType::Double, is_number, "a number")
    }

    /// A number of any type.
    pub fn number(&mut self, index: usize) -> Result<Expr> {
        match self.any(index)? {
            value if value == null() => Ok(cast(value, DataType::BigInt)),
            value if is_number(value.data_type) => Ok(value),
            value => Err(self.expected(index, "a number", &value)),
        }
    }

    pub fn time(&mut self, index: usize) -> Result<Expr> {
        let value = self.any(index)?;
        self.as_time(index, value)
    }

    /// An argument that is bound already, and must be a time or a literal that spells one.
    pub fn as_time(&self, index: usize, value: Expr) -> Result<Expr> {
        match literal::beside(value, DataType::Timestamp, || self.arguments[index].span())? {
            time if time.data_type == DataType::Timestamp || time == null() => {
                Ok(cast(time, DataType::Timestamp))
            }
            other => Err(self.expected(index, "a TIMESTAMP", &other)),
        }
    }

    /// Text that must be the same for all rows. `what` names it.
    pub fn constant(&mut self, index: usize, what: &str) -> Result<String> {
        match simplify(self.any(index)?).kind {
            ExprKind::Literal(Value::Text(text)) => Ok(text),
            _ => Err(self
                .error(index, format!("{} needs a constant {what}", self.name))
                .help("write it as text in single quotes")),
        }
    }

    /// A word, bare or in single quotes.
    pub fn word(&mut self, index: usize, what: &str) -> Result<String> {
        match self.arguments[index] {
            ast::Expr::Identifier(word) => Ok(word.value.clone()),
            _ => self.constant(index, what),
        }
    }

    pub fn unit(&mut self, index: usize) -> Result<Period> {
        interval::period(&self.word(index, "unit")?, self.arguments[index].span())
    }

    pub fn error(&self, index: usize, message: String) -> QueryError {
        QueryError::new(self.span(index), message)
    }

    pub fn span(&self, index: usize) -> Span {
        self.arguments[index].span()
    }

    fn expected(&self, index: usize, what: &str, found: &Expr) -> QueryError {
        let message = format!("{} expects {what}, but this is {}", self.name, found.data_type);
        mismatch(message).or_at(self.arguments[index].span())
    }
}
