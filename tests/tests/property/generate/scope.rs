//! What an expression may read: columns, and rows from which to take telling literals.

use super::dice::Dice;
use crate::naive;
use crate::tree::{Column, Expr, Role};
use crate::value::{Type, Value};

pub struct Scope {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Value>>,
}

impl Scope {
    /// A column that suits, if there is one. Computed columns are favoured, so that maps count.
    pub fn column(&self, dice: &mut Dice, suits: impl Fn(Column) -> bool) -> Option<usize> {
        let suitable = self.columns.iter().enumerate().filter(|(_, column)| suits(**column));
        let weighted = suitable.flat_map(|(index, column)| match column.role {
            Role::Computed => vec![index; 4],
            Role::Measure => vec![index; 2],
            _ => vec![index],
        });
        dice.pick_any(&weighted.collect::<Vec<_>>())
    }

    pub fn any_column(&self, dice: &mut Dice) -> usize {
        self.column(dice, |_| true).expect("a relation has a column")
    }

    pub fn event_time(&self, dice: &mut Dice) -> Option<usize> {
        self.column(dice, Column::is_event_time)
    }

    pub fn read(&self, column: usize) -> (Expr, Type) {
        (Expr::Column(column), self.columns[column].of)
    }

    /// A value that the expression takes, or one just beside it.
    pub fn literal(&self, dice: &mut Dice, expr: &Expr, of: Type) -> Value {
        let step = dice.pick(&[0, 0, 0, 1, -1]);
        match self.sample(dice, expr).unwrap_or_else(|| zero(of)) {
            // Never equal to a value, whose last bits the contract leaves open.
            Value::Double(value) => Value::Double(value * 0.999_991_7 + 0.013_7),
            Value::Timestamp(time) => Value::Timestamp(time + step),
            Value::Text(text) if step > 0 => Value::Text(text + "x"),
            value => match (value.exact(), dice.percentile()) {
                (Some((unscaled, scale)), ..10) if unscaled.abs() < 1 << 100 && scale < 30 => {
                    Value::Decimal(unscaled * 10 + 5 * step, scale + 1)
                }
                (Some((unscaled, _)), 10..13) if of.is_integer() && unscaled.abs() < 1 << 32 => {
                    Value::Integer(unscaled + (step << 32))
                }
                (Some((unscaled, _)), _) => {
                    let (least, greatest) = of.limits();
                    of.holding((unscaled + step).clamp(least, greatest))
                }
                _ => value,
            },
        }
    }

    fn sample(&self, dice: &mut Dice, expr: &Expr) -> Option<Value> {
        let last = self.rows.len().checked_sub(1)?;
        let mut samples = (0..8).map(|_| naive::value(expr, &self.rows[dice.within(0..=last)]));
        samples.find(|value| !matches!(value, Value::Null | Value::Fault))
    }

    /// A column of numbers that are too small to overflow a sum, or to drown their variance.
    pub fn mild_column(&self, dice: &mut Dice) -> Option<usize> {
        let is_mild = |&column: &usize| {
            let it = self.columns[column];
            let mut values = self.rows.iter().map(|row| &row[column]);
            (it.of.is_exact() || it.of == Type::Double && is_reproducible(it))
                && values
                    .all(|it| matches!(it, Value::Null | Value::Fault) || it.double().abs() < 1e5)
        };
        dice.pick_any(&(0..self.columns.len()).filter(is_mild).collect::<Vec<_>>())
    }

    /// A few distinct columns to group or partition by. None is an event time.
    pub fn keys(&self, dice: &mut Dice, counts: &[usize]) -> Vec<usize> {
        let keys = dice.several(counts, |dice| match dice.percentile() {
            ..20 => self.column(dice, |column| column.of == Type::Text),
            20..75 => self.column(dice, |column| matches!(column.role, Role::Key(_))),
            _ => self.column(dice, |column| is_reproducible(column) && !column.is_event_time()),
        });
        let mut keys: Vec<_> = keys.into_iter().flatten().collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Whether the sum of a `DOUBLE` column is the same in any order.
    pub fn sums_exactly(&self, column: usize) -> bool {
        self.rows.iter().all(|row| match row[column] {
            Value::Double(value) => value.abs() < 1e10 && (value * 4.0).fract() == 0.0,
            _ => true,
        })
    }
}

/// Whether equal values of this column are sure to be equal in the product too.
pub fn is_reproducible(column: Column) -> bool {
    column.of != Type::Double || column.role == Role::Measure
}

fn zero(of: Type) -> Value {
    match of {
        Type::Boolean => Value::Boolean(false),
        Type::Double => Value::Double(0.0),
        Type::Text => Value::Text(String::new()),
        Type::Timestamp => Value::Timestamp(0),
        exact => exact.holding(0),
    }
}
