//! The rival ways to write a type, and the choice among them.

use serde::{Deserialize, Serialize};
use symbiote_model::text::ParseError;
use symbiote_model::{DateOrder, DecimalMark};

use super::{Lesson, Snag};

/// A way to write numbers, dates or text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Convention {
    Mark(DecimalMark),
    Order(DateOrder),
    Utf8,
    Windows1252,
}

/// The convention that a column is read by, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Belief {
    pub convention: Convention,
    pub ground: Ground,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ground {
    /// An option or the format says so.
    Stated,
    /// One of the column's values can be read no other way.
    Shown,
    /// Other columns follow it, or it is the likely one.
    Presumed,
}

impl Convention {
    pub fn on(self, ground: Ground) -> Belief {
        Belief { convention: self, ground }
    }

    /// What follows "is read" in a message.
    pub fn manner(self) -> &'static str {
        match self {
            Self::Mark(DecimalMark::Point) => "with a decimal point",
            Self::Mark(DecimalMark::Comma) => "with a decimal comma",
            Self::Order(DateOrder::DayFirst) => "with the day first",
            Self::Order(DateOrder::MonthFirst) => "with the month first",
            Self::Order(DateOrder::YearFirst) => "with the year first",
            Self::Utf8 => "as UTF-8",
            Self::Windows1252 => "as Windows-1252",
        }
    }
}

impl Belief {
    /// Whether a value against it casts doubt on the rows before, rather than on its own row.
    pub fn is_shakable(self) -> bool {
        match (self.ground, self.convention) {
            (Ground::Stated, _) | (_, Convention::Utf8) => false,
            (Ground::Shown, Convention::Mark(DecimalMark::Point)) => false,
            (Ground::Shown | Ground::Presumed, _) => true,
        }
    }
}

/// Takes one of a text's readings under rival conventions.
pub fn choose<T: PartialEq + Clone>(
    readings: &[(Convention, Option<T>)],
    belief: Option<Belief>,
    likely: Option<Convention>,
) -> Result<T, Snag> {
    let possible = || readings.iter().filter_map(|(by, value)| Some((*by, value.as_ref()?)));
    let (first_convention, first) = possible().next().ok_or(Snag::Unfit(ParseError::Malformed))?;
    let has_rivals = possible().count() > 1;
    match belief {
        _ if has_rivals && possible().all(|(_, value)| value == first) => Ok(first.clone()),
        Some(belief) => {
            let own = possible().find(|(by, _)| *by == belief.convention);
            own.map(|(_, value)| value.clone()).ok_or(Snag::Contrary(belief))
        }
        None if has_rivals => Err(Snag::Doubt(likely)),
        None => Err(Snag::Lesson(Lesson::Convention(first_convention))),
    }
}
