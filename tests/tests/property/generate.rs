//! Draws the case of a seed: streams, and a chain of operators over them.

mod aggregate;
mod clock;
mod condition;
mod dice;
mod join;
mod number;
mod scope;
mod stream;

use crate::naive::{self, Failure};
use crate::tree::{Case, Column, Expr, Operator, Relation, Role, Table};
use Step::{Aggregate, Bsort, Filter, FusedJoin, Join, Map, Union};
use clock::Clock;
use dice::Dice;
use join::Sequel;
use scope::{Scope, is_reproducible};
use stream::Population;

/// The most rows that an operator may give, which bounds the time in the simulator.
const MOST_ROWS: usize = 1200;

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Filter,
    Map,
    Union,
    Bsort,
    Join,
    /// A join that is likely to share a superbox with the aggregate after it.
    FusedJoin,
    Aggregate,
}

/// Seeds take these in turn. Their number is prime, so each meets every batch size and device.
const CHAINS: [&[Step]; 31] = [
    &[Filter],
    &[Map],
    &[Union],
    &[Bsort],
    &[Join],
    &[Aggregate],
    &[Filter, Map],
    &[Map, Filter, Map],
    &[Filter, Bsort],
    &[Map, Bsort, Filter],
    &[Bsort, Bsort, Map],
    &[Filter, Union, Map],
    &[Union, Union, Filter],
    &[Union, Aggregate],
    &[Union, Join],
    &[Filter, Join],
    &[Map, Join, Filter],
    &[Join, Filter, Map],
    &[Join, Join],
    &[Bsort, Join],
    &[Join, Aggregate],
    &[FusedJoin, Aggregate],
    &[Filter, FusedJoin, Map, Aggregate],
    &[FusedJoin, Filter, Aggregate],
    &[Filter, FusedJoin, Aggregate],
    &[FusedJoin, Aggregate, Filter],
    &[Filter, Map, Aggregate],
    &[Filter, Bsort, Aggregate],
    &[Aggregate, Filter, Map],
    &[Aggregate, Aggregate],
    &[Aggregate, Join],
];

/// Cases that fail or give no rows say little, so most of those are drawn again.
pub fn case(seed: u64) -> Case {
    let mut dice = Dice::new(seed);
    let chain = CHAINS[(seed % CHAINS.len() as u64) as usize];
    loop {
        let Some(case) = Draft::new(&mut dice).finish(chain) else { continue };
        let answer = naive::answer(&case);
        let keep_percent = match answer.failure {
            Failure::Never if answer.rows.is_empty() => 20,
            Failure::Never => 100,
            Failure::Optional => 30,
            Failure::Certain => 60,
        };
        if answer.rows.len() <= MOST_ROWS && dice.chance(keep_percent) {
            return case;
        }
    }
}

/// A case in the making. A step gives `None` if its input does not suit it.
struct Draft<'a> {
    dice: &'a mut Dice,
    clock: Clock,
    population: Population,
    tables: Vec<Table>,
}

impl<'a> Draft<'a> {
    fn new(dice: &'a mut Dice) -> Self {
        let (clock, population) = (Clock::draw(dice), Population::draw(dice));
        Self { dice, clock, population, tables: Vec::new() }
    }

    fn finish(mut self, chain: &[Step]) -> Option<Case> {
        let mut query = self.scan();
        for (index, step) in chain.iter().enumerate() {
            let is_timed = chain[index + 1..].iter().any(|step| matches!(step, Join | Aggregate));
            query = match step {
                Filter => self.filter(query)?,
                Map => self.map(query)?,
                Union => self.union(query)?,
                Bsort => self.bsort(query)?,
                Join => {
                    self.join(query, if is_timed { Sequel::Timed } else { Sequel::Timeless })?
                }
                FusedJoin => self.join(query, Sequel::Fused)?,
                Aggregate => self.aggregate(query, chain.contains(&FusedJoin))?,
            };
        }
        if self.dice.chance(40) {
            query = self.project(query)?;
        }
        Some(Case { tables: self.tables, query })
    }

    fn scope(&self, relation: &Relation) -> Option<Scope> {
        let rows = naive::evaluate(relation, &self.tables, true).rows;
        (rows.len() <= MOST_ROWS).then(|| Scope { columns: relation.columns.clone(), rows })
    }

    fn scan(&mut self) -> Relation {
        let table = stream::table(self.dice, &self.clock, &self.population);
        let (operator, columns) = (Operator::Scan(self.tables.len()), table.columns.clone());
        self.tables.push(table);
        Relation { operator, inputs: Vec::new(), columns }
    }

