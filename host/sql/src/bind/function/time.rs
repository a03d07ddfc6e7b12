//! Functions of the calendar and the clock.

use sqlparser::ast::{self, Spanned};
use symbiote_model::Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
use symbiote_model::DataType::{BigInt, Double, Interval, Timestamp, Varchar};
use symbiote_model::function::{Function, Part, Period};
use symbiote_model::nanoseconds::{DAY, SECOND};
use symbiote_model::{Expr, Value};

use super::call::apply;
use super::{Call, Definition};
use crate::bind::interval;
use crate::bind::mismatch::arithmetic;
use crate::error::{QueryError, Result};
use crate::typing::{cast, exact};

pub const FUNCTIONS: &[Definition] = &[
    ("DATE_PART DATEPART", "part, time", |it| {
        let part = it.word(0, "part")?;
        extract(it, &part, 1)
    }),
    ("YEAR ISOYEAR QUARTER MONTH WEEK WEEKOFYEAR DAY DAYOFMONTH", "time", named_part),
    ("DAYOFYEAR DAYOFWEEK ISODOW HOUR MINUTE SECOND MILLISECOND MICROSECOND", "time", named_part),
    ("EPOCH", "time", named_part),
    ("DATE_TRUNC DATETRUNC", "unit, time", |it| round_time(it.unit(0)?, Function::Floor, it, 1)),
    ("TIME_BUCKET", "width, time", |it| round_time(width(it)?, Function::Floor, it, 1)),
    ("DATE", "time", |it| it.any(0).and_then(|value| midnight(it, value))),
    ("LAST_DAY", "time", last_day),
    ("TIMESTAMPADD", "unit, n, time", add),
    ("ADD_MONTHS", "time, n", |it| Ok(add_months(it.time(0)?, it.integer(1)?))),
    ("TIMESTAMPDIFF", "unit, from, to", difference),
    ("DATE_DIFF", "unit, from, to", boundaries),
    ("DATEDIFF", "unit, from[, to]", boundaries),
];

const PARTS: [(&str, Part); 20] = [
    ("YEAR", Part::Year),
    ("ISOYEAR", Part::IsoYear),
    ("QUARTER", Part::Quarter),
    ("MONTH", Part::Month),
    ("WEEK", Part::Week),
    ("DAY", Part::Day),
    ("DOY", Part::Doy),
    ("DOW", Part::Dow),
    ("ISODOW", Part::IsoDow),
    ("HOUR", Part::Hour),
    ("MINUTE", Part::Minute),
    ("SECOND", Part::Second),
    ("MILLISECOND", Part::Millisecond),
    ("MICROSECOND", Part::Microsecond),
    ("NANOSECOND", Part::Nanosecond),
    ("DAYOFWEEK", Part::DayOfWeek),
    ("DAYOFMONTH", Part::Day),
    ("DAYOFYEAR", Part::Doy),
    ("WEEKOFYEAR", Part::Week),
    ("ISOWEEK", Part::Week),
];

fn named_part(call: &mut Call) -> Result<Expr> {
    extract(call, call.name, 0)
}

/// A part of an argument, which is a time or an interval.
pub fn extract(call: &mut Call, name: &str, index: usize) -> Result<Expr> {
    let singular = interval::singular(name);
    let value = call.any(index)?;
    let value = if value.data_type == Interval { value } else { call.as_time(index, value)? };
    if singular == "EPOCH" {
        return seconds(call, value);
    }
    let Some(&(_, part)) = PARTS.iter().find(|(known, _)| *known == singular) else {
        let known = ["EPOCH"].into_iter().chain(PARTS.map(|(known, _)| known));
        return Err(QueryError::unknown(call.arguments[0].span(), "part", name, known));
    };
    if value.data_type == Timestamp {
        return Ok(apply(Function::Extract(part), [value], BigInt));
    }
    let length = cast(value, BigInt);
    match (part, part.on_clock()) {
        (Part::Day, _) => arithmetic(Divide, length, exact(DAY, BigInt)),
        (_, Some((unit, cycle))) => {
            let within = arithmetic(Remainder, length, exact(cycle, BigInt))?;
            arithmetic(Divide, within, exact(unit, BigInt))
        }
        _ => Err(call
            .error(index, format!("an INTERVAL has no {singular}"))
            .help("take DAY or a smaller part, or EPOCH for the whole in seconds")),
    }
}

