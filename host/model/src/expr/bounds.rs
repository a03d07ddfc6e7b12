//! Interval analysis: what values an expression can take, and whether it can fail.

use std::ops::RangeInclusive;

use crate::function::Function;
use crate::number::rescale;
use crate::{Arithmetic, DataType, Expr, ExprKind, Storage, Value};

type Bounds = RangeInclusive<i128>;

impl Expr {
    /// A range that holds every stored value of an exact expression, before any overflow check.
    ///
    /// It follows from the types of the columns and the values of the literals, so it may be wider
    /// than the expression's own type. There is none for `DOUBLE` and text, for a number cast from
    /// those, or where it would pass 128 bits.
    pub fn bounds(&self) -> Option<RangeInclusive<i128>> {
        let range = self.data_type.range()?;
        match &self.kind {
            ExprKind::Literal(Value::Exact(value)) => Some(*value..=*value),
            ExprKind::Literal(_) => Some(0..=0),
            _ if self.data_type == DataType::Boolean => Some(range),
            ExprKind::Arithmetic(op, a, b) => arithmetic(*op, a.bounds()?, b.bounds()?),
            ExprKind::Case(branches, otherwise) => {
                let mut values = branches.iter().map(|(_, then)| then.bounds());
                values.try_fold(otherwise.bounds()?, |all, one| Some(hull(all, one?)))
            }
            ExprKind::Cast(operand) => {
                let (low, high) = operand.bounds()?.into_inner();
                let cast = |value| rescale(value, operand.data_type, self.data_type);
                Some(cast(low)?..=cast(high)?)
            }
            ExprKind::Call(function, operands) => function.bounds(operands, self.data_type),
            _ => Some(range),
        }
    }

    /// False if no row can make it overflow, divide by zero, or fail a cast or a call.
    pub fn can_fail(&self) -> bool {
        self.last_step_can_fail() || self.operands().into_iter().any(Self::can_fail)
    }

    /// Whether it can fail although its operands have values.
    fn last_step_can_fail(&self) -> bool {
        match &self.kind {
            ExprKind::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder, _, divisor) => {
                divisor.can_be_zero() || self.can_overflow()
            }
            ExprKind::Arithmetic(..) => self.can_overflow(),
            ExprKind::Cast(operand) if operand.data_type == DataType::Varchar => {
                self.data_type != DataType::Varchar
            }
            ExprKind::Cast(_) | ExprKind::Call(Function::Round(..), _) => self.can_overflow(),
            ExprKind::Call(function, operands) => function.can_fail(operands),
            _ => false,
        }
    }

    fn can_overflow(&self) -> bool {
        self.data_type.range().is_some_and(|range| {
            let within = |bounds: Bounds| hull(bounds, range.clone()) == range;
            !self.bounds().is_some_and(within)
        })
    }

    fn can_be_zero(&self) -> bool {
        match (&self.kind, self.data_type.storage()) {
            (ExprKind::Literal(Value::Null), _) => false,
            (ExprKind::Literal(Value::Float(value)), _) => *value == 0.0,
            (ExprKind::Cast(operand), Storage::Float) => operand.can_be_zero(),
            _ => self.bounds().is_none_or(|bounds| bounds.contains(&0)),
        }
    }
}

fn hull(a: Bounds, b: Bounds) -> Bounds {
    *a.start().min(b.start())..=*a.end().max(b.end())
}

fn arithmetic(op: Arithmetic, a: Bounds, b: Bounds) -> Option<Bounds> {
    let ((a_low, a_high), (b_low, b_high)) = (a.into_inner(), b.into_inner());
    // Each of these is monotonic in each operand, so its extremes lie at the corners.
    let corners = |apply: fn(i128, i128) -> Option<i128>, [b_low, b_high]: [i128; 2]| {
        let corner = |a, b| apply(a, b).map(|value| value..=value);
        let edge = |a| Some(hull(corner(a, b_low)?, corner(a, b_high)?));
        Some(hull(edge(a_low)?, edge(a_high)?))
    };
    match op {
        Arithmetic::Add => corners(i128::checked_add, [b_low, b_high]),
        Arithmetic::Subtract => corners(i128::checked_sub, [b_low, b_high]),
        Arithmetic::Multiply => corners(i128::checked_mul, [b_low, b_high]),
        // No quotient is further from zero than those by one and by minus one.
        Arithmetic::Divide if b_low <= 0 && b_high >= 0 => corners(i128::checked_div, [-1, 1]),
        Arithmetic::Divide => corners(i128::checked_div, [b_low, b_high]),
        Arithmetic::Remainder => {
            let most = (b_low.checked_abs()?.max(b_high.checked_abs()?) - 1).max(0);
            Some(a_low.clamp(-most, 0)..=a_high.clamp(0, most))
        }
    }
}
