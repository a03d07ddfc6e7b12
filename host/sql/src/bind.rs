//! Syntax trees to relations: resolves names, gives types, and writes views out in full.

mod aggregate;
mod as_of;
mod data_type;
mod derived;
mod expr;
mod form;
mod from;
mod function;
mod group;
mod insert;
mod interval;
mod join;
mod literal;
mod mismatch;
mod order;
mod over;
mod query;
mod refusal;
mod scope;
mod select;
mod subquery;
mod table;
mod table_function;

use std::collections::HashSet;
use std::iter::successors;
use std::sync::Arc;

use sqlparser::ast::{Ident, ObjectName, Spanned};
use sqlparser::tokenizer::Span;
use symbiote_model::{Expr, Table};

use crate::error::{QueryError, Result};
use crate::limits::Budget;
use crate::relation::{Field, Relation, Source};
use crate::syntax::{self, CreateTable, Script, Tokens};
pub use table::{camera_options, every_option, is_field_option};

/// A query of the script, and the table that it writes unless it gives the result.
pub struct Statement {
    pub relation: Relation,
    pub sink: Option<Arc<Table>>,
}

/// The script may name the `known` tables without declaring them. Its own names hide those.
pub fn bind(script: &Script, known: &[Arc<Table>], budget: &Budget) -> Result<Vec<Statement>> {
    let tokens = &script.tokens;
    let known_names = Binder::of_known(known, tokens, budget)?;
    let mut binder = Binder { tokens, budget, declared: Vec::new(), outer: Some(&known_names) };
    let (mut tables, mut statements) = (known.to_vec(), Vec::new());
    for statement in &script.statements {
        match statement {
            syntax::Statement::Table(create) => {
                let relation = table::bind(create, budget)?;
                if let Source::Scan(table) = &relation.source {
                    tables.insert(tables.len() - known.len(), table.clone());
                }
                binder.declare(&create.name, relation)?;
            }
            syntax::Statement::View(view) => binder.declare(&view.name, binder.view(view)?)?,
            syntax::Statement::Insert(insert) => statements.push(binder.insert(insert, &tables)?),
            syntax::Statement::Select(query, span) => {
                let mut relation = binder.query(query, *span)?;
                number_repeats(&mut relation.fields);
                statements.push(Statement { relation, sink: None });
            }
        }
    }
    insert::check_script(&statements)?;
    Ok(statements)
}

/// Each table and view of a script that can be bound. Any other statement is passed over.
pub fn sound_declarations<'s>(
    Script { statements, tokens }: &'s Script,
    known: &[Arc<Table>],
    budget: &Budget,
) -> Result<Vec<(&'s Ident, Relation)>> {
    let (known_names, mut names) = (Binder::of_known(known, tokens, budget)?, Vec::new());
    let mut binder = Binder { tokens, budget, declared: Vec::new(), outer: Some(&known_names) };
    for statement in statements {
        let (name, relation) = match statement {
            syntax::Statement::Table(create) => (&create.name, table::bind(create, budget)),
            syntax::Statement::View(view) => (&view.name, binder.view(view)),
            _ => continue,
        };
        names.extend(relation.and_then(|it| binder.declare(name, it)).ok().map(|()| name));
    }
    Ok(names.into_iter().zip(binder.declared.into_iter().map(|(_, it)| it)).collect())
}

/// The table that a statement declares. Unlike [`bind`], this asks the file system nothing.
pub fn declared_table(create: &CreateTable, budget: &Budget) -> Result<Option<Arc<Table>>> {
    Ok(match table::bind(create, budget)?.source {
        Source::Scan(table) => Some(table),
        _ => None,
    })
}

/// A table that has no place in the script.
fn scan(table: &Arc<Table>) -> Result<Relation> {
    let columns = table.schema.columns().iter().enumerate();
    let fields = columns.map(|(at, it)| Field::new(&it.name, Expr::column(at, it.data_type)));
    Relation::new(Source::Scan(table.clone()), fields.collect(), Span::empty())
}

