//! Draws the case of a seed: streams, and a chain of operators over them.

mod aggregate;
mod call;
mod chain;
mod clock;
mod condition;
mod dice;
mod join;
mod number;
mod order;
mod partner;
mod scope;
mod stream;
mod windows;

use crate::naive::{self, Failure};
use crate::tree::{Case, Column, Expr, Operator, Relation, Role, Table};
pub use chain::Repertoire;
use chain::Step;
use clock::Clock;
use dice::Dice;
use join::Sequel;
use scope::{Scope, is_reproducible};
use stream::Population;

/// Cases that fail or give no rows say little, so most of those are drawn again.
pub fn case(repertoire: Repertoire, seed: u64) -> Case {
    let mut dice = Dice::new(seed);
    loop {
        let draft = Draft::new(&mut dice, repertoire, repertoire.chain(seed));
        let Some(case) = draft.finish() else { continue };
        let answer = naive::answer(&case);
        let keep_percent = match answer.failure {
            Failure::Never if answer.rows.is_empty() => 20,
            Failure::Never => 100,
            // The naive evaluator follows a fault only through the operators that have cores.
            Failure::Optional if repertoire == Repertoire::Software => 0,
            Failure::Certain if repertoire == Repertoire::Software && faults_early(&case) => 0,
            Failure::Optional => 30,
            Failure::Certain => 60,
        };
        if answer.rows.len() <= repertoire.most_rows() && dice.chance(keep_percent) {
            return case;
        }
    }
}

/// Whether there is a fault before the last operator.
fn faults_early(Case { tables, query }: &Case) -> bool {
    let failure = |input| naive::evaluate(input, tables, query.waits_on_time()).failure;
    query.inputs.iter().any(|input| failure(input) != Failure::Never)
}

/// A case in the making. A step gives `None` if its input does not suit it.
struct Draft<'a> {
    dice: &'a mut Dice,
    repertoire: Repertoire,
    chain: &'static [Step],
    clock: Clock,
    population: Population,
    tables: Vec<Table>,
}

impl<'a> Draft<'a> {
    fn new(dice: &'a mut Dice, repertoire: Repertoire, chain: &'static [Step]) -> Self {
        let clock =
            if chain.contains(&Step::Days) { Clock::local(dice) } else { Clock::draw(dice) };
        let population = Population::draw(dice);
        Self { dice, repertoire, chain, clock, population, tables: Vec::new() }
    }

    fn finish(mut self) -> Option<Case> {
        let mut query = self.scan();
        for (index, &step) in self.chain.iter().enumerate() {
            let is_timed = self.chain[index + 1..].iter().any(|step| step.needs_event_time());
            query =
                self.take(step, query, if is_timed { Sequel::Timed } else { Sequel::Timeless })?;
        }
        if self.dice.chance(40) {
            query = self.project(query)?;
        }
        Some(Case { tables: self.tables, query })
    }

    fn take(&mut self, step: Step, input: Relation, sequel: Sequel) -> Option<Relation> {
        match step {
            Step::Filter => self.filter(input),
            Step::Map => self.map(input),
            Step::Union => self.union(input),
            Step::Bsort => self.bsort(input),
            Step::Join => self.join(input, sequel),
            Step::FusedJoin => self.join(input, Sequel::Fused),
            Step::Aggregate | Step::Days | Step::Sessions => self.window_aggregate(input, step),
            Step::Windows => self.window_rows(input),
            Step::WindowJoin => self.window_join(input, sequel),
            Step::TableJoin => self.table_join(input, sequel),
            Step::AsOf => self.as_of(input),
            Step::Subquery => self.subquery(input),
            Step::Top => self.top(input),
            Step::Over => self.over(input),
            Step::GroupBy => self.group_by(input),
            Step::Distinct => self.distinct(input),
            Step::OrderBy => self.order_by(input),
        }
    }

    /// Its rows include the late ones, since a later step may or may not drop those.
    fn scope(&self, relation: &Relation) -> Option<Scope> {
        let rows = naive::evaluate(relation, &self.tables, false).rows;
        let fits = rows.len() <= self.repertoire.most_rows();
        fits.then(|| Scope { columns: relation.columns.clone(), rows })
    }

    fn scan(&mut self) -> Relation {
        let rows = if self.repertoire == Repertoire::Cores { 40..=300 } else { 20..=120 };
        let mut table = stream::table(self.dice, &self.clock, &self.population, rows);
        if self.repertoire == Repertoire::Software {
            // Among rows of different times, a table with slack has no one order for ties.
            if !self.ties_only_within_a_time() {
                table.slack = 0;
            }
            if !self.chain.contains(&Step::Bsort) && self.dice.chance(25) {
                stream::split(self.dice, &mut table);
            }
        }
        self.read(table)
    }

    /// Whether no step asks which of two rows comes first unless their times are equal.
    fn ties_only_within_a_time(&self) -> bool {
        use Step::{Aggregate, Days, Filter, Map, Sessions, Union};
        self.chain.iter().all(|it| matches!(it, Filter | Map | Union | Aggregate | Days | Sessions))
    }

    fn read(&mut self, table: Table) -> Relation {
        let (operator, columns) = (Operator::Scan(self.tables.len()), table.columns.clone());
        self.tables.push(table);
        Relation { operator, inputs: Vec::new(), columns }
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
        let second = match first.is_plain() {
            true => self.partner(&first).filter(|second| have_like_columns(&first, second))?,
            false => self.filter(first.clone())?,
        };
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
}

fn have_like_columns(a: &Relation, b: &Relation) -> bool {
    let are_alike = |(a, b): (&Column, &Column)| a.of == b.of || a.of.is_exact() && b.of.is_exact();
    a.columns.len() == b.columns.len() && a.columns.iter().zip(&b.columns).all(are_alike)
}

fn mapped(input: Relation, items: Vec<(Expr, Column)>) -> Relation {
    let (exprs, columns) = items.into_iter().unzip();
    Relation { operator: Operator::Map(exprs), inputs: vec![input], columns }
}
