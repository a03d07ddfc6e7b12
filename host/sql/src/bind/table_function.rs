//! `TUMBLE`, `HOP`, `SESSION` and `BSORT`.

use sqlparser::ast::{self, FunctionArg, FunctionArgExpr, Ident, Spanned};
use sqlparser::tokenizer::Span;
use symbiote_model::{DataType, Expr, Interval, Window};

use super::expr::unnest;
use super::function::{plain_arguments, unnamed};
use super::scope::Scope;
use super::{Binder, same_name, simple_name};
use crate::error::{QueryError, Result, nearest};
use crate::event_time::last_instant;
use crate::limits;
use crate::relation::{
    Field, Reach, Relation, Source, WINDOW_COLUMNS, WINDOW_TIME, Windowed, Windowing, pass_through,
};
use crate::syntax::partitioned;

const TUMBLE: &str = "TUMBLE(TABLE t, DESCRIPTOR(time), size)";
const HOP: &str = "HOP(TABLE t, DESCRIPTOR(time), slide, size)";
const SESSION: &str = "SESSION(TABLE t PARTITION BY key, DESCRIPTOR(time), gap)";
const BSORT: &str = "BSORT(TABLE t, DESCRIPTOR(column), rows)";

impl Binder<'_> {
    pub(super) fn table_function(&self, name: &Ident, list: &[FunctionArg]) -> Result<Relation> {
        let span = name.span;
        match name.value.to_uppercase().as_str() {
            "TUMBLE" => {
                let [table, time, size] =
                    arguments(list, ["DATA", "TIMECOL", "SIZE"], TUMBLE, span)?;
                let size = self.window_length(size, "the window's size")?;
                self.fixed_windows(table, time, Window::new(size, size), span)
            }
            "HOP" => {
                let [table, time, slide, size] =
                    arguments(list, ["DATA", "TIMECOL", "SLIDE", "SIZE"], HOP, span)?;
                let slide = self.window_length(slide, "the window's slide")?;
                let size = self.window_length(size, "the window's size")?;
                self.fixed_windows(table, time, Window::new(slide, size), span)
            }
            "SESSION" => {
                let [table, time, gap] =
                    arguments(list, ["DATA", "TIMECOL", "GAP"], SESSION, span)?;
                self.sessions(table, time, self.window_length(gap, "the session's gap")?, span)
            }
            "BSORT" => {
                let [table, key, rows] = arguments(list, ["DATA", "KEY", "SLACK"], BSORT, span)?;
                self.bounded_sort(table, key, rows, span)
            }
            _ => {
                let near = nearest(&name.value, ["TUMBLE", "HOP", "SESSION", "BSORT"]);
                let help = near.map_or("use TUMBLE, HOP, SESSION or BSORT".into(), |near| {
                    format!("did you mean `{near}`?")
                });
                Err(QueryError::unsupported(
                    span,
                    format!("the table function `{}`", name.value),
                    &help,
                ))
            }
        }
    }

    /// A table, a subquery or a table function, with or without `TABLE` in front.
    pub(super) fn table_argument(&self, argument: &ast::Expr) -> Result<Relation> {
        match unnest(argument) {
            ast::Expr::Prefixed { value, .. } => self.table_argument(value),
            ast::Expr::Identifier(name) => self.lookup(name),
            ast::Expr::Subquery(query) => self.query(query, Span::empty()),
            ast::Expr::Function(call) => {
                let list = plain_arguments(call).filter(|_| call.filter.is_none());
                self.table_function(simple_name(&call.name)?, list.unwrap_or_default())
            }
            other if !partitioned(other).1.is_empty() => {
                Err(QueryError::new(other.span(), "only SESSION takes PARTITION BY")
                    .help("remove it; GROUP BY gives the keys of other windows"))
            }
            other => Err(QueryError::new(other.span(), "expected a table")
                .help("write `TABLE name`, or a subquery in parentheses")),
        }
    }

    /// The field that `DESCRIPTOR(column)` names, and the place of the name.
    fn descriptor(&self, argument: &ast::Expr, input: &Relation) -> Result<(usize, Span)> {
        if let ast::Expr::Function(call) = argument
            && same_name(&call.name.to_string(), "DESCRIPTOR")
            && let Some([only]) = plain_arguments(call)
            && let Some(name @ (ast::Expr::Identifier(_) | ast::Expr::CompoundIdentifier(_))) =
                unnamed(only)
            && let Some(field) =
                Scope::new(&input.fields, "DESCRIPTOR", self.budget).expr(name)?.as_column()
        {
            return Ok((field, name.span()));
        }
        Err(QueryError::new(argument.span(), "expected a DESCRIPTOR of one column")
            .help("write DESCRIPTOR(column)"))
    }

    fn window_length(&self, argument: &ast::Expr, what: &str) -> Result<Interval> {
        let length = Scope::new(&[], "a window's length", self.budget).length(argument, what)?;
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

    fn sessions(
        &self,
        table: &ast::Expr,
        time: &ast::Expr,
        gap: Interval,
        span: Span,
    ) -> Result<Relation> {
        let (table, keys) = partitioned(table);
        let input = self.table_argument(table)?;
        let time = self.event_time(time, &input)?;
        let key = |key: &ast::Expr| {
            let value = Scope::new(&input.fields, "PARTITION BY", self.budget).expr(key)?;
            value.as_column().ok_or_else(|| {
                QueryError::new(key.span(), "the keys of sessions must be columns")
                    .help("compute this one in a view or a subquery")
            })
        };
        let keys = keys.iter().map(key).collect::<Result<_>>()?;
        with_windows(Windowed { input, time, windowing: Windowing::Sessions { gap, keys } }, span)
    }

    fn event_time(&self, descriptor: &ast::Expr, input: &Relation) -> Result<usize> {
        let (time, span) = self.descriptor(descriptor, input)?;
        let Some(help) = input.why_not_event_time(time) else { return Ok(time) };
        let message = format!("`{}` is not an event time", input.fields[time].name);
        Err(QueryError::new(span, message).help(help))
    }

    fn bounded_sort(
        &self,
        table: &ast::Expr,
        key: &ast::Expr,
        rows: &ast::Expr,
        span: Span,
    ) -> Result<Relation> {
        let input = self.table_argument(table)?;
        // Whether a table is one file is known only when the query runs.
        if !matches!(input.source, Source::Scan(_)) && !input.has_one_order() {
            let message =
                "the input of BSORT has no one order: it comes from a union, a join or groups";
            return Err(QueryError::new(span, message).help("sort each table before that"));
        }
        let (key, _) = self.descriptor(key, &input)?;
        let slack = Scope::new(&[], "BSORT", self.budget).integer(rows)?;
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

/// The argument for each parameter, given by position or as `NAME => value`.
fn arguments<'a, const N: usize>(
    list: &'a [FunctionArg],
    parameters: [&str; N],
    usage: &str,
    span: Span,
) -> Result<[&'a ast::Expr; N]> {
    let wrong = |fault: String| QueryError::new(span, fault).help(format!("write {usage}"));
    if list.len() != N {
        let is_offset = list.len() == N + 1 && usage != BSORT;
        let note = if is_offset { ": a window offset is not supported" } else { "" };
        return Err(wrong(format!("expected {N} arguments, found {}{note}", list.len())));
    }
    let mut found = [None; N];
    for (position, argument) in list.iter().enumerate() {
        match argument {
            FunctionArg::Named { name, arg: FunctionArgExpr::Expr(value), .. } => {
                let position = parameters.iter().position(|known| same_name(known, &name.value));
                let unknown =
                    || QueryError::unknown(name.span, "parameter", &name.value, parameters);
                found[position.ok_or_else(unknown)?] = Some(value);
            }
            other => found[position] = unnamed(other),
        }
    }
    let given: Vec<_> = found.into_iter().map_while(|value| value).collect();
    given.try_into().map_err(|given: Vec<_>| {
        wrong(format!("the argument {} is missing", parameters[given.len()]))
    })
}
