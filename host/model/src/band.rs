//! Finds the conditions of a join that bound the difference of a right column and a left one.
//!
//! The software join indexes its rows by such bands, and the fabric's lanes compare them. A pair
//! outside a band fails one of its conditions without an error, so it may be passed over unseen.

use std::collections::BTreeMap;

use crate::{Arithmetic, Bounds, Comparison, Expr, ExprKind, Storage};

/// Bounds on the difference of two [`Storage::Int`] columns of a pair.
pub struct Band<'a> {
    /// The left column and the right one, as columns of a pair.
    pub columns: [usize; 2],
    /// How much the right one may exceed the left one.
    pub range: Bounds,
    /// The conditions that say so.
    pub conditions: Vec<&'a Expr>,
}

/// The bands, narrowest first, and the conditions that are not part of one.
pub fn find(conditions: &[Expr], left_width: usize) -> (Vec<Band<'_>>, Vec<&Expr>) {
    let (mut bands, mut others) = (Vec::<Band>::new(), Vec::new());
    for condition in conditions {
        let Some((columns, range)) = as_band(condition, left_width) else {
            others.push(condition);
            continue;
        };
        match bands.iter_mut().find(|band| band.columns == columns) {
            Some(band) => {
                band.range = band.range.within(range);
                band.conditions.push(condition);
            }
            None => bands.push(Band { columns, range, conditions: vec![condition] }),
        }
    }
    bands.sort_by_key(|band| band.range.high.saturating_sub(band.range.low));
    (bands, others)
}

fn as_band(condition: &Expr, left_width: usize) -> Option<([usize; 2], Bounds)> {
    let ExprKind::Compare(comparison, a, b) = &condition.kind else { return None };
    if *comparison == Comparison::NotEqual {
        return None;
    }
    let mut difference = Linear::default();
    difference.add(a, 1)?;
    difference.add(b, -1)?;
    let columns: Vec<_> = difference.columns.into_iter().collect();
    let [(left, of_left), (right, factor)] = columns[..] else { return None };
    if left >= left_width || right < left_width || factor == 0 || of_left != -factor {
        return None;
    }
    let comparison = if factor > 0 { *comparison } else { comparison.mirrored() };
    let scaled = Bounds::of(comparison, -difference.constant * factor.signum());
    let range = scaled.divided_by(factor.abs());
    // A band must not hide an error. In `b <= a + 5` it cannot: where the sum overflows, the
    // difference is in range, and so the pair goes on to be checked.
    let shows_errors = || range.holds(Bounds::new(0, 0)) && (is_shifted(a, b) || is_shifted(b, a));
    (!condition.can_fail() || shows_errors()).then_some(([left, right], range))
}

/// Whether one operand is a column plus or minus a constant, and the other a column.
fn is_shifted(shifted: &Expr, plain: &Expr) -> bool {
    let ExprKind::Arithmetic(_, column, shift) = &shifted.kind else { return false };
    column.as_column().and(shift.as_long()).and(plain.as_column()).is_some()
}

/// A constant, plus a multiple of each column.
#[derive(Default)]
struct Linear {
    columns: BTreeMap<usize, i128>,
    constant: i128,
}

impl Linear {
    fn add(&mut self, expr: &Expr, times: i64) -> Option<()> {
        match &expr.kind {
            ExprKind::Column(column) if expr.data_type.storage() == Storage::Int => {
                *self.columns.entry(*column).or_default() += i128::from(times);
            }
            ExprKind::Literal(_) => {
                self.constant += i128::from(expr.as_long()?.checked_mul(times)?)
            }
            ExprKind::Cast(inner) => self.add(inner, expr.scale_factor()?.checked_mul(times)?)?,
            ExprKind::Arithmetic(sign @ (Arithmetic::Add | Arithmetic::Subtract), a, b) => {
                self.add(a, times)?;
                self.add(b, if *sign == Arithmetic::Add { times } else { -times })?;
            }
            _ => return None,
        }
        Some(())
    }
}
