//! Reads a column's values as people and their programs write them.
//!
//! Some spellings mean two things, as `1,234` and `03/04/2024` do. A column follows one
//! [`Convention`] throughout: that of the table's options, or else the first that a value shows.

mod charset;
mod convention;
mod local;
pub mod number;
pub mod time;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use symbiote_model::nanoseconds::DAY;
use symbiote_model::text::{ParseError, parse_decimal, parse_exact, parse_timestamp};
use symbiote_model::{DataType, DateOrder, DecimalMark, EpochUnit, Spelling, Zone};

pub use charset::decode_name;
pub use convention::{Belief, Convention, Ground};
pub use local::steady_offset;
use local::{Passage, WallClock};
use time::{Date, Written};

/// A value, as it is stored.
#[derive(Clone, Debug, PartialEq)]
pub enum Parsed<'a> {
    Exact(i128),
    Float(f64),
    Text(Cow<'a, str>),
}

/// Why a text gives no value, or none yet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Snag {
    /// It is no value of the type, under any convention.
    Unfit(ParseError),
    /// It depends on a convention that the column has not shown. One may be the likely one.
    Doubt(Option<Convention>),
    /// It is a value only under another convention than the column's.
    Contrary(Belief),
    /// It is a number, and the column has times.
    NoUnit,
    /// It is a local time that the zone's clocks skip.
    Skipped(Zone),
    /// It is a value, but one that [`ValueReader::read`] must see.
    Lesson(Lesson),
}

/// What a value tells of the values after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lesson {
    Convention(Convention),
    /// The column has dates whose order is beyond doubt.
    SureDates,
    /// This local time is within hours of a change of the clocks.
    NearChange(i128),
}

/// Reads the values of one column of one input, in order.
#[derive(Clone, Copy)]
pub struct ValueReader {
    data_type: DataType,
    pub epoch_unit: Option<EpochUnit>,
    clock: Option<WallClock>,
    pub belief: Option<Belief>,
    /// Whether it has had a date such as `2024-03-01`, among which a doubtful one is a stray.
    pub has_sure_dates: bool,
}

/// All that a [`ValueReader`] has learned.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Learned {
    belief: Option<Belief>,
    has_sure_dates: bool,
    passage: Option<Passage>,
}

impl ValueReader {
    /// `delay` is how far, in nanoseconds, its times are said to be out of order.
    pub fn new(data_type: DataType, spelling: &Spelling, delay: i64) -> Self {
        let stated = match data_type {
            DataType::Timestamp => spelling.date_order.map(Convention::Order),
            DataType::Varchar => spelling.encoding.map(|_| Convention::Utf8),
            DataType::Boolean => None,
            _ => spelling.decimal_mark.map(Convention::Mark),
        };
        Self {
            data_type,
            epoch_unit: spelling.epoch_unit,
            clock: spelling.zone.map(|zone| WallClock::new(zone, delay)),
            belief: stated.map(|convention| convention.on(Ground::Stated)),
            has_sure_dates: false,
        }
    }

    pub fn learned(&self) -> Learned {
        let Self { belief, has_sure_dates, clock, .. } = *self;
        Learned { belief, has_sure_dates, passage: clock.map(|clock| clock.passage) }
    }

    pub fn recall(&mut self, Learned { belief, has_sure_dates, passage }: Learned) {
        (self.belief, self.has_sure_dates) = (belief, has_sure_dates);
        self.clock.iter_mut().for_each(|clock| clock.passage = passage.unwrap_or_default());
    }

    pub fn zone(&self) -> Option<Zone> {
        self.clock.map(|clock| clock.zone)
    }

    pub fn convention(&self) -> Option<Convention> {
        self.belief.map(|belief| belief.convention)
    }

    pub fn decimal_mark(&self) -> Option<DecimalMark> {
        match self.convention()? {
            Convention::Mark(mark) => Some(mark),
            _ => None,
        }
    }

