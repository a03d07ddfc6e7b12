//! The operators that pair the rows of two inputs. Their conjuncts number the left columns first.

use super::{Call, Comparison, Expr};

/// Gives the left columns, then the right.
#[derive(Clone)]
pub struct Join {
    pub keeps_left: bool,
    pub keeps_right: bool,
    pub pairing: Pairing,
    pub conjuncts: Vec<Expr>,
}

/// What is asked of a pair's times. `times` holds a column of each side.
#[derive(Clone, Copy)]
pub enum Pairing {
    /// Nothing, for one side is held whole.
    Any,
    /// Bounds on the right time less the left. If `strict`, they are themselves left out.
    Within { times: [usize; 2], low: i128, high: i128, strict: bool },
    /// The nearest right row, of those with which the left time compares so.
    AsOf { times: [usize; 2], how: Comparison },
}

/// Asks each left row a question about the right rows that it pairs with.
#[derive(Clone)]
pub struct Subquery {
    pub pairing: Pairing,
    pub conjuncts: Vec<Expr>,
    pub question: Question,
    pub is_negated: bool,
    /// Whether the answer stands in `WHERE`. Otherwise it is a last column.
    pub filters: bool,
}

#[derive(Clone)]
pub enum Question {
    Exists,
    /// Whether a left column is among the values of a right one.
    In([usize; 2]),
    /// A call over the right columns.
    Scalar(Call),
}
