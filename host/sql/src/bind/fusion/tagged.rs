//! Makes several inputs one: a union in which each has columns of its own, NULL in the others' rows.

use sqlparser::tokenizer::Span;
use symbiote_model::plan::{Port, Tagged};
use symbiote_model::{DataType, Expr, Value};

use super::Input;
use crate::bind::mismatch::common_type;
use crate::bind::same_name;
use crate::error::Result;
use crate::limits::Budget;
use crate::relation::{Field, Reach, Relation, Source, Stateful, Step, check_width, pass_through};
use crate::typing::{cast, exact};

const TIME: usize = 0;

pub struct Merged {
    /// Its fields are the time, the keys, those of each input, and the tag.
    union: Relation,
    tagged: Tagged,
    /// The fields of the union that are neither a key nor an event time of their input.
    pub values: Vec<usize>,
    /// Those of the result, which are all but the tag.
    fields: Vec<Field>,
    span: Span,
}

impl Merged {
    pub(super) fn new(inputs: Vec<Input>, budget: &Budget, span: Span) -> Result<Self> {
        let mut fields = shared_fields(&inputs)?;
        let (shared, mut ports, mut values) = (fields.len(), Vec::new(), Vec::new());
        for Input { name, is_optional, rows, keys, .. } in &inputs {
            let (first, mut columns) = (fields.len(), Vec::new());
            check_width(first + rows.fields.len(), span)?;
            for (at, field) in rows.fields.iter().enumerate() {
                let mut field = Field { qualifier: Some(name.clone()), ..field.at(first + at) };
                // The input's own input's columns are not reached through it.
                if field.reach == Reach::Qualified {
                    (field.name, field.reach) = (format!("#{}", field.name), Reach::Named);
                } else if fields[..shared].iter().any(|it| same_name(&it.name, &field.name)) {
                    field.reach = Reach::Qualified;
                }
                let is_value = rows.fields[at].in_star() && !keys.contains(&at);
                values.extend((is_value && !rows.is_event_time(at)).then_some(first + at));
                columns.push(first + at);
                fields.push(field);
            }
            ports.push(Port { name: name.clone(), is_optional: *is_optional, columns });
        }
        budget.spend(fields.len() * inputs.len(), span)?;
        let branch = |((tag, input), port)| branch(input, tag, port, &fields);
        let union = union((0..).zip(inputs).zip(&ports).map(branch).collect(), span)?;
        let tagged = Tagged { time: TIME, keys: (1..shared).collect(), tag: fields.len(), ports };
        Ok(Self { union, tagged, values, fields, span })
    }

    pub fn read_by(self, step: impl FnOnce(Tagged) -> Step) -> Result<Relation> {
        let stateful = Stateful { input: self.union, time: Some(TIME), step: step(self.tagged) };
        Relation::new(Source::Stateful(stateful.into()), self.fields, self.span)
    }
}

/// The time and the keys, which are named as the first input names them.
fn shared_fields(inputs: &[Input]) -> Result<Vec<Field>> {
    let Input { rows, time, keys, .. } = &inputs[0];
    let time = Field::new(&rows.fields[*time].name, Expr::column(TIME, DataType::Timestamp));
    let key = |(at, &field): (usize, &usize)| {
        let name = &rows.fields[field].name;
        let values = inputs.iter().map(|input| &input.rows.fields[input.keys[at]].expr);
        let data_type = common_type(values, &format!("the values of the key `{name}`"));
        let data_type = data_type.map_err(|error| error.or_at(inputs[inputs.len() - 1].span))?;
        Ok(Field::new(name, Expr::column(1 + at, data_type)))
    };
    [Ok(time)].into_iter().chain(keys.iter().enumerate().map(key)).collect()
}

/// An input with the fields of the union.
fn branch(Input { rows, time, keys, .. }: Input, tag: i8, port: &Port, all: &[Field]) -> Relation {
    let absent = |it: &Field| Field::new(it.path(), Expr::literal(Value::Null, it.expr.data_type));
    let mut fields: Vec<_> = all.iter().map(absent).collect();
    let shared = (0..).zip([time].into_iter().chain(keys));
    for (to, from) in shared.chain(port.columns.iter().copied().zip(0..)) {
        fields[to].expr = cast(rows.fields[from].expr.clone(), all[to].expr.data_type);
    }
    fields.push(Field::new("#input", exact(tag, DataType::TinyInt)));
    Relation { fields, ..rows }
}

/// A balanced tree, so that a row passes through few unions.
fn union(mut branches: Vec<Relation>, span: Span) -> Result<Relation> {
    if branches.len() == 1 {
        return Ok(branches.remove(0));
    }
    let right = branches.split_off(branches.len() / 2);
    let sides = [union(branches, span)?, union(right, span)?];
    let fields = pass_through(&sides[0].fields);
    Relation::new(Source::Union(sides.into()), fields, span)
}
