//! What a script's `SET` statements mean.

mod priority;

use std::ops::RangeInclusive;
use std::time::Duration;

use sqlparser::ast::Ident;
use sqlparser::tokenizer::Span;
use symbiote_model::{Bound, Location, Table, Timing};

use super::{interval, same_name};
use crate::error::{QueryError, Result};
use crate::syntax::{Script, TableOption};
pub use priority::Priority;

const SHED: &str = "shed";
const PRIORITY: &str = "shed.priority";
const DEADLINES: RangeInclusive<Duration> =
    Duration::from_micros(100)..=Duration::from_secs(24 * 60 * 60);

#[derive(Clone)]
pub struct Settings {
    pub timing: Timing,
    /// Where the freshness is given, if it is.
    freshness: Option<Span>,
    pub shedding: Option<Shedding>,
}

#[derive(Clone)]
pub struct Shedding {
    pub policy: Policy,
    pub span: Span,
}

#[derive(Clone)]
pub enum Policy {
    Random,
    Priority(Priority),
    Windows,
}

impl Settings {
    pub fn of(script: &Script) -> Result<Self> {
        let given: Vec<_> = script.settings().map(|(option, _)| option).collect();
        check_keys(&given)?;
        let get = |key| given.iter().find(|it| same_name(&it.key.value, key)).map(|it| &it.value);
        let [deadline, freshness, min_rate] = Bound::ALL.map(|bound| get(bound.name()));
        let timing = Timing {
            deadline: deadline.map(self::deadline).transpose()?,
            freshness: freshness.map(|value| duration(value, Bound::Freshness)).transpose()?,
            min_rate: min_rate.map(rate).transpose()?,
        };
        let shedding = shedding(get(SHED), get(PRIORITY))?;
        if let (Some(Shedding { span, .. }), None) = (&shedding, deadline) {
            return Err(QueryError::new(*span, "'shed' has no deadline to keep")
                .help("add SET 'deadline' = '10ms': rows are shed only to keep that"));
        }
        Ok(Self { timing, freshness: freshness.map(|value| value.span), shedding })
    }

    pub fn without_freshness(&self) -> Self {
        let timing = Timing { freshness: None, ..self.timing };
        Self { timing, freshness: None, shedding: self.shedding.clone() }
    }

    /// The columns of a table that the engine reads, even if the query does not.
    pub fn watched_columns(&self, table: &Table) -> impl Iterator<Item = usize> + use<> {
        let priority = match &self.shedding {
            Some(Shedding { policy: Policy::Priority(priority), .. }) => priority.column(table),
            _ => None,
        };
        let time = self.freshness.and(table.event_time).map(|time| time.column);
        time.into_iter().chain(priority)
    }

    /// Refuses a freshness that none of the tables which are read could be held to.
    pub fn check_freshness<'a>(&self, mut tables: impl Iterator<Item = &'a Table>) -> Result<()> {
        let has_time = |it: &Table| it.event_time.is_some() && it.location != Location::Violations;
        match self.freshness {
            Some(span) if !tables.any(has_time) => {
                let message = "'freshness' bounds event time, but no source of the query has one";
                Err(QueryError::new(span, message).help("add a WATERMARK clause to a live table"))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn keys() -> impl Iterator<Item = &'static str> {
    Bound::ALL.map(Bound::name).into_iter().chain([SHED, PRIORITY])
}

fn check_keys(given: &[&TableOption]) -> Result<()> {
    for (index, TableOption { key, .. }) in given.iter().enumerate() {
        if !keys().any(|known| same_name(known, &key.value)) {
            return Err(QueryError::unknown(key.span, "setting", &key.value, keys()));
        }
        if given[..index].iter().any(|other| same_name(&other.key.value, &key.value)) {
            return Err(QueryError::new(key.span, format!("'{}' is set twice", key.value))
                .help("remove one of them: a setting holds for the whole script"));
        }
    }
    Ok(())
}

fn positive_length(text: &str) -> Option<Duration> {
    let length = interval::length(text).filter(|length| length.0 > 0)?;
    Some(Duration::from_nanos(length.0.unsigned_abs()))
}

fn duration(Ident { value, span, .. }: &Ident, bound: Bound) -> Result<Duration> {
    positive_length(value).ok_or_else(|| {
        let key = bound.name();
        QueryError::new(
            *span,
            format!("'{key}' must be a length of time above zero, with its unit"),
        )
        .help("write it as '500us', '10ms' or '2 seconds'")
    })
}

fn deadline(value: &Ident) -> Result<Duration> {
    Some(duration(value, Bound::Deadline)?).filter(|it| DEADLINES.contains(it)).ok_or_else(|| {
        QueryError::new(value.span, format!("a deadline of {} is out of range", value.value))
            .help("give one from '100us' to '1 day'")
    })
}

/// Reads `50`, `50/s` or `10/min` as so many a second.
fn rate(Ident { value, span, .. }: &Ident) -> Result<f64> {
    let (count, unit) = value.split_once('/').unwrap_or((value, "s"));
    let period = positive_length(unit).or_else(|| positive_length(&format!("1 {unit}")));
    let rate = count.trim().parse::<f64>().ok().zip(period).map(|(n, it)| n / it.as_secs_f64());
    rate.filter(|rate| rate.is_normal() && *rate > 0.0).ok_or_else(|| {
        QueryError::new(*span, "'min-rate' must be a number of results above zero")
            .help("write '50' or '50/s' for so many a second, or '10/min'")
    })
}

fn shedding(shed: Option<&Ident>, priority: Option<&Ident>) -> Result<Option<Shedding>> {
    let unused = |Ident { span, .. }: &Ident| {
        QueryError::new(*span, "'shed.priority' is set, but rows are not shed by priority")
            .help("write SET 'shed' = 'priority', or remove it")
    };
    let Some(Ident { value, span, .. }) = shed else {
        return priority.map_or(Ok(None), |priority| Err(unused(priority)));
    };
    let policy = match (value.to_lowercase().as_str(), priority) {
        ("random", None) => Policy::Random,
        ("windows", None) => Policy::Windows,
        ("priority", Some(columns)) => Policy::Priority(Priority::new(columns)),
        ("random" | "windows", Some(priority)) => return Err(unused(priority)),
        ("priority", None) => {
            return Err(QueryError::new(*span, "no column gives the priority of a row")
                .help("add SET 'shed.priority' = 'column': its least values are shed first"));
        }
        _ => {
            let known = ["random", "priority", "windows"];
            return Err(QueryError::unknown(*span, "way to shed", value, known));
        }
    };
    Ok(Some(Shedding { policy, span: *span }))
}
