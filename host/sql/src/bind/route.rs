//! `CREATE ROUTE`: a view for each condition, of the rows for which it is the first that holds.

use sqlparser::ast::Ident;
use symbiote_model::{Expr, ExprKind};

use super::Binder;
use crate::error::Result;
use crate::relation::Relation;
use crate::simplify::simplify;
use crate::syntax::CreateRoute;
use crate::typing::{is_null, not, predicate};

impl Binder<'_> {
    /// Each view's filter rejects the rows that an earlier one takes, which also hides the errors
    /// of its own condition on those.
    pub(super) fn route<'s>(&self, route: &'s CreateRoute) -> Result<Vec<(&'s Ident, Relation)>> {
        let near = route.branches[0].1.span;
        let mut rest = self.table_argument(&route.input).map_err(|error| error.or_at(near))?;
        let mut views = Vec::new();
        for (condition, name) in &route.branches {
            let condition = self.scope(&rest.fields, "CREATE ROUTE").condition(condition);
            let condition = simplify(condition.map_err(|error| error.or_at(name.span))?);
            let mut view = rest.copy(self.budget, name.span)?;
            rest.restrict(is_not_true(&condition), self.budget)?;
            view.restrict(condition, self.budget)?;
            views.push((name, view));
        }
        views.extend(route.otherwise.as_ref().map(|name| (name, rest)));
        Ok(views)
    }
}

/// `IS NOT TRUE` of a simplified condition, without the `CASE` that the fabric could not run.
fn is_not_true(condition: &Expr) -> Expr {
    let negated = not(condition.clone());
    predicate(match &condition.kind {
        ExprKind::And(all) => ExprKind::Or(all.iter().map(is_not_true).collect()),
        ExprKind::Or(any) => ExprKind::And(any.iter().map(is_not_true).collect()),
        _ => ExprKind::Or([negated].into_iter().chain(null_tests(condition)).collect()),
    })
}

/// Tests of which one holds just when a value is NULL.
fn null_tests(value: &Expr) -> Vec<Expr> {
    match value.kind {
        ExprKind::Compare(..) | ExprKind::Arithmetic(..) | ExprKind::Not(_) | ExprKind::Cast(_) => {
            value.operands().into_iter().flat_map(null_tests).collect()
        }
        ExprKind::IsNull(_) => Vec::new(),
        _ => vec![is_null(value.clone())],
    }
}
