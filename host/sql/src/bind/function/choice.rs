//! Functions that choose among their arguments. Each is a shorthand for `CASE`.

use symbiote_model::{Comparison, Expr, ExprKind};

use super::{Call, Definition};
use crate::bind::mismatch::{case, common_type, compare};
use crate::bind::scope::Scope;
use crate::error::Result;
use crate::typing::{is_null, not, null, predicate};

pub const FUNCTIONS: &[Definition] = &[
    ("COALESCE", "a, …", coalesce),
    ("IFNULL NVL", "a, b", coalesce),
    ("GREATEST", "a, …", |it| extreme(it, Comparison::GreaterOrEqual)),
    ("LEAST", "a, …", |it| extreme(it, Comparison::LessOrEqual)),
    ("IF", "condition, a, b", |it| {
        case(vec![(it.scope.condition(it.arguments[0])?, it.any(1)?)], it.any(2)?)
    }),
    ("NULLIF", "a, b", |it| {
        let a = it.any(0)?;
        let equal = compare(Comparison::Equal, it.scope.again(&a)?, it.any(1)?)?;
        case(vec![(equal, null())], a)
    }),
];

impl Scope<'_> {
    pub fn coalesce(&self, mut values: Vec<Expr>) -> Result<Expr> {
        let last = values.pop().unwrap_or_else(null);
        let branch = |value: Expr| Ok((not(is_null(self.again(&value)?)), value));
        case(values.into_iter().map(branch).collect::<Result<_>>()?, last)
    }
}

fn coalesce(call: &mut Call) -> Result<Expr> {
    let values = call.all()?;
    call.scope.coalesce(values)
}

/// The first value that `beats` all after it. As in Flink, any NULL makes it NULL.
fn extreme(call: &mut Call, beats: Comparison) -> Result<Expr> {
    let mut values = call.all()?;
    let again = |value: &Expr| call.scope.again(value);
    common_type(values.iter(), "the arguments")?;
    let nulls = values.iter().map(|value| again(value).map(is_null));
    let mut branches = vec![(predicate(ExprKind::Or(nulls.collect::<Result<_>>()?)), null())];
    while values.len() > 1 {
        let value = values.remove(0);
        let tests = values.iter().map(|other| compare(beats, again(&value)?, again(other)?));
        branches.push((predicate(ExprKind::And(tests.collect::<Result<_>>()?)), value));
    }
    case(branches, values.pop().unwrap_or_else(null))
}
