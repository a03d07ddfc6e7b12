//! The tables and views that a script can read, even while it is half written.

use std::sync::Arc;

use symbiote_model::{Column, Schema, Table};

use crate::bind::{self, same_name};
use crate::error::Result;
use crate::limits::Budget;
use crate::{Place, syntax};

/// A table or a view.
pub struct Readable {
    /// Its name, as declared.
    pub name: String,
    /// Its columns.
    pub schema: Schema,
    /// Where the script names it first, unless it is known from elsewhere.
    pub place: Option<Place>,
}

/// Those that the script declares soundly, and then the `known` ones that they do not hide.
pub fn all(text: &str, known: &[Arc<Table>]) -> Vec<Readable> {
    let mut all = crate::on_own_stack(text, |bare| declared(bare, text, known)).unwrap_or_default();
    for Table { name, schema, .. } in known.iter().map(Arc::as_ref) {
        if !all.iter().any(|it| same_name(&it.name, name)) {
            all.push(Readable { name: name.clone(), schema: schema.clone(), place: None });
        }
    }
    all
}

fn declared(bare: &str, text: &str, known: &[Arc<Table>]) -> Result<Vec<Readable>> {
    let script = syntax::sound_declarations(bare)?;
    let declared = bind::sound_declarations(&script, known, &Budget::new())?.into_iter();
    let readable = declared.map(|(name, relation)| {
        let fields = relation.fields.iter().filter(|field| field.in_star());
        let schema = Schema::new(fields.map(|it| Column::new(&it.name, it.expr.data_type)));
        Readable { name: name.value.clone(), schema, place: Place::of(name.span, text) }
    });
    Ok(readable.collect())
}

#[cfg(test)]
mod tests {
    use crate::{Place, declarations, plan, readable};

    const CARS: &str = "CREATE TABLE cars (speed INT) WITH ('connector' = 'stream');";

    fn listed(script: &str) -> Vec<String> {
        let known = [declarations(CARS).unwrap().remove(0).table];
        let shown = |it: crate::Readable| {
            let columns: Vec<_> = it.schema.columns().iter().map(|it| &*it.name).collect();
            format!("{}({})", it.name, columns.join(" "))
        };
        readable(script, &known).into_iter().map(shown).collect()
    }

    #[test]
    fn a_fault_costs_only_the_statement_that_has_it() {
        let view = "CREATE VIEW fast (kmh) AS SELECT speed FROM cars;";
        for fault in ["SELECT FROM", "CREATE TABLE t (a NUMBR);", "CREATE VIEW v AS SELECT x", ")"]
        {
            for script in [format!("{view} {fault}"), format!("{fault} {view}")] {
                assert_eq!(listed(&script), ["fast(kmh)", "cars(speed)"], "{script}");
            }
        }
        assert_eq!(listed(&format!("{view} SELECT 'open")), ["fast(kmh)", "cars(speed)"]);
        assert_eq!(listed(&"(".repeat(1000)), ["cars(speed)"]);
    }

    #[test]
    fn a_scripts_own_name_hides_a_known_one() {
        assert_eq!(listed("CREATE TABLE CARS (id INT) WITH ('path' = 'a.csv')"), ["CARS(id)"]);
    }

    #[test]
    fn a_place_counts_characters_and_the_byte_order_mark() {
        let place = |script| plan(script).unwrap_err().place();
        assert_eq!(place("/* é🚗 */ SELEC"), Some(Place { start: (1, 10), end: (1, 15) }));
        assert_eq!(place("\u{feff}SELEC"), Some(Place { start: (1, 2), end: (1, 7) }));
        assert_eq!(place("\u{feff}\r\nSELEC"), Some(Place { start: (2, 1), end: (2, 6) }));
        assert_eq!(place(""), None);
    }
}