/// The seconds in a time or an interval. Its nanoseconds as one `DOUBLE` would lose digits.
fn seconds(call: &Call, value: Expr) -> Result<Expr> {
    let (nanoseconds, second) = (cast(value, BigInt), || exact(SECOND, BigInt));
    let whole = arithmetic(Divide, call.scope.again(&nanoseconds)?, second())?;
    let rest = cast(arithmetic(Remainder, nanoseconds, second())?, Double);
    arithmetic(Add, whole, arithmetic(Divide, rest, second())?)
}

/// An argument, brought down or up to the start of a period.
pub fn round_time(
    period: Period,
    way: fn(Period) -> Function,
    call: &mut Call,
    index: usize,
) -> Result<Expr> {
    Ok(apply(way(period), [call.time(index)?], Timestamp))
}

fn width(call: &mut Call) -> Result<Period> {
    let period = match interval::months(call.arguments[0]) {
        Some(months) => Period::Months(months),
        None => Period::Fixed(call.scope.length(call.arguments[0], "the width")?.0),
    };
    if let Period::Fixed(..=0) | Period::Months(..=0) = period {
        let error = call.error(0, "the width must be positive".into());
        return Err(error.help("write it as INTERVAL '5' MINUTE"));
    }
    Ok(period)
}

/// The start of the day of the first argument, which is a time or text that spells one.
pub fn midnight(call: &Call, value: Expr) -> Result<Expr> {
    let is_text = value.data_type == Varchar && !matches!(value.constant(), Some(Value::Text(_)));
    let time = if is_text { cast(value, Timestamp) } else { call.as_time(0, value)? };
    Ok(apply(Function::Floor(Period::DAY), [time], Timestamp))
}

fn last_day(call: &mut Call) -> Result<Expr> {
    let first = round_time(Period::Months(1), Function::Floor, call, 0)?;
    arithmetic(Subtract, add_months(first, exact(1, BigInt)), exact(DAY, Interval))
}

fn add(call: &mut Call) -> Result<Expr> {
    match call.unit(0)? {
        Period::Fixed(unit) => {
            let length = arithmetic(Multiply, call.any(1)?, exact(unit, Interval))?;
            arithmetic(Add, call.time(2)?, length)
        }
        Period::Months(1) => call.integer(1).and_then(|n| Ok(add_months(call.time(2)?, n))),
        Period::Months(unit) => {
            let months = arithmetic(Multiply, call.integer(1)?, exact(unit, BigInt))?;
            Ok(add_months(call.time(2)?, months))
        }
    }
}

fn add_months(time: Expr, months: Expr) -> Expr {
    apply(Function::AddMonths, [time, months], Timestamp)
}

/// The time, and the months that are added to it, in `time ± INTERVAL 'n' MONTH`.
pub fn month_shift(expr: &ast::Expr) -> Option<(&ast::Expr, i64)> {
    match expr {
        ast::Expr::BinaryOp { left, op: ast::BinaryOperator::Plus, right } => {
            let forward = interval::months(right).map(|months| (&**left, months));
            forward.or_else(|| Some((&**right, interval::months(left)?)))
        }
        ast::Expr::BinaryOp { left, op: ast::BinaryOperator::Minus, right } => {
            Some((left, -interval::months(right)?))
        }
        _ => None,
    }
}

/// The only argument, some months on.
pub fn shift_months(call: &mut Call, months: i64) -> Result<Expr> {
    Ok(add_months(call.time(0)?, exact(months, BigInt)))
}

/// The whole units from one time to another.
fn difference(call: &mut Call) -> Result<Expr> {
    let (unit, from, to) = (call.unit(0)?, call.time(1)?, call.time(2)?);
    let (length, unit) = match unit {
        Period::Fixed(unit) => (cast(arithmetic(Subtract, to, from)?, BigInt), unit),
        Period::Months(unit) => (apply(Function::WholeMonths, [from, to], BigInt), unit),
    };
    arithmetic(Divide, length, exact(unit, BigInt))
}

/// The starts of a unit from one time to another. Without a unit, as in MySQL, it is days, and
/// the later time comes first.
fn boundaries(call: &mut Call) -> Result<Expr> {
    if !call.has(2) {
        let (to, from) = (call.time(0)?, call.time(1)?);
        return Ok(apply(Function::Boundaries(Period::DAY), [from, to], BigInt));
    }
    Ok(apply(Function::Boundaries(call.unit(0)?), [call.time(1)?, call.time(2)?], BigInt))
}
