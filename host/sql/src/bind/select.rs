//! One `SELECT`: its clauses, in the order in which they take effect.

mod list;

use sqlparser::ast::{Distinct, Select};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Span;
use symbiote_model::Expr;

use super::derived::{Derived, Stage};
use super::group::{Grouping, distinct};
use super::order::{Ordering, Sorted};
use super::scope::Scope;
use super::subquery::Correlation;
use super::{Binder, refusal};
use crate::error::{QueryError, Result};
use crate::relation::{Field, Relation};
pub use list::{Item, name_of};

/// What follows `WHERE`, over the fields of `FROM` and the derived values.
struct Clauses {
    items: Vec<Item>,
    keys: Vec<Field>,
    having: Option<Item>,
    qualify: Option<Item>,
    order: Vec<Sorted>,
    derived: Vec<Derived>,
}

impl Binder<'_> {
    pub(super) fn select(
        &self,
        select: &Select,
        ordering: &Ordering,
        mut correlation: Option<&mut Correlation>,
    ) -> Result<Relation> {
        refusal::check_select(select, self.tokens)?;
        let start = select.select_token.0.span;
        let mut from = self.from(&select.from, start)?;
        if let Some(condition) = &select.selection {
            from = self.restrict(from, condition, correlation.as_deref_mut())?;
        }
        let mut clauses = self.clauses(select, ordering, &from.fields)?;
        if let Some(correlation) = correlation {
            clauses.correlate(correlation, &from, ordering.is_limited(), start)?;
        }
        let stage = Stage::new(from, &clauses.derived, self.budget);
        let stage = match stage.join_subqueries(&clauses.derived, false)? {
            rows if !clauses.is_grouped() => rows,
            rows if clauses.keys.is_empty() => clauses.group(rows, start)?,
            rows => clauses.group(rows, self.tokens.find(Keyword::GROUP, start))?,
        };
        let mut stage = stage.join_subqueries(&clauses.derived, true)?;
        clauses.having.iter().try_for_each(|it| stage.restrict(&it.field.expr))?;
        let mut stage = stage.add_overs(&clauses.derived)?;
        clauses.qualify.iter().try_for_each(|it| stage.restrict(&it.field.expr))?;
        let is_distinct = select.distinct == Some(Distinct::Distinct);
        clauses.finish(stage, is_distinct.then_some(start), ordering)
    }

    fn clauses(&self, select: &Select, ordering: &Ordering, from: &[Field]) -> Result<Clauses> {
        let mut scope = Scope {
            forbids_calls: None,
            forbids_over: None,
            binder: Some(self),
            windows: &select.named_window,
            ..self.scope(from, "SELECT")
        };
        let items = scope.items(&select.projection, select.select_token.0.span)?;
        scope.aliases = items.iter().map(|item| item.field.clone()).collect();
        let qualify = select.qualify.as_ref().map(|it| scope.test(it)).transpose()?;
        let order = ordering.bind(&mut scope)?;
        scope.forbids_over = Some("HAVING");
        let having = select.having.as_ref().map(|it| scope.test(it)).transpose()?;
        if let Some(having) = &having
            && scope.reads(&having.field.expr, |it| matches!(it, Derived::Over(_)))
        {
            let error = QueryError::new(having.span, "HAVING comes before OVER is computed");
            return Err(error.help("move this condition to QUALIFY"));
        }
        let keys = scope.keys(&select.group_by)?;
        Ok(Clauses { items, keys, having, qualify, order, derived: scope.derived })
    }
}

impl Clauses {
    fn is_grouped(&self) -> bool {
        let has_calls = self.derived.iter().any(|it| matches!(it, Derived::Aggregate(_)));
        has_calls || !self.keys.is_empty() || self.having.is_some()
    }

    /// Puts in front what the query around this one compares with its own row, and groups by it.
    fn correlate(
        &mut self,
        correlation: &mut Correlation,
        from: &Relation,
        is_limited: bool,
        span: Span,
    ) -> Result<()> {
        let is_single = self.is_grouped() && self.keys.is_empty();
        if is_single && self.having.is_none() && !is_limited {
            correlation.single_row(&self.items[0].field.expr, &self.derived);
        }
        if !correlation.reads_outer() {
            return Ok(());
        }
        let has_over = self.derived.iter().any(|it| matches!(it, Derived::Over(_)));
        let is_separable = correlation.is_by_equality() && (!is_single || correlation.is_single());
        if is_limited || has_over || self.is_grouped() && !is_separable {
            let what = "this kind of subquery that reads the row around it";
            let instead = "it may aggregate if matched by equalities; otherwise write a join";
            return Err(QueryError::unsupported(span, what, instead));
        }
        let fields = correlation.inner.iter().map(|it| Field::new(from.describe(it), it.clone()));
        if self.is_grouped() {
            self.keys.extend(fields.clone());
        }
        self.items.splice(0..0, fields.map(|field| Item { field, span, mentions: Vec::new() }));
        Ok(())
    }

    /// Groups the rows, and rewrites all that follows over the groups.
    fn group<'a>(&mut self, rows: Stage<'a>, span: Span) -> Result<Stage<'a>> {
        // A call takes its alias, so that no map has to follow only to rename it.
        for Item { field, .. } in self.items.iter().rev() {
            let index = field.expr.as_column().and_then(super::derived::stands_for);
            if let Some(Derived::Aggregate(call)) = index.map(|index| &mut self.derived[index]) {
                call.result.name.clone_from(&field.name);
            }
        }
        let grouping = Grouping { keys: &self.keys, derived: &self.derived, span };
        let (stage, regrouping) = grouping.apply(rows)?;
        for item in self.items.iter_mut().chain(&mut self.having).chain(&mut self.qualify) {
            regrouping.rewrite(&mut item.field.expr, &item.mentions, item.span)?;
        }
        let order = self.order.iter_mut().map(|key| &mut key.value);
        let operands = self.derived.iter_mut().flat_map(Derived::operands_after_grouping);
        order.chain(operands).try_for_each(|expr| regrouping.rewrite(expr, &[], span))?;
        Ok(stage)
    }

    /// Computes the select list, drops repeats if there is a `DISTINCT`, and sorts.
    fn finish(self, stage: Stage, dedupes: Option<Span>, ordering: &Ordering) -> Result<Relation> {
        let inline = |expr: &Expr| stage.relation.inline(stage.resolve(expr), stage.budget);
        let item = |Item { field, .. }| Ok(Field { expr: inline(&field.expr)?, ..field });
        let items = self.items.into_iter().map(item).collect::<Result<Vec<_>>>()?;
        let order = self.order.iter().map(|key| {
            Ok(Field::new(stage.relation.describe(&stage.resolve(&key.value)), inline(&key.value)?))
        });
        let (order, width) = (order.collect::<Result<Vec<_>>>()?, items.len());
        let mut result = Relation { fields: items, ..stage.relation };
        let keys = self.order.iter().zip(order).map(|(key, field)| key.of(result.provide(field)));
        let keys = keys.collect();
        if let Some(span) = dedupes {
            if result.fields.len() > width {
                let message = "with DISTINCT, ORDER BY takes only what is selected";
                return Err(QueryError::new(ordering.span, message).help("select this key too"));
            }
            result = distinct(result, span, stage.budget)?;
        }
        ordering.apply(result, keys, width)
    }
}
