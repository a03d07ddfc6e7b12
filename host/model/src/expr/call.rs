//! What the planner knows of a call without running it: its bounds, its failures and its SQL.

use std::ops::RangeInclusive;

use super::display::quoted;
use crate::function::{Edit, Function, Notation, Period, Rounding, TEXT_GROWTH};
use crate::{DataType, Expr, ExprKind, Value};

/// The most bytes in a character.
const CHARACTER_BYTES: usize = 4;

impl Function {
    /// Whether the call has a value although this operand is NULL.
    pub(crate) fn skips_null(&self, operand: usize) -> bool {
        operand > 0 && *self == Self::Edit(Edit::ConcatWs)
    }

    /// As [`Expr::bounds`], for a call of an exact type.
    pub(super) fn bounds(&self, operands: &[Expr], to: DataType) -> Option<RangeInclusive<i128>> {
        match self {
            Self::Measure(_) => Some(0..=u32::MAX.into()),
            Self::Extract(part) => Some(part.bounds()),
            Self::Round(rounding, digits) => {
                let (low, high) = operands[0].bounds()?.into_inner();
                let round = |value| rounding.exact(value, *digits, [operands[0].data_type, to]);
                Some(round(low)?..=round(high)?)
            }
            _ => to.range(),
        }
    }

    /// Whether it can fail although its operands have values, and times are of the years 1678 to
    /// 2261. For rounding, its bounds decide.
    pub(super) fn can_fail(&self, operands: &[Expr]) -> bool {
        match self {
            Self::Edit(Edit::Chr) | Self::AddMonths | Self::ReadTime(_) | Self::AtMostOne => true,
            Self::Edit(edit) => growth(*edit, operands).is_none_or(|bytes| bytes > TEXT_GROWTH),
            Self::RegexpReplace(_, replacement) => !replacement.source().is_empty(),
            Self::Floor(period) | Self::Ceil(period) => !period.is_short(),
            Self::Boundaries(period) => *period == Period::Fixed(1),
            _ => false,
        }
    }

    /// The call as SQL, given that of its operands.
    pub(crate) fn spell(&self, operands: &[String], to: DataType) -> String {
        let all = operands.join(", ");
        let by_pattern = |(notation, pattern), [letters, percent]: [&str; 2]| {
            let name = if notation == Notation::Letters { letters } else { percent };
            format!("{name}({all}, {})", quoted(pattern))
        };
        match self {
            Self::Edit(edit) => format!("{}({all})", capitals(edit, "_")),
            Self::Measure(measure) => format!("{}({all})", capitals(measure, "_")),
            Self::Like(_) => operands.join(" LIKE "),
            Self::RegexpLike(regex) => format!("REGEXP_LIKE({all}, {})", quoted(regex.source())),
            Self::RegexpExtract(regex, group) => {
                format!("REGEXP_EXTRACT({all}, {}, {group})", quoted(regex.source()))
            }
            Self::RegexpReplace(regex, with) => {
                let [regex, new] = [regex.source(), with.source()].map(quoted);
                let options = if with.is_global { "" } else { ", ''" };
                format!("REGEXP_REPLACE({all}, {regex}, {new}{options})")
            }
            Self::JsonValue(path) => format!("JSON_VALUE({all}, {})", quoted(path.source())),
            Self::Real(real) => format!("{}({all})", real.name()),
            Self::Power | Self::Atan2 | Self::AddMonths | Self::AtMostOne => {
                format!("{}({all})", capitals(self, "_"))
            }
            Self::Round(Rounding::Nearest, digits) => format!("ROUND({all}, {digits})"),
            Self::Round(rounding, 0) => format!("{}({all})", capitals(rounding, "")),
            Self::Round(rounding, digits) => format!("{}({all}, {digits})", capitals(rounding, "")),
            Self::TryCast => format!("TRY_CAST({all} AS {to})"),
            Self::Extract(part) => format!("EXTRACT({} FROM {all})", capitals(part, "")),
            Self::Floor(period) => format!("FLOOR({all} TO {period})"),
            Self::Ceil(period) => format!("CEIL({all} TO {period})"),
            Self::Boundaries(period) => format!("DATE_DIFF({period}, {all})"),
            Self::WholeMonths => format!("TIMESTAMPDIFF(MONTH, {all})"),
            Self::WriteTime(writer) => by_pattern(writer.source(), ["DATE_FORMAT", "STRFTIME"]),
            Self::ReadTime(reader) => by_pattern(reader.source(), ["TO_TIMESTAMP", "STRPTIME"]),
            Self::TryReadTime(reader) => by_pattern(reader.source(), ["TRY_STRPTIME"; 2]),
            Self::ConvertZone(from, to) => format!("CONVERT_TZ({all}, '{from}', '{to}')"),
        }
    }
}

/// The most bytes that a call adds to its longest argument, if its constants settle that.
fn growth(edit: Edit, operands: &[Expr]) -> Option<usize> {
    let bytes = |operand: &Expr| match &operand.kind {
        ExprKind::Literal(Value::Text(text)) => Some(text.len()),
        _ => None,
    };
    match edit {
        Edit::Concat => {
            let unknown = operands.iter().filter(|operand| bytes(operand).is_none()).count();
            (unknown <= 1).then(|| operands.iter().filter_map(bytes).sum())
        }
        Edit::Lpad | Edit::Rpad => {
            let length = usize::try_from(*operands[1].bounds()?.end()).ok()?;
            length.checked_mul(CHARACTER_BYTES)
        }
        Edit::Replace => (bytes(&operands[2])? <= bytes(&operands[1])?).then_some(0),
        Edit::ConcatWs | Edit::Repeat => None,
        _ => Some(0),
    }
}

/// A variant's name in capitals, with `between` between its words.
fn capitals(variant: &impl std::fmt::Debug, between: &str) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push_str(between);
        }
        name.push(letter.to_ascii_uppercase());
    }
    name
}
