//! Which columns are event times, and how far apart two of them can be.

use symbiote_model::{Arithmetic, DataType, Expr, ExprKind, Interval, Value};

use crate::relation::{Join, Relation, Source, Windowed};

pub fn earlier(time: Expr, by: Interval) -> Expr {
    let by = Expr::literal(Value::Exact(by.0.into()), DataType::Interval);
    let kind = ExprKind::Arithmetic(Arithmetic::Subtract, time.into(), by.into());
    Expr { kind, data_type: DataType::Timestamp }
}

/// `window_time`. A window stays open until the watermark reaches its end, so neither its end nor
/// the instant before is ever behind the watermark.
pub fn last_instant(window_end: Expr) -> Expr {
    earlier(window_end, Interval(1))
}

impl Relation {
    /// Whether watermarks can speak for a field: it is a table's event time or a window's end,
    /// passed on unchanged and never padded with NULL.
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
        match &self.source {
            Source::Scan { table, .. } => match table.event_time {
                Some(time) if time.column == column => None,
                Some(time) => {
                    let name = &table.schema.columns()[time.column].name;
                    Some(format!("the event time of `{}` is `{name}`", table.name))
                }
                None => {
                    let name = &table.schema.columns()[column].name;
                    Some(format!("add `WATERMARK FOR {name} AS {name}` to table `{}`", table.name))
                }
            },
            Source::Union(inputs) => inputs.iter().find_map(|side| side.why_not_event_time(column)),
            Source::Sort { input, .. } => input.why_not_event_time(column),
            Source::Windows(windowed) if column < windowed.input.fields.len() => {
                windowed.input.why_not_event_time(column)
            }
            source if source.window_end() == Some(column) => None,
            // A window of one instant starts at its last.
            Source::Aggregate { windowed, .. } if column == 0 && windowed.window.size.0 == 1 => {
                None
            }
            Source::Windows(_) | Source::Aggregate { .. } => {
                Some("the event time of a window is `window_time`: select that, and use it".into())
            }
            Source::Join(join) => match join.locate(column) {
                (side, _) if join.pads(side) => Some(
                    "an outer join can make it NULL: use the time of a side that is never padded"
                        .into(),
                ),
                (side, field) => join.inputs[side].why_not_event_time(field),
            },
        }
    }

    /// The least that event time `x` less event time `y` can be, within one row.
    ///
    /// The joins below must have their bounds.
    pub fn least_gap(&self, x: usize, y: usize) -> i128 {
        let [(x, x_offset), (y, y_offset)] =
            [x, y].map(|field| self.time_column(field).expect("it is an event time"));
        x_offset - y_offset
            + match &self.source {
                _ if x == y => 0,
                Source::Join(join) => join.least_gap(x, y),
                Source::Windows(windowed) => windowed.least_gap(x, y),
                Source::Aggregate { windowed, .. } => {
                    (x as i128 - y as i128) * i128::from(windowed.window.size.0)
                }
                source => {
                    source.inputs().iter().map(|input| input.least_gap(x, y)).min().unwrap_or(0)
                }
            }
    }

    /// The column of the source that a time comes from, and the nanoseconds added to it.
    pub fn time_column(&self, field: usize) -> Option<(usize, i128)> {
        let expr = &self.fields[field].expr;
        expr.as_column().map(|column| (column, 0)).or_else(|| {
            let end = self.source.window_end()?;
            (*expr == last_instant(Expr::column(end, DataType::Timestamp))).then_some((end, -1))
        })
    }
}

impl Source {
    pub fn window_end(&self) -> Option<usize> {
        match self {
            Self::Windows(windowed) => Some(windowed.input.fields.len() + 1),
            Self::Aggregate { .. } => Some(1),
            _ => None,
        }
    }
}

impl Windowed {
    /// The gap between two different columns, of which one may be the window's end.
    fn least_gap(&self, x: usize, y: usize) -> i128 {
        let Self { input, time, window } = self;
        match [x, y].map(|column| column >= input.fields.len()) {
            [true, _] => 1 + input.least_gap(*time, y),
            [_, true] => input.least_gap(x, *time) - i128::from(window.size.0),
            _ => input.least_gap(x, y),
        }
    }
}

impl Join {
    fn least_gap(&self, x: usize, y: usize) -> i128 {
        let ((x_side, x), (y_side, y)) = (self.locate(x), self.locate(y));
        if x_side == y_side {
            return self.inputs[x_side].least_gap(x, y);
        }
        let across = [-i128::from(self.band.upper.0), self.band.lower.0.into()][x_side];
        self.inputs[x_side].least_gap(x, self.band.time[x_side])
            + across
            + self.inputs[y_side].least_gap(self.band.time[y_side], y)
    }

    /// What to add to the inputs' watermarks, which speak for the joined times, so that the
    /// result's speaks for the column that its reader waits on.
    pub fn watermark_shift(&self, awaited: Option<usize>) -> [Interval; 2] {
        let (side, field) = awaited.map_or((0, self.band.time[0]), |column| self.locate(column));
        let gap = self.inputs[side].least_gap(field, self.band.time[side]);
        let shifts = [[0, -self.band.upper.0], [self.band.lower.0, 0]][side];
        shifts.map(|shift| {
            let shift = i128::from(shift) + gap;
            Interval(shift.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
        })
    }
}
