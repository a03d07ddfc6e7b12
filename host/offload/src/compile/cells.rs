//! Puts arithmetic on a filter/map's cells.
//!
//! A cell that overflows ejects its row, and the host then runs the real expression. So the cells
//! may overflow where SQL would not, but never the other way round.

use symbiote_abi::{CELLS, CELLS_A_LAYER, Cell, FIRST_CELL};
use symbiote_model::{Arithmetic, Bounds, Expr, ExprKind, Schema, Storage};

use super::slots::Binding;
use super::{Encoding, Reason, Shipment, require_exact};

pub const INT: Bounds = Bounds::new(i32::MIN as i128, i32::MAX as i128);
pub const LONG: Bounds = Bounds::new(i64::MIN as i128, i64::MAX as i128);

/// A slot or a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub number: u8,
    pub bounds: Bounds,
    /// A bit for each cell that it depends on, and that can overflow.
    pub risks: u8,
}

impl Operand {
    pub fn slot(slot: usize, bounds: Bounds) -> Self {
        Self { number: slot as u8, bounds, risks: 0 }
    }

    /// The first cell that can read it.
    fn first_reader(self) -> usize {
        let after = |cell: u8| (usize::from(cell) / CELLS_A_LAYER + 1) * CELLS_A_LAYER;
        self.number.checked_sub(FIRST_CELL).map_or(0, after)
    }
}

#[derive(Clone, Copy)]
enum Term {
    Constant(i64),
    Operand(Operand),
}

impl Term {
    fn bounds(self) -> Bounds {
        match self {
            Self::Constant(value) => Bounds::new(value.into(), value.into()),
            Self::Operand(operand) => operand.bounds,
        }
    }

    fn operand(self) -> Option<Operand> {
        match self {
            Self::Constant(_) => None,
            Self::Operand(operand) => Some(operand),
        }
    }
}

/// `a × b`, or `a` alone.
type Product = (Operand, Option<Term>);

#[derive(Clone)]
pub struct Cells {
    cells: Vec<Option<Cell>>,
}

impl Cells {
    pub fn new(count: u8) -> Self {
        Self { cells: vec![None; usize::from(count).min(CELLS)] }
    }

    pub fn finish(self) -> [Cell; CELLS] {
        std::array::from_fn(|cell| self.cells.get(cell).copied().flatten().unwrap_or_default())
    }

    /// The operand that holds an expression's value.
    pub fn value(&mut self, expr: &Expr, binding: &mut impl Binding) -> Result<Operand, Reason> {
        if let Some(operand) = binding.bind_computed(expr) {
            return operand;
        }
        require_supported(expr, binding.schema())?;
        match &expr.kind {
            ExprKind::Column(column) => {
                binding.bind(Shipment { column: *column, encoding: Encoding::Exact })
            }
            ExprKind::Cast(inner) if expr.scale_factor() == Some(1) => self.value(inner, binding),
            ExprKind::Arithmetic(Arithmetic::Add, a, b) => self.sum(a, b, false, binding),
            ExprKind::Arithmetic(Arithmetic::Subtract, a, b) => self.sum(a, b, true, binding),
            _ => {
                let product = self.product(expr, binding)?;
                self.place(product, false, Term::Constant(0), false)
            }
        }
    }

    /// An operand that is NULL where an expression is. A column of any type has one.
    pub fn presence(&mut self, expr: &Expr, binding: &mut impl Binding) -> Result<Operand, Reason> {
        match expr.as_column() {
            Some(column) if expr.data_type.storage() != Storage::Int => {
                binding.bind(Shipment { column, encoding: Encoding::Presence })
            }
            _ => self.value(expr, binding),
        }
    }

    /// `a + b` or `a - b`, with a product on either side folded into the same cell.
    pub fn sum(
        &mut self,
        a: &Expr,
        b: &Expr,
        subtracts: bool,
        binding: &mut impl Binding,
    ) -> Result<Operand, Reason> {
        let swaps = a.as_long().is_some() || (factors(a).is_none() && factors(b).is_some());
        let (main, other) = if swaps { (b, a) } else { (a, b) };
        // A NULL term silences its cell, and must not silence an overflow of the product.
        let product = if main.can_fail() && other.as_long().is_none() {
            (self.value(main, binding)?, None)
        } else {
            self.product(main, binding)?
        };
        let term = self.term(other, binding)?;
        self.place(product, subtracts && swaps, term, subtracts && !swaps)
    }

    fn product(&mut self, expr: &Expr, binding: &mut impl Binding) -> Result<Product, Reason> {
        if let Some(operand) = binding.bind_computed(expr) {
            return Ok((operand?, None));
        }
        require_supported(expr, binding.schema())?;
        let (a, b) = match factors(expr) {
            None => return Ok((self.value(expr, binding)?, None)),
            Some((a, Factor::Constant(b))) => (a, Term::Constant(b)),
            Some((a, Factor::Expr(b))) => (a, Term::Operand(self.value(b, binding)?)),
        };
        if b.operand().is_none() && !INT.holds(b.bounds()) {
            return Err(format!(
                "a factor of `{}` needs over 32 bits",
                expr.display(binding.schema())
            ));
        }
        Ok((self.value(a, binding)?, Some(b)))
    }

