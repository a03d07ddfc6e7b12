//! Joins of every kind, and subqueries.

mod condition;

use super::aggregate::result;
use super::dice::Dice;
use super::scope::Scope;
use super::{Draft, call};
use crate::tree::Comparison::{AtLeast, AtMost, Equal, Greater, Less};
use crate::tree::{Column, Expr, Join, Operator, Pairing, Question, Relation, Role, Subquery};
use crate::value::Type;
use condition::{bands, keys, others};

/// What comes after a join.
#[derive(Clone, Copy, PartialEq)]
pub enum Sequel {
    /// Nothing that needs an event time.
    Timeless,
    /// A window or a join, so one side's time must stay an event time.
    Timed,
    /// A window that the join is simple enough to feed directly.
    Fused,
}

impl Draft<'_> {
    pub(super) fn join(&mut self, first: Relation, sequel: Sequel) -> Option<Relation> {
        let second = self.unlike_partner(&first)?;
        let (inputs, sides) = self.in_either_order(first, second)?;
        let mut conjuncts = keys(self.dice, &sides, sequel);
        let pairing = self.within(&sides, !conjuncts.is_empty())?;
        conjuncts.extend(others(self.dice, &sides, sequel));
        Some(joined(inputs, outer(self.dice, sequel), pairing, conjuncts))
    }

    /// Joins an aggregate to another over the same windows, on their starts, ends or both.
    pub(super) fn window_join(&mut self, first: Relation, sequel: Sequel) -> Option<Relation> {
        let Operator::Aggregate(by) = &first.operator else { return None };
        let rows = self.partner(&first.inputs[0])?;
        let scope = self.scope(&rows)?;
        let second = self.aggregate_over(rows, &scope, by.windows.clone()?)?;
        let (inputs, sides) = self.in_either_order(first, second)?;
        let (edge, mut conjuncts) = (self.dice.within(0..=1), keys(self.dice, &sides, sequel));
        if self.dice.chance(40) {
            let [a, b] = [0, sides[0].columns.len()].map(|first| Expr::Column(first + 1 - edge));
            conjuncts.push(a.compare(Equal, b));
        }
        let pairing = Pairing::Within { times: [edge; 2], low: 0, high: 0, strict: false };
        Some(joined(inputs, outer(self.dice, sequel), pairing, conjuncts))
    }

    pub(super) fn table_join(&mut self, first: Relation, sequel: Sequel) -> Option<Relation> {
        let second = self.whole_partner(&first)?;
        let (inputs, sides) = self.in_either_order(first, second)?;
        let conjuncts = [keys, others].map(|draw| draw(self.dice, &sides, sequel)).concat();
        Some(joined(inputs, outer(self.dice, sequel), Pairing::Any, conjuncts))
    }

    pub(super) fn as_of(&mut self, first: Relation) -> Option<Relation> {
        let second = self.any_partner(&first)?;
        let (inputs, sides) = self.in_either_order(first, second)?;
        let [a, b] = sides.each_ref().map(|side| {
            side.event_time(self.dice)
                .or_else(|| side.column(self.dice, |c| c.of == Type::Timestamp))
        });
        let (times, how) = ([a?, b?], self.dice.pick(&[AtLeast, AtLeast, Greater, AtMost, Less]));
        let conjuncts = keys(self.dice, &sides, Sequel::Fused);
        let keeps = [self.dice.chance(50), false];
        let mut relation = joined(inputs, keeps, Pairing::AsOf { times, how }, conjuncts);
        let left = &sides[0].columns;
        let timed = if left[times[0]].is_event_time() { left.len() } else { 0 };
        relation.columns[timed..].iter_mut().for_each(|column| *column = column.timeless());
        Some(relation)
    }

    pub(super) fn subquery(&mut self, outer: Relation) -> Option<Relation> {
        let inner = self.any_partner(&outer)?;
        let sides = [self.scope(&outer)?, self.scope(&inner)?];
        let question = question(self.dice, &sides)?;
        let mut columns = outer.columns.clone();
        let mut conjuncts = keys(self.dice, &sides, Sequel::Fused);
        let (mut pairing, mut is_negated, mut filters) = (Pairing::Any, false, false);
        if let Question::Scalar(call) = &question {
            columns.push(result(call));
        } else {
            (is_negated, filters) = (self.dice.chance(50), self.dice.chance(60));
            columns
                .extend((!filters).then_some(Column { of: Type::Boolean, role: Role::Computed }));
            if self.dice.chance(40) {
                pairing = self.within(&sides, true).unwrap_or(Pairing::Any);
            }
            conjuncts.truncate(self.dice.pick(&[0, 2, 2]));
            conjuncts.extend(bands(self.dice, &sides));
        }
        let subquery = Subquery { pairing, conjuncts, question, is_negated, filters };
        Some(Relation {
            operator: Operator::Subquery(subquery),
            inputs: vec![outer, inner],
            columns,
        })
    }

    fn any_partner(&mut self, first: &Relation) -> Option<Relation> {
        if self.dice.chance(25) { self.whole_partner(first) } else { self.unlike_partner(first) }
    }

    fn in_either_order(&mut self, a: Relation, b: Relation) -> Option<([Relation; 2], [Scope; 2])> {
        let inputs = if self.dice.chance(60) { [a, b] } else { [b, a] };
        let sides = [self.scope(&inputs[0])?, self.scope(&inputs[1])?];
        Some((inputs, sides))
    }

    fn within(&mut self, sides: &[Scope; 2], has_keys: bool) -> Option<Pairing> {
        let widths: &[i128] = if has_keys { &[0, 2, 8, 20, 50] } else { &[0, 1, 3, 8] };
        let width = self.dice.pick(widths);
        let low = self.dice.pick(&[0, 0, -width, -width / 2, 3, -width - 3]);
        Some(Pairing::Within {
            times: [sides[0].event_time(self.dice)?, sides[1].event_time(self.dice)?],
            low: low * self.clock.tick,
            high: (low + width) * self.clock.tick,
            strict: width > 1 && self.dice.chance(25),
        })
    }
}

/// Whether each side's rows are kept with no partner.
fn outer(dice: &mut Dice, sequel: Sequel) -> [bool; 2] {
    match dice.percentile() {
        _ if sequel == Sequel::Fused => [false, false],
        ..15 => [true, false],
        15..30 => [false, true],
        30..45 if sequel == Sequel::Timeless => [true, true],
        _ => [false, false],
    }
}

fn joined(
    inputs: [Relation; 2],
    [keeps_left, keeps_right]: [bool; 2],
    pairing: Pairing,
    conjuncts: Vec<Expr>,
) -> Relation {
    // A time that may be NULL is no event time.
    let columns = inputs.iter().zip([keeps_right, keeps_left]).flat_map(|(side, is_padded)| {
        side.columns.iter().map(move |&column| if is_padded { column.timeless() } else { column })
    });
    let operator = Operator::Join(Join { keeps_left, keeps_right, pairing, conjuncts });
    Relation { operator, columns: columns.collect(), inputs: inputs.into() }
}

fn question(dice: &mut Dice, sides: &[Scope; 2]) -> Option<Question> {
    Some(match dice.percentile() {
        ..35 => Question::Exists,
        35..75 => {
            let sought = sides[0].column(dice, |c| c.of == Type::Text || c.of.is_integer())?;
            let is_text = sides[0].columns[sought].of == Type::Text;
            let suits = |c: Column| if is_text { c.of == Type::Text } else { c.of.is_integer() };
            Question::In([sought, sides[1].column(dice, suits)?])
        }
        _ => Question::Scalar(call::safe(dice, &sides[1])?),
    })
}
