//! Typed expressions over the columns of one row.
//!
//! The planner makes every conversion explicit, so nothing that runs an expression has to coerce.
//! Below, *alike* means: both `DOUBLE`, both text, or both exact with the same scale.

mod bounds;
mod call;
mod display;

use crate::function::Function;
use crate::{DataType, Value};

/// An expression and its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// What it computes.
    pub kind: ExprKind,
    /// The type of its value. An exact value outside [`DataType::range`] is an overflow.
    pub data_type: DataType,
}

/// What an expression computes. A NULL operand gives NULL, unless a variant says otherwise.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// A column of the input.
    Column(usize),
    /// A constant.
    Literal(Value),
    /// Arithmetic on the stored values. Operands are alike, except that exact factors keep their
    /// own scales. Negation is subtraction from zero.
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    /// A comparison of operands that are alike. `BETWEEN` and `IN` become several.
    Compare(Comparison, Box<Expr>, Box<Expr>),
    /// Three-valued `AND`. An operand that is false hides the errors of the others.
    And(Vec<Expr>),
    /// Three-valued `OR`. An operand that is true hides the errors of the others.
    Or(Vec<Expr>),
    /// Three-valued `NOT`.
    Not(Box<Expr>),
    /// Whether the operand is NULL. Never NULL itself.
    IsNull(Box<Expr>),
    /// The value beside the first true condition, or else the last expression. All have the type
    /// of the whole, and a branch not taken raises nothing.
    Case(Vec<(Expr, Expr)>, Box<Expr>),
    /// The operand as the type of the whole.
    Cast(Box<Expr>),
    /// A function of the operands.
    Call(Function, Vec<Expr>),
}

/// An arithmetic operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`. On exact operands it truncates.
    Divide,
    /// `%`, with the sign of the dividend.
    Remainder,
}

/// A comparison operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `=`
    Equal,
    /// `<>`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
}

impl Comparison {
    /// The exact opposite. Every type is totally ordered, `DOUBLE` too, so there always is one.
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
        }
    }

    /// The comparison that means the same with its operands swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
        }
    }
}

impl Expr {
    /// A column of the input.
    pub fn column(index: usize, data_type: DataType) -> Self {
        Self { kind: ExprKind::Column(index), data_type }
    }

    /// A constant.
    pub fn literal(value: Value, data_type: DataType) -> Self {
        Self { kind: ExprKind::Literal(value), data_type }
    }

    /// The column, if the expression is nothing more.
    pub fn as_column(&self) -> Option<usize> {
        match self.kind {
            ExprKind::Column(index) => Some(index),
            _ => None,
        }
    }

    /// The value, if the expression is an exact literal that fits 64 bits.
    pub fn as_long(&self) -> Option<i64> {
        match self.kind {
            ExprKind::Literal(Value::Exact(value)) => value.try_into().ok(),
            _ => None,
        }
    }

    /// What a cast between exact types multiplies by, if that is all that the expression does.
    pub fn scale_factor(&self) -> Option<i64> {
        let ExprKind::Cast(inner) = &self.kind else { return None };
        let digits = self.data_type.scale().checked_sub(inner.data_type.scale())?;
        let is_plain = inner.data_type.range().is_some()
            && self.data_type.range().is_some()
            && self.data_type != DataType::Boolean;
        10_i64.checked_pow(digits.into()).filter(|_| is_plain)
    }

    /// The direct operands.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Column(_) | ExprKind::Literal(_) => vec![],
            ExprKind::Arithmetic(_, a, b) | ExprKind::Compare(_, a, b) => vec![a, b],
            ExprKind::And(all) | ExprKind::Or(all) | ExprKind::Call(_, all) => all.iter().collect(),
            ExprKind::Not(a) | ExprKind::IsNull(a) | ExprKind::Cast(a) => vec![a],
            ExprKind::Case(branches, otherwise) => {
                let branches = branches.iter().flat_map(|(when, then)| [when, then]);
                branches.chain([&**otherwise]).collect()
            }
        }
    }

    /// The direct operands, to rewrite.
    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            ExprKind::Column(_) | ExprKind::Literal(_) => vec![],
            ExprKind::Arithmetic(_, a, b) | ExprKind::Compare(_, a, b) => vec![a, b],
            ExprKind::And(all) | ExprKind::Or(all) | ExprKind::Call(_, all) => {
                all.iter_mut().collect()
            }
            ExprKind::Not(a) | ExprKind::IsNull(a) | ExprKind::Cast(a) => vec![a],
            ExprKind::Case(branches, otherwise) => {
                let branches = branches.iter_mut().flat_map(|(when, then)| [when, then]);
                branches.chain([&mut **otherwise]).collect()
            }
        }
    }

    /// The columns that it reads, in order and without repeats.
    pub fn columns(&self) -> std::collections::BTreeSet<usize> {
        let own = self.as_column().into_iter();
        own.chain(self.operands().into_iter().flat_map(Self::columns)).collect()
    }

    /// A copy in which each column is replaced by what `column` gives for its index and type.
    pub fn substitute(&self, column: &dyn Fn(usize, DataType) -> Expr) -> Self {
        fn rewrite(expr: &mut Expr, column: &dyn Fn(usize, DataType) -> Expr) {
            match expr.as_column() {
                Some(index) => *expr = column(index, expr.data_type),
                None => expr.operands_mut().into_iter().for_each(|e| rewrite(e, column)),
            }
        }
        let mut copy = self.clone();
        rewrite(&mut copy, column);
        copy
    }
}
