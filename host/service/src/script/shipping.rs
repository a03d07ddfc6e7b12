//! The text that a node is given, from which it works out the same cut as its server.

use symbiote_model::plan::Plan;
use symbiote_sql::{Declaration, redacted};

use super::{Script, declarations};
use crate::name;

impl Script {
    /// The script, with the credentials of only those tables that a node opens.
    pub fn shipped_to(&self, node: &str) -> String {
        let plan = self.cut().and_then(|cut| cut.fragment(node)).map(|it| &it.plan);
        let tables = || plan.iter().flat_map(|plan| plan.scanned().chain(plan.written()));
        let (mut shipped, mut rest) = (String::new(), &*self.sql);
        for Declaration { table, statement } in declarations(&self.sql).unwrap_or_default() {
            let body = statement.trim_start_matches("CREATE TABLE ");
            let is_opened = tables().any(|it| !it.is_link() && it.name == table.name);
            if let Some((before, after)) = rest.split_once(body).filter(|_| is_opened) {
                shipped.extend([&redacted(before), body]);
                rest = after;
            }
        }
        shipped + &redacted(rest)
    }
}

/// A script that needs no service's streams, as it declares those that it reads.
pub fn complete(
    sql: &str,
    plan: &Plan,
    declared: &[Declaration],
    streams: &[Declaration],
) -> String {
    let is_missing = |stream: &&Declaration| {
        let is_it = |other: &str| name::key(other) == name::key(&stream.table.name);
        plan.scanned().any(|it| is_it(&it.name)) && !declared.iter().any(|it| is_it(&it.table.name))
    };
    let missing = streams.iter().filter(is_missing).map(|it| format!("{};\n", it.statement));
    missing.collect::<String>() + sql.trim_start_matches('\u{feff}')
}
