//! Which columns are event times: those for which watermarks can speak.

mod difference;
mod gap;

use symbiote_model::{Arithmetic, DataType, Expr, ExprKind, Interval, Table, Zone};

pub use difference::Difference;

use crate::relation::{Field, Pairing, Relation, Source, WINDOW_COLUMNS, Windowing};
use crate::typing::exact;

pub fn earlier(time: Expr, by: Interval) -> Expr {
    let by = exact(by.0, DataType::Interval);
    let kind = ExprKind::Arithmetic(Arithmetic::Subtract, time.into(), by.into());
    Expr { kind, data_type: DataType::Timestamp }
}

/// `window_time`. A window stays open until the watermark reaches its end, so neither its end nor
/// the instant before is ever behind the watermark.
pub fn last_instant(window_end: Expr) -> Expr {
    earlier(window_end, Interval(1))
}

/// Where the event time in a column of a source comes from.
enum Origin<'a> {
    Table(&'a Table),
    /// It is this field of each of these inputs, unchanged.
    Passed(&'a [Relation], usize),
    /// It is an edge of the windows of this field.
    Edge {
        input: &'a Relation,
        time: usize,
        edge: Edge,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Start,
    End,
}

impl Relation {
    /// Whether a field is a table's event time or a window's edge, passed on unchanged, never
    /// padded with NULL and never held without bound.
    pub fn is_event_time(&self, field: usize) -> bool {
        self.why_not_event_time(field).is_none()
    }

    /// What to do about a field that is not an event time.
    pub fn why_not_event_time(&self, field: usize) -> Option<String> {
        let data_type = self.fields[field].expr.data_type;
        if data_type != DataType::Timestamp {
            return Some(format!("it is {data_type}: use the TIMESTAMP of a WATERMARK clause"));
        }
        let Some((column, _)) = self.time_column(field) else {
            return Some("it is computed: use the column of a WATERMARK clause, unchanged".into());
        };
        self.source.why_not_event_time(column)
    }

    /// The column of the source that a time comes from, and the nanoseconds added to it.
    pub fn time_column(&self, field: usize) -> Option<(usize, i128)> {
        let expr = &self.fields[field].expr;
        expr.as_column().map(|column| (column, 0)).or_else(|| {
            let end = self.source.window_end()?;
            (*expr == last_instant(Expr::column(end, DataType::Timestamp))).then_some((end, -1))
        })
    }

    /// The best of some fields to wait on, if any is an event time. A window's start is the worst,
    /// for watermarks must be moved to speak for it.
    pub fn best_event_time(&self, fields: impl IntoIterator<Item = usize>) -> Option<usize> {
        let times = fields.into_iter().filter(|&field| self.is_event_time(field));
        times.min_by_key(|&field| self.is_window_start(field))
    }

    /// The best field to wait on. If only the source has an event time, a field is added for it.
    pub fn provide_event_time(&mut self) -> Option<usize> {
        self.best_event_time(0..self.fields.len()).or_else(|| {
            let time = Expr::column(*self.source.event_times().first()?, DataType::Timestamp);
            Some(self.provide(Field::new("#time", time)))
        })
    }

    /// What to do about having no field that is an event time.
    pub fn how_to_get_event_time(&self) -> String {
        let is_time = |&field: &usize| self.fields[field].expr.data_type == DataType::Timestamp;
        let reason =
            (0..self.fields.len()).find(is_time).and_then(|it| self.why_not_event_time(it));
        reason.unwrap_or("select the TIMESTAMP of a WATERMARK clause in it".into())
    }

    pub fn is_window_start(&self, field: usize) -> bool {
        self.time_column(field).is_some_and(|(column, _)| self.source.is_window_start(column))
    }

    pub fn is_window_edge(&self, field: usize) -> bool {
        self.time_column(field).is_some_and(|(column, _)| self.source.edge(column).is_some())
    }

    /// The time zone of each table that an event time comes from.
    pub fn zones(&self, field: usize) -> Vec<Option<Zone>> {
        match self.time_column(field).map(|(column, _)| self.source.origin(column)) {
            Some(Ok(Origin::Table(table))) => vec![table.spelling.zone],
            Some(Ok(Origin::Passed(inputs, field))) => {
                inputs.iter().flat_map(|input| input.zones(field)).collect()
            }
            Some(Ok(Origin::Edge { input, time, .. })) => input.zones(time),
            _ => Vec::new(),
        }
    }
}

impl Source {
    pub fn window_end(&self) -> Option<usize> {
        match self {
            Self::Windows(windowed) => Some(windowed.input.fields.len() + 1),
            Self::Aggregate(..) => Some(1),
            _ => None,
        }
    }

    /// Its columns that are event times, with the starts of windows last.
    pub fn event_times(&self) -> Vec<usize> {
        let is_time = |&column: &usize| self.why_not_event_time(column).is_none();
        let mut times: Vec<_> = (0..self.width()).filter(is_time).collect();
        times.sort_by_key(|&column| self.is_window_start(column));
        times
    }

    fn why_not_event_time(&self, column: usize) -> Option<String> {
        match self.origin(column) {
            Ok(Origin::Passed(inputs, field)) => {
                inputs.iter().find_map(|input| input.why_not_event_time(field))
            }
            origin => origin.err(),
        }
    }

    fn is_window_start(&self, column: usize) -> bool {
        self.edge(column) == Some(Edge::Start)
    }

    fn edge(&self, column: usize) -> Option<Edge> {
        match self.origin(column).ok()? {
            Origin::Passed(inputs, field) => inputs[0].source.edge(inputs[0].time_column(field)?.0),
            Origin::Edge { edge, .. } => Some(edge),
            Origin::Table(_) => None,
        }
    }

    fn origin(&self, column: usize) -> Result<Origin<'_>, String> {
        let passed = |field| Ok(Origin::Passed(self.inputs(), field));
        let at_end = |what| Err(format!("{what} gives its rows only when its input ends"));
        match self {
            Self::Scan(table) => origin_in_table(table, column),
            Self::Union(_) | Self::Sort { .. } => passed(column),
            Self::Windows(_) | Self::Aggregate(..) => self.origin_in_windows(column),
            Self::Totals(..) => at_end("an aggregate with no window"),
            Self::Order(order) if order.keys.is_empty() || order.time().is_some() => passed(column),
            Self::Order(_) => at_end("an ORDER BY that does not start with an event time"),
            Self::Over(over) if column >= over.input.fields.len() => {
                Err("it is computed: use the time of the row itself".into())
            }
            Self::Over(over) if over.time.is_some() => passed(column),
            Self::Over(_) => at_end("an OVER that is not ordered by an event time"),
            Self::Stateful(stateful) => stateful.passed(column).and_then(passed),
            Self::Join(join) => match (join.locate(column), join.pairing) {
                ((side, _), _) if join.pads(side) => Err(
                    "an outer join can make it NULL: use the time of a side that is never padded"
                        .into(),
                ),
                ((0, _), Pairing::AsOf(it)) if !join.inputs[0].is_event_time(it.time[0]) => {
                    at_end("an ASOF join that compares no event time")
                }
                ((1, _), Pairing::AsOf(..)) => {
                    Err("the right side of an ASOF join can be any age: use the left's time".into())
                }
                ((side, field), _) => Ok(Origin::Passed(&join.inputs[side..=side], field)),
            },
        }
    }

    fn origin_in_windows(&self, column: usize) -> Result<Origin<'_>, String> {
        let (windowed, start, keys) = match self {
            Self::Aggregate(windowed, grouped) => (windowed, 0, Some(&grouped.keys)),
            Self::Windows(windowed) => (windowed, windowed.input.fields.len(), None),
            _ => unreachable!("only these have windows"),
        };
        let (input, time) = (&windowed.input, windowed.time);
        let passed = |field| Ok(Origin::Passed(self.inputs(), field));
        let key = || keys?.get(column.checked_sub(WINDOW_COLUMNS.len())?);
        match (&windowed.windowing, key()) {
            _ if column == start + 1 => Ok(Origin::Edge { input, time, edge: Edge::End }),
            (Windowing::Fixed(_), _) if column == start => {
                Ok(Origin::Edge { input, time, edge: Edge::Start })
            }
            (Windowing::Fixed(_), _) if column < start => passed(column),
            (Windowing::Instants { .. }, _) if column == start => passed(time),
            (Windowing::Instants { .. }, Some(&key)) => passed(key),
            _ => Err("the event time of a window is `window_time`: select that, and use it".into()),
        }
    }
}

fn origin_in_table(table: &Table, column: usize) -> Result<Origin<'_>, String> {
    let name = |column: usize| &table.schema.columns()[column].name;
    match table.event_time {
        Some(time) if time.column == column => Ok(Origin::Table(table)),
        Some(time) => Err(format!("the event time of `{}` is `{}`", table.name, name(time.column))),
        None => {
            let name = name(column);
            Err(format!("add `WATERMARK FOR {name} AS {name}` to table `{}`", table.name))
        }
    }
}
