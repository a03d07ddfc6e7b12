//! Finds what a table function's name stands for; and `TUMBLE`, `HOP`, `SESSION` and `BSORT`.

use sqlparser::ast::{self, FunctionArg, Ident, Spanned};
use sqlparser::tokenizer::Span;
use symbiote_model::{DataType, Expr, Interval, Window};

use super::argument::Call;
use super::names::Meaning;
use super::{Binder, same_name};
use crate::error::{QueryError, Result};
use crate::event_time::last_instant;
use crate::limits;
use crate::relation::{
    Field, Reach, Relation, Source, WINDOW_COLUMNS, WINDOW_TIME, Windowed, Windowing, pass_through,
};
use crate::wording::nearest;

/// A table function's name, how it is written, and what binds it.
type BuiltIn = (&'static str, &'static str, fn(&Binder, Call) -> Result<Relation>);

const BUILT_IN: [BuiltIn; 7] = [
    ("TUMBLE", "TUMBLE(TABLE t, DESCRIPTOR(time), size)", |it, call| it.tumble(call)),
    ("HOP", "HOP(TABLE t, DESCRIPTOR(time), slide, size)", |it, call| it.hop(call)),
    ("SESSION", "SESSION(TABLE t PARTITION BY key, DESCRIPTOR(time), gap)", |it, call| {
        it.sessions(call)
    }),
    ("BSORT", "BSORT(TABLE t, DESCRIPTOR(column), rows)", |it, call| it.bounded_sort(call)),
    ("CHANGES", "CHANGES(TABLE t PARTITION BY key, DESCRIPTOR(value), deadband)", |it, call| {
        it.changes(call)
    }),
    (
        "FUSE",
        "FUSE(TABLE a, OPTIONAL(TABLE b), TOLERANCE => length, THRESHOLD => count)",
        |it, call| it.fuse(call),
    ),
    ("LATEST", "LATEST(TABLE a, TABLE b, OPTIONAL(TABLE c))", |it, call| it.latest(call)),
];

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|(known, ..)| same_name(known, name))
}

