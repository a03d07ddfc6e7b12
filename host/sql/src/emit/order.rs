//! Sorts, and the operators that take sorted rows.

use symbiote_model::Schema;
use symbiote_model::plan::{self, BoundedSort, Keep, Measure, Op, SortKey};

use super::{Emitter, Placed, Prune, Wants};
use crate::error::Result;
use crate::relation::{Order, Over, Relation, Source};

/// An order of a relation's rows. Ties break by source, then file, then position.
#[derive(Default)]
pub(super) struct Sorting {
    pub keys: Vec<SortKey>,
    /// The first key, if it is an event time. Otherwise rows wait for the end.
    pub time: Option<usize>,
    pub keep: Option<Keep>,
    /// Whether ties may stay as they arrive, because their order changes no result.
    pub is_loose: bool,
}

impl Emitter {
    pub(super) fn sorted(
        &mut self,
        input: &Relation,
        wants: Wants,
        sorting: Sorting,
    ) -> Result<Placed> {
        let time = sorting.time.filter(|_| self.waits);
        let breaks_ties = !sorting.is_loose && !input.has_one_order();
        let wants = Wants { ties: wants.ties || breaks_ties, ..wants };
        let wants = wants.and(sorting.keys.iter().map(|key| key.column)).awaiting(time);
        let rows = self.input(input, wants, Prune::IfNarrower)?;
        let mut keys = relocate(&sorting.keys, &rows);
        for &tie in rows.ties.iter().filter(|_| breaks_ties) {
            if keys.iter().all(|key| key.column != tie) {
                keys.push(SortKey::ascending(tie));
            }
        }
        let op = Op::Order(plan::Order { keys, is_by_time: time.is_some(), keep: sorting.keep });
        Ok(Placed { node: self.pipe(op, rows.node), ..rows })
    }

    pub(super) fn bounded_sort(
        &mut self,
        input: &Relation,
        key: usize,
        slack: usize,
        wants: Wants,
    ) -> Result<Placed> {
        let awaited = wants.awaited;
        let rows = self.input(input, wants.and([key]), Prune::Never)?;
        let time = awaited.map(|time| rows.layout[&time]);
        let sort = BoundedSort { key: rows.layout[&key], slack, time };
        Ok(Placed { node: self.pipe(Op::BoundedSort(sort), rows.node), ..rows })
    }

    pub(super) fn order(&mut self, order: &Order, wants: Wants) -> Result<Placed> {
        let (input, awaited) = (&order.input, wants.awaited);
        let mut rows = match self.sorting_for(order) {
            None => self.input(input, wants, Prune::Never)?,
            Some(sorting) => {
                let gap = awaited.zip(sorting.time).map(|(x, time)| input.least_gap(x, time));
                let rows = self.sorted(input, wants, sorting)?;
                self.shift(rows, gap)
            }
        };
        if let Some((skip, take)) = order.limit {
            rows.node = self.pipe(Op::Limit { skip, take }, rows.node);
        }
        Ok(rows)
    }

    /// `LIMIT` alone sorts too, where it must and can, so that every run takes the same rows.
    fn sorting_for(&self, order: &Order) -> Option<Sorting> {
        let Order { input, keys, limit } = order;
        let rows = limit.map(|(skip, take)| skip.saturating_add(take));
        let keep = rows.map(|rows| Keep { group_keys: 0, rows, peer_keys: None });
        if !keys.is_empty() {
            return Some(Sorting { keys: keys.clone(), time: order.time(), keep, is_loose: false });
        }
        let time = input.best_event_time(0..input.fields.len()).filter(|_| self.waits);
        let keys = time.map(SortKey::ascending).into_iter().collect();
        let sorts = !input.has_one_order() && (time.is_some() || input.is_finite());
        sorts.then_some(Sorting { keys, time, keep, is_loose: false })
    }

    pub(super) fn over(&mut self, over: &Over, wants: Wants) -> Result<Placed> {
        let Over { input, plan, added, time, keep } = over;
        let (width, awaited) = (input.fields.len(), wants.awaited);
        let keys = over.sort_keys();
        let arguments = plan.calls.iter().flat_map(|call| call.columns());
        let wants = wants.below(width).and(arguments).and(plan.keys.iter().copied());
        let mut rows = if inherited_order(over).is_some() {
            let wants = wants.and(keys.iter().map(|key| key.column)).awaiting(*time);
            self.input(input, wants, Prune::Never)?
        } else {
            self.sorted(input, wants, Sorting { keys, time: *time, keep: *keep, is_loose: false })?
        };
        let op = Op::Over(plan::Over {
            keys: rows.all(&plan.keys),
            order: relocate(&plan.order, &rows),
            calls: plan.calls.iter().map(|call| call.map(|column| rows.layout[column])).collect(),
            ..plan.clone()
        });
        let schema = self.schema(rows.node);
        rows.layout.extend((width..).zip(schema.width()..).take(added.len()));
        rows.node = self.push(op, &[rows.node], schema.concat(&Schema::new(added.clone())));
        Ok(self.shift(rows, awaited.zip(*time).map(|(x, time)| input.least_gap(x, time))))
    }
}

/// How much of its order rows keep through an `OVER`.
#[derive(Clone, Copy, PartialEq)]
enum Kept {
    All,
    WithinPartitions,
}

/// The order that an `OVER` finds its rows in, if it reads another and that spares it a sort.
fn inherited_order(over: &Over) -> Option<Kept> {
    let Source::Over(earlier) = &over.input.source else { return None };
    let below = |field: usize| over.input.fields[field].expr.as_column();
    let key = |key: &SortKey| Some(SortKey { column: below(key.column)?, ..*key });
    let is_alike = over.sort_keys().iter().map(key).eq(earlier.sort_keys().into_iter().map(Some))
        && over.time.is_some() == earlier.time.is_some();
    let frame = earlier.plan.frame;
    let answers_at_once = frame.measure == Measure::Rows && frame.to.is_some_and(|to| to <= 0);
    let kept = match answers_at_once || !earlier.plan.is_by_time {
        true => inherited_order(earlier).unwrap_or(Kept::All),
        false => Kept::WithinPartitions,
    };
    // A frame of rows is completed by its own partition alone, and never by the watermark.
    let keys = over.plan.keys.iter().map(|&key| below(key));
    let needs_less = over.plan.frame.measure == Measure::Rows
        && over.plan.is_by_time
        && keys.eq(earlier.plan.keys.iter().copied().map(Some));
    (is_alike && (kept == Kept::All || needs_less)).then_some(kept)
}

fn relocate(keys: &[SortKey], rows: &Placed) -> Vec<SortKey> {
    keys.iter().map(|key| SortKey { column: rows.layout[&key.column], ..*key }).collect()
}
