//! `ASOF` joins: finds the comparison that says which right row is nearest.

use std::mem::take;

use sqlparser::ast::JoinConstraint;
use sqlparser::tokenizer::Span;
use symbiote_model::plan::Nearest;
use symbiote_model::{Comparison, Expr, ExprKind, Interval, Storage};

use super::Binder;
use crate::error::{QueryError, Result};
use crate::event_time::Difference;
use crate::relation::{Join, Pairing, Relation, Source};
use crate::simplify::conjuncts;

impl Binder<'_> {
    pub(super) fn as_of(
        &self,
        inputs: [Relation; 2],
        outer: [bool; 2],
        constraint: &JoinConstraint,
        span: Span,
    ) -> Result<Relation> {
        if outer[1] {
            let instead = "swap the tables, and use ASOF LEFT JOIN";
            return Err(QueryError::unsupported(span, "a RIGHT or FULL ASOF join", instead));
        }
        let mut relation = self.join(inputs, outer, constraint, span)?;
        let Source::Join(join) = &mut relation.source else { unreachable!("it was just bound") };
        // As in DuckDB, the last column of `USING` is the time.
        if let (JoinConstraint::Using(_), Some(last)) = (constraint, join.conditions.last_mut())
            && let ExprKind::Compare(comparison, ..) = &mut last.kind
        {
            *comparison = Comparison::GreaterOrEqual;
        }
        join.conditions = conjuncts(take(&mut join.conditions));
        let mut conditions = join.conditions.iter().enumerate();
        let Some((index, nearest)) =
            conditions.find_map(|(index, it)| Some((index, inequality(join, it)?)))
        else {
            return Err(QueryError::new(span, "the ASOF join compares no two times").help(
                "write `a.ts >= b.ts`, of two TIMESTAMP columns or of two exact ones of one scale; \
                 compute anything else in a view first",
            ));
        };
        join.conditions.remove(index);
        join.pairing = Pairing::AsOf(nearest);
        for (input, time) in join.inputs.iter().zip(nearest.time) {
            if let (Some(help), false) = (input.why_not_event_time(time), input.is_finite()) {
                let message = format!("`{}` is not an event time", input.fields[time].path());
                return Err(QueryError::new(span, message).help(help));
            }
        }
        Ok(relation)
    }
}

fn inequality(join: &Join, condition: &Expr) -> Option<Nearest> {
    let ExprKind::Compare(comparison, a, b) = &condition.kind else { return None };
    if matches!(comparison, Comparison::Equal | Comparison::NotEqual)
        || [a, b].iter().any(|operand| operand.data_type.storage() != Storage::Int)
    {
        return None;
    }
    if let Some(Difference { time, op, bound }) = Difference::of(join, *comparison, a, b) {
        let offset = Interval(i64::try_from(-bound).ok()?);
        return Some(Nearest { time, comparison: op.mirrored(), offset });
    }
    let (time, comparison) = match [join.locate(a.as_column()?), join.locate(b.as_column()?)] {
        [(0, left), (1, right)] => ([left, right], *comparison),
        [(1, right), (0, left)] => ([left, right], comparison.mirrored()),
        _ => return None,
    };
    Some(Nearest { time, comparison, offset: Interval(0) })
}
