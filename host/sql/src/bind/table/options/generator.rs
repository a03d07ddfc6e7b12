//! The options of a generator, which has those of Flink's `datagen`.

use symbiote_model::generator::{Field, Generator, Rate};
use symbiote_model::number::power_of_ten;
use symbiote_model::text::{parse_decimal, parse_exact};
use symbiote_model::{Column, DataType, Schema};

use super::{Options, fields, video::number};
use crate::error::{QueryError, Result};

pub const OPTIONS: &[&str] =
    &["connector", "rows-per-second", "number-of-rows", "seed", "paced", "node"];
pub const PROPERTIES: &[&str] = &["kind", "min", "max", "start", "end", "length"];

/// Whether each kind is a sequence.
const KINDS: [(&str, bool); 2] = [("random", false), ("sequence", true)];
const USUAL_LENGTH: usize = 100;
const MOST_LENGTH: usize = 65_536;

impl Options<'_> {
    pub(super) fn generator(&self, schema: &Schema) -> Result<Generator> {
        let whole = |text: &str| text.parse().ok();
        let mut rows = self.parsed("number-of-rows", whole, "a whole number", "1000")?;
        let mut fields = Vec::new();
        for column in schema.columns() {
            let field = Filling { options: self, column }.field()?;
            // As in Flink, the table ends with the first of its sequences that does.
            if let Field::Sequence(first, last) = field
                && self.get(&fields::key(&column.name, "end")).is_some()
            {
                let length = last.abs_diff(first).saturating_add(1);
                rows = Some(rows.map_or(length, |rows: u64| rows.min(length)));
            }
            fields.push(field);
        }
        Ok(Generator {
            rows,
            rate: self.parsed("rows-per-second", rate, "from 0.001 to 1000000000", "1000")?,
            seed: self.parsed("seed", whole, "a whole number", "42")?.unwrap_or(0),
            fields,
        })
    }
}

fn rate(text: &str) -> Option<Rate> {
    let thousandths = parse_decimal(text, 18, 3).ok()?.try_into().ok()?;
    (1..=Rate::SPAN).contains(&thousandths).then_some(Rate(thousandths))
}

/// The options of one column.
struct Filling<'a> {
    options: &'a Options<'a>,
    column: &'a Column,
}

impl Filling<'_> {
    fn field(&self) -> Result<Field> {
        let data_type = self.column.data_type;
        let is_sequence = self.options.choice(&self.key("kind"), &KINDS)? == Some(true);
        match data_type {
            DataType::Timestamp => self.only(&[], "holds the moment at which its row is due")?,
            DataType::Boolean if is_sequence => self.only(&[], "is true or false at random")?,
            _ if is_sequence => self.only(&["kind", "start", "end"], "is a sequence")?,
            DataType::Boolean => self.only(&["kind"], "is true or false at random")?,
            DataType::Varchar => self.only(&["kind", "length"], "is random text")?,
            _ => self.only(&["kind", "min", "max"], "is a random number")?,
        }
        Ok(match (data_type, data_type.range()) {
            (DataType::Timestamp, _) => Field::Time,
            _ if is_sequence => self.sequence()?,
            (DataType::Varchar, _) => {
                let length = |it: &str| it.parse().ok().filter(|it| (1..=MOST_LENGTH).contains(it));
                let what = format!("from 1 to {MOST_LENGTH}");
                let length = self.options.parsed(&self.key("length"), length, &what, "8")?;
                Field::Text(length.unwrap_or(USUAL_LENGTH))
            }
            (_, Some(range)) => {
                let exact = |text: &str| parse_exact(text, data_type).ok();
                let (least, greatest) = self.range(["min", "max"], range.into_inner(), exact)?;
                Field::Exact(least, greatest)
            }
            (_, None) => {
                let (least, greatest) = self.range(["min", "max"], (0.0, 1.0), number)?;
                Field::Float(least, greatest)
            }
        })
    }

    fn sequence(&self) -> Result<Field> {
        let data_type = self.column.data_type;
        let one = power_of_ten(data_type.scale());
        let whole = |stored: i128| (stored / one).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let (least, greatest) = data_type.range().unwrap_or(i128::MIN..=i128::MAX).into_inner();
        let held = whole(least)..=whole(greatest);
        let parse = |text: &str| text.parse().ok().filter(|it| held.contains(it));
        let (first, last) = self.range(["start", "end"], (0, *held.end()), parse)?;
        Ok(Field::Sequence(first, last))
    }

    /// The values of two options, of which the first is not the greater.
    fn range<T: PartialOrd>(
        &self,
        properties: [&str; 2],
        usual: (T, T),
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<(T, T)> {
        let kind = if properties[0] == "start" { "a whole number" } else { "a value" };
        let what = format!("{kind} that {} holds", self.column.data_type);
        let [from, to] = properties.map(|property| self.key(property));
        let low = self.options.parsed(&from, &parse, &what, "0")?.unwrap_or(usual.0);
        let high = self.options.parsed(&to, &parse, &what, "9")?.unwrap_or(usual.1);
        match self.options.get(&to).or(self.options.get(&from)) {
            Some(value) if low > high => {
                Err(QueryError::new(value.span, format!("'{from}' is above '{to}'"))
                    .help("give both, with the lesser first"))
            }
            _ => Ok((low, high)),
        }
    }

    /// Refuses any other option of the column, which is as `why` says.
    fn only(&self, properties: &[&str], why: &str) -> Result<()> {
        let mut others = PROPERTIES.iter().filter(|property| !properties.contains(property));
        let Some(option) = others.find_map(|it| self.options.option(&self.key(it))) else {
            return Ok(());
        };
        let (key, name) = (&option.key, &self.column.name);
        let message = format!("'{}' means nothing for `{name}`, which {why}", key.value);
        Err(QueryError::new(key.span, message).help(match properties {
            [_, rest @ ..] if !rest.is_empty() => {
                format!("give its '{}', or change its 'kind'", rest.join("' and '"))
            }
            _ => "remove it".into(),
        }))
    }

    fn key(&self, property: &str) -> String {
        fields::key(&self.column.name, property)
    }
}
