//! What closes a group: a time among its keys, or else the end of the input.

use std::collections::BTreeSet;

use sqlparser::tokenizer::Span;
use symbiote_model::{DataType, Expr, Table, Window};

use crate::bind::order::never_ends;
use crate::error::{QueryError, Result};
use crate::event_time::{earlier, last_instant};
use crate::limits::Budget;
use crate::relation::{
    Field, Grouped, Relation, Source, WINDOW_COLUMNS, WINDOW_TIME, Windowed, Windowing,
};

/// The windows of an aggregate. Its expressions are over the source of the relation in `FROM`.
pub struct Closing {
    by: By,
    /// The columns that have one value in a window, and that value over the aggregate's columns.
    settled: Vec<(usize, Expr)>,
}

enum By {
    /// The aggregate takes the place of the window function, whose time this is.
    Windows(Field),
    /// It reads `FROM` as it stands, and has a window for each value of a time.
    Instants {
        time: Field,
        waits: bool,
    },
    End,
}

impl Closing {
    pub fn find(from: &Relation, keys: &[Expr], arguments: &[Expr], span: Span) -> Result<Self> {
        if let Source::Windows(windowed) = &from.source
            && let Some(closing) = Self::by_window(windowed, &from.filter, keys, arguments)
        {
            return Ok(closing);
        }
        let grouped = (0..from.fields.len()).filter(|&it| keys.contains(&from.fields[it].expr));
        let Some(time) = from.best_event_time(grouped) else {
            return match from.endless_table() {
                Some(table) => Err(endless(from, table, span)),
                None => Ok(Self { by: By::End, settled: Vec::new() }),
            };
        };
        let waits = from.is_window_edge(time) || !from.is_finite();
        let time = from.fields[time].clone();
        // The only event time that is no plain column is the last instant of a window.
        let settled = match time.expr.as_column() {
            Some(column) => vec![(column, time_at(0))],
            None => time.expr.columns().into_iter().map(|end| (end, time_at(1))).collect(),
        };
        Ok(Self { by: By::Instants { time, waits }, settled })
    }

    /// A row can be folded into all its windows at once unless it must see the edges of each.
    fn by_window(
        Windowed { input, time, windowing }: &Windowed,
        filter: &[Expr],
        keys: &[Expr],
        arguments: &[Expr],
    ) -> Option<Self> {
        let (start, end) = (input.fields.len(), input.fields.len() + 1);
        let edges = [time_at(start), time_at(end), last_instant(time_at(end))];
        let first_edge = edges.iter().rposition(|edge| keys.contains(edge))?;
        let reads_edge = |expr: &Expr| expr.columns().last().is_some_and(|&last| last >= start);
        let reads_row = |expr: &&Expr| expr.columns().first().is_some_and(|&first| first < start);
        let row_keys = || keys.iter().filter(reads_row);
        let folds = match windowing {
            Windowing::Sessions { keys: partition, .. } => {
                let partition = BTreeSet::from_iter(partition.iter().copied());
                let grouped: Option<BTreeSet<_>> = row_keys().map(Expr::as_column).collect();
                filter.iter().all(|it| it.columns().is_subset(&partition))
                    && grouped == Some(partition)
            }
            _ => true,
        };
        if folds && !row_keys().chain(arguments).chain(filter).any(reads_edge) {
            let by = By::Windows(Field::new(&input.fields[*time].name, time_at(*time)));
            return Some(Self { by, settled: vec![(start, time_at(0)), (end, time_at(1))] });
        }
        let mut settled = vec![(end, time_at(1))];
        match windowing {
            Windowing::Fixed(Window { size, zone: None, .. }) => {
                settled.push((start, earlier(time_at(1), *size)));
            }
            // Where lengths vary, neither edge tells the other.
            _ if first_edge == 0 => return None,
            _ => {}
        }
        let time = Field::new(WINDOW_TIME, last_instant(time_at(end)));
        Some(Self { by: By::Instants { time, waits: true }, settled })
    }

    pub fn time(&self) -> Option<&Field> {
        match &self.by {
            By::Windows(time) | By::Instants { time, .. } => Some(time),
            By::End => None,
        }
    }

    /// The aggregate's columns in front of its keys.
    pub fn edges(&self) -> Vec<Field> {
        let edges = WINDOW_COLUMNS.into_iter().zip(0..).filter(|_| self.time().is_some());
        edges.map(|(name, column)| Field::new(name, time_at(column))).collect()
    }

    /// Whether an expression has one value in a window.
    pub fn settles(&self, expr: &Expr) -> bool {
        self.time().is_some() && expr.columns().into_iter().all(|it| self.value(it).is_some())
    }

    /// An expression that the window settles, over the aggregate's columns.
    pub fn rewrite(&self, expr: &Expr) -> Expr {
        expr.substitute(&|column, _| self.value(column).expect("the window settles it").clone())
    }

    fn value(&self, column: usize) -> Option<&Expr> {
        let found = self.settled.iter().find(|(settled, _)| *settled == column);
        found.map(|(_, value)| value)
    }

    /// The aggregate of `rows`, whose first field is the time if there is one.
    pub fn source(&self, rows: Relation, grouped: Grouped, budget: &Budget) -> Result<Source> {
        let (input, windowing) = match (&self.by, rows.source) {
            (By::Windows(_), Source::Windows(windowed)) => {
                let Windowed { mut input, mut windowing, .. } = *windowed;
                for conjunct in rows.filter {
                    input.restrict(conjunct, budget)?;
                }
                let inline =
                    |field: Field| Ok(Field { expr: input.inline(field.expr, budget)?, ..field });
                input.fields = rows.fields.into_iter().map(inline).collect::<Result<_>>()?;
                if let Windowing::Sessions { keys, .. } = &mut windowing {
                    keys.clone_from(&grouped.keys);
                }
                (input, windowing)
            }
            (By::Instants { waits, .. }, source) => {
                (Relation { source, ..rows }, Windowing::Instants { waits: *waits })
            }
            (_, source) => return Ok(Source::Totals(Relation { source, ..rows }.into(), grouped)),
        };
        Ok(Source::Aggregate(Windowed { input, time: 0, windowing }.into(), grouped))
    }
}

fn time_at(column: usize) -> Expr {
    Expr::column(column, DataType::Timestamp)
}

fn endless(from: &Relation, table: &Table, span: Span) -> QueryError {
    let has_windows = from.fields.iter().any(|field| field.name.eq_ignore_ascii_case("window_end"));
    let time = from.best_event_time(0..from.fields.len());
    let instead = if has_windows && time.is_some() {
        "GROUP BY window_start, window_end, and any other columns".into()
    } else {
        let time = time.map_or("time", |field| &from.fields[field].name);
        format!(
            "select FROM TUMBLE(TABLE t, DESCRIPTOR({time}), INTERVAL '1' MINUTE), \
             and GROUP BY window_start, window_end"
        )
    };
    never_ends(span, "with no window, the groups", table, &instead)
}
