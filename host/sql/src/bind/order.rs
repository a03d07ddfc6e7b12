//! `ORDER BY` and `LIMIT`.

use sqlparser::ast::{
    self, LimitClause, OrderByExpr, OrderByKind, OrderByOptions, OrderBySort, Query, Spanned,
};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Span;
use symbiote_model::plan::SortKey;
use symbiote_model::{DataType, Expr, Location, Table};

use super::scope::Scope;
use super::{Binder, same_name};
use crate::error::{QueryError, Result};
use crate::relation::{Field, Order, Relation, Source, check_width, pass_through};

/// The clauses that follow a query's body.
pub struct Ordering<'a> {
    keys: Option<&'a OrderByKind>,
    limit: Option<(u64, u64)>,
    pub span: Span,
}

/// A value to sort by. NULL is last in either direction, unless the query says otherwise.
#[derive(Clone, PartialEq)]
pub struct Sorted {
    pub value: Expr,
    is_descending: bool,
    nulls_first: bool,
}

impl Sorted {
    pub fn new(value: Expr, sql: &OrderByExpr) -> Result<Self> {
        if matches!(sql.options.sort, Some(OrderBySort::Using(_))) {
            return Err(QueryError::unsupported(sql.expr.span(), "USING", "write ASC or DESC"));
        }
        Ok(Self::with(value, &sql.options))
    }

    fn with(value: Expr, options: &OrderByOptions) -> Self {
        let nulls_first = options.nulls_first == Some(true);
        Self { value, is_descending: is_descending(options), nulls_first }
    }

    /// The key, once a field holds its value.
    pub fn of(&self, column: usize) -> SortKey {
        SortKey { column, is_descending: self.is_descending, nulls_first: self.nulls_first }
    }
}

pub fn is_descending(options: &OrderByOptions) -> bool {
    options.sort == Some(OrderBySort::Desc)
}

impl Default for Ordering<'_> {
    fn default() -> Self {
        Self { keys: None, limit: None, span: Span::empty() }
    }
}

impl<'a> Ordering<'a> {
    /// Those of a query that starts at `start`.
    pub fn new(query: &'a Query, binder: &Binder, start: Span) -> Result<Self> {
        let (skip, take) = match &query.limit_clause {
            Some(LimitClause::LimitOffset { limit, offset, .. }) => {
                (offset.as_ref().map(|offset| &offset.value), limit.as_ref())
            }
            Some(LimitClause::OffsetCommaLimit { offset, limit }) => (Some(offset), Some(limit)),
            None => (None, None),
        };
        let rows = |sql: Option<&ast::Expr>| sql.map(|sql| row_count(sql, binder)).transpose();
        let take = match &query.fetch {
            Some(fetch) => rows(fetch.quantity.as_ref())?.or(Some(1)),
            None => rows(take)?,
        };
        let limit = match (rows(skip)?, take) {
            (None, None) => None,
            (skip, take) => Some((skip.unwrap_or(0), take.unwrap_or(u64::MAX))),
        };
        let keys = query.order_by.as_ref().map(|order| &order.kind);
        let span = keys.map_or(start, |_| binder.tokens.find(Keyword::ORDER, start));
        Ok(Self { keys, limit, span })
    }

    pub fn is_limited(&self) -> bool {
        self.limit.is_some()
    }

    /// The keys. A name or a position means a column of the result before any other.
    pub fn bind(&self, scope: &mut Scope) -> Result<Vec<Sorted>> {
        let keys = match self.keys {
            None => return Ok(Vec::new()),
            Some(OrderByKind::Expressions(keys)) => keys,
            Some(OrderByKind::All(options)) => {
                let key = |it: &Field| Ok(Sorted::with(scope.again(&it.expr)?, options));
                return scope.aliases.iter().map(key).collect();
            }
        };
        check_width(keys.len(), self.span)?;
        let key = |key: &OrderByExpr| {
            let mut results = scope.aliases.iter();
            let value = match &key.expr {
                ast::Expr::Identifier(name) => results.find(|it| same_name(&it.name, &name.value)),
                _ => None,
            };
            let value = match value {
                Some(field) => scope.again(&field.expr)?,
                None => scope.key(&key.expr)?.expr,
            };
            Sorted::new(value, key)
        };
        keys.iter().map(key).collect()
    }

    /// Orders a relation by its own columns.
    pub fn of_result(&self, mut relation: Relation, binder: &Binder) -> Result<Relation> {
        let (width, budget) = (relation.fields.len(), binder.budget);
        let mut scope = binder.scope(&relation.fields, "ORDER BY");
        scope.aliases = pass_through(&relation.fields);
        let keys = self.bind(&mut scope)?;
        let keys = keys.iter().map(|key| Ok(key.of(relation.compute(&key.value, budget)?)));
        let keys = keys.collect::<Result<_>>()?;
        self.apply(relation, keys, width)
    }

    /// Orders a relation, and keeps its first `width` fields.
    pub fn apply(&self, mut input: Relation, keys: Vec<SortKey>, width: usize) -> Result<Relation> {
        if keys.is_empty() && self.limit.is_none() {
            return Ok(input);
        }
        let fields = pass_through(&input.fields[..width]);
        if let (Some(&time), true) = (input.source.event_times().first(), keys.is_empty()) {
            let time = Expr::column(time, DataType::Timestamp);
            input.provide(Field::new("#time", time));
        }
        let order = Order { input, keys, limit: self.limit };
        let waits_for_end = !order.keys.is_empty() && order.time().is_none();
        if let Some(table) = order.input.endless_table().filter(|_| waits_for_end) {
            let instead = "order by an event time first, or rank the rows of each window";
            return Err(never_ends(self.span, "ORDER BY", table, instead));
        }
        Relation::new(Source::Order(order.into()), fields, self.span)
    }
}

fn row_count(sql: &ast::Expr, binder: &Binder) -> Result<u64> {
    let rows = binder.scope(&[], "LIMIT").integer(sql)?;
    rows.and_then(|rows| u64::try_from(rows).ok()).ok_or_else(|| {
        QueryError::new(sql.span(), "expected a number of rows")
            .help("write a whole number that is not negative")
    })
}

/// The refusal of something that waits for the end of a table which has none.
pub fn never_ends(span: Span, what: &str, table: &Table, instead: &str) -> QueryError {
    let (why, cure) = match table.location {
        Location::Video(_) => ("is a camera", "only a video file has an end"),
        Location::Stdin => ("is a stream", "if it does end, remove its WATERMARK"),
        Location::File(_) => ("is followed", "to read it once, remove 'follow'"),
        Location::Generator(_) => ("is a generator", "give it a 'number-of-rows' to make it end"),
        Location::Stream(_)
        | Location::Topic(_)
        | Location::Link(_)
        | Location::Rust
        | Location::Violations => ("is a stream", "only a file has an end"),
    };
    let message = format!("{what} would wait for the end of `{}`, which {why}", table.name);
    QueryError::new(span, message).help(format!("{instead}; {cure}"))
}
