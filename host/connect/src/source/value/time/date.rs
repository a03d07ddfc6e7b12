//! Dates, in numbers or with the English name of the month.

use chrono::NaiveDate;
use symbiote_model::DateOrder;

use super::cursor::Cursor;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

#[derive(Clone, Copy)]
pub enum Date {
    /// Days since 1970.
    Sure(i32),
    Numbers(Numbers),
}

/// Three numbers that do not start with a year of four digits.
#[derive(Clone, Copy)]
pub struct Numbers {
    parts: [u32; 3],
    ends_in_full_year: bool,
    pub has_dots: bool,
}

impl Date {
    pub fn of(year: u32, month: u32, day: u32) -> Option<Self> {
        days(year, month, day).map(Self::Sure)
    }
}

impl Numbers {
    /// Days since 1970, if they make a date in this order.
    pub fn day(self, order: DateOrder) -> Option<i32> {
        let [first, second, third] = self.parts;
        let year = if self.ends_in_full_year { third } else { full_year(third) };
        match order {
            DateOrder::DayFirst => days(year, second, first),
            DateOrder::MonthFirst => days(year, first, second),
            DateOrder::YearFirst if self.ends_in_full_year => None,
            DateOrder::YearFirst => days(full_year(first), second, third),
        }
    }
}

fn days(year: u32, month: u32, day: u32) -> Option<i32> {
    let date = NaiveDate::from_ymd_opt(year as i32, month, day)?;
    Some(date.signed_duration_since(NaiveDate::default()).num_days() as i32)
}

/// The year of two digits, as POSIX has it: from 1969 to 2068.
fn full_year(year: u32) -> u32 {
    year + if year < 69 { 2000 } else { 1900 }
}

pub fn read(cursor: &mut Cursor) -> Option<Date> {
    let forms = [year_first, numbers, day_then_name, name_then_day];
    forms.into_iter().find_map(|form| cursor.attempt(form))
}

/// `YYYYMMDD`, in the years for which that is no likely count of seconds.
pub fn compact(cursor: &mut Cursor) -> Option<Date> {
    let year = cursor.leading(4).filter(|year| (1900..2200).contains(year))?;
    Date::of(year, cursor.leading(2)?, cursor.leading(2)?)
}

pub fn skip_weekday(cursor: &mut Cursor) {
    if name(cursor, &WEEKDAYS).is_some() {
        gap(cursor);
    }
}

/// As in `March 1st`.
pub fn month_and_day(cursor: &mut Cursor) -> Option<(u32, u32)> {
    let month = name(cursor, &MONTHS)?;
    gap(cursor);
    Some((month, ordinal(cursor)?))
}

/// As in `2024-03-01`, `2024/3/1` or `2024-Mar-01`.
fn year_first(cursor: &mut Cursor) -> Option<Date> {
    let (year, mark) = (cursor.number(4..=4)?, cursor.one_of(b"-/. ")?);
    let month = cursor.number(1..=2).or_else(|| name(cursor, &MONTHS))?;
    cursor.one_of(&[mark])?;
    Date::of(year, month, cursor.number(1..=2)?)
}

/// As in `01.03.2024` or `3/1/24`.
fn numbers(cursor: &mut Cursor) -> Option<Date> {
    let (first, mark, second) =
        (cursor.number(1..=2)?, cursor.one_of(b"-/.")?, cursor.number(1..=2)?);
    cursor.one_of(&[mark])?;
    let full_year = cursor.number(4..=4);
    let parts = [first, second, full_year.or_else(|| cursor.number(2..=2))?];
    let (ends_in_full_year, has_dots) = (full_year.is_some(), mark == b'.');
    Some(Date::Numbers(Numbers { parts, ends_in_full_year, has_dots }))
}

/// As in `1 March 2024` or `01-Mar-24`.
fn day_then_name(cursor: &mut Cursor) -> Option<Date> {
    let day = ordinal(cursor)?;
    gap(cursor);
    let month = name(cursor, &MONTHS)?;
    Date::of(year(cursor)?, month, day)
}

/// As in `March 1, 2024`.
fn name_then_day(cursor: &mut Cursor) -> Option<Date> {
    let (month, day) = month_and_day(cursor)?;
    Date::of(year(cursor)?, month, day)
}

/// The year that ends a date. Two digits before a colon are an hour.
fn year(cursor: &mut Cursor) -> Option<u32> {
    gap(cursor);
    cursor.number(4..=4).or_else(|| {
        let year = cursor.number(2..=2)?;
        cursor.one_of(b":").is_none().then(|| full_year(year))
    })
}

fn ordinal(cursor: &mut Cursor) -> Option<u32> {
    let day = cursor.number(1..=2)?;
    cursor.word_among(&[("st", ()), ("nd", ()), ("rd", ()), ("th", ())]);
    Some(day)
}

/// The number, from 1, of the name that the next word is, or shortens to three letters or more.
fn name(cursor: &mut Cursor, names: &[&str]) -> Option<u32> {
    cursor.attempt(|cursor| {
        let word = Some(cursor.run(u8::is_ascii_alphabetic)).filter(|word| word.len() >= 3)?;
        let at = names.iter().position(|name| Cursor::new(name.as_bytes()).literal(word))?;
        Some(at as u32 + 1)
    })
}

fn gap(cursor: &mut Cursor) {
    cursor.run(|byte| b" ,.-/".contains(byte));
}
