//! Expressions over one row.

use crate::value::{Type, Value};

#[derive(Clone)]
pub enum Expr {
    Column(usize),
    Literal(Value),
    Arithmetic(Box<Expr>, Arithmetic, Box<Expr>),
    Cast(Box<Expr>, Type),
    Case { when: Box<Expr>, then: Box<Expr>, otherwise: Box<Expr>, gives: Type },
    Compare(Box<Expr>, Comparison, Box<Expr>),
    Between(Box<Expr>, Box<Expr>, Box<Expr>),
    In(Box<Expr>, Vec<Value>),
    IsNull(Box<Expr>),
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Expr {
    pub fn compare(self, how: Comparison, other: Self) -> Self {
        Self::Compare(self.into(), how, other.into())
    }

    pub fn arithmetic(self, how: Arithmetic, other: Self) -> Self {
        Self::Arithmetic(self.into(), how, other.into())
    }
}
