//! A chain: neighbouring filters and maps, folded into one of each over the first one's input.

use symbiote_model::plan::Shed;
use symbiote_model::{Expr, Schema};

use super::Reason;

/// A filter and then a map.
#[derive(Clone)]
pub struct Chain {
    pub input: Schema,
    /// What comes before both, in a leg.
    pub shed: Option<Shed>,
    pub conjuncts: Vec<Expr>,
    /// The conjuncts from this one on are left to a filter on the host. They are still here because
    /// a row that they reject must raise no error.
    pub offloaded: usize,
    pub outputs: Vec<Expr>,
    pub output: Schema,
}

impl Chain {
    pub fn identity(input: &Schema) -> Self {
        let column = |index| Expr::column(index, input.data_type(index));
        Self {
            input: input.clone(),
            shed: None,
            conjuncts: Vec::new(),
            offloaded: 0,
            outputs: (0..input.width()).map(column).collect(),
            output: input.clone(),
        }
    }

    pub fn offloaded_conjuncts(&self) -> &[Expr] {
        &self.conjuncts[..self.offloaded]
    }

    /// Whether the map does more than pick columns.
    pub fn computes(&self) -> bool {
        self.outputs.iter().any(|output| output.as_column().is_none())
    }

    pub(super) fn is_empty(&self) -> bool {
        let columns = self.outputs.iter().map(Expr::as_column);
        self.shed.is_none()
            && self.conjuncts.is_empty()
            && columns.eq((0..self.input.width()).map(Some))
    }

    /// The input column that an output repeats.
    pub fn plain_column(&self, output: usize) -> Result<usize, Reason> {
        self.outputs[output].as_column().ok_or_else(|| {
            let name = &self.output.columns()[output].name;
            format!("the host needs `{name}` before the fabric has computed it")
        })
    }

    /// An expression over the outputs, as one over the input.
    pub fn rewrite(&self, expr: &Expr) -> Expr {
        expr.substitute(&|column, _| self.outputs[column].clone())
    }

    /// Refuses to go on if an output that can fail would no longer be computed for every row.
    pub fn require_used(&self, is_used: impl Fn(usize) -> bool) -> Result<(), Reason> {
        let is_hidden = |(index, output): &(usize, &Expr)| output.can_fail() && !is_used(*index);
        match self.outputs.iter().enumerate().find(is_hidden) {
            Some((_, output)) => Err(can_fail(output, &self.input)),
            None => Ok(()),
        }
    }

    pub(super) fn filter(&mut self, conjuncts: &[Expr], offloaded: usize) -> Result<(), Reason> {
        self.require_used(|_| false)?;
        if let Some(conjunct) = self.conjuncts.iter().find(|conjunct| conjunct.can_fail()) {
            return Err(can_fail(conjunct, &self.input));
        }
        let conjuncts: Vec<_> = conjuncts.iter().map(|conjunct| self.rewrite(conjunct)).collect();
        self.offloaded += offloaded;
        self.conjuncts.extend(conjuncts);
        Ok(())
    }

    pub(super) fn map(&mut self, exprs: &[Expr], output: &Schema) -> Result<(), Reason> {
        self.require_used(|column| exprs.iter().any(|expr| expr.as_column() == Some(column)))?;
        self.outputs = exprs.iter().map(|expr| self.rewrite(expr)).collect();
        self.output = output.clone();
        Ok(())
    }
}

fn can_fail(expr: &Expr, schema: &Schema) -> Reason {
    format!("`{}` can fail, so it must run on every row first", expr.display(schema))
}
