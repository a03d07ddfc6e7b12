//! Puts a condition on a filter/map's range tests and truth table.
//!
//! Only "is true" matters to a filter, so `NOT` is pushed down to the comparisons, and what is left
//! of three-valued logic is that a test on NULL is false.

use symbiote_abi::{TESTS, Test, WIDE_TESTS};
use symbiote_model::{Bounds, Comparison, DataType, Expr, ExprKind, Value};

use super::cells::{Cells, INT, LONG, Operand};
use super::slots::{Binding, Columns};
use super::{Encoding, Reason, Shipment, require_exact};

#[derive(Clone, Debug)]
pub enum Formula {
    /// The operand is not NULL, and it is inside the range, or else outside it.
    Range {
        operand: Operand,
        range: Bounds,
        inside: bool,
    },
    Not(Box<Formula>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

/// The formula that holds when a condition has the value `wanted`.
pub fn formula<B: Binding>(
    expr: &Expr,
    wanted: bool,
    cells: &mut Cells,
    columns: &mut Columns<B>,
) -> Result<Formula, Reason> {
    let mut each = |exprs: &[Expr]| -> Result<Vec<_>, Reason> {
        exprs.iter().map(|expr| formula(expr, wanted, cells, columns)).collect()
    };
    Ok(match &expr.kind {
        ExprKind::And(parts) => Formula::joined(each(parts)?, wanted),
        ExprKind::Or(parts) => Formula::joined(each(parts)?, !wanted),
        ExprKind::Not(inner) => formula(inner, !wanted, cells, columns)?,
        ExprKind::Literal(value) => {
            Formula::joined(Vec::new(), *value == Value::Exact(wanted.into()))
        }
        ExprKind::IsNull(inner) => {
            let operand = cells.presence(inner, columns.binding)?;
            let has_value = Formula::Range { operand, range: LONG, inside: true };
            if wanted { Formula::Not(Box::new(has_value)) } else { has_value }
        }
        ExprKind::Compare(comparison, a, b) => {
            let comparison = if wanted { *comparison } else { comparison.negated() };
            match a.kind {
                ExprKind::Literal(_) => compare(comparison.mirrored(), b, a, cells, columns)?,
                _ => compare(comparison, a, b, cells, columns)?,
            }
        }
        _ => {
            let operand = cells.value(expr, columns.binding)?;
            Formula::Range { operand, range: Bounds::new(0, 0), inside: !wanted }
        }
    })
}

fn compare<B: Binding>(
    comparison: Comparison,
    a: &Expr,
    b: &Expr,
    cells: &mut Cells,
    columns: &mut Columns<B>,
) -> Result<Formula, Reason> {
    let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
    let code = |column, encoding| Shipment { column, encoding };
    let (operand, range) = match (&a.kind, &b.kind) {
        (&ExprKind::Column(a), ExprKind::Literal(Value::Text(text))) if is_equality => {
            let operand = columns.binding.bind(code(a, Encoding::LiteralCode))?;
            (operand, Bounds::of(comparison, columns.literals.code(text)))
        }
        (_, &ExprKind::Literal(Value::Exact(value))) => {
            let (a, range) = unscaled(a, Bounds::of(comparison, value));
            (cells.value(a, columns.binding)?, range)
        }
        _ => {
            if a.data_type == DataType::Varchar {
                return Err(
                    "the cores only test a column of text for equality with a literal".into()
                );
            }
            require_exact(a, columns.binding.schema())?;
            (cells.sum(a, b, true, columns.binding)?, Bounds::of(comparison, 0))
        }
    };
    Ok(Formula::Range { operand, range, inside: comparison != Comparison::NotEqual })
}

/// Divides the range where the query multiplies the column, which saves a cell.
fn unscaled(expr: &Expr, range: Bounds) -> (&Expr, Bounds) {
    match &expr.kind {
        ExprKind::Cast(inner) if !expr.can_fail() => match expr.scale_factor() {
            Some(factor) => unscaled(inner, range.divided_by(factor.into())),
            None => (expr, range),
        },
        _ => (expr, range),
    }
}

impl Formula {
    /// All of `parts`, or any. Ranges of one operand merge, so `BETWEEN` takes a single test.
    pub fn joined(parts: Vec<Self>, all: bool) -> Self {
        let mut merged: Vec<Self> = Vec::new();
        let flattened = parts.into_iter().flat_map(|part| match (part, all) {
            (Self::All(parts), true) | (Self::Any(parts), false) => parts,
            (part, _) => vec![part],
        });
        for part in flattened {
            if !merged.iter_mut().any(|earlier| earlier.absorb(&part, all)) {
                merged.push(part);
            }
        }
        match merged.len() {
            1 => merged.swap_remove(0),
            _ if all => Self::All(merged),
            _ => Self::Any(merged),
        }
    }

    fn absorb(&mut self, other: &Self, all: bool) -> bool {
        let (
            Self::Range { operand, range, inside },
            Self::Range { operand: theirs, range: next, inside: is_in },
        ) = (self, other)
        else {
            return false;
        };
        if (*operand, *inside) != (*theirs, *is_in) {
            return false;
        }
        let overlap = range.within(*next);
        if all == *inside {
            *range = overlap;
        } else if overlap.low - 1 <= overlap.high && !range.is_empty() && !next.is_empty() {
            *range = Bounds::new(range.low.min(next.low), range.high.max(next.high));
        } else {
            return false;
        }
        true
    }

    /// The cells whose overflow makes the formula's answer unsound.
    pub fn risks(&self) -> u8 {
        match self {
            Self::Range { operand, .. } => operand.risks,
            Self::Not(inner) => inner.risks(),
            Self::All(parts) | Self::Any(parts) => parts.iter().fold(0, |all, it| all | it.risks()),
        }
    }
}

/// A bit for each combination of test results.
pub type TruthTable = [u128; 2];

#[derive(Clone)]
pub struct Tests {
    tests: Vec<Option<Test>>,
}

impl Tests {
    pub fn new(count: u8) -> Self {
        Self { tests: vec![None; usize::from(count).min(TESTS)] }
    }

    pub fn finish(self) -> [Test; TESTS] {
        std::array::from_fn(|test| self.tests.get(test).copied().flatten().unwrap_or_default())
    }

    /// Places a formula's tests, and gives its truth table.
    pub fn table(&mut self, formula: &Formula) -> Result<TruthTable, Reason> {
        let mut fold = |parts: &[Formula], start: u128, both: fn(u128, u128) -> u128| {
            parts.iter().try_fold([start; 2], |all, part| -> Result<_, Reason> {
                let one = self.table(part)?;
                Ok([both(all[0], one[0]), both(all[1], one[1])])
            })
        };
        match formula {
            Formula::All(parts) => fold(parts, u128::MAX, |a, b| a & b),
            Formula::Any(parts) => fold(parts, 0, |a, b| a | b),
            Formula::Not(inner) => Ok(self.table(inner)?.map(|half| !half)),
            &Formula::Range { operand, range, inside } => {
                let test = self.place(operand, range, inside)?;
                let bit = |results: usize| u128::from(results >> test & 1 == 1) << (results % 128);
                Ok([0..128, 128..256].map(|half| half.map(bit).sum()))
            }
        }
    }

    fn place(&mut self, operand: Operand, range: Bounds, inside: bool) -> Result<usize, Reason> {
        let is_narrow = INT.holds(operand.bounds);
        let whole = if is_narrow { INT } else { LONG };
        let (range, outside) = match range.within(whole) {
            range if range.is_empty() => (whole, inside),
            range => (range, !inside),
        };
        let (low, high) = (range.low as i64, range.high as i64);
        let test = Test { operand: operand.number, outside, if_null: false, low, high };

        let count = self.tests.len();
        let wide = WIDE_TESTS.min(count);
        let places = || (wide..if is_narrow { count } else { wide }).chain(0..wide);
        let find = |wanted| places().find(|&index| self.tests[index] == wanted);
        let index = find(Some(test)).or_else(|| find(None)).ok_or_else(|| {
            format!("the conditions do not fit {count} range tests, {wide} of them of 64 bits")
        })?;
        self.tests[index] = Some(test);
        Ok(index)
    }
}
