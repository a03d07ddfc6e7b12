//! Reads a comparison of a join's two times, however its terms are arranged.

use std::collections::BTreeMap;

use symbiote_model::{Arithmetic, Comparison, DataType, Expr, ExprKind};

use crate::relation::Join;
use crate::typing::exact_literal;

/// The condition that the right time less the left one compares so with a length.
pub struct Difference {
    /// A field of each input.
    pub time: [usize; 2],
    pub op: Comparison,
    pub bound: i128,
}

impl Difference {
    pub fn of(join: &Join, op: Comparison, a: &Expr, b: &Expr) -> Option<Self> {
        let mut difference = Sum::default();
        difference.add(a, 1)?;
        difference.add(b, -1)?;
        let terms = difference.columns.into_iter().filter(|&(_, factor)| factor != 0);
        let terms: Vec<_> = terms.map(|(column, factor)| (join.locate(column), factor)).collect();
        let (time, op, bound) = match terms[..] {
            [((0, left), -1), ((1, right), 1)] => ([left, right], op, -difference.constant),
            [((0, left), 1), ((1, right), -1)] => {
                ([left, right], op.mirrored(), difference.constant)
            }
            _ => return None,
        };
        Some(Self { time, op, bound })
    }
}

/// A sum of times and intervals: a factor for each column, and nanoseconds.
#[derive(Default)]
struct Sum {
    columns: BTreeMap<usize, i128>,
    constant: i128,
}

impl Sum {
    fn add(&mut self, expr: &Expr, sign: i128) -> Option<()> {
        match &expr.kind {
            _ if !matches!(expr.data_type, DataType::Timestamp | DataType::Interval) => {
                return None;
            }
            ExprKind::Column(column) => *self.columns.entry(*column).or_default() += sign,
            ExprKind::Arithmetic(op @ (Arithmetic::Add | Arithmetic::Subtract), a, b) => {
                self.add(a, sign)?;
                self.add(b, if *op == Arithmetic::Add { sign } else { -sign })?;
            }
            _ => self.constant += sign * exact_literal(expr)?,
        }
        Some(())
    }
}
