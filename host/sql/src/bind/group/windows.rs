//! What closes a group. On an endless stream that can only be time, so a key must hold one.

use sqlparser::tokenizer::Span;
use symbiote_model::{DataType, Expr, Interval, Window};

use crate::error::{QueryError, Result};
use crate::event_time::{earlier, last_instant};
use crate::limits::Budget;
use crate::relation::{Field, Relation, Source, WINDOW_TIME, Windowed};

/// Windows that each hold one value of a time.
const INSTANTS: Window = Window { slide: Interval(1), size: Interval(1) };

/// The windows of an aggregate. Its expressions are over the source of the relation in `FROM`.
pub struct Closing {
    pub time: Field,
    /// Whether the aggregate takes the place of the window function. Otherwise it reads `FROM` as
    /// it stands, and has a window for each value of `time`.
    replaces_windows: bool,
    /// The columns that have one value in a window, and that value over the aggregate's columns.
    settled: Vec<(usize, Expr)>,
}

impl Closing {
    pub fn find(
        from: &Relation,
        keys: &[Expr],
        arguments: &[Option<Expr>],
        span: Span,
    ) -> Result<Self> {
        if let Source::Windows(windowed) = &from.source {
            let start = windowed.input.fields.len();
            let edges = [time_at(start), time_at(start + 1), last_instant(time_at(start + 1))];
            if keys.iter().any(|key| edges.contains(key)) {
                let reads_edge =
                    |expr: &Expr| expr.columns().last().is_some_and(|&last| last >= start);
                let reads_row =
                    |expr: &&Expr| expr.columns().first().is_some_and(|&first| first < start);
                let mut for_each_row = keys
                    .iter()
                    .filter(reads_row)
                    .chain(arguments.iter().flatten())
                    .chain(&from.filter);
                return Ok(Self::by_window(windowed, !for_each_row.any(reads_edge)));
            }
        }
        let is_key =
            |&field: &usize| keys.contains(&from.fields[field].expr) && from.is_event_time(field);
        let time = (0..from.fields.len()).find(is_key).ok_or_else(|| endless(from, span))?;
        let time = from.fields[time].clone();
        // The only event time that is no plain column is the last instant of a window.
        let settled = match time.expr.as_column() {
            Some(column) => vec![(column, time_at(0))],
            None => time.expr.columns().into_iter().map(|end| (end, time_at(1))).collect(),
        };
        Ok(Self { time, replaces_windows: false, settled })
    }

    /// A row can be folded into all its windows at once unless it must see the edges of each.
    fn by_window(Windowed { input, time, window }: &Windowed, replaces_windows: bool) -> Self {
        let start = input.fields.len();
        let (time, start_value) = if replaces_windows {
            (Field::new(&input.fields[*time].name, time_at(*time)), time_at(0))
        } else {
            (
                Field::new(WINDOW_TIME, last_instant(time_at(start + 1))),
                earlier(time_at(1), window.size),
            )
        };
        Self {
            time,
            replaces_windows,
            settled: vec![(start, start_value), (start + 1, time_at(1))],
        }
    }

    /// Whether an expression has one value in a window.
    pub fn settles(&self, expr: &Expr) -> bool {
        expr.columns().into_iter().all(|column| self.value(column).is_some())
    }

    /// An expression that the window settles, over the aggregate's columns.
    pub fn rewrite(&self, expr: &Expr) -> Expr {
        expr.substitute(&|column, _| self.value(column).expect("the window settles it").clone())
    }

    fn value(&self, column: usize) -> Option<&Expr> {
        let found = self.settled.iter().find(|(settled, _)| *settled == column);
        found.map(|(_, value)| value)
    }

    /// What the aggregate reads. The first field of `rows` is the time.
    pub fn windowed(&self, rows: Relation, budget: &Budget) -> Result<Windowed> {
        match rows.source {
            Source::Windows(windowed) if self.replaces_windows => {
                let Windowed { mut input, window, .. } = *windowed;
                for conjunct in rows.filter {
                    input.restrict(conjunct, budget)?;
                }
                let inline =
                    |field: Field| Ok(Field { expr: input.inline(field.expr, budget)?, ..field });
                input.fields = rows.fields.into_iter().map(inline).collect::<Result<_>>()?;
                Ok(Windowed { input, time: 0, window })
            }
            _ => Ok(Windowed { input: rows, time: 0, window: INSTANTS }),
        }
    }
}

fn time_at(column: usize) -> Expr {
    Expr::column(column, DataType::Timestamp)
}

fn endless(from: &Relation, span: Span) -> QueryError {
    let has_windows = from.fields.iter().any(|field| field.name.eq_ignore_ascii_case("window_end"));
    let time = (0..from.fields.len()).find(|&field| from.is_event_time(field));
    let help = if has_windows && time.is_some() || matches!(from.source, Source::Windows(_)) {
        "GROUP BY window_start, window_end, and any other columns".into()
    } else {
        let time = time.map_or("time", |field| &from.fields[field].name);
        format!(
            "select FROM TUMBLE(TABLE t, DESCRIPTOR({time}), INTERVAL '1' MINUTE), \
             and GROUP BY window_start, window_end"
        )
    };
    QueryError::new(span, "the groups have no window, so on a stream they would never close")
        .help(help)
}
