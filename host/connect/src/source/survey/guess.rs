//! Counts how many of a column's values each type and convention would take.

use symbiote_model::nanoseconds::DAY;
use symbiote_model::text::{parse_boolean, parse_double};
use symbiote_model::{DataType, DateOrder, DecimalMark, EpochUnit};

use crate::source::fault::{excerpt, is_null_word};
use crate::source::value::number;
use crate::source::value::time::{self, Date};

/// Fractions longer than this were printed from doubles.
const LONGEST_SCALE: usize = 8;

#[derive(Default)]
pub struct Guess {
    pub name: String,
    /// Values that are neither empty nor the word for NULL.
    pub values: u64,
    /// The first word such as `NA`.
    pub null_word: Option<String>,
    /// Whether any value was outside JSON's quotes.
    pub has_bare: bool,
    pub booleans: u64,
    /// By [`DecimalMark::NAMED`] and [`DateOrder::NAMED`].
    pub numbers: [Numbers; 2],
    pub times: [Times; 3],
    pub has_dotted_dates: bool,
    pub has_local_times: bool,
    /// The first value that is neither a number nor a time.
    pub first_other: Option<String>,
}

/// The values that are numbers under one decimal mark.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Numbers {
    pub count: u64,
    /// The most digits before the mark and after it.
    whole: usize,
    scale: usize,
    needs_double: bool,
    /// Whether one is past `BIGINT`, or has a leading zero as a code such as `007` has.
    is_wide: bool,
    pub has_codes: bool,
    /// How many would be recent times, by [`EpochUnit::NAMED`].
    epochs: [u64; 4],
}

/// The values that are times under one order of dates.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Times {
    pub count: u64,
    /// The first and last days, and a sum of all, by which two orders are told to differ.
    days: Option<(i32, i32)>,
    checksum: i64,
}

impl Guess {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn add(&mut self, value: &str, is_bare: bool) {
        let value = value.trim();
        let is_null = || is_null_word(value) && parse_double(value).is_err();
        if value.is_empty()
            || is_null() && *self.null_word.get_or_insert_with(|| value.into()) == value
        {
            return;
        }
        self.values += 1;
        self.has_bare |= is_bare;
        self.booleans += u64::from(value.len() > 1 && parse_boolean(value).is_ok());
        let marks = self.numbers.iter_mut().zip(DecimalMark::NAMED);
        let numbers = marks.filter_map(|(numbers, (_, mark))| numbers.add(value, mark)).count();
        if self.add_time(value).is_none() && numbers == 0 {
            self.first_other.get_or_insert_with(|| excerpt(value.as_bytes()));
        }
    }

    fn add_time(&mut self, value: &str) -> Option<()> {
        let written = time::parse(value.as_bytes())?;
        self.has_local_times |= written.offset.is_none() && written.since_midnight > 0;
        self.has_dotted_dates |= matches!(written.date, Date::Numbers(it) if it.has_dots);
        let orders = self.times.iter_mut().zip(DateOrder::NAMED);
        let days = orders.filter_map(|(times, (_, order))| match written.date {
            Date::Sure(day) => times.add(day),
            Date::Numbers(numbers) => times.add(numbers.day(order)?),
        });
        (days.count() > 0).then_some(())
    }
}

impl Numbers {
    fn add(&mut self, value: &str, mark: DecimalMark) -> Option<()> {
        let Some(number) = number::respell(value.as_bytes(), mark) else {
            parse_double(value).ok().filter(|it| !it.is_finite())?;
            (self.count, self.needs_double) = (self.count + 1, true);
            return Some(());
        };
        let text = str::from_utf8(number.as_bytes()).ok()?;
        let digits = text.trim_start_matches('-');
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if digits.contains(['e', 'E']) {
            parse_double(text).ok()?;
            self.needs_double = true;
        }
        self.count += 1;
        (self.whole, self.scale) = (self.whole.max(whole.len()), self.scale.max(fraction.len()));
        self.is_wide |= whole.len() > 18 && text.parse::<i64>().is_err();
        self.has_codes |= digits.len() > 1 && digits.starts_with('0') && whole == digits;
        if let Some(unit) = time::likely_unit(whole.len()).filter(|_| text.starts_with('1')) {
            self.epochs[unit as usize] += 1;
        }
        Some(())
    }

    /// The type that holds them all, with room for greater ones.
    pub fn data_type(&self) -> DataType {
        let precision = [9, 18, 38].into_iter().find(|&digits| self.whole + self.scale < digits);
        match (self.scale, precision) {
            _ if self.needs_double || self.scale > LONGEST_SCALE => DataType::Double,
            (0, Some(9)) => DataType::Int,
            (0, _) if !self.is_wide => DataType::BigInt,
            (scale, Some(precision)) => {
                DataType::Decimal { precision: precision as u8, scale: scale as u8 }
            }
            (_, None) => DataType::Double,
        }
    }

    /// The unit in which all are recent times.
    pub fn epoch_unit(&self) -> Option<EpochUnit> {
        let at = self.epochs.iter().position(|&count| count == self.count && count > 0)?;
        Some(EpochUnit::NAMED[at].1)
    }
}

impl Times {
    fn add(&mut self, day: i32) -> Option<()> {
        // The days that 64 bits of nanoseconds reach.
        (i128::from(day.abs()) + 2 < i128::from(i64::MAX) / i128::from(DAY)).then_some(())?;
        let (first, last) = self.days.unwrap_or((day, day));
        self.days = Some((first.min(day), last.max(day)));
        (self.count, self.checksum) = (self.count + 1, self.checksum.wrapping_add(day.into()));
        Some(())
    }

    /// Days from the first to the last.
    pub fn span(&self) -> i32 {
        self.days.map_or(0, |(first, last)| last - first)
    }
}