    fn term(&mut self, expr: &Expr, binding: &mut impl Binding) -> Result<Term, Reason> {
        match expr.as_long() {
            Some(value) => Ok(Term::Constant(value)),
            None => self.value(expr, binding).map(Term::Operand),
        }
    }

    fn place(
        &mut self,
        (a, b): Product,
        negates_product: bool,
        c: Term,
        negates_c: bool,
    ) -> Result<Operand, Reason> {
        let number = |term: Option<Term>| term.and_then(Term::operand).map_or(0, |it| it.number);
        let fixed = |term| if let Some(Term::Constant(value)) = term { Some(value) } else { None };
        let cell = Cell {
            a: a.number,
            b: number(b),
            c: number(Some(c)),
            multiplies: b.is_some(),
            b_is_constant: fixed(b).is_some(),
            c_is_constant: fixed(Some(c)).is_some(),
            negates_product,
            negates_c,
            b_constant: fixed(b).unwrap_or(0) as i32,
            c_constant: fixed(Some(c)).unwrap_or(0),
        };
        let inputs = || [Some(a), b.and_then(Term::operand), c.operand()].into_iter().flatten();
        let index = self.find_room(cell, inputs().map(Operand::first_reader).max().unwrap_or(0))?;

        let factors_fit = b.is_none_or(|b| INT.holds(a.bounds) && INT.holds(b.bounds()));
        let product = b.map_or(a.bounds, |b| a.bounds.within(INT).times(b.bounds().within(INT)));
        let (x, y) = (product.negated_if(negates_product), c.bounds().negated_if(negates_c));
        let bounds = Bounds::new(x.low + y.low, x.high + y.high);
        let own_risk = u8::from(!factors_fit || !LONG.holds(bounds)) << index;
        let risks = inputs().fold(own_risk, |risks, input| risks | input.risks);
        Ok(Operand { number: FIRST_CELL + index as u8, bounds: bounds.within(LONG), risks })
    }

    fn find_room(&mut self, cell: Cell, first: usize) -> Result<usize, Reason> {
        let count = self.cells.len();
        let find = |wanted| (first..count).find(|&index| self.cells[index] == wanted);
        let index = find(Some(cell)).or_else(|| find(None)).ok_or_else(|| {
            format!("the arithmetic does not fit {count} cells, in layers of {CELLS_A_LAYER}")
        })?;
        self.cells[index] = Some(cell);
        Ok(index)
    }
}

enum Factor<'a> {
    Constant(i64),
    Expr(&'a Expr),
}

fn factors(expr: &Expr) -> Option<(&Expr, Factor<'_>)> {
    match &expr.kind {
        ExprKind::Arithmetic(Arithmetic::Multiply, a, b) => {
            Some(match (a.as_long(), b.as_long()) {
                (_, Some(b)) => (a, Factor::Constant(b)),
                (Some(a), _) => (b, Factor::Constant(a)),
                _ => (a, Factor::Expr(b)),
            })
        }
        ExprKind::Cast(inner) => {
            let factor = expr.scale_factor().filter(|&factor| factor > 1)?;
            Some((inner, Factor::Constant(factor)))
        }
        _ => None,
    }
}

/// Refuses an expression whose last step no cell can take.
fn require_supported(expr: &Expr, schema: &Schema) -> Result<(), Reason> {
    if matches!(expr.kind, ExprKind::Literal(_)) {
        return Err(format!("the cores do not give a constant: `{}`", expr.display(schema)));
    }
    require_exact(expr, schema)?;
    let range = expr.data_type.range().map_or(LONG, |it| Bounds::new(*it.start(), *it.end()));
    let fits =
        |it: std::ops::RangeInclusive<i128>| range.holds(Bounds::new(*it.start(), *it.end()));
    let why = match &expr.kind {
        ExprKind::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder, ..) => "never divide",
        ExprKind::Case(..) => "have no CASE, which ABS, COALESCE and FILTER also need",
        ExprKind::Call(..) => "have no text, maths or time functions",
        ExprKind::Cast(_) if expr.scale_factor().is_none() => "only cast to a larger scale",
        ExprKind::Arithmetic(..) | ExprKind::Cast(_) => {
            if range.holds(LONG) || expr.bounds().is_some_and(fits) {
                return Ok(());
            }
            "detect overflow only at 64 bits"
        }
        ExprKind::Column(_) => return Ok(()),
        _ => "do not give a condition as a value",
    };
    Err(format!("the cores {why}: `{}`", expr.display(schema)))
}
