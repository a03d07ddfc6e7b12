//! What an expression can name.

use sqlparser::ast::{Ident, NamedWindowDefinition};
use sqlparser::tokenizer::Span;
use symbiote_model::Expr;

use super::derived::Derived;
use super::{Binder, same_name};
use crate::error::{QueryError, Result};
use crate::limits::Budget;
use crate::relation::{Field, Reach, WINDOW_COLUMNS};

/// Binds expressions over some fields. What is [`Derived`] from other rows counts as a column too.
pub struct Scope<'a> {
    pub fields: &'a [Field],
    pub budget: &'a Budget,
    /// The parameters of the view that is being called. They hide columns of the same names.
    pub arguments: &'a [Field],
    /// The select list, for the clauses that may use its names where no column has them.
    pub aliases: Vec<Field>,
    /// The place being bound, if it takes no aggregate call.
    pub forbids_calls: Option<&'static str>,
    /// The same, for `OVER`.
    pub forbids_over: Option<&'static str>,
    /// What a subquery can name, if the place takes one.
    pub binder: Option<&'a Binder<'a>>,
    /// The `WINDOW` clause.
    pub windows: &'a [NamedWindowDefinition],
    pub derived: Vec<Derived>,
    /// Where each column is named outside a call, in order.
    pub mentions: Vec<(usize, Span)>,
    /// How many expressions enclose the one being bound.
    pub depth: usize,
}

impl<'a> Scope<'a> {
    /// A scope for a place that reads only its own row.
    pub fn new(fields: &'a [Field], place: &'static str, budget: &'a Budget) -> Self {
        Self {
            fields,
            budget,
            arguments: &[],
            aliases: Vec::new(),
            forbids_calls: Some(place),
            forbids_over: Some(place),
            binder: None,
            windows: &[],
            derived: Vec::new(),
            mentions: Vec::new(),
            depth: 0,
        }
    }

    /// The value of a parameter, or else of a column, or else of a name in the select list.
    pub fn column(&mut self, qualifier: Option<&Ident>, name: &Ident) -> Result<Expr> {
        let argument = self.arguments.iter().find(|it| same_name(&it.name, &name.value));
        if let (None, Some(argument)) = (qualifier, argument) {
            return self.budget.copy(&argument.expr, name.span);
        }
        let alias = self.aliases.iter().find(|alias| same_name(&alias.name, &name.value));
        if let (None, Some(alias)) = (qualifier, alias)
            && self.matches(None, name).next().is_none()
        {
            return self.budget.copy(&alias.expr, name.span);
        }
        let column = self.resolve(qualifier, name)?;
        Ok(self.mention(column, name.span))
    }

    /// The value of `table.column`, or of a nested field such as `position.lat`, or of both.
    pub fn path(&mut self, parts: &[Ident]) -> Result<Expr> {
        let dotted = |parts: &[Ident]| {
            let names: Vec<_> = parts.iter().map(|part| part.value.as_str()).collect();
            Ident::with_span(Span::union_iter(parts.iter().map(|it| it.span)), names.join("."))
        };
        let (whole, rest) = (dotted(parts), dotted(&parts[1..]));
        let prefix = format!("{}.", parts[0].value.to_lowercase());
        let is_nested = self.fields.iter().any(|it| it.name.to_lowercase().starts_with(&prefix));
        match is_nested && self.matches(Some(&parts[0]), &rest).next().is_none() {
            true => self.column(None, &whole),
            false => self.column(Some(&parts[0]), &rest),
        }
    }

    pub fn mention(&mut self, column: usize, span: Span) -> Expr {
        self.mentions.push((column, span));
        Expr::column(column, self.fields[column].expr.data_type)
    }

    /// The one field that has this name.
    pub fn resolve(&self, qualifier: Option<&Ident>, name: &Ident) -> Result<usize> {
        qualifier.map(|table| self.check_qualifier(table)).transpose()?;
        let mut found = self.matches(qualifier, name);
        match (found.next(), found.next()) {
            (Some(only), None) => Ok(only),
            (Some(first), Some(second)) => Err(self.ambiguous(name, [first, second])),
            (None, _) => Err(self.unknown(qualifier, name)),
        }
    }

    /// The fields that `*` or `table.*` stands for.
    pub fn star(&self, qualifier: Option<&Ident>) -> Result<Vec<usize>> {
        qualifier.map(|table| self.check_qualifier(table)).transpose()?;
        let listed = |&field: &usize| self.fields[field].reach != Reach::Named;
        Ok(self.visible(qualifier).filter(listed).collect())
    }

    fn visible(&self, qualifier: Option<&Ident>) -> impl Iterator<Item = usize> {
        (0..self.fields.len()).filter(move |&field| match (qualifier, &self.fields[field]) {
            (None, field) => field.reach != Reach::Qualified,
            (Some(table), field) => {
                field.qualifier.as_ref().is_some_and(|own| same_name(own, &table.value))
            }
        })
    }

    fn matches(&self, qualifier: Option<&Ident>, name: &Ident) -> impl Iterator<Item = usize> {
        self.visible(qualifier).filter(|&field| same_name(&self.fields[field].name, &name.value))
    }

    fn check_qualifier(&self, table: &Ident) -> Result<()> {
        if self.visible(Some(table)).next().is_some() {
            return Ok(());
        }
        let mut known: Vec<_> =
            self.fields.iter().filter_map(|field| field.qualifier.as_deref()).collect();
        known.dedup();
        let unnamed = known.is_empty();
        let error = QueryError::unknown(table.span, "table", &table.value, known);
        Err(if unnamed {
            error.help("name the column alone, or give its subquery an alias")
        } else {
            error
        })
    }

    fn ambiguous(&self, name: &Ident, fields: [usize; 2]) -> QueryError {
        let [first, second] = fields.map(|field| self.fields[field].path());
        let help = if same_name(&first, &second) {
            "rename one of the two with AS, where they are selected".into()
        } else {
            format!("write `{first}` or `{second}`")
        };
        QueryError::new(name.span, format!("the column `{}` is ambiguous", name.value)).help(help)
    }

    fn unknown(&self, qualifier: Option<&Ident>, name: &Ident) -> QueryError {
        let known = self.visible(qualifier).map(|field| self.fields[field].name.as_str());
        let error = QueryError::unknown(name.span, "column", &name.value, known);
        if let Some(elsewhere) = self.matches(None, name).next() {
            error.help(format!("did you mean `{}`?", self.fields[elsewhere].path()))
        } else if WINDOW_COLUMNS.iter().any(|column| same_name(column, &name.value)) {
            error.help("it comes from a window: select it FROM TUMBLE(…), HOP(…) or SESSION(…)")
        } else if name.quote_style == Some('"') && qualifier.is_none() {
            error.help(format!("double quotes make a name; for text, write '{}'", name.value))
        } else {
            error
        }
    }
}