pub(crate) struct Binder<'a> {
    tokens: &'a Tokens,
    budget: &'a Budget,
    /// The script's tables and views, or the `WITH` queries of one query.
    declared: Vec<(String, Relation)>,
    /// The names that those hide.
    outer: Option<&'a Binder<'a>>,
}

impl<'a> Binder<'a> {
    fn of_known(known: &[Arc<Table>], tokens: &'a Tokens, budget: &'a Budget) -> Result<Self> {
        let declared = known.iter().map(|table| Ok((table.name.clone(), scan(table)?)));
        Ok(Self { tokens, budget, declared: declared.collect::<Result<_>>()?, outer: None })
    }

    fn view(&self, view: &syntax::NamedQuery) -> Result<Relation> {
        let mut relation = self.query(&view.query, view.name.span)?;
        rename(&mut relation, &view.name, view.columns.iter()).map(|()| relation)
    }

    fn declare(&mut self, name: &Ident, relation: Relation) -> Result<()> {
        if self.declared.iter().any(|(other, _)| same_name(other, &name.value)) {
            return Err(declared_twice(name));
        }
        self.declared.push((name.value.clone(), relation));
        Ok(())
    }

    /// One more use of a table or view.
    fn lookup(&self, name: &Ident) -> Result<Relation> {
        let declared = || successors(Some(self), |it| it.outer).flat_map(|it| &it.declared);
        let Some((_, relation)) = declared().find(|(known, _)| same_name(known, &name.value))
        else {
            let known = declared().map(|(known, _)| known.as_str());
            return Err(QueryError::unknown(name.span, "table", &name.value, known));
        };
        let mut relation = relation.copy(self.budget, name.span)?;
        relation.qualify(&name.value);
        if relation.span == Span::empty() {
            relation.span = name.span;
        }
        Ok(relation)
    }
}

/// Names match in any letter case, quoted or not.
pub fn same_name(a: &str, b: &str) -> bool {
    let lower = char::to_lowercase;
    a.eq_ignore_ascii_case(b)
        || !a.is_ascii() && a.chars().flat_map(lower).eq(b.chars().flat_map(lower))
}

fn declared_twice(name: &Ident) -> QueryError {
    QueryError::new(name.span, format!("`{}` is declared twice", name.value))
        .help("rename one of them; names match in any letter case")
}

/// A name that has no catalog or database in front of it.
fn simple_name(name: &ObjectName) -> Result<&Ident> {
    let only = name.0.first().filter(|_| name.0.len() == 1);
    only.and_then(|part| part.as_ident()).ok_or_else(|| {
        let what = format!("the dotted name `{name}`");
        QueryError::unsupported(name.span(), what, "write its last part alone")
    })
}

/// Gives a relation the column names that follow its own `name`, if any do.
fn rename<'a>(
    relation: &mut Relation,
    name: &Ident,
    columns: impl ExactSizeIterator<Item = &'a Ident>,
) -> Result<()> {
    let fields: Vec<_> = relation.fields.iter_mut().filter(|field| field.in_star()).collect();
    let (width, names) = (fields.len(), columns.len());
    if names != 0 && names != width {
        let message = format!(
            "wrong number of column names for `{}`: expected {width}, found {names}",
            name.value
        );
        return Err(QueryError::new(name.span, message).help("give one name for each column"));
    }
    for (field, column) in fields.into_iter().zip(columns) {
        field.name = column.value.clone();
    }
    Ok(())
}

/// Makes the result's names distinct, as JSON needs and as Flink does: `id`, `id0`, `id1`.
fn number_repeats(fields: &mut [Field]) {
    let mut taken: HashSet<String> = fields.iter().map(|field| field.name.clone()).collect();
    let mut seen = HashSet::new();
    for field in fields {
        if !seen.insert(field.name.clone()) {
            let mut names = (0..).map(|number| format!("{}{number}", field.name));
            field.name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
        }
    }
}
