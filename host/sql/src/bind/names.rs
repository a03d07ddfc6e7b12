//! The names that a script declares, and which of them a query can see.

use std::iter::successors;

use sqlparser::ast::Ident;
use sqlparser::tokenizer::Span;
use symbiote_model::Column;

use super::module::Module;
use super::table_function::is_built_in;
use super::{Binder, declared_twice, same_name};
use crate::error::{QueryError, Result};
use crate::relation::Relation;

pub enum Meaning<'a> {
    /// A table or a view.
    Rows(Relation),
    /// A function of the embedding program's, with the columns that it returns.
    Block(Vec<Column>),
    Module(Module<'a>),
}

pub type Declared<'a> = (String, Meaning<'a>);

/// Some names, and then those that they hide.
#[derive(Clone, Copy, Default)]
pub struct Visible<'a> {
    names: &'a [Declared<'a>],
    outer: Option<&'a Visible<'a>>,
}

impl<'a> Visible<'a> {
    /// Each name, nearest first, with what could be seen where it was declared.
    pub fn all(self) -> impl Iterator<Item = (&'a Declared<'a>, Self)> {
        successors(Some(self), |it| it.outer.copied()).flat_map(|Self { names, outer }| {
            let before = move |at| Self { names: &names[..at], outer };
            names.iter().enumerate().map(move |(at, declared)| (declared, before(at)))
        })
    }
}

impl<'a> Binder<'a> {
    pub(super) fn visible(&self) -> Visible<'_> {
        Visible { names: &self.declared, outer: Some(&self.outer) }
    }

    /// A binder whose names will hide these.
    pub(super) fn inner(&self) -> Binder<'_> {
        Binder { declared: Vec::new(), outer: self.visible(), ..*self }
    }

    pub(super) fn declare(&mut self, name: &Ident, meaning: Meaning<'a>) -> Result<()> {
        if self.declared.iter().any(|(other, _)| same_name(other, &name.value)) {
            return Err(declared_twice(name));
        }
        if !matches!(meaning, Meaning::Rows(_)) && is_built_in(&name.value) {
            let message = format!("`{}` is a built-in table function", name.value);
            return Err(QueryError::new(name.span, message).help("choose another name"));
        }
        self.declared.push((name.value.clone(), meaning));
        Ok(())
    }

    /// One more use of a table or view.
    pub(super) fn lookup(&self, name: &Ident) -> Result<Relation> {
        let declared = || self.visible().all().map(|(declared, _)| declared);
        let usage = match declared().find(|(known, _)| same_name(known, &name.value)) {
            Some((_, Meaning::Rows(relation))) => return self.use_of(relation, name),
            Some((known, Meaning::Block(_))) => format!("{known}(TABLE t)"),
            Some((_, Meaning::Module(module))) => module.usage(),
            None => {
                let known = declared().map(|(known, _)| known.as_str());
                return Err(QueryError::unknown(name.span, "table", &name.value, known));
            }
        };
        Err(QueryError::new(name.span, format!("`{}` is no table until it is called", name.value))
            .help(format!("write {usage}")))
    }

    fn use_of(&self, relation: &Relation, name: &Ident) -> Result<Relation> {
        let mut relation = relation.copy(self.budget, name.span)?;
        relation.qualify(&name.value);
        if relation.span == Span::empty() {
            relation.span = name.span;
        }
        Ok(relation)
    }
}
