//! JSON Lines: one object a line. A missing key is NULL, and an undeclared one is ignored.
//!
//! A field of a nested object is the column that its path names, as in `pos.lat`. Values are
//! parsed from their own text, so a number reaches a decimal without being a double.

mod long;
mod syntax;

use symbiote_model::{Column, DataType, RowWriter, Stored, Table};

use super::Fault;
use super::decoder::{Columns, Decoder, Step, Window};
use super::fault::excerpt;
pub use long::{is_one_value, join_lines, opens_long_object};
pub use syntax::{Json, Lines, for_each_entry};

#[derive(Clone)]
pub struct JsonDecoder {
    lines: Lines,
    fields: Fields,
}

#[derive(Clone)]
struct Fields {
    columns: Columns,
    has_paths: bool,
    /// Objects begun so far.
    objects: u64,
    /// The column after the last that was named, for keys mostly come in the declared order.
    next: usize,
    /// For each column, the number of the last object that named it.
    last_named: Vec<u64>,
    /// Whether any object was read whole. A broken one shows nothing of which keys are in use.
    has_rows: bool,
    /// The values in this object that should hold fields but do not, by their paths.
    dead_ends: Vec<(String, Fault)>,
}

impl JsonDecoder {
    pub fn new(table: &Table) -> Self {
        let mut columns = Columns::new(table);
        columns.state_utf8();
        let fields = Fields {
            columns,
            has_paths: table.schema.columns().iter().any(|column| column.name.contains('.')),
            objects: 0,
            next: 0,
            last_named: vec![0; table.schema.width()],
            has_rows: false,
            dead_ends: Vec::new(),
        };
        Self { lines: Lines::default(), fields }
    }

    /// A decoder that does not ask whether its input as a whole is JSON Lines.
    pub fn midway(table: &Table) -> Self {
        Self { lines: Lines::midway(), ..Self::new(table) }
    }
}

impl Decoder for JsonDecoder {
    fn decode(&mut self, window: Window<'_>, row: &mut RowWriter<'_>) -> Step {
        self.lines.take(window, |line| self.fields.fill(line, row))
    }

    fn columns(&mut self) -> &mut Columns {
        &mut self.fields.columns
    }

    fn save(&self) -> Option<Stored> {
        let Fields { objects, last_named, has_rows, .. } = &self.fields;
        self.lines.has_begun().then(|| Stored::of(&(objects, last_named, has_rows)))
    }

    fn restore(&mut self, saved: &Stored) -> symbiote_model::Result<()> {
        let fields = &mut self.fields;
        (fields.objects, fields.last_named, fields.has_rows) = saved.read()?;
        self.lines = Lines::midway();
        let fits = fields.last_named.len() == fields.columns.targets.len();
        fits.then_some(()).ok_or_else(Stored::misfit)
    }

    fn absent_columns(&self) -> Vec<&str> {
        let Fields { columns, last_named, has_rows, .. } = &self.fields;
        let columns = columns.targets.iter().zip(last_named);
        let absent = columns.filter(|(_, named)| *has_rows && **named == 0);
        absent.map(|(target, _)| &*target.column.name).collect()
    }
}

impl Fields {
    fn fill(&mut self, object: &str, row: &mut RowWriter<'_>) -> Result<(), Fault> {
        (self.objects, self.next) = (self.objects + 1, 0);
        self.dead_ends.clear();
        for_each_entry(object, |key, json| self.take(key, json, row))?;
        for (target, &named) in self.columns.targets.iter().zip(&self.last_named) {
            if named != self.objects {
                match self.dead_ends.iter().find(|(path, _)| target.lies_within(path)) {
                    Some((_, fault)) => return Err(fault.clone()),
                    None => target.set_null(row)?,
                }
            }
        }
        self.has_rows = true;
        Ok(())
    }

    /// Takes the value at a path, if it is a column or holds some.
    #[inline]
    fn take(&mut self, path: &str, json: &str, row: &mut RowWriter<'_>) -> Result<(), Fault> {
        let targets = &self.columns.targets;
        let expected =
            Some(self.next).filter(|&it| targets.get(it).is_some_and(|it| it.column.name == path));
        if let Some(column) = expected.or_else(|| targets.iter().position(|it| it.is_named(path))) {
            self.next = column + 1;
            return self.set(column, json, row);
        }
        if !self.has_paths || !targets.iter().any(|target| target.lies_within(path)) {
            return Ok(());
        }
        if json.starts_with('{') {
            return for_each_entry(json, |key, json| {
                self.take(&format!("{path}.{key}"), json, row)
            });
        }
        if json != "null" {
            let shown = excerpt(json.as_bytes());
            let fault = Fault::new(format!("`{path}` should be an object, but it is {shown}"));
            self.dead_ends.push((path.into(), fault));
        }
        Ok(())
    }

    #[inline]
    fn set(&mut self, column: usize, json: &str, row: &mut RowWriter<'_>) -> Result<(), Fault> {
        let target = &self.columns.targets[column];
        let Column { name, data_type } = &target.column;
        if std::mem::replace(&mut self.last_named[column], self.objects) == self.objects {
            return Err(Fault::new(format!("the object has the key `{name}` twice")));
        }
        let mistyped = |what: &str| {
            let shown = excerpt(json.as_bytes());
            Fault::new(format!("column `{name}` is {data_type}, but the value is {what}: {shown}"))
        };
        match Json::of(json) {
            Json::Null => target.set_null(row),
            Json::Text(text) if target.is_null_word(text.as_bytes()) => target.set_null(row),
            Json::Text(text) => self.columns.set(column, text.as_bytes(), row),
            Json::Bare if target.is_null_word(json.as_bytes()) => target.set_null(row),
            Json::Bare if *data_type == DataType::Timestamp => {
                self.columns.set(column, json.as_bytes(), row)
            }
            Json::Bare => target.set(row, json.as_bytes()),
            Json::NotUnicode => Err(mistyped("not valid Unicode")),
            Json::Array => Err(mistyped("an array")),
            Json::Object => Err(mistyped("an object")
                .help(format!("declare its fields, as in `{name}` ROW<lat DOUBLE, lon DOUBLE>"))),
        }
    }
}
