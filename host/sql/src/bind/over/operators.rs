//! Adds an operator for each window of a `SELECT`'s `OVER` calls, and says what closes it.

use symbiote_model::Expr;
use symbiote_model::plan::{self, Frame, Measure, SortKey};

use super::OverCall;
use crate::bind::derived::{Derived, Stage};
use crate::bind::order::never_ends;
use crate::error::Result;
use crate::relation::{Field, Over, Relation, Source, pass_through};

/// The calls that share a window, each with its index among the derived values.
type Calls<'a> = Vec<(usize, &'a OverCall)>;

impl Stage<'_> {
    pub fn add_overs(self, derived: &[Derived]) -> Result<Self> {
        let mut windows: Vec<Calls> = Vec::new();
        for (index, derived) in derived.iter().enumerate() {
            let Derived::Over(call) = derived else { continue };
            match windows.iter_mut().find(|calls| calls[0].1.window == call.window) {
                Some(calls) => calls.push((index, call)),
                None => windows.push(vec![(index, call)]),
            }
        }
        // Those that answer each row as it comes keep the order, so the next needs no sort. Those
        // that wait for a key's next rows can hold the watermark for long, so no sort should follow.
        windows.sort_by_key(|calls| {
            let Frame { measure, to, .. } = calls[0].1.window.frame;
            let waits_for_rows = to.is_none_or(|to| to > 0 && measure != Measure::Range);
            (waits_for_rows, waits_for_rows == (measure == Measure::Rows))
        });
        windows.into_iter().try_fold(self, Self::add_over)
    }

    fn add_over(mut self, mut calls: Calls) -> Result<Self> {
        calls.sort_by_key(|(_, call)| call.call.is_some());
        let OverCall { window, span, .. } = calls[0].1;
        let keys = window.partition.iter().map(|key| self.compute(key));
        let mut keys = keys.collect::<Result<Vec<_>>>()?;
        let order = window.order.iter().map(|key| Ok(key.of(self.compute(&key.value)?)));
        let order = order.collect::<Result<Vec<SortKey>>>()?;
        let mut plain_calls = Vec::new();
        for (_, OverCall { call, arguments, .. }) in &calls {
            let fields = arguments.iter().map(|argument| self.compute(argument));
            let fields = fields.collect::<Result<_>>()?;
            plain_calls.extend(call.map(|call| call.with(fields)));
        }

        let input = self.relation;
        let closing = input.best_event_time(keys.iter().copied());
        keys.sort_by_key(|&key| Some(key) != closing);
        let first = order.first().filter(|key| closing.is_none() && !key.is_descending);
        let running = input.best_event_time(first.map(|key| key.column));
        let is_answered = closing.is_some() || running.is_some() && window.frame.to.is_some();
        if let (Some(table), false) = (input.endless_table(), is_answered) {
            let instead = "PARTITION BY window_end, or ORDER BY an event time and bound the frame";
            return Err(never_ends(*span, "this OVER", table, instead));
        }

        let added: Vec<_> = calls.iter().map(|(_, call)| call.result.clone()).collect();
        let mut fields = pass_through(&input.fields);
        for ((index, _), column) in calls.iter().zip(&added) {
            let value = Expr::column(fields.len(), column.data_type);
            self.values[*index] = Some(value.clone());
            fields.push(Field::new(&column.name, value));
        }
        let plan = plan::Over {
            keys,
            order,
            is_by_time: running.is_some(),
            frame: window.frame,
            numbers_peers: plain_calls.len() < calls.len(),
            calls: plain_calls,
        };
        let over = Over { input, plan, added, time: closing.or(running), keep: None };
        self.relation = Relation::new(Source::Over(over.into()), fields, *span)?;
        Ok(self)
    }
}