impl Binder<'_> {
    pub(super) fn table_function(&self, name: &Ident, list: &[FunctionArg]) -> Result<Relation> {
        let is_it = |known: &str| same_name(known, &name.value);
        if let Some((_, usage, bind)) = BUILT_IN.iter().find(|(known, ..)| is_it(known)) {
            return bind(self, Call { list, usage, span: name.span });
        }
        match self.visible().all().find(|((known, _), _)| is_it(known)) {
            Some(((known, Meaning::Block(results)), _)) => self.block((known, results), name, list),
            Some(((_, Meaning::Module(module)), visible)) => {
                self.expand(module, visible, name, list)
            }
            Some(_) => {
                Err(QueryError::new(name.span, format!("`{}` has no parameters", name.value))
                    .help("write its name with no parentheses"))
            }
            None => Err(self.unknown_function(name)),
        }
    }

    fn unknown_function(&self, Ident { value, span, .. }: &Ident) -> QueryError {
        let declared = self.visible().all().filter(|((_, it), _)| !matches!(it, Meaning::Rows(_)));
        let built_in = BUILT_IN.map(|(name, ..)| name);
        let known = built_in.into_iter().chain(declared.map(|((name, _), _)| name.as_str()));
        let help = match nearest(value, known) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("use {}, or one that is declared before this", built_in.join(", ")),
        };
        QueryError::unsupported(*span, format!("the table function `{value}`"), &help)
    }

    fn tumble(&self, call: Call) -> Result<Relation> {
        let [table, time, size] = call.arguments(["DATA", "TIMECOL", "SIZE"])?;
        let size = self.window_length(size, "the window's size")?;
        self.fixed_windows(table, time, Window::new(size, size), call.span)
    }

    fn hop(&self, call: Call) -> Result<Relation> {
        let [table, time, slide, size] = call.arguments(["DATA", "TIMECOL", "SLIDE", "SIZE"])?;
        let slide = self.window_length(slide, "the window's slide")?;
        let size = self.window_length(size, "the window's size")?;
        self.fixed_windows(table, time, Window::new(slide, size), call.span)
    }

    fn window_length(&self, argument: &ast::Expr, what: &str) -> Result<Interval> {
        let length = self.scope(&[], "a window's length").length(argument, what)?;
        if length.0 <= 0 {
            let error = QueryError::new(argument.span(), format!("{what} is {length}"));
            return Err(error.help("make it longer than zero"));
        }
        Ok(length)
    }

    fn fixed_windows(
        &self,
        table: &ast::Expr,
        time: &ast::Expr,
        window: Window,
        span: Span,
    ) -> Result<Relation> {
        if (window.size.0 - 1) / window.slide.0 >= limits::WINDOWS_PER_ROW {
            let message =
                format!("each row would be in more than {} windows", limits::WINDOWS_PER_ROW);
            return Err(
                QueryError::new(span, message).help("lengthen the slide, or shorten the size")
            );
        }
        let input = self.table_argument(table)?;
        let time = self.event_time(time, &input)?;
        let zones = if window.is_in_days() { input.zones(time) } else { Vec::new() };
        let zone = zones.first().copied().flatten();
        if zones.iter().any(|other| *other != zone) {
            let message = "these windows are whole days, but their tables' time zones differ";
            return Err(QueryError::new(span, message)
                .help("give the tables one 'timezone', or put the windows over each"));
        }
        let windowing = Windowing::Fixed(Window { zone, ..window });
        with_windows(Windowed { input, time, windowing }, span)
    }

    fn sessions(&self, call: Call) -> Result<Relation> {
        let [table, time, gap] = call.arguments(["DATA", "TIMECOL", "GAP"])?;
        let gap = self.window_length(gap, "the session's gap")?;
        let (input, keys) = self.keyed_table(table, "sessions")?;
        let time = self.event_time(time, &input)?;
        let windowing = Windowing::Sessions { gap, keys };
        with_windows(Windowed { input, time, windowing }, call.span)
    }

    fn bounded_sort(&self, call: Call) -> Result<Relation> {
        let [table, key, rows] = call.arguments(["DATA", "KEY", "SLACK"])?;
        let (input, span) = (self.table_argument(table)?, call.span);
        // Whether a table is one file is known only when the query runs.
        if !matches!(input.source, Source::Scan(_)) && !input.has_one_order() {
            let message =
                "the input of BSORT has no one order: it comes from a union, a join or groups";
            return Err(QueryError::new(span, message).help("sort each table before that"));
        }
        let (key, _) = self.descriptor(key, &input)?;
        let slack = self.scope(&[], "BSORT").integer(rows)?;
        let slack = limits::sorted_rows(slack, "the size of BSORT", rows.span())?;
        let fields = pass_through(&input.fields);
        Relation::new(Source::Sort { input: input.into(), key, slack }, fields, span)
    }
}

fn with_windows(windowed: Windowed, span: Span) -> Result<Relation> {
    let added = window_fields(&windowed.input, windowed.time);
    let mut fields = pass_through(&windowed.input.fields);
    // In windows over windows, the names mean the outer ones.
    fields.retain(|field| !added.iter().any(|new| same_name(&new.name, &field.name)));
    fields.extend(added);
    Relation::new(Source::Windows(windowed.into()), fields, span)
}

/// `window_start`, `window_end` and `window_time`, under the same table name as the time.
fn window_fields(input: &Relation, time: usize) -> [Field; 3] {
    let [start, end] =
        [0, 1].map(|edge| Expr::column(input.fields.len() + edge, DataType::Timestamp));
    let last = Field { reach: Reach::Named, ..Field::new(WINDOW_TIME, last_instant(end.clone())) };
    let fields = [Field::new(WINDOW_COLUMNS[0], start), Field::new(WINDOW_COLUMNS[1], end), last];
    fields.map(|field| Field { qualifier: input.fields[time].qualifier.clone(), ..field })
}