    /// Reads the next value, and learns from it. It never gives a [`Snag::Lesson`].
    pub fn read<'a>(&mut self, text: &'a [u8]) -> Result<Parsed<'a>, Snag> {
        loop {
            match (self.peek(text), &mut self.clock) {
                (Err(Snag::Lesson(Lesson::Convention(shown))), _) => {
                    self.belief = Some(shown.on(Ground::Shown));
                }
                (Err(Snag::Lesson(Lesson::SureDates)), _) => self.has_sure_dates = true,
                (Err(Snag::Lesson(Lesson::NearChange(local))), Some(clock)) => {
                    return instant(clock.resolve(local).ok_or(Snag::Skipped(clock.zone))?);
                }
                (read, _) => return read,
            }
        }
    }

    /// Reads a value if it teaches nothing. What this gives stays right whatever is learned later,
    /// so other threads may use a copy of the reader, however old.
    #[inline]
    pub fn peek<'a>(&self, text: &'a [u8]) -> Result<Parsed<'a>, Snag> {
        match self.data_type {
            DataType::Varchar => charset::read(text, self.belief).map(Parsed::Text),
            DataType::Timestamp => self.time(text),
            DataType::Boolean | DataType::Interval => {
                parse_exact(text, self.data_type).map(Parsed::Exact).map_err(Snag::Unfit)
            }
            _ => number::read(text, self.data_type, self.belief),
        }
    }

    /// Reads a value that a program wrote, whatever the column follows: a number has a decimal
    /// point, and text is UTF-8. Nothing is learned from it.
    #[inline]
    pub fn typed<'a>(&self, text: &'a [u8]) -> Result<Parsed<'a>, Snag> {
        let stated = |convention: Convention| Some(convention.on(Ground::Stated));
        match self.data_type {
            DataType::Varchar => charset::read(text, stated(Convention::Utf8)).map(Parsed::Text),
            DataType::Timestamp | DataType::Boolean | DataType::Interval => { *self }.read(text),
            number => number::read(text, number, stated(Convention::Mark(DecimalMark::Point))),
        }
    }

    #[inline]
    fn time(&self, text: &[u8]) -> Result<Parsed<'static>, Snag> {
        if self.has_sure_dates
            && self.clock.is_none()
            && let Ok(time) = parse_timestamp(text)
        {
            return Ok(Parsed::Exact(time.into()));
        }
        self.any_time(text.trim_ascii())
    }

    fn any_time(&self, text: &[u8]) -> Result<Parsed<'static>, Snag> {
        if let Some(unit) = self.epoch_unit
            && let Some(count) = epoch(text, unit)
        {
            return instant(count);
        }
        let Some(Written { date, since_midnight, offset }) = time::parse(text) else {
            let is_number = epoch(text, EpochUnit::Nanoseconds).is_some();
            return Err(if is_number { Snag::NoUnit } else { Snag::Unfit(ParseError::Malformed) });
        };
        let local = i128::from(self.day(date)?) * i128::from(DAY) + i128::from(since_midnight);
        match (offset, self.zone()) {
            (None, Some(zone)) => match steady_offset(zone, local) {
                Some(offset) => instant(local - offset),
                None => Err(Snag::Lesson(Lesson::NearChange(local))),
            },
            (offset, _) => instant(local - i128::from(offset.unwrap_or(0))),
        }
    }

    /// Days since 1970.
    fn day(&self, date: Date) -> Result<i32, Snag> {
        match date {
            Date::Sure(day) if self.has_sure_dates => Ok(day),
            Date::Sure(_) => Err(Snag::Lesson(Lesson::SureDates)),
            Date::Numbers(numbers) => {
                let reading = |(_, order)| (Convention::Order(order), numbers.day(order));
                // Wherever dates have dots, the day comes first.
                let likely = numbers.has_dots.then_some(Convention::Order(DateOrder::DayFirst));
                convention::choose(&DateOrder::NAMED.map(reading), self.belief, likely)
            }
        }
    }
}

/// A count of a unit, which may have a fraction, in nanoseconds.
fn epoch(text: &[u8], unit: EpochUnit) -> Option<i128> {
    parse_decimal(text, DataType::MAX_PRECISION, unit.nanoseconds().ilog10() as u8).ok()
}

fn instant(nanoseconds: i128) -> Result<Parsed<'static>, Snag> {
    let fits = i64::try_from(nanoseconds).is_ok();
    if fits { Ok(Parsed::Exact(nanoseconds)) } else { Err(Snag::Unfit(ParseError::OutOfRange)) }
}
