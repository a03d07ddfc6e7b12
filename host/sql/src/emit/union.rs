//! `UNION ALL`, whose branches must come to have the same columns.

use symbiote_model::plan::Op;
use symbiote_model::{DataType, Expr, Value};

use super::{Emitter, Placed, Wants, schema};
use crate::error::Result;
use crate::relation::{Field, Relation};
use crate::typing::exact;

impl Emitter {
    pub(super) fn union(&mut self, inputs: &[Relation; 2], mut wants: Wants) -> Result<Placed> {
        // No operator has to cope with rows of no columns.
        if wants.columns.is_empty() {
            wants.columns.insert(0);
        }
        let width = wants.columns.len();
        let (mut left, mut fields) = self.filtered(&inputs[0], &wants)?;
        // Ties have no form until both branches are known.
        if !wants.ties {
            left = self.branch(left, &fields);
        }
        let (right, mut right_fields) = self.filtered(&inputs[1], &wants)?;
        if wants.ties {
            align_ties([&mut fields, &mut right_fields], width);
            left = self.branch(left, &fields);
        }
        let right = self.branch(right, &right_fields);
        let node = self.push(Op::Union, &[left, right], schema(&fields));
        let layout = wants.columns.into_iter().zip(0..).collect();
        Ok(Placed { node, layout, ties: (width..fields.len()).collect() })
    }

    fn branch(&mut self, node: usize, fields: &[Field]) -> usize {
        if self.is_identity(node, fields) { node } else { self.map(node, fields.to_vec()) }
    }
}

/// Gives the fields from `first` on the same types in both branches, after the branch's number.
fn align_ties([left, right]: [&mut Vec<Field>; 2], first: usize) {
    let absent =
        |like: &Field| Field::new(&like.name, Expr::literal(Value::Null, like.expr.data_type));
    for at in first.. {
        match (left.get(at), right.get(at)) {
            (None, None) => break,
            (Some(a), Some(b)) if a.expr.data_type == b.expr.data_type => {}
            (Some(only), _) => right.insert(at, absent(only)),
            (None, Some(only)) => left.push(absent(only)),
        }
    }
    for (number, fields) in [(0, left), (1, right)] {
        fields.insert(first, Field::new("#branch", exact(number, DataType::TinyInt)));
    }
}
