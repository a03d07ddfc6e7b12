//! Tables: an event time, four keys and seven measures, with NULLs, extremes and hot keys.

use std::ops::RangeInclusive;

use super::clock::{Clock, SPAN};
use super::dice::Dice;
use crate::tree::{Column, Role, Table};
use crate::value::{Type, Value};

const KEYS: [Type; 4] = [Type::INT, Type::BIGINT, Type::Text, Type::Integer { bits: 8 }];
const ODD_TEXTS: [&str; 8] = ["", " ", "K1", "k1 ", "it's", "a,\"b\"", "two\nlines", "żółć"];

/// The things that rows are about. Tables share them, so that joins find partners.
pub struct Population {
    size: i128,
    hot_percent: u32,
    /// Whether keys lie at the ends of their types, and differ in their high halves alone.
    awkward: bool,
}

impl Population {
    pub fn draw(dice: &mut Dice) -> Self {
        Self {
            size: dice.pick(&[1, 3, 8, 8, 30, 30, 150, 400]),
            hot_percent: dice.pick(&[0, 0, 0, 30, 80]),
            awkward: dice.chance(35),
        }
    }

    fn member(&self, dice: &mut Dice) -> i128 {
        if dice.chance(self.hot_percent) { 0 } else { dice.within(0..=self.size - 1) }
    }

    fn key(&self, of: Type, member: i128) -> Value {
        match (of, self.awkward) {
            (Type::Text, true) if member < 8 => Value::Text(ODD_TEXTS[member as usize].into()),
            (Type::Text, true) => Value::Text(format!("a long text with a common start {member}")),
            (Type::Text, false) => Value::Text(format!("k{member}")),
            (Type::Integer { bits: 8 }, _) => Value::Integer(member % 3 - 1),
            (_, false) => Value::Integer(member),
            _ if member % 4 == 1 => Value::Integer(of.limits().0 + member / 4),
            _ if member % 4 == 2 => Value::Integer(of.limits().1 - member / 4),
            (Type::BIGINT, _) => Value::Integer(member << 32),
            _ => Value::Integer(-member),
        }
    }
}

/// How the values of one column are spread.
struct Spread {
    of: Type,
    null_percent: u32,
    /// The share of values at the edges of the type, or of what a core holds.
    edge_percent: u32,
    centre: i128,
    reach: i128,
}

impl Spread {
    fn draw(dice: &mut Dice, of: Type) -> Self {
        Self {
            of,
            null_percent: dice.pick(&[0, 0, 0, 5, 5, 30]),
            edge_percent: dice.pick(&[0, 0, 0, 3, 25]),
            centre: dice.pick(&[0, 0, 0, 0, 0, 100, 1 << 31, -1 << 32, 1 << 52]),
            reach: dice.pick(&[3, 20, 20, 100, 100, 30_000, 1 << 33]),
        }
    }

    fn value(&self, dice: &mut Dice) -> Value {
        let is_edge = dice.chance(self.edge_percent);
        match self.of {
            Type::Boolean => Value::Boolean(dice.chance(60)),
            Type::Double if is_edge => Value::Double(dice.pick(&[f64::MAX, f64::MIN, 5e-324])),
            Type::Double => Value::Double(dice.within(-self.reach..=self.reach) as f64 / 4.0),
            exact => {
                let (least, greatest) = exact.limits();
                let unscaled = if is_edge {
                    let power = dice.pick(&[1, -1]) << dice.pick(&[31, 32, 51, 52, 63]);
                    dice.pick(&[least, greatest, power, power]) + dice.pick(&[0, 0, -1, 1])
                } else {
                    let centre = if self.centre.abs() < greatest { self.centre } else { 0 };
                    centre + dice.within(-self.reach..=self.reach) % greatest
                };
                exact.holding(unscaled.clamp(least, greatest))
            }
        }
    }
}

pub fn table(
    dice: &mut Dice,
    clock: &Clock,
    population: &Population,
    rows: RangeInclusive<usize>,
) -> Table {
    let measures = measure_types(dice);
    let keys = KEYS.iter().enumerate().map(|(n, &of)| Column { of, role: Role::Key(n) });
    let mut columns = vec![Column { of: Type::Timestamp, role: Role::EventTime }];
    columns.extend(keys.chain(measures.map(|of| Column { of, role: Role::Measure })));
    let spreads: Vec<_> = columns[1..].iter().map(|column| Spread::draw(dice, column.of)).collect();

    let rows = if dice.chance(5) { dice.within(0..=3) } else { dice.within(rows) };
    let disorder = dice.pick(&[0, 3, 10, 40]);
    let times = clock.times(dice, rows, disorder);
    Table {
        files: vec![times.into_iter().map(|time| row(dice, time, population, &spreads)).collect()],
        columns,
        delay: Some(dice.pick(&[0, disorder / 2, disorder, disorder, SPAN / 2]) * clock.tick),
        slack: if dice.chance(15) { dice.pick(&[1, 3, 4, 16, 25]) } else { 0 },
        is_local: clock.is_local,
    }
}

/// A short table with no watermark. Its times are in no order, and some are NULL.
pub fn lookup(dice: &mut Dice, clock: &Clock, population: &Population) -> Table {
    let mut table = Table { delay: None, slack: 0, ..table(dice, clock, population, 4..=30) };
    table.columns[0] = table.columns[0].timeless();
    let rows = &mut table.files[0];
    for index in 0..rows.len() {
        if dice.chance(5) {
            rows[index][0] = Value::Null;
        }
        rows.swap(index, dice.within(0..=index));
    }
    table
}

/// Shares the rows among files that overlap in time, or follow each other in either order.
pub fn split(dice: &mut Dice, table: &mut Table) {
    let (rows, overlaps) = (table.files.concat(), dice.chance(60));
    let (total, files) = (rows.len(), dice.within(2..=4));
    table.files = vec![Vec::new(); files];
    for (index, row) in rows.into_iter().enumerate() {
        let file = if overlaps { dice.within(0..=files - 1) } else { index * files / total };
        table.files[file].push(row);
    }
    if dice.chance(50) {
        table.files.reverse();
    }
}

fn measure_types(dice: &mut Dice) -> [Type; 7] {
    let decimal = |(precision, scale)| Type::Decimal { precision, scale };
    [
        Type::Integer { bits: dice.pick(&[8, 16]) },
        Type::Integer { bits: dice.pick(&[16, 32, 32, 32]) },
        Type::Integer { bits: dice.pick(&[32, 64, 64, 64]) },
        decimal(dice.pick(&[(4, 1), (9, 2), (9, 2)])),
        decimal(dice.pick(&[(10, 0), (18, 2), (18, 4), (19, 3), (38, 2)])),
        Type::Double,
        Type::Boolean,
    ]
}

fn row(dice: &mut Dice, time: i128, population: &Population, spreads: &[Spread]) -> Vec<Value> {
    let member = population.member(dice);
    let values = spreads.iter().enumerate().map(|(index, spread)| {
        if dice.chance(spread.null_percent) {
            Value::Null
        } else if index >= KEYS.len() {
            spread.value(dice)
        } else if dice.chance(10) {
            // One key of several differs, so that a join or a group must read them all.
            population.key(spread.of, population.member(dice))
        } else {
            population.key(spread.of, member)
        }
    });
    [Value::Timestamp(time)].into_iter().chain(values).collect()
}
