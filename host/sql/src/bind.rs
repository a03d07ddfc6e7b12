//! Syntax trees to relations: resolves names, gives types, and writes views out in full.

mod aggregate;
mod argument;
mod as_of;
mod block;
mod changes;
mod data_type;
mod derived;
mod expr;
mod form;
mod from;
mod function;
mod fusion;
mod group;
mod insert;
mod interval;
mod join;
mod literal;
mod mismatch;
mod module;
mod names;
mod order;
mod over;
mod query;
mod refusal;
mod route;
mod scope;
mod select;
mod settings;
mod subquery;
mod table;
mod table_function;

use std::collections::HashSet;
use std::sync::Arc;

use sqlparser::ast::{Ident, ObjectName, Spanned};
use sqlparser::tokenizer::Span;
use symbiote_model::{Expr, Table};

use crate::error::{QueryError, Result};
use crate::limits::Budget;
use crate::relation::{Field, Relation, Source};
use crate::syntax::{self, CreateTable, Script, Tokens};
use module::Module;
use names::{Declared, Meaning, Visible};
use scope::Scope;
pub use settings::{Policy, Priority, Settings, Shedding};
pub use table::{camera_options, is_field_option};

/// A query of the script, and the table that it writes unless it gives the result.
pub struct Statement {
    pub relation: Relation,
    pub sink: Option<Arc<Table>>,
}

/// The script may name the `known` tables without declaring them. Its own names hide those.
pub fn bind(script: &Script, known: &[Arc<Table>], budget: &Budget) -> Result<Vec<Statement>> {
    let known_names = Binder::of_known(known, &script.tokens, budget)?;
    let mut binder = known_names.inner();
    let (mut tables, mut statements) = (known.to_vec(), Vec::new());
    for statement in &script.statements {
        for (name, meaning) in binder.declarations(statement)? {
            if let (syntax::Statement::Table(_), Meaning::Rows(relation)) = (statement, &meaning)
                && let Source::Scan(table) = &relation.source
            {
                tables.insert(tables.len() - known.len(), table.clone());
            }
            binder.declare(name, meaning)?;
        }
        match statement {
            syntax::Statement::Insert(insert) => statements.push(binder.insert(insert, &tables)?),
            syntax::Statement::Select(query, span) => {
                let mut relation = binder.query(query, *span)?;
                number_repeats(&mut relation.fields);
                statements.push(Statement { relation, sink: None });
            }
            _ => {}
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
    let mut binder = known_names.inner();
    for statement in statements {
        for (name, meaning) in binder.declarations(statement).unwrap_or_default() {
            names.extend(binder.declare(name, meaning).ok().map(|()| name));
        }
    }
    let rows = |(name, (_, meaning))| match meaning {
        Meaning::Rows(relation) => Some((name, relation)),
        _ => None,
    };
    Ok(names.into_iter().zip(binder.declared).filter_map(rows).collect())
}

/// The table that a statement declares. Unlike [`bind`], this asks the file system nothing.
pub fn declared_table(create: &CreateTable, budget: &Budget) -> Result<Option<Arc<Table>>> {
    Ok(match table::bind(create, budget)?.source {
        Source::Scan(table) => Some(table),
        _ => None,
    })
}

/// The name of every option of a table, and of every setting.
pub fn every_option() -> impl Iterator<Item = &'static str> {
    table::every_option().chain(settings::keys())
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
    /// What the script declares, or the `WITH` queries of one query, or the tables of one call.
    declared: Vec<Declared<'a>>,
    /// The names that those hide.
    outer: Visible<'a>,
    /// Inside a view with parameters, the values of those that are no tables.
    arguments: &'a [Field],
    /// How many calls of such views are open.
    calls: usize,
}

impl<'a> Binder<'a> {
    fn of_known(known: &[Arc<Table>], tokens: &'a Tokens, budget: &'a Budget) -> Result<Self> {
        let declared = known.iter().map(|it| Ok((it.name.clone(), Meaning::Rows(scan(it)?))));
        let declared = declared.collect::<Result<_>>()?;
        Ok(Self { tokens, budget, declared, outer: Visible::default(), arguments: &[], calls: 0 })
    }

    /// The names that a statement declares.
    fn declarations<'s>(
        &self,
        statement: &'s syntax::Statement,
    ) -> Result<Vec<(&'s Ident, Meaning<'s>)>> {
        use syntax::Statement::{Function, Insert, Route, Select, Set, View};
        let only = match statement {
            syntax::Statement::Table(it) => {
                (&it.name, Meaning::Rows(table::bind(it, self.budget)?))
            }
            syntax::Statement::Module(it) => (&it.name, Meaning::Module(Module::new(it)?)),
            View(view) => (&view.name, Meaning::Rows(self.view(view)?)),
            Function(it) => {
                (&it.name, Meaning::Block(data_type::columns(&it.results, it.name.span)?))
            }
            Route(route) => {
                let views = self.route(route)?.into_iter();
                return Ok(views.map(|(name, rows)| (name, Meaning::Rows(rows))).collect());
            }
            Set(..) | Insert(_) | Select(..) => return Ok(Vec::new()),
        };
        Ok(vec![only])
    }

    fn view(&self, view: &syntax::NamedQuery) -> Result<Relation> {
        let mut relation = self.query(&view.query, view.name.span)?;
        rename(&mut relation, &view.name, view.columns.iter()).map(|()| relation)
    }

    /// A scope for a place that reads only its own row, and the arguments.
    fn scope<'s>(&'s self, fields: &'s [Field], place: &'static str) -> Scope<'s> {
        Scope { arguments: self.arguments, ..Scope::new(fields, place, self.budget) }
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
