//! `'shed.priority'`: the column of each source by which its rows are ranked.

use sqlparser::ast::Ident;
use sqlparser::tokenizer::Span;
use symbiote_model::{Column, Storage, Table};

use crate::bind::same_name;
use crate::error::{QueryError, Result};

#[derive(Clone)]
pub struct Priority {
    /// Each is `column` or `table.column`. A table takes the first that it has.
    names: Vec<String>,
    span: Span,
}

impl Priority {
    pub fn new(Ident { value, span, .. }: &Ident) -> Self {
        Self { names: value.split(',').map(|name| name.trim().into()).collect(), span: *span }
    }

    /// Its place among a table's declared columns.
    pub fn column(&self, table: &Table) -> Option<usize> {
        self.names.iter().find_map(|name| find(name, table))
    }

    /// Refuses a name that none of the sources has, and a column that cannot be ranked.
    pub fn check<'a>(&self, sources: impl Iterator<Item = &'a Table> + Clone) -> Result<()> {
        let is_known = |name: &String| sources.clone().any(|table| find(name, table).is_some());
        if let Some(name) = self.names.iter().find(|name| !is_known(name)) {
            let spelt = |table: &'a Table| {
                let prefix =
                    if name.contains('.') { format!("{}.", table.name) } else { "".into() };
                table.schema.columns().iter().map(move |it| format!("{prefix}{}", it.name))
            };
            let known: Vec<_> = sources.flat_map(spelt).collect();
            let known = known.iter().map(String::as_str);
            return Err(QueryError::unknown(self.span, "column of a source", name, known));
        }
        let mut columns = sources.filter_map(|it| Some(&it.schema.columns()[self.column(it)?]));
        match columns.find(|column| column.data_type.storage() != Storage::Int) {
            None => Ok(()),
            Some(Column { name, data_type }) => {
                Err(QueryError::new(self.span, format!("the priority `{name}` is {data_type}"))
                    .help("use an integer, a BOOLEAN, a time, or a DECIMAL of up to 18 digits"))
            }
        }
    }
}

fn find(name: &str, table: &Table) -> Option<usize> {
    let is_it = |it: &Column| {
        same_name(&it.name, name) || same_name(&format!("{}.{}", table.name, it.name), name)
    };
    table.schema.columns().iter().position(is_it)
}
