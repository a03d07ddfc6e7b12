//! Groups: of windows, of plain keys, and of whole rows.

use super::chain::{Repertoire, Step};
use super::scope::Scope;
use super::{Draft, call, condition, mapped, windows};
use crate::tree::{Aggregate, Call, Column, Expr, Operator, Relation, Role, Shape, Windows};

impl Draft<'_> {
    pub(super) fn window_aggregate(&mut self, input: Relation, step: Step) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let windows = self.windows(&scope, step)?;
        self.aggregate_over(input, &scope, windows)
    }

    pub(super) fn aggregate_over(
        &mut self,
        input: Relation,
        scope: &Scope,
        windows: Windows,
    ) -> Option<Relation> {
        // An aggregate that is fused to a join must read few columns.
        let is_lean = self.chain.contains(&Step::FusedJoin);
        // Sessions that are filtered or grouped anew tie by their ends before their starts.
        let may_regroup = self.ties_only_within_a_time();
        let keys = match &windows.shape {
            Shape::Sessions { keys, .. } if !may_regroup || self.dice.chance(85) => keys.clone(),
            _ if is_lean => scope.keys(self.dice, &[0, 1, 1]),
            _ => scope.keys(self.dice, &[0, 0, 1, 1, 1, 1, 2, 2, 3, 5]),
        };
        let filter = match windows.shape {
            Shape::Sessions { .. } if may_regroup && self.dice.chance(45) => {
                condition::conjuncts(self.dice, scope)
            }
            _ => Vec::new(),
        };
        let is_basic = self.repertoire == Repertoire::Cores || self.dice.chance(30);
        let draw = if is_basic { call::basic } else { call::any };
        let counts: &[usize] = if is_lean { &[1, 2] } else { &[1, 1, 2, 2, 3, 3, 4, 5, 6, 8] };
        let calls = self.dice.several(counts, |dice| draw(dice, scope));
        let by = Aggregate { windows: Some(windows), filter, keys, calls, having: Vec::new() };
        self.grouped(input, by)
    }

    /// With no window function. The first key may be an event time.
    pub(super) fn group_by(&mut self, input: Relation) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let time = scope.event_time(self.dice).filter(|_| self.dice.chance(30));
        let keys = time.into_iter().chain(scope.keys(self.dice, &[0, 1, 1, 1, 2, 3])).collect();
        // Only a plain input has just one event time for `FIRST_VALUE` to go by.
        let draw = if input.is_plain() { call::any } else { call::orderless };
        let calls = self.dice.several(&[1, 2, 3, 5], |dice| draw(dice, &scope));
        let by = Aggregate { windows: None, filter: Vec::new(), keys, calls, having: Vec::new() };
        self.grouped(input, by)
    }

    pub(super) fn distinct(&mut self, input: Relation) -> Option<Relation> {
        let scope = self.scope(&input)?;
        let time = scope.event_time(self.dice).filter(|_| self.dice.chance(25));
        let kept = time.into_iter().chain(scope.keys(self.dice, &[1, 2, 3]));
        let input = mapped(input, kept.map(|it| (Expr::Column(it), scope.columns[it])).collect());
        let columns = input.columns.clone();
        let operator = Operator::Distinct;
        (!columns.is_empty()).then(|| Relation { operator, inputs: vec![input], columns })
    }

    /// Works out the columns, and now and then adds a `HAVING`.
    fn grouped(&mut self, input: Relation, mut by: Aggregate) -> Option<Relation> {
        let mut columns: Vec<_> = by.windows.iter().flat_map(windows::edges).collect();
        columns.extend(by.keys.iter().map(|&key| match input.columns[key] {
            column @ Column { role: Role::Computed, .. } => {
                Column { role: Role::Measure, ..column }
            }
            column => column,
        }));
        columns.extend(by.calls.iter().map(result));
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

pub fn result(call: &Call) -> Column {
    Column { of: call.gives, role: Role::Computed }
}