    /// The other input of a union or a join: a new table, the first again, or `first` itself.
    fn partner(&mut self, first: &Relation) -> Option<Relation> {
        let partner = match self.dice.percentile() {
            ..10 => first.clone(),
            10..20 => first.walk()[0].clone(),
            _ => self.scan(),
        };
        if self.dice.chance(25) { self.filter(partner) } else { Some(partner) }
    }

    fn filter(&mut self, input: Relation) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let operator = Operator::Filter(condition::conjuncts(self.dice, &scope));
        Some(Relation { operator, inputs: vec![input], columns: scope.columns })
    }

    /// Keeps the times, the keys and some other columns, and computes a few more.
    fn map(&mut self, input: Relation) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let mut items = self.some_columns(&scope, |c| c.role != Role::Measure);
        let computed = self.dice.several(&[1, 1, 2, 2, 3, 6], |d| number::computed(d, &scope));
        items.extend(computed.into_iter().map(|(e, of)| (e, Column { of, role: Role::Computed })));
        Some(mapped(input, items))
    }

    fn project(&mut self, input: Relation) -> Option<Relation> {
        let scope = Scope { columns: input.columns.clone(), rows: Vec::new() };
        let items = self.some_columns(&scope, |column| column.role == Role::Computed);
        (!items.is_empty()).then(|| mapped(input, items))
    }

    fn some_columns(&mut self, scope: &Scope, needed: fn(Column) -> bool) -> Vec<(Expr, Column)> {
        let columns = scope.columns.iter().copied().enumerate();
        let kept = columns.filter(|&(_, column)| needed(column) || self.dice.chance(30));
        kept.map(|(index, column)| (Expr::Column(index), column)).collect()
    }

    fn union(&mut self, first: Relation) -> Option<Relation> {
        let second = self.partner(&first)?;
        let mut inputs = vec![first, second];
        if self.dice.chance(40) {
            inputs = inputs.into_iter().map(|i| self.remeasure(i)).collect::<Option<_>>()?;
        }
        let pairs = inputs[0].columns.iter().zip(&inputs[1].columns);
        let columns = pairs.map(|(a, b)| Column { of: a.of.common(b.of), ..*a }).collect();
        Some(Relation { operator: Operator::Union, inputs, columns })
    }

    /// Computes the last exact column anew, so that the branches of a union differ.
    fn remeasure(&mut self, input: Relation) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let mut items = self.some_columns(&scope, |_| true);
        let replaced = items.iter().rposition(|(_, column)| column.of.is_exact())?;
        let (expr, of) = number::exact(self.dice, &scope, 1);
        items[replaced] = (expr, Column { of, role: Role::Computed });
        Some(mapped(input, items))
    }

    fn bsort(&mut self, input: Relation) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let by_time = self.dice.chance(30);
        let suits =
            |c: Column| if by_time { c.role == Role::EventTime } else { is_reproducible(c) };
        let column = scope.column(self.dice, suits)?;
        let held = self.dice.pick(&[1, 2, 3, 3, 4, 4, 5, 16, 17, 400]);
        let operator = Operator::Bsort { column, held };
        Some(Relation { operator, inputs: vec![input], columns: scope.columns })
    }

    fn join(&mut self, first: Relation, sequel: Sequel) -> Option<Relation> {
        let second = self.partner(&first)?;
        let inputs = if self.dice.chance(60) { vec![first, second] } else { vec![second, first] };
        let (left, right) = (self.scope(&inputs[0])?, self.scope(&inputs[1])?);
        let (join, columns) = join::draw(self.dice, self.clock.tick, [&left, &right], sequel)?;
        Some(Relation { operator: Operator::Join(join), inputs, columns })
    }

    fn aggregate(&mut self, input: Relation, lean: bool) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let (mut by, columns) = aggregate::draw(self.dice, self.clock.tick, &scope, lean)?;
        let operator = Operator::Aggregate(by.clone());
        let mut relation = Relation { operator, inputs: vec![input], columns };
        if self.dice.chance(25) {
            let groups = self.scope(&relation)?;
            by.having = condition::conjuncts(self.dice, &groups);
            relation.operator = Operator::Aggregate(by);
        }
        Some(relation)
    }
}

fn mapped(input: Relation, items: Vec<(Expr, Column)>) -> Relation {
    let (exprs, columns) = items.into_iter().unzip();
    Relation { operator: Operator::Map(exprs), inputs: vec![input], columns }
}
