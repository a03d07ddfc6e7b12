//! The text that a node is given, from which it works out the same cut as its server.

use symbiote_model::plan::Plan;
use symbiote_sql::{Declaration, redacted};

use super::{Script, declarations};
use crate::name;

impl Script {
    /// The keys of the streams and bindings that it reads without declaring them.
    pub fn borrowed(&self) -> impl Iterator<Item = String> {
        self.borrowed.iter().map(|it| name::key(&it.table.name))
    }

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

/// Those of a service's tables that a plan reads, and that its script does not declare.
pub fn borrowed(plan: &Plan, declared: &[Declaration], known: &[Declaration]) -> Vec<Declaration> {
    let is_missing = |known: &&Declaration| {
        let is_it = |other: &str| name::key(other) == name::key(&known.table.name);
        plan.scanned().any(|it| is_it(&it.name)) && !declared.iter().any(|it| is_it(&it.table.name))
    };
    known.iter().filter(is_missing).cloned().collect()
}

/// A script that needs no service's tables, as it declares those that it has borrowed.
pub fn complete(sql: &str, borrowed: &[Declaration]) -> String {
    let missing = borrowed.iter().map(|it| format!("{};\n", it.statement));
    missing.collect::<String>() + sql.trim_start_matches('\u{feff}')
}
