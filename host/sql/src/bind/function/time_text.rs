//! Times to and from text, counts since 1970, and other zones' clocks.

use symbiote_model::DataType::{BigInt, Double, Timestamp, Varchar};
use symbiote_model::function::Notation::{self, Letters, Percent};
use symbiote_model::function::{Function, Period, TimeReader, TimeWriter};
use symbiote_model::{Arithmetic, Expr, Zone};

use super::call::apply;
use super::{Call, Definition, midnight};
use crate::bind::literal;
use crate::bind::mismatch::arithmetic;
use crate::error::{QueryError, Result};
use crate::typing::{cast, decimal, exact, is_number};

pub const FUNCTIONS: &[Definition] = &[
    ("DATE_FORMAT", "time, pattern", |it| write(it.time(0)?, it, Letters)),
    ("STRFTIME", "time, pattern", |it| write(it.time(0)?, it, Percent)),
    ("DAYNAME", "time", |it| Ok(write_as(it.time(0)?, "EEEE"))),
    ("MONTHNAME", "time", |it| Ok(write_as(it.time(0)?, "MMMM"))),
    ("STRPTIME", "text, pattern", |it| read(it, Percent, Function::ReadTime)),
    ("TRY_STRPTIME", "text, pattern", |it| read(it, Percent, Function::TryReadTime)),
    ("TO_TIMESTAMP", "text or seconds[, pattern]", to_timestamp),
    ("TO_DATE", "text[, pattern]", |it| to_timestamp(it).and_then(|time| midnight(it, time))),
    ("TO_TIMESTAMP_LTZ", "count[, digits]", to_timestamp_ltz),
    ("FROM_UNIXTIME", "seconds[, pattern]", |it| {
        let time = from_epoch(it.number(0)?, 0)?;
        if it.has(1) { write(time, it, Letters) } else { Ok(write_as(time, PLAIN)) }
    }),
    ("UNIX_TIMESTAMP", "time or text[, pattern]", |it| Ok(since_epoch(to_timestamp(it)?, 0))),
    ("EPOCH_MS", "time or milliseconds", |it| match it.any(0)? {
        count if is_number(count.data_type) => from_epoch(count, 3),
        time => Ok(since_epoch(it.as_time(0, time)?, 3)),
    }),
    ("EPOCH_US", "time", |it| Ok(since_epoch(it.time(0)?, 6))),
    ("EPOCH_NS", "time", |it| Ok(cast(it.time(0)?, BigInt))),
    ("CONVERT_TZ", "time, from zone, to zone", convert_zone),
    ("TIMEZONE", "zone, time", |it| {
        let utc = Zone::named("UTC").expect("the zone exists");
        Ok(apply(Function::ConvertZone(utc, zone(it, 0)?), [it.time(1)?], Timestamp))
    }),
];

/// How Flink writes a time unless it is told otherwise.
const PLAIN: &str = "yyyy-MM-dd HH:mm:ss";
/// The digits of a second that a time holds.
const DIGITS: u8 = 9;

/// A time, written by the second argument.
fn write(time: Expr, call: &mut Call, notation: Notation) -> Result<Expr> {
    let pattern = call.constant(1, "pattern")?;
    let writer = TimeWriter::new(notation, &pattern).map_err(|it| bad_field(call, notation, it))?;
    Ok(apply(Function::WriteTime(writer), [time], Varchar))
}

fn write_as(time: Expr, pattern: &str) -> Expr {
    let writer = TimeWriter::new(Letters, pattern).expect("the pattern is sound");
    apply(Function::WriteTime(writer), [time], Varchar)
}

/// The first argument, read by the second.
fn read(call: &mut Call, notation: Notation, way: fn(TimeReader) -> Function) -> Result<Expr> {
    let (text, pattern) = (call.text(0)?, call.constant(1, "pattern")?);
    let reader = TimeReader::new(notation, &pattern).map_err(|it| bad_field(call, notation, it))?;
    Ok(apply(way(reader), [text], Timestamp))
}

fn bad_field(call: &Call, notation: Notation, field: &str) -> QueryError {
    let help = match (notation, field) {
        (Letters, "%") => "write it as 'yyyy-MM-dd HH:mm:ss', or use STRFTIME or STRPTIME",
        (Letters, _) => {
            "write it as 'yyyy-MM-dd HH:mm:ss.SSS', with other letters in quotes: ''T''"
        }
        (Percent, _) => "write it as '%Y-%m-%d %H:%M:%S.%f', with %% for a per cent sign",
    };
    call.error(1, format!("cannot read `{field}` in the pattern")).help(help)
}

fn to_timestamp(call: &mut Call) -> Result<Expr> {
    if call.has(1) {
        return read(call, Letters, Function::ReadTime);
    }
    match call.any(0)? {
        seconds if is_number(seconds.data_type) => from_epoch(seconds, 0),
        text if text.data_type == Varchar => Ok(cast(text, Timestamp)),
        time => call.as_time(0, time),
    }
}

fn to_timestamp_ltz(call: &mut Call) -> Result<Expr> {
    let count = call.number(0)?;
    match if call.has(1) { call.scope.integer(call.arguments[1])? } else { Some(3) } {
        Some(digits @ (0 | 3 | 6 | 9)) => from_epoch(count, digits as u8),
        _ => Err(call
            .error(1, "the digits must be 0, 3, 6 or 9".into())
            .help("give 0 for seconds, 3 for milliseconds, and so on")),
    }
}

/// The nanoseconds in a second's last place, if it has so many digits after the point.
fn unit(digits: u8) -> i64 {
    10_i64.pow((DIGITS - digits).into())
}

fn from_epoch(count: Expr, digits: u8) -> Result<Expr> {
    let is_double = count.data_type == Double;
    let count = if is_double { cast(count, decimal(19, DIGITS - digits)) } else { count };
    let nanoseconds = arithmetic(Arithmetic::Multiply, count, exact(unit(digits), BigInt))?;
    Ok(cast(cast(nanoseconds, BigInt), Timestamp))
}

fn since_epoch(time: Expr, digits: u8) -> Expr {
    apply(Function::Boundaries(Period::Fixed(unit(digits))), [exact(0, Timestamp), time], BigInt)
}

/// Text gives text, as in Flink, and a time gives a time.
fn convert_zone(call: &mut Call) -> Result<Expr> {
    let value = call.any(0)?;
    let convert = Function::ConvertZone(zone(call, 1)?, zone(call, 2)?);
    Ok(match value.data_type {
        Varchar => write_as(apply(convert, [cast(value, Timestamp)], Timestamp), PLAIN),
        _ => apply(convert, [call.as_time(0, value)?], Timestamp),
    })
}

fn zone(call: &mut Call, index: usize) -> Result<Zone> {
    let name = call.constant(index, "time zone")?;
    literal::zone(&name, call.span(index))
}
