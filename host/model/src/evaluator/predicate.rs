//! Conjuncts that narrow a choice of rows, for filters and join conditions.

use super::vector::{FAILED, VALID};
use super::{Evaluator, Rows, first_failure};
use crate::{Expr, Result, Schema};

/// Compiled conjuncts. Each runs only over the rows that those before it have not rejected.
pub struct Predicate {
    conjuncts: Vec<Evaluator>,
}

impl Predicate {
    /// Compiles conjuncts over the columns of `schema`.
    pub fn new(conjuncts: &[Expr], schema: &Schema) -> Self {
        let compile = |conjunct| Evaluator::new(conjunct, schema);
        Self { conjuncts: conjuncts.iter().map(compile).collect() }
    }

    /// Whether there are no conjuncts, so that every row passes.
    pub fn is_empty(&self) -> bool {
        self.conjuncts.is_empty()
    }

    /// Keeps the picked rows for which every conjunct is true.
    ///
    /// A row on which one fails is an error only if no other is false or NULL.
    pub fn retain(&mut self, rows: &impl Rows, picks: &mut Vec<u32>) -> Result<()> {
        let mut seen = VALID;
        for conjunct in &mut self.conjuncts {
            conjunct.run(rows, picks);
            let verdicts = &conjunct.root.values;
            let mut kept = 0;
            // Without a branch, which half the rows would mispredict.
            for (index, (&value, &state)) in verdicts.ints.iter().zip(&verdicts.states).enumerate()
            {
                picks[kept] = picks[index];
                kept += usize::from((value != 0) & (state == VALID) | (state & FAILED != 0));
                seen |= state;
            }
            picks.truncate(kept);
        }
        if seen & FAILED == 0 {
            return Ok(());
        }
        for conjunct in &mut self.conjuncts {
            conjunct.run(rows, picks);
        }
        first_failure(&self.conjuncts).map_or(Ok(()), Err)
    }
}
