//! Windows, and the aggregates with and without them.

use symbiote_model::plan::{self, Call, Op, SortKey};
use symbiote_model::{Column, DataType, Schema, Window};

use super::order::Sorting;
use super::{Emitter, Placed, Prune, Wants, column};
use crate::error::Result;
use crate::relation::{Grouped, Relation, Source, WINDOW_COLUMNS, Windowed, Windowing};

const EDGES: usize = WINDOW_COLUMNS.len();

/// The calls that a reader wants, each with its column of the source.
struct Kept<'a>(Vec<(usize, &'a (Call, Column))>);

impl<'a> Kept<'a> {
    fn new(grouped: &'a Grouped, first_call: usize, wants: &Wants) -> Self {
        let calls = (first_call..).zip(&grouped.calls);
        Self(calls.filter(|(column, _)| wants.columns.contains(column)).collect())
    }

    fn calls(&self) -> impl Iterator<Item = Call> {
        self.0.iter().map(|(_, (call, _))| *call)
    }

    fn wants(&self, keys: &[usize]) -> Wants {
        let arguments = self.calls().flat_map(|call| call.columns());
        let ties = self.calls().any(|call| call.needs_order());
        Wants { ties, ..Wants::default() }.and(arguments).and(keys.iter().copied())
    }

    fn over(&self, input: &Placed) -> Vec<Call> {
        self.calls().map(|call| call.map(|column| input.layout[column])).collect()
    }
}

impl Emitter {
    pub(super) fn windows(&mut self, windowed: &Windowed, wants: Wants) -> Result<Placed> {
        let Windowed { input, time, windowing } = windowed;
        let (start, awaited) = (input.fields.len(), wants.awaited);
        let wants = wants.below(start).and([*time]);
        let (op, Placed { node, mut layout, mut ties }) = match windowing {
            Windowing::Sessions { gap, keys } => {
                let rows = self.by_time(input, wants.and(keys.iter().copied()), *time)?;
                let (time, keys) = (rows.layout[time], rows.all(keys));
                (Op::Sessions(plan::Sessions { time, gap: *gap, keys, calls: None }), rows)
            }
            _ => {
                // A window ends after its rows' time, so that time's watermark speaks for it too.
                let awaited = awaited.map(|column| if column < start { column } else { *time });
                let rows = self.input(input, wants.awaiting(awaited), Prune::Never)?;
                (Op::Windows { time: rows.layout[time], window: window(windowing) }, rows)
            }
        };
        let schema = self.schema(node);
        layout.extend([(start, schema.width()), (start + 1, schema.width() + 1)]);
        ties.push(schema.width());
        let node = self.push(op, &[node], schema.concat(&Schema::new(window_columns())));
        let gap = (awaited == Some(start)).then(|| 1 - windowed.lengths()[1]);
        Ok(self.shift(Placed { node, layout, ties }, gap))
    }

    pub(super) fn aggregate(
        &mut self,
        source: &Source,
        Windowed { input, time, windowing }: &Windowed,
        grouped: &Grouped,
        wants: &Wants,
    ) -> Result<Placed> {
        let kept = Kept::new(grouped, EDGES + grouped.keys.len(), wants);
        let key_columns = (EDGES..).zip(grouped.keys.iter().map(|&key| column(&input.fields[key])));
        if !self.waits {
            let keys = [&[*time][..], &grouped.keys].concat();
            let columns = [(0, column(&input.fields[*time]))].into_iter().chain(key_columns);
            return self.group_at_end(input, &keys, &kept, columns);
        }
        let needs = kept.wants(&grouped.keys).awaiting(Some(*time));
        let is_sessions = matches!(windowing, Windowing::Sessions { .. });
        let rows = match is_sessions || needs.ties && !input.has_one_order() {
            true => self.by_time(input, needs, *time)?,
            false => self.input(input, Wants { ties: false, ..needs }, Prune::Never)?,
        };
        let (time, keys, calls) = (rows.layout[time], rows.all(&grouped.keys), kept.over(&rows));
        let op = match *windowing {
            Windowing::Sessions { gap, .. } => {
                Op::Sessions(plan::Sessions { time, gap, keys, calls: Some(calls) })
            }
            _ => Op::Aggregate(plan::Aggregate { time, window: window(windowing), keys, calls }),
        };
        let placed = self.groups(op, &rows, (0..).zip(window_columns()).chain(key_columns), &kept);
        // Its watermark speaks for the last instant of a window.
        let awaited = wants.awaited.filter(|&column| Some(column) != source.window_end());
        Ok(self.shift(placed, awaited.map(|awaited| source.least_gap(awaited, 1) + 1)))
    }

    pub(super) fn totals(
        &mut self,
        input: &Relation,
        it: &Grouped,
        wants: &Wants,
    ) -> Result<Placed> {
        let mut kept = Kept::new(it, it.keys.len(), wants);
        // No operator has to cope with rows of no columns.
        let count = (Call::CountRows, Column::new("#rows", DataType::BigInt));
        if it.keys.is_empty() && kept.0.is_empty() {
            kept.0.push((it.calls.len(), &count));
        }
        let columns = (0..).zip(it.keys.iter().map(|&key| column(&input.fields[key])));
        self.group_at_end(input, &it.keys, &kept, columns)
    }

    fn group_at_end(
        &mut self,
        input: &Relation,
        keys: &[usize],
        kept: &Kept,
        key_columns: impl Iterator<Item = (usize, Column)>,
    ) -> Result<Placed> {
        let needs = kept.wants(keys);
        let rows = match needs.ties && !input.has_one_order() {
            true => self.sorted(input, needs, Sorting::default())?,
            false => self.input(input, Wants { ties: false, ..needs }, Prune::Never)?,
        };
        let op = Op::Totals(plan::Totals { keys: rows.all(keys), calls: kept.over(&rows) });
        Ok(self.groups(op, &rows, key_columns, kept))
    }

    /// Adds an operator that gives these columns of the source, which identify a row, and the calls.
    fn groups(
        &mut self,
        op: Op,
        rows: &Placed,
        identity: impl Iterator<Item = (usize, Column)>,
        kept: &Kept,
    ) -> Placed {
        let calls = kept.0.iter().map(|(at, (_, column))| (*at, column.clone()));
        let (sources, columns): (Vec<_>, Vec<_>) = identity.chain(calls).unzip();
        let ties = (0..sources.len() - kept.0.len()).collect();
        let node = self.push(op, &[rows.node], Schema::new(columns));
        Placed { node, layout: sources.into_iter().zip(0..).collect(), ties }
    }

    fn by_time(&mut self, input: &Relation, wants: Wants, time: usize) -> Result<Placed> {
        let keys = vec![SortKey::ascending(time)];
        let is_loose = !wants.ties;
        self.sorted(input, wants, Sorting { keys, time: Some(time), keep: None, is_loose })
    }
}

fn window(windowing: &Windowing) -> Window {
    match windowing {
        Windowing::Fixed(window) => *window,
        _ => Window::INSTANTS,
    }
}

fn window_columns() -> [Column; EDGES] {
    WINDOW_COLUMNS.map(|name| Column::new(name, DataType::Timestamp))
}
