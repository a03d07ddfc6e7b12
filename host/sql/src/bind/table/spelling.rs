//! The options that say how a table's values are written.

use sqlparser::ast::Ident;
use symbiote_model::{EpochUnit, Spelling, Zone};

use super::options::Options;
use crate::error::{QueryError, Result, nearest};

pub const OPTIONS: &[&str] = &["timezone", "epoch-unit"];

pub fn bind(options: &Options) -> Result<Spelling> {
    Ok(Spelling {
        zone: options.get("timezone").map(zone).transpose()?,
        epoch_unit: options.choice("epoch-unit", &EpochUnit::NAMED)?,
    })
}

fn zone(Ident { value, span, .. }: &Ident) -> Result<Zone> {
    Zone::named(value).ok_or_else(|| {
        let help = match nearest(value, Zone::names()) {
            Some(near) => format!("did you mean '{near}'?"),
            None => "write a name such as 'Europe/Berlin', or an offset such as '+05:30'".into(),
        };
        QueryError::new(*span, format!("unknown time zone `{value}`")).help(help)
    })
}
