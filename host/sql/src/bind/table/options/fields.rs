//! The options that say something of one column, as `'fields.speed.max'` does.

use sqlparser::ast::Ident;

use super::Options;
use crate::bind::same_name;
use crate::error::{QueryError, Result};

const PREFIX: &str = "fields.";

/// The column that such an option names, and what it says of it.
pub fn split(key: &str) -> Option<(&str, &str)> {
    let (prefix, rest) = key.split_at_checked(PREFIX.len())?;
    rest.rsplit_once('.').filter(|_| same_name(prefix, PREFIX))
}

/// The name of one such option.
pub fn key(column: &str, property: &str) -> String {
    format!("{PREFIX}{column}.{property}")
}

impl Options<'_> {
    /// The number of the declared column that an option's key or value names.
    pub(super) fn column(&self, name: &str, within: &Ident) -> Result<usize> {
        let names = || self.create.columns.iter().map(|column| column.name.value.as_str());
        let column = names().position(|known| same_name(known, name));
        column.ok_or_else(|| QueryError::unknown(within.span, "column", name, names()))
    }
}
